"""The folder that `--out` names."""

import tempfile
from itertools import count
from pathlib import Path

from cow_nav.errors import CowNavError


def prepare_folder(folder: Path) -> None:
    """Fail now, not after the search, if nothing can be saved there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise CowNavError(f"Cannot write to {folder}: {error.strerror}.") from None


def free_prefix(folder: Path) -> str:
    """What to put before the next answer's file names, so that none is overwritten."""
    prefixes = ("" if number == 1 else f"{number}-" for number in count(1))
    names = ("result.json", "search.mp4", "find.jpg", "map.png")
    return next(p for p in prefixes if not any((folder / f"{p}{name}").exists() for name in names))
