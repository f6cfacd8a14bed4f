"""Every setting, once: the same for YAML files, ROS parameters and the harness."""

import difflib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cow_nav.errors import CowNavError

CONFIG_FOLDER = Path(__file__).parent / "config"
LARGEST_ROBOT_FILE = 64 * 1024

Topic = Annotated[str, Field(pattern=r"^/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]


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

    camera_height: float = Field(0.87, ge=0.05, le=2.5)
    """Height of the camera above the floor."""
    camera_pitch: float = Field(0.0, ge=-math.pi / 4, le=math.pi / 3)
    """Tilt of the camera. Positive looks down."""
    camera_forward: float = Field(0.0, ge=-1.0, le=1.0)
    """How far the camera sits ahead of the centre of the base."""

    localizer: Literal["owl", "clip-grad"] = "owl"
    """The model that proposes where things are in an image."""
    time_limit: float = Field(600.0, gt=0, le=86_400)
    """A search ends after this long."""

    simulated: bool = False
    """Start the embedded simulator and drive that."""
    color_topic: Topic = "camera/color/image_raw"
    """Colour images."""
    depth_topic: Topic = "camera/depth/image_raw"
    """Depth images, aligned to colour."""
    camera_info_topic: Topic = "camera/color/camera_info"
    """The colour camera's calibration."""
    odom_topic: Topic = "odom"
    """Odometry of the base."""
    cmd_vel_topic: Topic = "cmd_vel"
    """Where the base takes its velocity."""


def robot_names() -> list[str]:
    return sorted(path.stem for path in CONFIG_FOLDER.glob("*.yaml"))


def load_settings(robot: str = "sim", overrides: Mapping[str, Any] | None = None) -> Settings:
    """The settings of a shipped robot or a YAML file, with `overrides` on top."""
    path = CONFIG_FOLDER / f"{robot}.yaml" if robot in robot_names() else Path(robot).expanduser()
    if not path.is_file():
        raise CowNavError(f"The robot {robot!r} is neither a file nor one of {robot_names()}.")
    return validate_settings({**_read_robot_file(path), **(overrides or {})})


def validate_settings(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise CowNavError(" ".join(_explain(fault) for fault in error.errors())) from None


def _explain(fault: Mapping[str, Any]) -> str:
    name = str(fault["loc"][0])
    if name in Settings.model_fields:
        return f"The setting {name} is {fault['input']!r}: {fault['msg'].lower()}."
    (nearest,) = difflib.get_close_matches(name.lower(), Settings.model_fields, 1, cutoff=0)
    return f"There is no setting {name!r}. The nearest is {nearest}."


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
