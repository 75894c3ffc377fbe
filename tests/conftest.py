import pytest


@pytest.fixture(autouse=True, scope="session")
def nothing_typed_before(tmp_path_factory):
    """The tests neither see nor add to the flags and compilers that the user has typed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
