"""Our own controller: follows a path on the shared map, and asks the guard for velocities."""

import time
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped

from cow_nav.control.controller import Controller
from cow_nav.control.stall import Stall
from cow_nav.geometry import Pose
from cow_nav.messages import Candidates, Progress
from cow_nav.ros import channels
from cow_nav.ros.base import GUARD_ALIVE, REQUEST, Base
from cow_nav.ros.driver import Driver
from cow_nav.ros.interlocks import bumper_types, is_bump
from cow_nav.ros.node import Outlet

GUARD_SILENCE = 0.3
PATH_PERIOD = 0.5


class OwnController(Driver):
    def __init__(self) -> None:
        super().__init__()
        self._controller = Controller(self.settings)
        self._stall = Stall()
        self._candidates: Candidates | None = None
        self._bumped = self._requesting = False
        self._guard_heard = self._path_sent = 0.0
        self._request = Outlet(self, REQUEST)
        self._send_path = Outlet(self, channels.PATH)
        self._last_resort = Base(self)
        self.listen(channels.CANDIDATES, lambda found: setattr(self, "_candidates", found))
        self.listen(GUARD_ALIVE, lambda _: setattr(self, "_guard_heard", time.monotonic()))
        if self.settings.bump_topic:
            self.listen_to_robot(
                self.settings.bump_topic, bumper_types(), self._on_bumper, depth=10
            )

    def lacking(self) -> str:
        return "the guard" * (time.monotonic() - self._guard_heard > GUARD_SILENCE)

    def drive(self, goal: Pose, pose: Pose) -> Progress:
        controller = self._controller
        if self.map is None or self._candidates is None:
            return Progress(goal=goal, state="held", reason="no word from the localizer")
        if (
            self._stall.check(self.now(), controller.velocity.speed, pose, self.pose_stamp)
            or self._bumped
        ):
            progress, self._bumped = controller.bumped(pose), False
        else:
            progress = controller.step(goal, pose, self.map.grid, self._candidates, self.now())
        self._ask()
        if time.monotonic() - self._path_sent > PATH_PERIOD and self._send_path.heard:
            self._path_sent = time.monotonic()
            self._send_path(np.empty((0, 2)) if controller.path is None else controller.path)
        return progress

    def hold(self, searching: bool) -> None:
        was_moving = self._controller.halt()
        if searching or self._requesting:
            self._ask()
        self._requesting = searching
        # A guard that dies leaves the base on its last command, and some bases keep it for ever.
        if was_moving and self._guard_heard and self.lacking():
            self._last_resort.stop_for_good()

    def close(self) -> None:
        moving = self._controller.halt()
        if self._requesting:
            self._ask()
        if moving:
            self._last_resort.stop_for_good()

    def _ask(self) -> None:
        request, velocity = TwistStamped(), self._controller.velocity
        request.twist.linear.x = float(velocity.speed)
        request.twist.angular.z = float(velocity.turn_rate)
        self._request(request)
        self._requesting = True

    def _on_bumper(self, message: Any) -> None:
        self._bumped |= is_bump(message) and self._controller.velocity.speed > 0
