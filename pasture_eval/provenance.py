"""Names the code and the weights that a result came from."""

import hashlib
import subprocess
from pathlib import Path

import cow_nav
import pasture_eval

CORE, HARNESS = Path(cow_nav.__file__).parent, Path(pasture_eval.__file__).parent
SOURCE_SUFFIXES = (".py", ".csv", ".txt")


def source_digest(*roots: Path) -> str:
    """Of the contents of these files, and of the sources in these folders."""
    digest = hashlib.sha256()
    for root in roots:
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            if path.suffix in SOURCE_SUFFIXES:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def commit() -> str:
    """The checkout's commit, or nothing where the package is not run from one."""
    if not (HARNESS.parent / ".git").exists():
        return ""
    try:
        command = ["git", "-C", str(HARNESS), "describe", "--always", "--dirty"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""
