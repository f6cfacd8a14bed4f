"""A round, differential-drive robot that bumps into what is really there."""

import math

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose
from cow_nav.sim.home import Home
from cow_nav.sim.obstacles import RESOLUTION, ObstacleMap

STEP = RESOLUTION / 2
RELEASE_GAP = 0.02  # a contact lasts until the robot is this far from everything


class SimulatedRobot:
    def __init__(self, home: Home, radius: float, height: float, pose: Pose | None = None) -> None:
        self.radius = radius
        self.obstacles = ObstacleMap(home, height)
        self.pose = pose or home.start
        self.collisions = 0
        self._in_contact = False
        if self._gap(self.pose) < 0:
            raise CowNavError(
                f"A robot of radius {radius} m does not fit at ({self.pose.x:.2f}, "
                f"{self.pose.y:.2f}) in home {home.seed}."
            )

    def move(self, distance: float, turn: float) -> bool:
        """Drives an arc. If something is in the way, stops against it and returns False."""
        start, steps = self.pose, max(1, math.ceil(abs(distance) / STEP))
        for step in range(1, steps + 1):
            pose = start.moved(distance * (step / steps), turn * (step / steps))
            gap = self._gap(pose)
            if gap < 0:
                self.collisions += not self._in_contact
                self._in_contact = True
                return False
            self.pose = pose
            self._in_contact &= gap < RELEASE_GAP
        return True

    def _gap(self, pose: Pose) -> float:
        return float(self.obstacles.clearance(pose.xy)) - self.radius
