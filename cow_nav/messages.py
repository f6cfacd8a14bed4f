"""What the parts tell each other. On ROS these travel as JSON in `std_msgs/String`."""

from functools import cached_property
from typing import Literal

import shapely
from pydantic import BaseModel, ConfigDict

from cow_nav.envelope import Message
from cow_nav.geometry import Pose

XY = tuple[float, float]
XYZ = tuple[float, float, float]

Outcome = Literal["found", "inferred", "not_found", "cancelled", "failed"]
Activity = Literal[
    "waiting", "exploring", "inspecting", "peeking", "scouting", "approaching", "done"
]

REPLACED = "replaced by a new target"  # a reason for `cancelled`


class Thing(BaseModel):
    """A remembered object that may be a `noun`."""

    model_config = ConfigDict(frozen=True)

    id: int
    noun: str
    confidence: float
    views: int  # distinct viewpoints that saw it
    seen_closely: bool
    seen_from: XY
    position: XYZ
    corners: tuple[XY, ...]
    bottom: float
    top: float
    attributes: dict[str, float] = {}  # how well each word fits, from 0 to 1

    @cached_property
    def footprint(self) -> shapely.Geometry:
        return shapely.MultiPoint(self.corners).convex_hull

    @cached_property
    def size(self) -> float:
        """About its longest side."""
        return max(
            2 * float(shapely.minimum_bounding_radius(self.footprint)), self.top - self.bottom
        )


class Candidates(Message):
    """All that localization believes, after the frame taken at `stamp` from `viewpoint`."""

    things: tuple[Thing, ...] = ()
    viewpoint: Pose
    field_of_view: float
    blind_radius: float
    camera_height: float
    too_dark: bool = False
    last_look: int = 0


class Look(Message):
    """Asks for the next frame to be examined, hardest around `focus` if there is one."""

    id: int
    focus: XYZ | None = None
    extent: XY = (0.0, 0.0)  # width and height around it


class Progress(Message):
    """How the controller is getting on with `goal`."""

    goal: Pose | None
    state: Literal["idle", "driving", "held", "arrived", "blocked", "lost"]
    reason: str = ""  # why it is held, or lost for good
    pose: Pose | None = None
    bump: XY | None = None


class Status(Message):
    target: str
    understood: str
    activity: Activity
    text: str
    goal: Pose | None = None


class Result(Message):
    target: str
    outcome: Outcome
    position: XYZ | None = None
    confidence: float = 0.0
    reason: str | None = None
    area_searched: float = 0.0
    seconds: float = 0.0
    thing_id: int | None = None


class Truth(Message):
    """The simulator's word on a result."""

    true_object: str | None
    distance: float | None  # from the robot to that object
    collisions: int
