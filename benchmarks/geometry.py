"""Rendering, mapping and planning, in a small map and in a large one."""

import math
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from benchmarks import samples
from benchmarks.measuring import cpu_ms, row
from cow_nav.control.planner import FreeSpace, Routes, plan_path
from cow_nav.geometry import Pose
from cow_nav.mapping.grid import FREE, TALL, Grid
from cow_nav.mapping.occupancy import RESOLUTION, OccupancyMap
from cow_nav.settings import Settings
from cow_nav.sim.generator import generate_home
from cow_nav.sim.renderer import Renderer

AREAS = (50, 500)
START = np.array([0.7, 0.7])
ROOM_CELLS, DOOR_CELLS = 70, 18


def run():
    for width, height in ((640, 480), (1280, 720)):
        frames = [frame for frame, _ in samples.rendered(width, height, 20, samples.HOMES[:1])]
        with Renderer(generate_home(samples.HOMES[0]), frames[0].intrinsics) as renderer:
            drawing = cpu_ms(renderer.render, (frame.camera_pose for frame in frames))
        row(f"Rendering, {width}x{height}", f"{drawing:.0f} ms")
        for area in AREAS:
            mapping = cpu_ms(partial(_update, _map_of(area, frames[0])), frames)
            row(f"Map update, {width}x{height}, {area} m²", f"{mapping:.1f} ms")
    for area in AREAS:
        grid = _rooms(area)
        places, costs = Routes(FreeSpace(grid, 0.18), START).places(0.3)
        goal = places[costs.argmax()]
        row(
            f"Replanning from corner to corner, {area} m²",
            f"{cpu_ms(partial(_plan, grid), [goal] * 10):.1f} ms",
        )


def _update(occupancy, frame):
    occupancy.update(replace(frame), Pose(*frame.position[:2]))  # a copy has no points cached
    return occupancy.grid


def _map_of(area, frame):
    occupancy = OccupancyMap(Settings(), frame)
    for x, y in product(np.arange(0, math.sqrt(area) - 3, 3.0), repeat=2):
        _update(occupancy, replace(frame, camera_pose=Pose(x, y).matrix @ frame.camera_pose))
    return occupancy


def _rooms(area):
    """A square of 3.5 m rooms, each with a door in every inner wall."""
    side = round(math.sqrt(area) / RESOLUTION)
    place = np.arange(side) % ROOM_CELLS
    wall, solid = place < 2, np.abs(place - ROOM_CELLS / 2) > DOOR_CELLS / 2
    cells = np.where(np.outer(wall, solid) | np.outer(solid, wall), TALL, FREE).astype(np.int8)
    return Grid(np.pad(cells, 1, constant_values=TALL), (0.0, 0.0), RESOLUTION)


def _plan(grid, goal):
    assert plan_path(FreeSpace(grid, 0.18), START, goal) is not None
