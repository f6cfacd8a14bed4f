"""A robot on real DDS whose faults a test switches on, and `cow-nav` beside it."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from boxworld import Box, World, room
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import SingleThreadedExecutor

from cow_nav.ros import channels, graph
from cow_nav.ros.drivers_topics import DriversTopics
from cow_nav.ros.node import EVERY, CowNode, Outlet
from cow_nav.settings import validate_settings
from cow_nav.sim.stand_in import StandIn

COW_NAV = [sys.executable, "-m", "cow_nav"]
HALL = room(-7, 7, -7, 7)
_numbers = count()


def wait_for(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{what} did not happen within {seconds} s"
        time.sleep(0.005)
    return value


def new_settings(**changes):
    values = {"namespace": f"robot{next(_numbers)}", "camera_height": 0.87, "camera_pitch": 0.24}
    return validate_settings(values | {"max_turn_rate": 1.2} | changes)


class Robot(CowNode):
    """Its base has no timeout. Use it inside `ros_session(ros_arguments(settings))`."""

    def __init__(self, **stand_in):
        super().__init__("robot")
        self.stand_in = replace(StandIn(width=160, height=120), **stand_in)
        self.world = World(list(HALL))
        self.topics = DriversTopics(self, self.stand_in)
        self.commands = []  # arrival time, speed, turn rate
        self.results, self.status = [], None
        self.depth_on = self.pose_on = True
        self.blinded, self.delay, self.pose_offset = False, 0.0, 0.0
        self.last_capture = self._moved = time.monotonic()
        self._queue = []
        self.send_target = Outlet(self, channels.TARGET)
        self.cancel = Outlet(self, channels.CANCEL)
        self.listen(channels.RESULT, lambda result: self.results.append(result))
        self.listen(channels.STATUS, lambda status: setattr(self, "status", status))
        kind = TwistStamped if self.stand_in.stamped else Twist
        self.create_subscription(kind, self.settings.topic("cmd_vel"), self._obey, EVERY)
        self._ticks = count()
        self.create_timer(1 / 30, self._tick)

    def __enter__(self):
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)
        self._thread = threading.Thread(target=self._executor.spin)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._executor.shutdown()
        self._thread.join()
        self.destroy_node()

    @property
    def velocity(self):
        return self.commands[-1][1:] if self.commands else (0.0, 0.0)

    def advertise(self, kind, topic):
        return self.create_publisher(kind, self.settings.topic(topic), EVERY)

    def wait_until_driving(self):
        wait_for(lambda: self.velocity[0] > 0.9 * self.settings.max_speed, 60, "driving")

    def seconds_to_stop(self, inject):
        """From the fault to the first zero command. A turn on the spot counts as still moving."""
        self.wait_until_driving()
        began = time.monotonic()
        inject()
        zeros = lambda: [when for when, *moves in self.commands if when > began and not any(moves)]  # noqa: E731
        return wait_for(zeros, 10, "a stop")[0] - began

    def stays_still(self, seconds=1.5):
        began = time.monotonic()
        time.sleep(seconds)
        return not any(any(moves) for when, *moves in self.commands if when > began + 0.2)

    def put_in_the_way(self, ahead):
        x, y = self.world.pose.moved(ahead, 0).xy
        self.world.boxes.append(Box((x - 0.1, x + 0.1), (y - 0.1, y + 0.1), (0, 1.7)))

    def _obey(self, message):
        twist = message.twist if self.stand_in.stamped else message
        self.commands.append((time.monotonic(), twist.linear.x, twist.angular.z))

    def _tick(self):
        now, stamp = time.monotonic(), self.now()
        seconds, self._moved = now - self._moved, now
        self.world.move(*(rate * seconds for rate in self.velocity))
        if self.pose_on:
            self.topics.send_pose(
                replace(self.world.pose, x=self.world.pose.x + self.pose_offset), stamp
            )
        if self.depth_on and next(self._ticks) % 2 == 0:
            frame = self.world.frame(stamp, self.stand_in.intrinsics, self.stand_in.mount)
            self._queue.append(
                (frame.color, np.minimum(frame.depth, 20) * (not self.blinded), stamp)
            )
        while self._queue and self._queue[0][2] <= stamp - self.delay:
            self.topics.send_images(*self._queue.pop(0))


class Command:
    """A running `cow-nav`, and the processes that it started."""

    def __init__(self, *arguments, settings=None, folder=None):
        if settings is not None:
            values = settings.model_dump(exclude_defaults=True)
            (folder / "robot.yaml").write_text(
                "".join(f"{k}: {json.dumps(v)}\n" for k, v in values.items())
            )
            arguments = (*arguments, "--robot", str(folder / "robot.yaml"))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen([*COW_NAV, *arguments], text=True, **pipes)
        self.nodes = {}

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(20)
        if failure:
            print(*self.process.communicate())

    def find_nodes(self):
        pid = self.process.pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError, IndexError):
                self.nodes[Path(f"/proc/{child}/cmdline").read_text().split("\0")[4]] = int(child)
        return self.nodes

    def signal(self, node, number=signal.SIGKILL):
        os.kill(self.nodes[node], number)

    def finish(self, seconds=30):
        """The exit code, output and errors, once nothing that it started is left."""
        out, errors = self.process.communicate(timeout=seconds)
        wait_for(lambda: not any(map(_alive, self.nodes.values())), 10, "the end of every node")
        return self.process.returncode, out, errors


def _alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def session(settings):
    from cow_nav.ros.node import ros_session

    return ros_session(graph.ros_arguments(settings))
