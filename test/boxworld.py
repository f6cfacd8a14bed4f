"""A world of boxes with an exact depth camera, in which a test can stage what homes lack."""

import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from cow_nav.control.controller import Controller
from cow_nav.control.stall import Stall
from cow_nav.geometry import Frame, Intrinsics, Pose, camera_mount
from cow_nav.localization.localizer import Proposal
from cow_nav.localization.verifier import Verdict
from cow_nav.mapping.occupancy import OccupancyMap
from cow_nav.messages import Candidates
from cow_nav.searcher import Searcher
from cow_nav.settings import Settings

LENS = Intrinsics.from_fov(160, 120, math.radians(80))
MOUNT = camera_mount(0.87, 0.24)
SETTINGS = Settings(max_speed=0.4, max_turn_rate=1.1, step_height=0.02, time_limit=300)
TICK = 0.1


@dataclass(frozen=True)
class Box:
    x: tuple[float, float]
    y: tuple[float, float]
    z: tuple[float, float] = (0.0, 2.4)
    name: str = "wall"
    colour: str = ""

    @property
    def corners(self):
        return np.array([self.x, self.y, self.z]).T

    def gap(self, pose):
        low, high = self.corners[:, :2]
        return float(np.linalg.norm(np.clip(pose.xy, low, high) - pose.xy))


def room(left, right, bottom, top):
    across, along = (left - 0.1, right + 0.1), (bottom, top)
    sides = [Box((left - 0.1, left), along), Box((right, right + 0.1), along)]
    return [*sides, Box(across, (bottom - 0.1, bottom)), Box(across, (top, top + 0.1))]


@dataclass
class World:
    """Boxes named "glass" are solid and unseen. Beyond x = `edge` the floor is 0.2 m lower."""

    boxes: list[Box]
    edge: float = math.inf
    pose: Pose = field(default_factory=lambda: Pose(0.0, 0.0))
    contacts: int = 0
    touching: bool = False

    def frame(self, stamp=0.0, lens=LENS, mount=MOUNT, pose=None):
        camera = (pose or self.pose).matrix @ mount
        depth, _ = self.cast(camera, lens)
        return Frame(stamp, np.full((*depth.shape, 3), 128, np.uint8), depth, lens, camera)

    def cast(self, camera, lens):
        rows, columns = np.mgrid[: lens.height, : lens.width].reshape(2, -1)
        optical = [(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones(len(rows))]
        rays, eye = (camera[:3, :3] @ optical + 1e-9).astype(np.float32), camera[:3, 3]
        depth = np.where(rays[2] < 0, -eye[2] / rays[2], np.inf)
        depth[eye[0] + depth * rays[0] > self.edge] *= (eye[2] + 0.2) / eye[2]
        owner = np.full(len(depth), -1)
        for index, box in enumerate(self.boxes):
            low, high = (box.corners - eye)[..., None].astype(np.float32) / rays
            enter, leave = np.minimum(low, high).max(0), np.maximum(low, high).min(0)
            hit = (enter > 0) & (enter < leave) & (enter < depth) & (box.name != "glass")
            depth[hit], owner[hit] = enter[hit], index
        shape = lens.height, lens.width
        return np.nan_to_num(depth, posinf=0).astype(np.float32).reshape(shape), owner.reshape(
            shape
        )

    def move(self, distance, turn):
        after = self.pose.moved(distance, turn)
        blocked = any(
            b.gap(after) < SETTINGS.radius and b.z[0] < SETTINGS.height for b in self.boxes
        )
        self.contacts += blocked and not self.touching
        self.touching = blocked or (self.touching and distance == 0)
        self.pose = self.pose.moved(0, turn) if blocked else after

    def mapped(self, turns=12):
        """The map after a turn on the spot."""
        occupancy = OccupancyMap(SETTINGS, self.frame())
        for turn in range(turns):
            pose = self.pose.moved(0, turn * math.tau / 12)
            occupancy.update(self.frame(pose=pose), pose)
        return occupancy

    def drive(self, goal, seconds=40, each_tick=lambda now: None, perceiving=True):
        """Returns the last progress, and the velocity at each tick."""
        occupancy, controller, stall, velocities = self.mapped(), Controller(SETTINGS), Stall(), []
        seen_from = self.pose
        for tick in range(round(seconds / TICK)):
            now = tick * TICK
            each_tick(now)
            occupancy.update(self.frame(now), self.pose)
            seen_from = self.pose if perceiving else seen_from
            seen = Candidates(
                viewpoint=seen_from, field_of_view=1.4, blind_radius=0.85, camera_height=0.87
            )
            if stall.check(now, controller.velocity.speed, self.pose, now):
                progress = controller.bumped(self.pose)
                occupancy.mark_bump(np.array(progress.bump))
            else:
                progress = controller.step(goal, self.pose, occupancy.grid, seen, now)
            velocities.append(controller.velocity)
            if progress.state in ("arrived", "blocked"):
                break
            self.move(controller.velocity.speed * TICK, controller.velocity.turn_rate * TICK)
        return progress, velocities

    def search(self, target, settings=SETTINGS):
        """A whole search, with a detector that reads the boxes' names."""
        eyes = NameReader(self)
        searcher, controller, progress = (
            Searcher(target, settings, eyes, eyes),
            Controller(settings),
            None,
        )
        for tick in range(100_000):
            now = tick * TICK
            if tick % 4 == 0:
                searcher.observe(self.frame(now), self.pose)
                searcher.decide(progress)
                seen = searcher.scene.candidates
            if searcher.search.result:
                return searcher.search.result
            progress = controller.step(
                searcher.search.goal, self.pose, searcher.occupancy, seen, now
            )
            self.move(controller.velocity.speed * TICK, controller.velocity.turn_rate * TICK)
        raise AssertionError("the search never ended")


class NameReader:
    def __init__(self, world):
        self._world, self._colours = world, {}

    def examine(self, frame, window):
        _, owner = self._world.cast(frame.camera_pose, frame.intrinsics)
        return partial(self._propose, owner, list(self._world.boxes))

    def _propose(self, owner, boxes, nouns):
        proposals = []
        for index, box in enumerate(boxes):
            rows, columns = np.nonzero(owner == index)
            if box.name in nouns and len(rows) >= 9:
                corners = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1.0])
                proposals.append(Proposal(box.name, corners, 0.5))
                self._colours[proposals[-1]] = box.colour
        return proposals

    def verify(self, frame, proposals, asked):
        return [
            Verdict(0.95, {a.value: float(a.value == self._colours[p]) for a in asked[p.noun]})
            for p in proposals
        ]
