"""Listens to a live robot for a moment, and says what would keep a search from working."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from cow_nav.errors import CowNavError
from cow_nav.geometry import Frame
from cow_nav.localization.localizer import make_localizer, whole
from cow_nav.ros.base import wanted_twist
from cow_nav.ros.inputs import Camera, explain
from cow_nav.ros.interlocks import Interlocks, bumper_types
from cow_nav.ros.node import CowNode, run_until, type_name
from cow_nav.sensors import corrections
from cow_nav.sensors.images import encoding_of, frame_of, stamp_of
from cow_nav.sensors.transforms import Missing

LISTENING_TIME = 5.0
CLOCK_TOLERANCE = 0.05
FURTHEST_FLOOR = 0.4
SLOWEST_MODEL = 2.0
NO_FIX = ""


@dataclass(frozen=True)
class Finding:
    subject: str
    fact: str
    fix: str = NO_FIX  # what to change, if it is a fault


class Doctor(CowNode):
    """It publishes nothing to the robot."""

    def __init__(self) -> None:
        super().__init__("doctor")
        self._camera, self._interlocks = Camera(self, with_color=True), Interlocks(self)
        self._streams = {
            "color_topic": [Image, CompressedImage],
            "depth_topic": [Image, CompressedImage],
            "camera_info_topic": [CameraInfo],
        }
        self._arrivals: dict[str, list[tuple[float, float]]] = defaultdict(list)  # time and age
        self._newest: dict[str, Any] = {}
        for setting, types in self._streams.items():
            self.listen_to_robot(
                getattr(self.settings, setting), types, partial(self._count, setting)
            )
        with suppress(ImportError):
            from irobot_create_msgs.msg import DockStatus

            self.listen_to_robot("dock_status", [DockStatus], partial(self._count, "dock"))

    def tick(self) -> None:
        pass

    def examine(self) -> Iterator[Finding]:
        deadline = time.monotonic() + LISTENING_TIME
        run_until(self, lambda: time.monotonic() > deadline)
        yield from self._check_state()
        for setting in self._streams:
            yield from self._check_stream(setting)
        yield self._check_base()
        if all(setting in self._newest for setting in self._streams):
            yield self._check_alignment()
            yield from self._check_frame()

    def _count(self, name: str, message: Any) -> None:
        self._newest[name] = message
        self._arrivals[name].append((time.monotonic(), self.now() - stamp_of(message)))

    def _check_state(self) -> Iterator[Finding]:
        if self.settings.use_sim_time and not self.now():
            yield Finding(
                "clock", "nothing on /clock", "Start the simulator, or unset use_sim_time."
            )
        if "dock" in self._newest and self._newest["dock"].is_docked:
            yield Finding("dock", "the robot is docked", "Undock it: its camera is off until then.")
        if why := self._interlocks.veto:
            yield Finding("interlocks", why, "A search is cancelled while this lasts.")
        if what := self._interlocks.waiting_for:
            yield Finding("interlocks", f"no word of {what}", "Start the robot's driver.")
        if self.settings.bump_topic:
            name = self.settings.topic(self.settings.bump_topic)
            readable = {type_name(kind) for kind in bumper_types()}
            if not readable & {p.topic_type for p in self.get_publishers_info_by_topic(name)}:
                fix = "Have the driver publish it and install its messages, or empty bump_topic."
                yield Finding("bump_topic", f"no bumper can be read on {name}", fix)

    def _check_stream(self, setting: str) -> Iterator[Finding]:
        name, arrivals = (
            self.settings.topic(getattr(self.settings, setting)),
            self._arrivals[setting],
        )
        publishers = self.get_publishers_info_by_topic(name)
        if len(arrivals) < 2:
            fact = f"{name} is silent" if publishers else f"nothing publishes {name}"
            others = self._others(self._streams[setting], name)
            yield Finding(setting, fact, f"Start the camera's driver, or set {setting}{others}.")
            return
        times, ages = np.array(arrivals).T
        rate, slowest = (len(times) - 1) / np.ptp(times), 2 / self.settings.max_input_age
        lossy = (
            publishers and publishers[0].qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
        )
        fact = f"{name}: {rate:.0f} Hz, {'best effort' if lossy else 'reliable'}"
        if setting != "camera_info_topic":
            fact += f", {encoding_of(self._newest[setting])}"
        fix = f"It needs {slowest:.0f} Hz: use a compressed topic, or smaller images"
        fix += ", or make the publisher reliable." if lossy else "."
        yield Finding(setting, fact, fix if rate < slowest else NO_FIX)
        if setting == "depth_topic":
            age = float(np.median(ages))
            late = not -CLOCK_TOLERANCE < age < self.settings.max_input_age - 1 / max(rate, slowest)
            fix = (
                "Synchronize the clocks (chrony), check use_sim_time, or shorten the link's delay."
            )
            yield Finding(
                "clock", f"depth arrives {age:+.2f} s after its stamp", fix if late else NO_FIX
            )

    def _others(self, types: list[Any], but: str) -> str:
        wanted = {type_name(kind) for kind in types}
        topics = self.get_topic_names_and_types()
        names = [
            n
            for n, kinds in topics
            if n != but and wanted & set(kinds) and self.count_publishers(n)
        ]
        return f" to one of {', '.join(names)}" if names else ""

    def _check_base(self) -> Finding:
        name = self.settings.topic(self.settings.cmd_vel_topic)
        if kind := wanted_twist(self):
            return Finding("cmd_vel_topic", f"{name} takes {kind.__name__}")
        fix = "Start the base's driver, or set cmd_vel_topic." * (self.settings.drive == "own")
        return Finding("cmd_vel_topic", f"nothing subscribes to {name}", fix)

    def _check_alignment(self) -> Finding:
        color, depth = (frame_of(self._newest[name]) for name in ("color_topic", "depth_topic"))
        unsure = color != depth and not self.settings.depth_info_topic
        fix = "Turn on the driver's alignment, or set depth_info_topic."
        return Finding(
            "alignment", f"colour is in {color}, depth in {depth}", fix if unsure else NO_FIX
        )

    def _check_frame(self) -> Iterator[Finding]:
        try:
            frame = self._camera.assembler.take(levelled=False)
        except Missing as missing:
            fix = "Check the driver, odom_frame and base_frame. With no TF, set camera_height."
            yield Finding("frames", f"lacking {explain(missing, self)}", fix)
        except CowNavError as error:
            yield Finding("frames", "cannot be read", str(error))
        else:
            blind = f"it sees the floor from {frame.blind_radius:.1f} m"
            yield Finding("frames", f"the camera is {frame.position[2]:.2f} m up; {blind}")
            yield _check_floor(frame)
            yield self._check_models(frame)

    def _check_models(self, frame: Frame) -> Finding:
        localizer = make_localizer(self.settings.localizer)
        for _ in range(2):  # the first run warms up
            began = time.monotonic()
            localizer.examine(frame, whole(frame))(["mug"])
        seconds = time.monotonic() - began
        fix = "The robot will crawl. Run the nodes on a faster computer." * (
            seconds > SLOWEST_MODEL
        )
        return Finding("models", f"{seconds:.2f} s a frame", fix)


def _check_floor(frame: Frame) -> Finding:
    plane = corrections.floor_plane(frame, FURTHEST_FLOOR)
    if plane is None:
        return Finding("floor", "none is in view", "Face open floor, and check the camera's mount.")
    tilt = math.atan(math.hypot(*plane[:2]))
    off = tilt > corrections.MOST_TILT or abs(plane[2]) > corrections.MOST_OFFSET
    fact = f"at z = {plane[2]:+.2f} m, tilted by {math.degrees(tilt):.1f}°"
    return Finding("floor", fact, "Correct the camera's height and tilt by that much." * off)
