"""Files that are derived once and then kept in the user's cache."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path


def cache_path(name: str) -> Path:
    return user_cache_path("cow_nav") / name


def derived_file(name: str, write: Callable[[Path], object]) -> Path:
    """The cached file `name`, made by `write` if need be.

    It appears whole or not at all, and concurrent starts make it once.
    """
    path = cache_path(name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                partial = path.with_name(f"partial-{path.name}")
                write(partial)
                partial.replace(path)
    return path
