"""Everyday things that the pack lacks, built from primitives. They face +x, like its models."""

from collections.abc import Callable
from functools import partial

import numpy as np
import trimesh
from scipy.interpolate import CubicSpline

from cow_nav.geometry import Array
from cow_nav.sim import textures
from cow_nav.sim.mesh import WHITE, Color, Mesh

DARK_WOOD: Color = (0.3, 0.19, 0.11)
DOOR_WOOD: Color = (0.6, 0.42, 0.26)
PAPER: Color = (0.95, 0.93, 0.85)
BRASS: Color = (0.85, 0.72, 0.35)


def _apple() -> list[Mesh]:
    outline_mm = [(0, 6), (15, 0), (33, 15), (44, 46), (37, 73), (18, 82), (0, 73)]
    profile = CubicSpline(range(7), np.array(outline_mm) / 1000)(np.linspace(0, 6, 19))
    profile = (profile - (0, profile[:, 1].min())).round(6)
    fruit = trimesh.creation.revolve(profile, sections=20)
    stalk = Mesh.box((-0.002, -0.002, 0.07), (0.002, 0.002, 0.1), DARK_WOOD)
    return [Mesh.shaded(np.array(fruit.triangles)), stalk]


def _book() -> list[Mesh]:
    x, y, z, board = 0.12, 0.085, 0.045, 0.004
    cover = [
        Mesh.box((-x, -y, 0), (x, y, board), WHITE),
        Mesh.box((-x, -y, z - board), (x, y, z), WHITE),
        Mesh.box((-x, -y, board), (x, board - y, z - board), WHITE),
    ]
    title = [(-0.07, 0.055), (-0.045, 0.04), (0.07, 0.03)]
    return [
        Mesh.shaded(np.concatenate([part.triangles for part in cover])),
        Mesh.box((board - x, board - y, board), (x - board, y - board, z - board), PAPER),
        *(Mesh.box((at, -half, z), (at + 0.012, half, z + 5e-4), BRASS) for at, half in title),
    ]


def _framed(image: Array, width: float, height: float, frame: Color) -> list[Mesh]:
    x, y, rim = 0.015, width / 2, 0.045
    corners = [(0, -y, 0), (0, y, 0), (0, y, height), (0, -y, height)]
    return [
        Mesh.quad(corners, WHITE, image, [(0, 1), (1, 1), (1, 0), (0, 0)]),
        *(Mesh.box((-x, at, 0), (x, at + rim, height), frame) for at in (-y, y - rim)),
        *(Mesh.box((-x, rim - y, at), (x, y - rim, at + rim), frame) for at in (0, height - rim)),
    ]


def _painting(number: int) -> list[Mesh]:
    width, height = [(0.9, 0.6), (0.5, 0.65), (0.7, 0.5)][number % 3]
    return _framed(textures.landscape(number), width, height, DARK_WOOD)


def _window() -> list[Mesh]:
    width, height = 1.2, 1.15
    mullion = Mesh.box((-0.01, -0.025, 0), (0.012, 0.025, height), WHITE)
    return [*_framed(textures.view_outside(), width, height, WHITE), mullion]


def _door() -> list[Mesh]:
    panels = [
        Mesh.box((-0.01, y, bottom), (-0.002, y + 0.27, top), (0.52, 0.35, 0.2))
        for y in (-0.32, 0.05)
        for bottom, top in ((0.18, 0.85), (1.1, 1.85))
    ]
    return [
        Mesh.box((-0.03, -0.5, 0), (-0.02, 0.5, 2.08), WHITE),
        Mesh.box((-0.02, -0.43, 0), (-0.01, 0.43, 2.01), DOOR_WOOD),
        Mesh.box((-0.01, 0.26, 0.97), (0.03, 0.39, 0.995), BRASS),
        *panels,
    ]


SHAPES: dict[str, Callable[[], list[Mesh]]] = {
    "shape#apple": _apple,
    "shape#book": _book,
    "shape#window": _window,
    "shape#door": _door,
    **{f"shape#painting{number}": partial(_painting, number) for number in range(1, 7)},
}
