"""Frames to measure on, each with what is in it: (noun, a test of whether a box has found it)."""

import json
import math
from functools import partial
from pathlib import Path

import numpy as np

from cow_nav.geometry import Frame, Intrinsics, Pose, camera_mount
from cow_nav.sensors.bags import open_bag
from cow_nav.settings import Settings
from cow_nav.sim.generator import generate_home
from cow_nav.sim.obstacles import ObstacleMap
from cow_nav.sim.renderer import Renderer

RECORDINGS = Path(__file__).parents[2] / "shared" / "recordings"
HOMES = (101, 102, 103)  # nothing was tuned on these
SMALLEST_AREA = 150


def rendered(width, height, each_home, homes=HOMES):
    """Views of small things, from 1 to 2.5 m."""
    lens, rng, samples = (
        Intrinsics.from_fov(width, height, math.radians(80)),
        np.random.default_rng(0),
        [],
    )
    for number, home in enumerate(map(generate_home, homes), 1):
        floor, things = ObstacleMap(home, 0.95), [item for item in home.items if item.is_small]
        with Renderer(home, lens) as renderer:
            while len(samples) < number * each_home:
                thing, yaw = things[rng.integers(len(things))], rng.uniform(0, math.tau)
                pose = (
                    Pose(*thing.pose.xy, yaw)
                    .moved(-rng.uniform(1, 2.5), 0)
                    .moved(0, rng.uniform(-0.4, 0.4))
                )
                if floor.clearance(pose.xy) > 0.25 and home.room_at(pose.xy).id == thing.room:
                    camera = pose.matrix @ camera_mount(0.87, 0.24)
                    frame = Frame(0.0, *renderer.render(camera), lens, camera)
                    samples.append((frame, _contents(home, renderer.item_ids(camera))))
    return samples


def real(every):
    """Frames of the lounge, with the plainly named things of its queries. Empty if it is absent."""
    if not RECORDINGS.exists():
        return []
    queries = json.loads((RECORDINGS / "lounge_queries.json").read_text())
    things = [q for q in queries if q["position"] and " the " not in q["target"]]
    with open_bag(RECORDINGS / "lounge", Settings()) as bag:
        frames = list(bag.frames())[::every]
    return [
        (frame, [seen for thing in things if (seen := _in_view(frame, thing))]) for frame in frames
    ]


def _contents(home, ids):
    contents = []
    for item in home.items:
        rows, columns = np.nonzero(ids == item.id)
        if len(rows) > SMALLEST_AREA:
            box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
            contents.append((item.category, partial(_overlaps, box)))
    return contents


def _overlaps(truth, box):
    common = (np.minimum(truth[2:], box[2:]) - np.maximum(truth[:2], box[:2])).clip(0).prod()
    return common / (sum((b[2:] - b[:2]).prod() for b in (truth, box)) - common) > 0.4


def _in_view(frame, thing):
    (column,), (row,), (depth,) = frame.project(np.array([thing["position"]]))
    _, (measured,) = frame.look_at(np.array([thing["position"]]))
    lens = frame.intrinsics
    if (
        not (depth > 0 and 0 < column < lens.width and 0 < row < lens.height)
        or 0 < measured < depth - 0.6
    ):
        return None
    reach = thing["tolerance_m"] * lens.fx / depth
    return thing["target"], partial(_is_around, np.array([column, row]), reach)


def _is_around(point, reach, box):
    return (
        np.linalg.norm((box[:2] + box[2:]) / 2 - point) < reach
        and (box[2:] - box[:2]).max() < 4 * reach
    )
