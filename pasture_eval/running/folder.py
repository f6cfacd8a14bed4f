"""A run's folder: `run.json`, and a file for each finished episode."""

import os
import tempfile
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import ValidationError

from cow_nav.errors import CowNavError
from pasture_eval.episode import Stored
from pasture_eval.faults import first_fault
from pasture_eval.running.records import EpisodeResult, RunRecord

Model = TypeVar("Model", bound=Stored)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._record, self._episodes = path, path / "run.json", path / "episodes"

    def begin(self, record: RunRecord) -> None:
        """Starts the run, or checks that it is the one that was started here."""
        self._episodes.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock"):  # shards start together
            if not self._record.exists():
                if any(self._episodes.glob("*.json")):
                    raise CowNavError(
                        f"{self.path} holds episodes but no run.json to explain them."
                    )
                write_whole(self._record, record.model_dump_json(indent=1))
        if differences := record.setup.differences(self.record().setup):
            raise CowNavError(
                f"{self.path} holds another run, which cannot be resumed: {differences}. "
                "Choose another --out."
            )

    def record(self) -> RunRecord:
        if not self._record.is_file():
            raise CowNavError(f"{self.path} is not a run's folder: it has no run.json.")
        return _read(self._record, RunRecord)

    def results(self) -> list[EpisodeResult]:
        paths = (self._file(name) for names in self.record().splits.values() for name in names)
        return [_read(path, EpisodeResult) for path in paths if path.exists()]

    def save(self, result: EpisodeResult) -> None:
        write_whole(self._file(result.id), result.model_dump_json())

    def _file(self, episode_id: str) -> Path:
        return self._episodes / f"{episode_id}.json"


def write_whole(path: Path, text: str) -> None:
    """The file appears complete or not at all, even if the power fails."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / "draft"
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _read(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise CowNavError(
            f"{path} is damaged or of another version ({first_fault(error)})."
        ) from None
