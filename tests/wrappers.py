"""Real LLVM behind scripts that break it in one way."""

from pathlib import Path

from optimizer.conda import conda_prefix


def wrapped_llc(folder, body, name="wrapped-llc"):
    """`body` is shell code that may call "$LLC"."""
    script = Path(folder).absolute() / name
    script.write_text(f"#!/bin/bash\nLLC='{conda_prefix('llvm-tools=22') / 'bin' / 'llc'}'\n{body}\n")
    script.chmod(0o755)
    return script


def unless(pattern, action):
    """A body that does `action` if the arguments match a shell pattern."""
    return f'case "$*" in {pattern}) {action};; esac\nexec "$LLC" "$@"'
