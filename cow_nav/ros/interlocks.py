"""The robot's own signals that it must not move."""

import math
import time
from contextlib import suppress
from typing import Any

from sensor_msgs.msg import BatteryState, JointState, Joy
from std_msgs.msg import Bool, String

from cow_nav.ros.node import CowNode

TOUCH_LASTS = 1.0  # so that a veto, however brief, reaches the explorer
AXIS_MOVE = 0.3
STOWED_ARM, STOWED_WRIST_YAW = 0.05, 1.4  # tools stow at a yaw of 1.57 to 3.4
CREATE_BUMP, CREATE_CLIFF, CREATE_STALL = 1, 2, 3


def bumper_types() -> list[Any]:
    with suppress(ImportError):
        from irobot_create_msgs.msg import HazardDetectionVector

        return [Bool, HazardDetectionVector]
    return [Bool]


def is_bump(message: Any) -> bool:
    if isinstance(message, Bool):
        return bool(message.data)
    return any(d.type in (CREATE_BUMP, CREATE_CLIFF, CREATE_STALL) for d in message.detections)


class Interlocks:
    def __init__(self, node: CowNode) -> None:
        settings = node.settings
        self._min_battery = settings.min_battery
        self._until: dict[str, float] = {}
        self._unheard: dict[str, str] = {}
        self._resting_axes: list[float] | None = None
        node.listen_to_robot(settings.estop_topic, [Bool], self._on_estop, depth=10)
        node.listen_to_robot(settings.joy_topic, [Joy], self._on_joy, depth=10)
        node.listen_to_robot(settings.battery_topic, [BatteryState], self._on_battery)
        if settings.stretch_interlocks:
            self._watch_stretch(node)

    @property
    def veto(self) -> str:
        return next((why for why, until in self._until.items() if until > time.monotonic()), "")

    @property
    def waiting_for(self) -> str:
        return next(iter(self._unheard.values()), "")

    def _set(self, why: str, holds: bool) -> None:
        self._unheard.pop(why, None)
        if holds:
            self._until[why] = math.inf
        elif why in self._until:
            self._until[why] = min(self._until[why], time.monotonic() + TOUCH_LASTS)

    def _on_estop(self, message: Bool) -> None:
        self._set("emergency stop", message.data)

    def _on_joy(self, message: Joy) -> None:
        # Triggers rest at 1, so an axis counts only when it moves. Sticks rest at 0.
        resting = self._resting_axes or [round(axis) * (abs(axis) > 0.95) for axis in message.axes]
        moved = any(abs(a - b) > AXIS_MOVE for a, b in zip(message.axes, resting, strict=False))
        self._resting_axes = list(message.axes) if moved else resting
        if moved or any(message.buttons):
            self._until["joystick input"] = time.monotonic() + TOUCH_LASTS

    def _on_battery(self, message: BatteryState) -> None:
        # TurtleBot 3 counts to 100, and drivers that do not measure leave NaN or 0.
        share = message.percentage / 100 if message.percentage > 1 else message.percentage
        self._set("low battery", 0 < share < self._min_battery)

    def _watch_stretch(self, node: CowNode) -> None:
        checks = (
            ("is_homed", Bool, "the Stretch is not homed", lambda m: m.data),
            (
                "mode",
                String,
                "the Stretch is not in navigation mode",
                lambda m: m.data == "navigation",
            ),
            ("stretch/joint_states", JointState, "the Stretch's arm is not stowed", _is_stowed),
        )
        for topic, kind, why, is_well in checks:
            self._unheard[why] = f"the Stretch's state on {node.settings.topic(topic)}"

            def take(message: Any, why: str = why, is_well: Any = is_well) -> None:
                self._set(why, not is_well(message))

            node.listen_to_robot(topic, [kind], take)


def _is_stowed(message: JointState) -> bool:
    joints = dict(zip(message.name, message.position, strict=False))
    segments = [joints.get(f"joint_arm_l{index}", math.inf) for index in range(4)]
    return sum(segments) < STOWED_ARM and joints.get("joint_wrist_yaw", math.inf) > STOWED_WRIST_YAW
