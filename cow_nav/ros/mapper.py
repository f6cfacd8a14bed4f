"""Depth and pose in, the shared occupancy grid out."""

from contextlib import suppress

import numpy as np
from sensor_msgs.msg import LaserScan

from cow_nav.mapping.blindness import is_blinded
from cow_nav.mapping.occupancy import OccupancyMap
from cow_nav.messages import Progress
from cow_nav.ros import channels
from cow_nav.ros.inputs import Camera
from cow_nav.ros.node import CowNode, Outlet
from cow_nav.sensors.scans import scan_points
from cow_nav.sensors.transforms import Missing


class Mapper(CowNode):
    period = 0.04

    def __init__(self) -> None:
        super().__init__("mapper")
        self._camera = Camera(self, with_color=False)
        self._map: OccupancyMap | None = None
        self._scan: LaserScan | None = None
        self._blinded = False
        self._send_map = Outlet(self, channels.MAP)
        self.listen(channels.PROGRESS, self._on_progress)
        self.listen_to_robot(self.settings.scan_topic, [LaserScan], self._on_scan)

    def tick(self) -> None:
        if frame := self._camera.take():
            self._map = self._map or OccupancyMap(self.settings, frame)
            self._map.update(frame, self._camera.poses.base(frame.stamp))
            with suppress(Missing):  # its pose may come with the next frame
                if self._scan is not None:
                    self._map.set_scan(scan_points(self._scan, self._camera.poses))
            grid = self._map.grid
            # Holding the map back makes it stale, and that stops the robot.
            self._blinded = is_blinded(frame, grid)
            if not self._blinded:
                self._send_map(channels.StampedGrid(grid, frame.stamp), frame.stamp)
        self.report(self._camera.waiting_for or "depth that is not blinded" * self._blinded)

    def _on_scan(self, scan: LaserScan) -> None:
        self._scan = scan

    def _on_progress(self, progress: Progress) -> None:
        if progress.bump and self._map:
            self._map.mark_bump(np.array(progress.bump))
