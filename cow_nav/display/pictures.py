"""Drawings of what the robot sees and knows. All images are RGB."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from cow_nav.geometry import Array, Frame, Pose
from cow_nav.localization.localizer import Proposal, pixels_in
from cow_nav.mapping.coverage import UP_CLOSE
from cow_nav.mapping.grid import FREE, LOW, TALL, Grid
from cow_nav.messages import Thing

WORTH_SHOWING = 0.2
FULL_RELEVANCY = 0.2
THING, PATH, FRONTIER, ROBOT = (230, 60, 160), (30, 110, 240), (250, 160, 20), (20, 20, 20)
TRAIL, _PAPER, _COVERED = (150, 180, 230), (170, 174, 180), (214, 240, 214)
_CELLS = {FREE: (255, 255, 255), LOW: (130, 110, 90), TALL: (45, 45, 50)}


def relevancy_picture(
    frame: Frame, proposals: Sequence[Proposal], things: Iterable[Thing]
) -> Array:
    """The camera's image, glowing where the localizer responded, with remembered things named."""
    picture = frame.color.copy()
    for proposal in proposals:
        patch = pixels_in(picture, proposal.box)
        glow = np.outer(np.hanning(patch.shape[0]), np.hanning(patch.shape[1]))[..., None] ** 0.5
        glow *= 0.6 * min(1.0, proposal.relevancy / FULL_RELEVANCY)
        patch[:] = patch * (1 - glow) + np.array([255, 70, 0]) * glow
    for thing in _shown(things):
        position = np.array([thing.position])
        (depth,), (measured,) = frame.look_at(position)
        if measured > 0 and measured > depth - max(0.2, thing.size / 2):
            (column,), (row,), _ = frame.project(position)
            _label(picture, f"{thing.noun} {thing.confidence:.2f}", (column - 20, row - 18), THING)
    return picture


def find_picture(color: Array, box: Array, caption: str) -> Array:
    picture = color.copy()
    left, top, right, bottom = box.astype(int).tolist()
    cv2.rectangle(picture, (left - 3, top - 3), (right + 3, bottom + 3), THING, 2)
    _label(picture, caption, (left - 3, top - 10), THING)
    return picture


def map_picture(
    occupancy: Grid,
    side: int,
    coverage: Grid | None = None,
    things: Iterable[Thing] = (),
    lines: Iterable[tuple[Array, tuple[int, int, int]]] = (),
    dots: Array | None = None,
    robot: Pose | None = None,
) -> Array:
    """The map from above, fitted into a square."""
    cells = np.full((*occupancy.cells.shape, 3), _PAPER, np.uint8)
    for value, colour in _CELLS.items():
        cells[occupancy.cells == value] = colour
    if coverage is not None:
        cells[(occupancy.cells == FREE) & (coverage.resampled(occupancy) & UP_CLOSE > 0)] = _COVERED
    scale = side / max(occupancy.cells.shape)
    scaled = cv2.resize(cells[::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
    picture = np.full((side, side, 3), _PAPER, np.uint8)
    picture[side - scaled.shape[0] :, : scaled.shape[1]] = scaled

    def pixels(points: Array) -> Array:
        offsets = (np.asarray(points)[..., :2] - occupancy.origin) / occupancy.resolution * scale
        return np.rint(offsets * (1, -1) + (0, side)).astype(np.int32)

    for dot in pixels(dots) if dots is not None else ():
        cv2.circle(picture, dot.tolist(), 2, FRONTIER, -1)
    for points, colour in lines:
        if len(points):
            cv2.polylines(picture, [pixels(points)], False, colour, 2, cv2.LINE_AA)
    for thing in _shown(things):
        cv2.polylines(picture, [pixels(np.array(thing.corners))], True, THING, 2, cv2.LINE_AA)
        _label(picture, thing.noun, pixels(np.array(thing.corners)).min(0) - (0, 6), THING)
    if robot is not None:
        nose = [robot.moved(0, turn).moved(0.2, 0).xy for turn in (0, 2.5, -2.5)]
        cv2.fillPoly(picture, [pixels(np.array(nose))], ROBOT, cv2.LINE_AA)
    return picture


def captioned(picture: Array, caption: str) -> Array:
    bar = np.full((32, picture.shape[1], 3), ROBOT, np.uint8)
    _label(bar, caption, (8, 22), ROBOT)
    return np.vstack([picture, bar])


def encode(picture: Array, extension: str) -> bytes:
    return bytes(cv2.imencode(extension, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1])


def _shown(things: Iterable[Thing]) -> list[Thing]:
    return [thing for thing in things if thing.confidence > WORTH_SHOWING]


def _label(picture: Array, text: str, corner: Sequence[float] | Array, colour: tuple) -> None:
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
    x = int(max(2, min(corner[0], picture.shape[1] - width - 2)))
    y = int(max(height + 2, corner[1]))
    cv2.rectangle(picture, (x - 2, y - height - 2), (x + width + 2, y + below), colour, -1)
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3, 1, cv2.LINE_AA)
