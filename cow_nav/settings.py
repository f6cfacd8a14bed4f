"""Every setting, once: the same for YAML files, ROS parameters and the harness."""

import difflib
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cow_nav.errors import CowNavError

CONFIG_FOLDER = Path(__file__).parent / "config"
LARGEST_ROBOT_FILE = 64 * 1024

_ROS_NAME = r"/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*"
Name = Annotated[str, Field(pattern=f"^{_ROS_NAME}$", max_length=200)]
OptionalName = Annotated[str, Field(pattern=f"^({_ROS_NAME})?$", max_length=200)]
FrameId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_./-]*$", max_length=200)]


class Settings(BaseModel):
    """Metres, radians and seconds."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    radius: float = Field(0.18, ge=0.05, le=1.0)
    """Radius of the circle that holds the whole robot."""
    height: float = Field(0.95, ge=0.05, le=2.5)
    """Height of the robot. It passes under anything higher."""
    step_height: float = Field(0.04, ge=0.005, le=0.2)
    """Anything lower than this is floor."""
    max_speed: float = Field(0.25, gt=0, le=1.0)
    """Top speed ahead."""
    max_turn_rate: float = Field(0.8, gt=0, le=3.0)
    """Top turning speed."""
    max_acceleration: float = Field(0.6, ge=0.1, le=5.0)
    """Limit for speeding up and for braking."""
    max_turn_acceleration: float = Field(2.5, ge=0.1, le=20.0)
    """The same for turning."""
    max_input_age: float = Field(0.4, ge=0.1, le=2.0)
    """The robot stops when its newest depth or pose was captured longer ago than this."""

    camera_height: float | None = Field(None, ge=0.05, le=2.5)
    """Height of the camera. Set it only where there is no TF: pose then comes from odometry."""
    camera_pitch: float = Field(0.0, ge=-math.pi / 4, le=math.pi / 3)
    """With `camera_height`: its tilt. Positive looks down."""
    camera_forward: float = Field(0.0, ge=-1.0, le=1.0)
    """With `camera_height`: how far it sits ahead of the centre of the base."""

    localizer: Literal["owl", "clip-grad", "multiscale"] = "owl"
    """The model that proposes where things are. `multiscale` is for `locate` and GPUs."""
    target_image: str = ""
    """A photo of the first target, which must then look like it. `--image` sets this."""
    time_limit: float = Field(600.0, gt=0, le=86_400)
    """A search ends after this long."""
    search_radius: float | None = Field(None, ge=1.0, le=70.0)
    """The robot stays this near to where the nodes were started."""
    drive: Literal["own", "nav2", "goals"] = "own"
    """Who drives: our controller, Nav2, or your own code, which is only sent goals."""
    remote_guard: bool = False
    """The guard is already running on the robot (`cow-nav guard`), so none is started here."""
    simulated: bool = False
    """Drive the embedded simulator, standing in for this robot."""

    namespace: OptionalName = ""
    """The robot's namespace. Topics with no leading slash, and `tf`, lie under it."""
    use_sim_time: bool = False
    """Take the time from `/clock`."""
    odom_frame: FrameId = "odom"
    """The continuous world frame, with the floor at z = 0."""
    base_frame: FrameId = "base_link"
    """The frame at the centre of the robot's circle."""
    map_frame: FrameId = "map"
    """The frame in which Nav2 is sent its goals."""
    color_topic: Name = "camera/color/image_raw"
    """Colour images, raw or compressed."""
    depth_topic: Name = "camera/aligned_depth_to_color/image_raw"
    """Depth images, raw or `compressedDepth`."""
    camera_info_topic: Name = "camera/color/camera_info"
    """The colour camera's calibration."""
    depth_info_topic: OptionalName = ""
    """The depth camera's calibration. Set it only where depth is not aligned to colour."""
    odom_topic: Name = "odom"
    """With `camera_height`: the odometry of the base."""
    cmd_vel_topic: Name = "cmd_vel"
    """Where the base takes its velocity, as `Twist` or `TwistStamped`."""
    scan_topic: OptionalName = "scan"
    """A `LaserScan` that adds obstacles, if there is one."""
    bump_topic: OptionalName = ""
    """A bumper: `Bool`, or a Create 3's `HazardDetectionVector`."""
    estop_topic: OptionalName = "estop"
    """A `Bool` that cancels the search when true."""
    joy_topic: OptionalName = "joy"
    """A joystick; touching it cancels the search."""
    battery_topic: OptionalName = "battery_state"
    """A `BatteryState`; a low one cancels the search."""
    min_battery: float = Field(0.15, ge=0, le=1)
    """The share of charge that counts as low."""
    stretch_interlocks: bool = False
    """Move only while a Stretch is homed, stowed and in navigation mode."""

    def topic(self, name: str) -> str:
        """The full name of one of the robot's topics. A simulation keeps to its namespace."""
        if name.startswith("/") and not self.simulated:
            return name
        return "/" + f"{self.namespace.strip('/')}/{name.strip('/')}".lstrip("/")


def robot_names() -> list[str]:
    return sorted(path.stem for path in CONFIG_FOLDER.glob("*.yaml"))


def load_settings(robot: str | None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The settings of a shipped robot or a YAML file, if one is named, with `overrides` on top."""
    values = {} if robot is None else _read_robot_file(_robot_file(robot))
    return validate_settings({**values, **(overrides or {})})


def validate_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise CowNavError(" ".join(_explain(fault) for fault in error.errors())) from None


def _explain(fault: Mapping[str, Any]) -> str:
    name = str(fault["loc"][0])
    if name in Settings.model_fields:
        rule = "not a valid ROS name" if "pattern" in fault["type"] else fault["msg"]
        return f"The setting {name} is {fault['input']!r}: {rule[0].lower()}{rule[1:]}."
    (nearest,) = difflib.get_close_matches(name.lower(), Settings.model_fields, 1, cutoff=0)
    return f"There is no setting {name!r}. The nearest is {nearest}."


def _robot_file(robot: str) -> Path:
    path = CONFIG_FOLDER / f"{robot}.yaml" if robot in robot_names() else Path(robot).expanduser()
    if not os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises on an overlong name
        raise CowNavError(f"The robot {robot!r} is neither a file nor one of {robot_names()}.")
    return path


def _read_robot_file(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_ROBOT_FILE:
            raise CowNavError(f"{path} is over {LARGEST_ROBOT_FILE // 1024} KiB: not a robot file.")
        document = yaml.compose(path.read_bytes(), yaml.BaseLoader)
    except (OSError, yaml.YAMLError, RecursionError) as error:
        raise CowNavError(f"Cannot read {path}: {' '.join(str(error).split())}") from None
    if not isinstance(document, yaml.MappingNode):
        raise CowNavError(f"{path} must hold lines of `setting: value`.")
    values: dict[str, Any] = {}
    for key, value in document.value:
        where = f"{path}, line {key.start_mark.line + 1}"
        if not (isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)):
            raise CowNavError(f"{where}: expected `setting: value`, with no nesting.")
        if key.value in values:
            raise CowNavError(f"{where}: {key.value} is set twice.")
        values[key.value] = value.value
    return values
