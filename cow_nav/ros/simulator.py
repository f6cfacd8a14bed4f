"""A robot in a generated home: colour, depth, camera info and odometry out, velocity in."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped

from cow_nav.geometry import Array, Pose
from cow_nav.messages import Result, Truth
from cow_nav.ros import channels
from cow_nav.ros.drivers_topics import DriversTopics
from cow_nav.ros.node import NEWEST, CowNode, Outlet
from cow_nav.sim.generator import generate_home
from cow_nav.sim.renderer import Renderer
from cow_nav.sim.robot import SimulatedRobot
from cow_nav.sim.stand_in import Odometer, load_stand_in


class Simulator(CowNode):
    """Like the worst of real bases, it keeps to its last command until it gets another."""

    period = 0.04

    def __init__(self, home: int = 0, stand_in: str = "sim") -> None:
        super().__init__("simulator")
        settings = self.settings
        self.stand_in = load_stand_in(stand_in, settings)
        self.home = generate_home(home)
        self.robot = SimulatedRobot(self.home, settings.radius, settings.height)
        self.odometer = Odometer(self.robot.pose, self.stand_in.drift)
        self.topics = DriversTopics(self, self.stand_in)
        self.command = Twist()
        self._moved_at = self.now()
        self._snapshot = self.robot.pose, self._moved_at
        self._send_truth = Outlet(self, channels.TRUTH)
        self.listen(channels.RESULT, self._judge)
        kind = TwistStamped if self.stand_in.stamped else Twist
        self.create_subscription(kind, settings.topic(settings.cmd_vel_topic), self._obey, NEWEST)
        # Rendering has a thread of its own, so that the wheels keep time on a slow machine.
        self._ended = threading.Event()
        self._filming = ThreadPoolExecutor(1).submit(self._film)

    def tick(self) -> None:
        if self._filming.done():
            self._filming.result()  # raises what the camera raised
        self._advance()
        self.topics.send_pose(self.odometer.pose, self._moved_at)
        self._snapshot = self.robot.pose, self._moved_at

    def close(self) -> None:
        self._ended.set()
        self._filming.exception()

    def _obey(self, message: Any) -> None:
        self._advance()
        self.command = message.twist if self.stand_in.stamped else message

    def _advance(self) -> None:
        now = self.now()
        seconds, self._moved_at = now - self._moved_at, now
        self.robot.move(self.command.linear.x * seconds, self.command.angular.z * seconds)
        self.odometer.follow(self.robot.pose)

    def _film(self) -> None:
        stand_in, rng = self.stand_in, np.random.default_rng(0)
        drawn: tuple[Pose, tuple[Array, Array]] | None = None
        with Renderer(self.home, stand_in.intrinsics) as renderer:
            due = time.monotonic()
            while not self._ended.wait(max(0.0, due - time.monotonic())):
                due = time.monotonic() + 1 / stand_in.rate
                if rng.random() < stand_in.dropped_frames:
                    continue
                pose, stamp = self._snapshot
                if drawn is None or drawn[0] != pose:
                    drawn = pose, renderer.render(pose.matrix @ stand_in.mount)
                color, depth = drawn[1]
                self.topics.send_images(color, stand_in.measure(depth, rng), stamp)

    def _judge(self, result: Result) -> None:
        item = None
        if result.position is not None:
            spot = self.odometer.in_world(result.position)
            item = self.home.object_at(spot, furniture_first=result.outcome == "inferred")
        truth = Truth(
            search_id=result.search_id,
            true_object=item.category if item else None,
            distance=item.distance_to((*self.robot.pose.xy, item.z)) if item else None,
            collisions=self.robot.collisions,
        )
        self._send_truth(truth)
