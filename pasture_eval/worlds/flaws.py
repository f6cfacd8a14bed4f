"""How actions and senses fall short of the ideal. All of it follows from the seed and the step."""

import math

import cv2
import numpy as np

from cow_nav.geometry import Array
from pasture_eval.interface import STEP_LENGTH, TURN_ANGLE, Action

STEP_NOISE, TURN_NOISE = 0.005, math.radians(0.5)  # standard deviations

# For rigs that are `flawed`.
DEPTH_NOISE = 0.003  # metres, times the square of the depth, as for a stereo camera
HOLE_SHARE, HOLE_PIXELS = 0.03, 24
EDGE_JUMP = 0.15  # stereo finds no match where depth jumps by this share
DISTANCE_BIAS, TURN_BIAS = 0.02, 0.005  # wheels of a slightly wrong size and track
VEER = math.radians(0.3)  # per metre


def motion(action: Action, seed: int, step: int) -> tuple[float, float]:
    """The distance and the turn that an action really gives."""
    noise = float(np.random.default_rng([seed, step]).normal())
    if action == Action.FORWARD:
        return STEP_LENGTH + STEP_NOISE * noise, 0.0
    return 0.0, (TURN_ANGLE if action == Action.LEFT else -TURN_ANGLE) + TURN_NOISE * noise


def misjudged(distance: float, turn: float, seed: int) -> tuple[float, float]:
    """What drifting odometry makes of a motion."""
    long, wide, veer = np.random.default_rng(seed).choice((-1, 1), 3).tolist()
    return (
        distance * (1 + long * DISTANCE_BIAS),
        turn * (1 + wide * TURN_BIAS) + veer * VEER * distance,
    )


def noisy_depth(depth: Array, seed: int, step: int) -> Array:
    rng = np.random.default_rng([seed, step, 1])
    noisy = depth + DEPTH_NOISE * depth**2 * rng.standard_normal(depth.shape, np.float32)
    coarse = rng.random(np.array(depth.shape) // HOLE_PIXELS, np.float32)
    blotches = cv2.resize(coarse, depth.shape[::-1], interpolation=cv2.INTER_CUBIC)
    jumps = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    noisy[
        (blotches < np.quantile(blotches[::8, ::8], HOLE_SHARE)) | (jumps > EDGE_JUMP * depth)
    ] = 0
    return noisy
