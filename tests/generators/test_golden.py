import json

from generators.cases import CASE_FORMAT
from tests.generators.golden import GOLDEN, digests


def test_case_n_changes_only_together_with_the_case_format():
    assert {"case_format": CASE_FORMAT, "digests": digests()} == json.loads(GOLDEN.read_text()), (
        "if case N is meant to change, run: python -m tests.generators.golden"
    )
