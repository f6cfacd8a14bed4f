"""What an episode is. Only worlds, reports and the two diagnostic agents read these."""

import hashlib
import math
from typing import Literal

from pydantic import BaseModel, ConfigDict

from cow_nav.geometry import Array, Intrinsics, Pose, camera_mount
from cow_nav.messages import XYZ
from cow_nav.sim.home import Home
from pasture_eval.interface import Task


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def differences(self, other: "Stored") -> str:
        """The fields in which this differs from another of its kind, in words."""
        found = []
        for name, mine in self:
            if isinstance(mine, Stored):
                found.append(mine.differences(getattr(other, name)))
            elif mine != getattr(other, name):
                found.append(f"{name} is {mine!r}, not {getattr(other, name)!r}")
        return "; ".join(filter(None, found))


class Rig(Stored):
    """The robot and its senses. The defaults are PASTURE's."""

    image_width: int = 672
    image_height: int = 672
    field_of_view: float = math.radians(90)
    camera_height: float = 0.87
    radius: float = 0.18
    height: float = 0.95
    max_steps: int = 250
    flawed: bool = False  # depth has noise and holes, and odometry drifts

    @property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.from_fov(self.image_width, self.image_height, self.field_of_view)

    def camera_pose(self, base: Pose) -> Array:
        return base.matrix @ camera_mount(self.camera_height)

    def task(self, target: str) -> Task:
        return Task(target, self.max_steps, self.radius, self.height, self.camera_height)


class BaseEpisode(Stored):
    id: str
    split: str
    round: int  # the episodes of one round share their start
    target: str
    rig: Rig = Rig()
    scene: str  # a key of `EpisodeSet.homes`, or the file of a Habitat scene
    building: str  # intervals resample these, since their episodes are not independent


class Episode(BaseEpisode):
    """A search in a generated home."""

    start: Pose
    noise_seed: int
    thing: int | None = None  # the item that the words describe
    goal: int | None = None  # the item to stop at: the thing, or the furniture that hides it
    finish: Pose | None = None  # a roomy, reachable pose that succeeds
    shortest: float = 0.0  # metres to the nearest pose that succeeds

    @property
    def hidden(self) -> bool:
        return self.goal != self.thing


class ObjectNavEpisode(BaseEpisode):
    """An episode of a user's file, in Habitat's own axes."""

    scene_dataset: str
    start_position: XYZ
    start_rotation: tuple[float, float, float, float]  # x, y, z, w
    goals: str  # a key of `EpisodeSet.goals`


class ObjectNavGoals(Stored):
    positions: tuple[XYZ, ...]
    view_points: tuple[XYZ, ...]


class EpisodeSet(Stored):
    version: Literal[1] = 1
    episodes: tuple[Episode | ObjectNavEpisode, ...]
    homes: dict[str, Home] = {}
    goals: dict[str, ObjectNavGoals] = {}

    def setting(self, episode: Episode | ObjectNavEpisode) -> Home | ObjectNavGoals:
        """The bulky part of an episode, which it shares with others."""
        if isinstance(episode, Episode):
            return self.homes[episode.scene]
        return self.goals[episode.goals]
