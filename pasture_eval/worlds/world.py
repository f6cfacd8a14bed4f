"""What every world offers the episode loop."""

from dataclasses import dataclass
from typing import Protocol

from cow_nav.geometry import Array, Pose
from cow_nav.mapping.grid import Grid
from pasture_eval.interface import Action, Observation, Stop


@dataclass(frozen=True)
class Score:
    success: bool
    spl: float
    shortest: float
    travelled: float
    seen: bool  # the goal was in some image, large enough to make out


class World(Protocol):
    """One episode. Poses and points are true, in the world's frame, and never shown to agents."""

    @property
    def pose(self) -> Pose: ...

    def observe(self, step: int) -> Observation: ...

    def move(self, action: Action) -> bool:
        """False if the robot ran into something."""

    def score(self, stop: Stop | None) -> Score: ...

    def floor(self) -> Grid:
        """True where there is open floor."""

    def goal_points(self) -> Array:
        """Points (n, 3) of the goal; none where there is no goal."""


class Camera(Protocol):
    def render(self, camera_pose: Array) -> tuple[Array, Array]: ...

    def close(self) -> None: ...
