"""The only publisher on the base's `cmd_vel`. Small, so that it outlives whatever else fails."""

import math
import time

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.time import Time

from cow_nav.ros.base import GUARD_ALIVE, REQUEST, Base
from cow_nav.ros.interlocks import Interlocks
from cow_nav.ros.node import CowNode, Outlet

REQUEST_TIMEOUT = 0.3
STOPPING_FOR = 0.5  # zeros are repeated this long; then the base is left to others


class Guard(CowNode):
    period = 0.05

    def __init__(self) -> None:
        super().__init__("guard")
        self._base, self._interlocks = Base(self), Interlocks(self)
        self._heard = self._forwarded = -math.inf
        self._veto = ""
        self._beat = Outlet(self, GUARD_ALIVE)
        self.listen(REQUEST, self._on_request)

    def tick(self) -> None:
        now = time.monotonic()
        # A veto holds until the requests have ceased, so that nothing resumes by itself.
        still_asked = now - self._heard < STOPPING_FOR
        self._veto = self._interlocks.veto or (self._veto if still_asked else "")
        quiet = now - self._forwarded
        if (self._veto or quiet > REQUEST_TIMEOUT) and quiet < REQUEST_TIMEOUT + STOPPING_FOR:
            self._base.send(Twist())
        unheard = self.settings.drive == "own" and not self._base.connect()
        waiting_for = f"a base that subscribes to {self._base.topic}" * unheard
        self.report(waiting_for or self._interlocks.waiting_for, veto=self._veto)
        self._beat(None)

    def close(self) -> None:
        if time.monotonic() - self._forwarded < REQUEST_TIMEOUT + STOPPING_FOR:
            self._base.stop_for_good()

    def _on_request(self, request: TwistStamped) -> None:
        self._heard = time.monotonic()
        age = self.now() - Time.from_msg(request.header.stamp).nanoseconds * 1e-9
        barred = self._veto or self._interlocks.veto or self._interlocks.waiting_for
        if not barred and abs(age) < self.settings.max_input_age:
            self._forwarded = self._heard
            twist, limits = Twist(), self.settings
            twist.linear.x = _within(request.twist.linear.x, 0.0, limits.max_speed)
            rate = limits.max_turn_rate
            twist.angular.z = _within(request.twist.angular.z, -rate, rate)
            self._base.send(twist)


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high) if math.isfinite(value) else 0.0
