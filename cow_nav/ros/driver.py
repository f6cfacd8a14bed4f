"""What the three ways of driving share: the goal, the pose, the watch on both, and progress."""

import time

from cow_nav.control.watch import Watch
from cow_nav.envelope import Health
from cow_nav.geometry import Pose
from cow_nav.messages import Progress, Status
from cow_nav.ros import channels
from cow_nav.ros.inputs import explain, listen_to_poses
from cow_nav.ros.node import HEALTH, CowNode, Outlet
from cow_nav.sensors.transforms import Missing

EXPLORER_SILENCE = 2.0


class Driver(CowNode):
    """Subclasses `drive` towards a goal while that is safe, and `hold` while it is not."""

    period = 0.05

    def __init__(self) -> None:
        super().__init__("controller")
        self.poses = listen_to_poses(self)
        self.map: channels.StampedGrid | None = None
        self.pose_stamp = 0.0
        self._status: Status | None = None
        self._status_time = 0.0
        self._guard = Health(node="guard", waiting_for="the guard")
        self._watch = Watch(self.settings)
        self._send_progress = Outlet(self, channels.PROGRESS)
        self._send_robot = Outlet(self, channels.ROBOT)
        self.listen(channels.MAP, lambda grid: setattr(self, "map", grid))
        self.listen(channels.STATUS, self._on_status)
        self.listen(HEALTH, self._on_health)

    def drive(self, goal: Pose, pose: Pose) -> Progress:
        raise NotImplementedError

    def hold(self, searching: bool) -> None:
        raise NotImplementedError

    def lacking(self) -> str:
        """What this way of driving is still waiting for."""
        return ""

    def tick(self) -> None:
        try:
            pose, self.pose_stamp = self.poses.latest_base()
        except Missing as missing:
            self.hold(searching=False)
            self.report(explain(missing, self))
            return
        progress = self._step(pose, self.pose_stamp)
        self._send_progress(progress.model_copy(update={"pose": pose}))
        if self._send_robot.heard:
            self._send_robot(pose, self.pose_stamp)
        self.report(self.lacking())

    def close(self) -> None:
        self.hold(searching=False)

    def _step(self, pose: Pose, stamp: float) -> Progress:
        goal, watch = self._status.goal if self._status else None, self._watch
        watch.follow(pose, stamp)
        if goal is None or self.map is None:
            self.hold(searching=False)
            watch.rest()
            return Progress(goal=None, state="idle")
        watch.check(self.now(), {"pose": stamp, "depth": self.map.stamp})
        unheard = time.monotonic() - self._status_time > EXPLORER_SILENCE
        reason = watch.lost or watch.stale or self._guard.veto or self._guard.waiting_for
        if reason := reason or "no word from the explorer" * unheard or self.lacking():
            self.hold(searching=True)
            return Progress(goal=goal, state="lost" if watch.lost else "held", reason=reason)
        return self.drive(goal, pose)

    def _on_status(self, status: Status) -> None:
        self._status, self._status_time = status, time.monotonic()

    def _on_health(self, health: Health) -> None:
        if health.node == "guard":
            self._guard = health
