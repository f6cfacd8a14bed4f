"""How well a relation holds between remembered things, from 0 to 1, by geometry alone."""

from collections.abc import Callable

import numpy as np
import shapely

from cow_nav.messages import Thing

OFF_THE_FLOOR = 0.12


def _fade(value: float, full: float, none: float) -> float:
    """1 at `full`, falling to 0 at `none`."""
    return float(np.clip((value - none) / (full - none), 0, 1))


def _overhang(thing: Thing, anchor: Thing) -> float:
    """How far the thing's middle lies outside the anchor's footprint."""
    return float(anchor.footprint.distance(shapely.Point(thing.position[:2])))


def _gap(thing: Thing, anchor: Thing) -> float:
    vertical = max(0.0, thing.bottom - anchor.top, anchor.bottom - thing.top)
    return float(np.hypot(thing.footprint.distance(anchor.footprint), vertical / 2))


def on_the_floor(thing: Thing) -> float:
    return _fade(thing.bottom, OFF_THE_FLOOR, 2 * OFF_THE_FLOOR)


def _on(thing: Thing, anchor: Thing) -> float:
    supported = 1.0 if anchor.top < OFF_THE_FLOOR else 1 - on_the_floor(thing)
    level = _fade(thing.bottom - anchor.top, 0.2, 0.45) * _fade(
        anchor.bottom - thing.bottom, 0.05, 0.3
    )
    # Of furniture taller than the camera only the front is seen.
    return supported * level * _fade(_overhang(thing, anchor), 0.2, 0.6)


def _under(thing: Thing, anchor: Thing) -> float:
    beneath = max(on_the_floor(thing), _fade(thing.top - anchor.bottom, 0.05, 0.2))
    lower = _fade(thing.position[2] - anchor.position[2], -0.05, 0.05)
    return beneath * lower * _fade(_overhang(thing, anchor), 0.12, 0.38)


def _in(thing: Thing, anchor: Thing) -> float:
    shallow = anchor.top - anchor.bottom < 0.35  # things stick out of bowls and baskets
    sunk = _fade(thing.bottom - anchor.top + (0.0 if shallow else 0.1), 0.03, 0.08)
    above_base = _fade(anchor.bottom - thing.position[2], 0.0, 0.15)
    return sunk * above_base * _fade(_overhang(thing, anchor), 0.03, 0.15)


def _above(thing: Thing, anchor: Thing) -> float:
    higher = _fade(thing.bottom - anchor.position[2], 0.05, -0.1)
    return higher * _fade(_overhang(thing, anchor), 0.35, 0.9)


def _near(thing: Thing, anchor: Thing) -> float:
    return _fade(_gap(thing, anchor), 0.7, 1.7)


def _opposite(thing: Thing, anchor: Thing) -> float:
    return _fade(_gap(thing, anchor), 3.0, 5.0)


def _towards(turn: float) -> Callable[[Thing, Thing], float]:
    """The relation that lies `turn` to the left of straight on, for one who looks at the anchor."""

    def relation(thing: Thing, anchor: Thing) -> float:
        sight = np.subtract(anchor.position[:2], anchor.seen_from)
        offset = np.subtract(thing.position[:2], anchor.position[:2])
        angle = np.arctan2(offset[1], offset[0]) - np.arctan2(sight[1], sight[0]) - turn
        off_centre = _fade(float(np.linalg.norm(offset)) / anchor.size, 0.25, 0.1)
        return off_centre * _fade(np.cos(angle), 0.5, -0.1) * _fade(_gap(thing, anchor), 0.9, 2.0)

    return relation


def between(thing: Thing, one: Thing, other: Thing) -> float:
    line = shapely.LineString([one.position[:2], other.position[:2]])
    point = shapely.Point(thing.position[:2])
    if line.length == 0 or not 0 < line.project(point) < line.length:
        return 0.0
    return _fade(line.distance(point) - min(one.size, other.size) / 2, 0.3, 0.9)


RELATIONS: dict[str, Callable[[Thing, Thing], float]] = {
    "on": _on,
    "under": _under,
    "in": _in,
    "above": _above,
    "near": _near,
    "with": lambda thing, anchor: _fade(_gap(thing, anchor), 0.2, 0.6),
    "opposite": _opposite,
    "behind": _towards(0.0),
    "left of": _towards(np.pi / 2),
    "in front of": _towards(np.pi),
    "right of": _towards(-np.pi / 2),
}
