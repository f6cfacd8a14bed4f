"""When the robot's senses can no longer be trusted to drive by."""

import math

from cow_nav.geometry import Pose, wrap_angle
from cow_nav.settings import Settings

LONG_GAP = 5.0
# Beyond what the robot can have driven, in metres and in radians.
JUMP_DISTANCE, JUMP_ANGLE = 0.2, 0.35
FASTEST, FASTEST_TURN = 1.2, 3.5  # others may drive the base faster than we do


class Watch:
    """`stale` says why to hold still for now, and `lost` why to give the search up."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._last: tuple[Pose, float] | None = None
        self._jump = ""
        self.rest()

    @property
    def lost(self) -> str:
        return self._jump or self._long_gap

    def rest(self) -> None:
        """Between searches. A gap is then forgotten; a jump is not, since the map is spoilt."""
        self.stale = self._long_gap = ""
        self._stale_since = math.inf

    def check(self, now: float, captured: dict[str, float]) -> None:
        """`captured` holds the time at which the newest of each input was measured."""
        limit = self._settings.max_input_age
        late = [name for name, stamp in captured.items() if abs(now - stamp) > limit]
        self.stale = f"stale {late[0]}" if late else ""
        self._stale_since = min(self._stale_since, now) if late else math.inf
        if now - self._stale_since > LONG_GAP:
            self._long_gap = f"no fresh {late[0]} for {LONG_GAP:.0f} s"

    def follow(self, pose: Pose, stamp: float) -> None:
        before, then = self._last or (pose, stamp)
        self._last, seconds = (pose, stamp), abs(stamp - then)
        too_far = before.distance_to(pose.xy) > JUMP_DISTANCE + FASTEST * seconds
        swung = abs(wrap_angle(pose.yaw - before.yaw)) > JUMP_ANGLE + FASTEST_TURN * seconds
        if too_far or swung:
            self._jump = "the pose jumped, so the map no longer fits; start the nodes again"
