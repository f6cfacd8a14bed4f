"""Leaving the driving to others: to Nav2, or to whatever reads the `goal` topic."""

import time
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose, wrap_angle
from cow_nav.messages import Progress
from cow_nav.ros.channels import pose_message
from cow_nav.ros.driver import Driver
from cow_nav.ros.inputs import explain, listen_to_tf
from cow_nav.sensors.transforms import Missing

# A little wider than Nav2's default goal tolerances.
ARRIVAL_DISTANCE, ARRIVAL_ANGLE = 0.3, 0.3
PATIENCE, SOME_PROGRESS = 20.0, 0.3
LAST_CANCEL_WAIT = 1.0


class GoalsOnly(Driver):
    """Tells from the robot's pose alone whether a goal was reached or given up."""

    def __init__(self) -> None:
        super().__init__()
        self._mark: tuple[Pose, Pose, float] | None = None  # goal, and where and when it last moved

    def drive(self, goal: Pose, pose: Pose) -> Progress:
        facing = abs(wrap_angle(goal.yaw - pose.yaw)) < ARRIVAL_ANGLE
        if facing and pose.distance_to(goal.xy) < ARRIVAL_DISTANCE:
            return Progress(goal=goal, state="arrived")
        mark = self._mark
        if not mark or mark[0] != goal or pose.distance_to(mark[1].xy) > SOME_PROGRESS:
            self._mark = mark = goal, pose, self.now()
        return Progress(
            goal=goal, state="blocked" if self.now() - mark[2] > PATIENCE else "driving"
        )

    def hold(self, searching: bool) -> None:
        self._mark = None


class _Trip:
    """One goal given to Nav2. A refusal or a failure is `blocked`."""

    def __init__(self, client: Any, goal: Pose, request: Any) -> None:
        self.progress = Progress(goal=goal, state="driving")
        self._handle: Any = None
        self._cancelled = False
        client.send_goal_async(request).add_done_callback(self._on_answer)

    def cancel(self) -> None:
        self._cancelled = True
        if self._handle is not None and self.progress.state == "driving":
            self._handle.cancel_goal_async()

    def _on_answer(self, future: Any) -> None:
        if not future.result().accepted:
            self._end(succeeded=False)
            return
        self._handle = future.result()
        self._handle.get_result_async().add_done_callback(
            lambda done: self._end(done.result().status == GoalStatus.STATUS_SUCCEEDED)
        )
        if self._cancelled:
            self.cancel()

    def _end(self, succeeded: bool) -> None:
        self.progress = Progress(
            goal=self.progress.goal, state="arrived" if succeeded else "blocked"
        )


class Nav2(Driver):
    def __init__(self) -> None:
        super().__init__()
        try:
            from nav2_msgs.action import NavigateToPose
        except ImportError:
            raise CowNavError("drive: nav2 needs nav2_msgs. Install Nav2 and source it.") from None
        if self.poses.mount is not None:
            listen_to_tf(self, self.poses.tree)
        self._request_type, self._name = (
            NavigateToPose.Goal,
            self.settings.topic("navigate_to_pose"),
        )
        self._client = ActionClient(self, NavigateToPose, self._name)
        self._trip: _Trip | None = None

    def lacking(self) -> str:
        try:
            self.poses.tree.latest(self.settings.map_frame, self.poses.world)
        except Missing as missing:
            return explain(missing, self)
        return f"Nav2's action {self._name}" * (not self._client.server_is_ready())

    def drive(self, goal: Pose, pose: Pose) -> Progress:
        if self._trip is None or self._trip.progress.goal != goal:
            # Nav2 looks a goal up at its stamp at every replan, so one in `odom` soon fails.
            frame = self.settings.map_frame
            from_world, _ = self.poses.tree.latest(frame, self.poses.world)
            placed = PoseStamped(header=self.header(0.0, frame))
            placed.pose = pose_message(from_world @ goal.matrix)
            # A new goal preempts the last.
            self._trip = _Trip(self._client, goal, self._request_type(pose=placed))
        return self._trip.progress

    def hold(self, searching: bool) -> None:
        if self._trip is not None:
            self._trip.cancel()
            self._trip = None

    def close(self) -> None:
        """Stay until Nav2 has taken the cancellation, since it would drive on without us."""
        if trip := self._trip:
            self.hold(searching=False)
            deadline = time.monotonic() + LAST_CANCEL_WAIT
            while trip.progress.state == "driving" and time.monotonic() < deadline:
                rclpy.spin_once(self, timeout_sec=0.05)
