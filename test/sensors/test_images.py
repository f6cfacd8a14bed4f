import struct
from itertools import groupby

import cv2
import numpy as np
import pytest
from driver_messages import compressed, image

from cow_nav.errors import CowNavError
from cow_nav.sensors.images import color_pixels, depth_pixels

RGB = np.full((8, 10, 3), (200, 100, 20), np.uint8)
MILLIMETRES = np.random.default_rng(0).integers(300, 6000, (8, 10)).astype(np.uint16)
MILLIMETRES[::3, 2:5] = MILLIMETRES[-1, -2:] = 0
METRES = MILLIMETRES / np.float32(1000)
INVALID = np.resize(np.float32([np.nan, np.inf, -np.inf, 0]), METRES.shape)
A, B = 10100.0, -1009.0
INVERSE = np.where(METRES > 0, A / METRES.clip(0.1) + B, 0).astype(np.uint16)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def rvl(pixels):
    numbers, last, nibbles = [] if pixels.flat[0] == 0 else [0], 0, ""
    for valid, run in groupby(pixels.ravel().tolist(), bool):
        values = list(run)
        numbers.append(len(values))
        for value in values * valid:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
    for number in [*numbers, 0]:
        digits = [int(digit) for digit in reversed(f"{number:o}")]
        nibbles += "".join(f"{digit + 8:x}" for digit in digits[:-1]) + f"{digits[-1]:x}"
    words = [int(nibbles[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(nibbles), 8)]
    return struct.pack(f"<II{len(words)}I", *pixels.shape[::-1], *words)


COLOURS = {
    "rgb8": image(RGB, "rgb8"),
    "padded bgr8": image(RGB[..., ::-1], "bgr8", padding=6),
    "rgba8": image(cv2.cvtColor(RGB, cv2.COLOR_RGB2RGBA), "rgba8"),
    "bgra8": image(cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA), "bgra8"),
    "jpeg": compressed(cv2.imencode(".jpg", RGB[..., ::-1])[1], "rgb8; jpeg compressed bgr8"),
}
DEPTHS = {
    "16UC1": image(MILLIMETRES, "16UC1"),
    "padded mono16": image(MILLIMETRES, "mono16", padding=4),
    "big-endian": image(MILLIMETRES.astype(">u2"), "16UC1"),
    "32FC1": image(np.where(METRES > 0, METRES, INVALID), "32FC1"),
    "png": compressed(bytes(12) + png(MILLIMETRES), "16UC1; compressedDepth"),
    "rvl": compressed(bytes(12) + rvl(MILLIMETRES), "16UC1; compressedDepth rvl"),
    "inverse png": compressed(
        struct.pack("<iff", 0, A, B) + png(INVERSE), "32FC1; compressedDepth png"
    ),
}


@pytest.mark.parametrize("form", COLOURS)
def test_every_colour_encoding_gives_rgb(form):
    assert np.allclose(color_pixels(COLOURS[form]).astype(int), RGB, atol=3)


@pytest.mark.parametrize("form", DEPTHS)
def test_every_depth_encoding_gives_metres_with_zero_for_invalid(form):
    depth = depth_pixels(DEPTHS[form])
    assert depth.dtype == np.float32
    assert np.allclose(depth, METRES, atol=0.005)


@pytest.mark.parametrize(
    ("read", "message", "cause"),
    [
        (color_pixels, image(RGB, "yuv422"), "colour encoding is 'yuv422'"),
        (color_pixels, image(RGB, "rgba8"), "too few bytes"),
        (color_pixels, compressed(b"", "jpeg"), "empty or damaged"),
        (depth_pixels, image(RGB, "rgb8"), "depth encoding is 'rgb8'"),
        (depth_pixels, compressed(b"x", "16UC1; jpeg compressed"), "JPEG ruins depth"),
        (
            depth_pixels,
            compressed(bytes(12) + rvl(MILLIMETRES)[:40], "16UC1; compressedDepth rvl"),
            "damaged",
        ),
    ],
)
def test_what_cannot_be_read_is_named(read, message, cause):
    with pytest.raises(CowNavError, match=cause):
        read(message)
