"""The robot's pose and camera topics, fed into `sensors`."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from cow_nav.errors import CowNavError
from cow_nav.geometry import Frame
from cow_nav.ros.node import CowNode
from cow_nav.sensors.assembler import Assembler
from cow_nav.sensors.poses import Poses
from cow_nav.sensors.transforms import Missing, TransformTree

HISTORY = 10.0
QUIET = 1.5  # seconds without a frame before that is reported


def tf_message_type() -> Any:
    try:
        from tf2_msgs.msg import TFMessage
    except ImportError:
        raise CowNavError(
            "Pose from TF needs tf2_msgs. Source a ROS 2 installation, or set camera_height to "
            "take the pose from odometry."
        ) from None
    return TFMessage


def listen_to_poses(node: CowNode) -> Poses:
    settings = node.settings
    poses = Poses(settings, TransformTree(HISTORY))
    if poses.mount is not None:
        node.listen_to_robot(settings.odom_topic, [Odometry], poses.add_odometry, depth=20)
    else:
        listen_to_tf(node, poses.tree)
    return poses


def listen_to_tf(node: CowNode, tree: TransformTree) -> None:
    moving = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
    static = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    kind, topic = tf_message_type(), node.settings.topic
    node.create_subscription(kind, topic("tf"), tree.add_tf, moving)
    node.create_subscription(kind, topic("tf_static"), partial(tree.add_tf, static=True), static)


def explain(missing: Missing, node: CowNode) -> str:
    """What is missing, with the topic on which it is expected."""
    settings = node.settings
    pose_topic = "tf" if settings.camera_height is None else settings.odom_topic
    topics = {
        "depth images": settings.depth_topic,
        "colour images": settings.color_topic,
        "camera info": settings.camera_info_topic,
        "depth camera info": settings.depth_info_topic,
    }
    topic = pose_topic if str(missing).startswith("a ") else topics.get(str(missing))
    return f"{missing} on {settings.topic(topic)}" if topic else str(missing)


class Camera:
    """Hands out the newest frame, each once; `waiting_for` says why there has been none lately."""

    def __init__(self, node: CowNode, with_color: bool) -> None:
        settings, self._node = node.settings, node
        self.poses = listen_to_poses(node)
        self.assembler = assembler = Assembler(
            self.poses, with_color, bool(settings.depth_info_topic)
        )
        self.waiting_for = "its first frame"
        self._last_frame = time.monotonic()

        def keep(name: str) -> Callable[[Any], None]:
            return partial(setattr, assembler, name)

        images = [Image, CompressedImage]
        node.listen_to_robot(settings.depth_topic, images, assembler.depths.append)
        node.listen_to_robot(settings.depth_info_topic, [CameraInfo], keep("depth_info"))
        node.listen_to_robot(settings.camera_info_topic, [CameraInfo], keep("color_info"))
        if with_color:
            node.listen_to_robot(settings.color_topic, images, assembler.colors.append)

    def take(self) -> Frame | None:
        try:
            frame = self.assembler.take()
        except Missing as missing:
            if time.monotonic() - self._last_frame > QUIET:
                self.waiting_for = explain(missing, self._node)
            return None
        self.waiting_for, self._last_frame = "", time.monotonic()
        return frame
