"""Reads a Habitat ObjectNav episode file, whole or split into `content/<scene>.json.gz`."""

import gzip
import math
import zlib
from itertools import zip_longest
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, ValidationError

from cow_nav.errors import CowNavError
from pasture_eval.episode import EpisodeSet, ObjectNavEpisode, ObjectNavGoals, Rig
from pasture_eval.faults import first_fault
from pasture_eval.protocol import OBJECTNAV

USUAL_SCENES = "data/scene_datasets/"
RIG = Rig(
    image_width=640,
    image_height=480,
    field_of_view=math.radians(79),
    camera_height=0.88,
    height=0.88,
    max_steps=500,
)

_Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class _State(BaseModel):
    position: _Point


class _ViewPoint(BaseModel):
    agent_state: _State


class _Goal(BaseModel):
    position: _Point
    object_category: str | None = None
    view_points: list[_ViewPoint] = []


class _Episode(BaseModel):
    scene_id: str
    scene_dataset_config: str = "default"
    start_position: _Point
    start_rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    object_category: str | None = None
    goals: list[_Goal] = []  # older files repeat them in each episode


class _File(BaseModel):
    episodes: list[_Episode]
    goals_by_category: dict[str, list[_Goal]] = {}


def read_objectnav(path: Path, scenes: Path | None, limit: int | None) -> EpisodeSet:
    """With a limit, the first few episodes of every scene in turn."""
    by_scene: dict[str, list[ObjectNavEpisode]] = {}
    goals: dict[str, ObjectNavGoals] = {}
    folder, count = scenes or Path(USUAL_SCENES), 0
    for file in map(_read, [path, *sorted((path.parent / "content").glob("*.json.gz"))]):
        for entry in file.episodes:
            category = entry.object_category or (entry.goals and entry.goals[0].object_category)
            key = f"{Path(entry.scene_id).name}_{category}"
            if key not in goals:
                goals[key] = _goals(key, file.goals_by_category.get(key, entry.goals))
            others = by_scene.setdefault(entry.scene_id, [])
            round_ = list(by_scene).index(entry.scene_id)
            others.append(_episode(entry, count, round_, str(category), key, folder))
            count += 1
    in_turn = [episode for row in zip_longest(*by_scene.values()) for episode in row if episode]
    if not in_turn:
        raise CowNavError(f"{path} holds no episodes, and has no content folder that does.")
    chosen = sorted(in_turn[:limit], key=lambda episode: episode.round)
    if missing := [episode.scene for episode in chosen if not Path(episode.scene).is_file()]:
        raise CowNavError(
            f"The scene {missing[0]} is missing. Name its dataset's parent with --scenes."
        )
    return EpisodeSet(episodes=tuple(chosen), goals=goals)


def _read(path: Path) -> _File:
    try:
        data = path.read_bytes()
        return _File.model_validate_json(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (OSError, EOFError, zlib.error) as error:
        raise CowNavError(f"Cannot read {path}: {error}") from None
    except ValidationError as error:
        raise CowNavError(f"{path} is not an ObjectNav file ({first_fault(error)}).") from None


def _goals(key: str, goals: list[_Goal]) -> ObjectNavGoals:
    views = tuple(view.agent_state.position for goal in goals for view in goal.view_points)
    if not views:
        raise CowNavError(f"The ObjectNav file has no goal with view points for {key!r}.")
    return ObjectNavGoals(positions=tuple(goal.position for goal in goals), view_points=views)


def _episode(
    entry: _Episode, number: int, round_: int, category: str, goals: str, folder: Path
) -> ObjectNavEpisode:
    def located(name: str) -> Path:
        return (folder / name.removeprefix("./").removeprefix(USUAL_SCENES)).absolute()

    if not any(entry.start_rotation):
        raise CowNavError(f"Episode {number} of the ObjectNav file has a start_rotation of zeros.")
    dataset = located(entry.scene_dataset_config)
    return ObjectNavEpisode(
        id=f"{OBJECTNAV}-{number:05d}",
        split=OBJECTNAV,
        round=round_,
        target=category.replace("_", " "),
        rig=RIG,
        scene=str(located(entry.scene_id)),
        building=entry.scene_id,
        scene_dataset=str(dataset) if dataset.is_file() else "default",
        start_position=entry.start_position,
        start_rotation=entry.start_rotation,
        goals=goals,
    )
