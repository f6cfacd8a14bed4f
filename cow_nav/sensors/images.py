"""Pixels out of `sensor_msgs` images, raw or compressed."""

import struct
from typing import Any

import cv2
import numpy as np

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array, Intrinsics

_COLOR = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
}
DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_DEPTH_HEADER = struct.Struct("<iff")
MOST_PIXELS = 4096 * 3072


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def frame_of(message: Any) -> str:
    return str(message.header.frame_id).lstrip("/")


def encoding_of(message: Any) -> str:
    return str(message.format if hasattr(message, "format") else message.encoding)


def is_depth(message: Any) -> bool:
    return encoding_of(message).split(";")[0] in DEPTH_ENCODINGS


def color_pixels(message: Any) -> Array:
    """RGB, uint8."""
    if hasattr(message, "format"):
        return cv2.cvtColor(_decode(message.data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    if message.encoding not in _COLOR:
        raise CowNavError(
            f"The colour encoding is {message.encoding!r}, not one of {list(_COLOR)}."
        )
    channels, conversion = _COLOR[message.encoding]
    pixels = _raw(message, "u1", channels)
    return np.ascontiguousarray(pixels) if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_pixels(message: Any) -> Array:
    """Metres, float32, with 0 for all that REP 117 and 118 call invalid."""
    if not is_depth(message):
        raise CowNavError(
            f"The depth encoding is {encoding_of(message)!r}, not one of {list(DEPTH_ENCODINGS)}."
        )
    if hasattr(message, "format"):
        depth = _compressed_depth(message)
    else:
        depth = _raw(message, DEPTH_ENCODINGS[message.encoding], 1)[..., 0]
    if depth.dtype.kind == "u":
        return depth * np.float32(0.001)
    return np.where((depth > 0) & (depth < np.inf), depth, np.float32(0)).astype(np.float32)


def intrinsics_of(info: Any, shape: tuple[int, ...]) -> Intrinsics:
    """From a `CameraInfo`, for an image of this shape."""
    fx, _, cx, _, fy, cy = np.asarray(info.k, float)[:6].tolist()
    if not (fx > 0 and fy > 0 and info.width and info.height):
        raise CowNavError(
            "The camera is not calibrated: its CameraInfo has no focal length or size."
        )
    across, down = shape[1] / info.width, shape[0] / info.height
    centre = (cx + 0.5) * across - 0.5, (cy + 0.5) * down - 0.5
    return Intrinsics(shape[1], shape[0], fx * across, fy * down, *centre)


def _raw(message: Any, kind: str, channels: int) -> Array:
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    height, width, pixel = message.height, message.width, channels * dtype.itemsize
    _check_size(width, height)
    if message.step < width * pixel or len(message.data) < height * message.step:
        raise CowNavError(f"A {width}x{height} {message.encoding} image has too few bytes.")
    strides = (message.step, pixel, dtype.itemsize)
    return np.ndarray((height, width, channels), dtype, message.data, strides=strides)


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MOST_PIXELS:
        raise CowNavError(f"An image is {width}x{height}: empty, or larger than 4096x3072.")


def _decode(data: Any, flags: int) -> Array:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if len(data) else None
    if pixels is None:
        raise CowNavError("A compressed image is empty or damaged.")
    _check_size(pixels.shape[1], pixels.shape[0])
    return pixels


def _compressed_depth(message: Any) -> Array:
    data = memoryview(message.data)
    if "compressedDepth" not in message.format:
        if "png" not in message.format:
            raise CowNavError("JPEG ruins depth. Use the topic that ends in /compressedDepth.")
        return _decode(data, cv2.IMREAD_ANYDEPTH)
    payload = data[_DEPTH_HEADER.size :]
    coded = _rvl(payload) if "rvl" in message.format else _decode(payload, cv2.IMREAD_ANYDEPTH)
    if not message.format.startswith("32FC1"):
        return coded
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(divide="ignore"):
        return np.where(coded > 0, scale / (coded.astype(np.float32) - offset), 0)


def _rvl(payload: memoryview) -> Array:
    """Wilson's RVL: runs of zeros and of differences, in numbers of three bits a nibble."""
    try:
        width, height = struct.unpack_from("<II", payload)
        _check_size(width, height)
        words = np.frombuffer(payload, "<u4", (len(payload) - 8) // 4, 8).astype(">u4").view("u1")
        nibbles = np.column_stack([words >> 4, words & 15]).ravel().astype(np.int32)
        starts = np.flatnonzero(np.r_[True, nibbles[:-1] < 8])
        place = np.arange(len(nibbles)) - np.repeat(starts, np.diff(np.r_[starts, len(nibbles)]))
        numbers = np.add.reduceat((nibbles & 7) << (3 * place), starts)
        valid, is_value = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
        pixel = at = 0
        while pixel < len(valid):
            pixel, count = pixel + int(numbers[at]), int(numbers[at + 1])
            valid[pixel : pixel + count] = is_value[at + 2 : at + 2 + count] = True
            pixel, at = pixel + count, at + 2 + max(count, 0)
        depth, zigzag = np.zeros(len(valid), np.uint16), numbers[is_value]
        depth[valid] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
    except (IndexError, ValueError, struct.error):
        raise CowNavError("An RVL depth image is damaged.") from None
    return depth.reshape(height, width)
