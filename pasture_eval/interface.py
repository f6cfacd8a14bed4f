"""What an agent is given, and what it may do."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from cow_nav.geometry import Frame, Pose
from cow_nav.messages import XYZ, Outcome

STEP_LENGTH = 0.25
TURN_ANGLE = math.radians(30)


class Action(str, Enum):
    FORWARD = "forward"
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True)
class Stop:
    """Ends the episode. `position`, in the odometry frame, is only for the report."""

    outcome: Outcome = "found"
    position: XYZ | None = None


@dataclass(frozen=True)
class Task:
    target: str
    max_steps: int
    radius: float
    height: float
    camera_height: float


@dataclass(frozen=True)
class Observation:
    """The frame's stamp is the number of the step. Odometry starts at the origin."""

    frame: Frame
    odometry: Pose


class Agent(Protocol):
    def reset(self, task: Task) -> None: ...

    def act(self, observation: Observation) -> Action | Stop: ...
