"""Where the base and the camera were: from TF, or from odometry and a stated mount."""

from typing import Any

from cow_nav.geometry import Array, Pose, camera_mount
from cow_nav.sensors.images import stamp_of
from cow_nav.sensors.transforms import TransformTree
from cow_nav.settings import Settings


class Poses:
    def __init__(self, settings: Settings, tree: TransformTree) -> None:
        self.tree, self.world, self._base = tree, settings.odom_frame, settings.base_frame
        self.mount = None
        if settings.camera_height is not None:
            self.mount = camera_mount(
                settings.camera_height, settings.camera_pitch, settings.camera_forward
            )

    def add_odometry(self, message: Any) -> None:
        pose = message.pose.pose
        self.tree.add(self.world, self._base, stamp_of(message), pose.position, pose.orientation)

    def base(self, stamp: float) -> Pose:
        return Pose.from_matrix(self.tree.lookup(self.world, self._base, stamp))

    def latest_base(self) -> tuple[Pose, float]:
        matrix, stamp = self.tree.latest(self.world, self._base)
        return Pose.from_matrix(matrix), stamp

    def camera(self, optical_frame: str, stamp: float) -> Array:
        if self.mount is not None:
            return self.base(stamp).matrix @ self.mount
        return self.tree.lookup(self.world, optical_frame, stamp)
