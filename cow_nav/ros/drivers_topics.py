"""Publishes the simulator's measurements as the drivers of the robot that it stands in for do."""

from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from std_msgs.msg import Bool, String

from cow_nav.display.pictures import encode
from cow_nav.geometry import Array, Pose
from cow_nav.ros.channels import compressed_message, image_message, pose_message
from cow_nav.ros.inputs import tf_message_type
from cow_nav.ros.node import EVERY, LATCHED, CowNode
from cow_nav.sim.stand_in import StandIn

_STOWED = JointState(name=[*(f"joint_arm_l{n}" for n in range(4)), "joint_wrist_yaw"])
_STOWED.position = [0.0, 0.0, 0.0, 0.0, 3.4]


class DriversTopics:
    def __init__(self, node: CowNode, stand_in: StandIn) -> None:
        self._node, self._stand_in = node, stand_in
        settings = node.settings
        self._optical = f"{settings.base_frame}_camera_optical"
        qos = QoSProfile(depth=2)
        if not stand_in.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        image = CompressedImage if stand_in.compressed else Image
        self._color = self._advertise(image, settings.color_topic, qos)
        self._depth = self._advertise(image, settings.depth_topic, qos)
        self._info = self._advertise(CameraInfo, settings.camera_info_topic, qos)
        self._odometry = self._advertise(Odometry, settings.odom_topic, EVERY)
        self._tf = None
        if settings.camera_height is None:
            self._tf = self._advertise(tf_message_type(), "tf", EVERY)
            static = self._advertise(tf_message_type(), "tf_static", LATCHED)
            static.publish(
                self._transform(settings.base_frame, self._optical, stand_in.mount, None)
            )
        if settings.stretch_interlocks:
            self._advertise(Bool, "is_homed", LATCHED).publish(Bool(data=True))
            self._advertise(String, "mode", LATCHED).publish(String(data="navigation"))
            self._advertise(JointState, "stretch/joint_states", LATCHED).publish(_STOWED)

    def send_pose(self, pose: Pose, stamp: float) -> None:
        settings = self._node.settings
        odometry = Odometry(header=self._node.header(stamp), child_frame_id=settings.base_frame)
        odometry.pose.pose = pose_message(pose.matrix)
        self._odometry.publish(odometry)
        if self._tf is not None:
            frames = settings.odom_frame, settings.base_frame
            self._tf.publish(self._transform(*frames, pose.matrix, stamp))

    def send_images(self, color: Array, depth: Array, stamp: float) -> None:
        header, lens = self._node.header(stamp, self._optical), self._stand_in.intrinsics
        info = CameraInfo(header=header, width=lens.width, height=lens.height)
        info.k = [lens.fx, 0.0, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0]
        millimetres = (depth * 1000 + 0.5).astype(np.uint16)
        self._info.publish(info)
        if self._stand_in.compressed:
            png = bytes(12) + bytes(cv2.imencode(".png", millimetres)[1])
            jpeg = encode(color, ".jpg")
            self._color.publish(compressed_message(jpeg, header, "bgr8; jpeg compressed bgr8"))
            self._depth.publish(compressed_message(png, header, "16UC1; compressedDepth png"))
        else:
            self._color.publish(image_message(color, header))
            self._depth.publish(image_message(millimetres, header, "16UC1"))

    def _advertise(self, kind: Any, topic: str, qos: QoSProfile) -> Any:
        return self._node.create_publisher(kind, self._node.settings.topic(topic), qos)

    def _transform(self, parent: str, child: str, matrix: Array, stamp: float | None) -> Any:
        pose = pose_message(matrix)
        item = TransformStamped(header=self._node.header(stamp, parent), child_frame_id=child)
        item.transform.translation = Vector3(
            x=pose.position.x, y=pose.position.y, z=pose.position.z
        )
        item.transform.rotation = pose.orientation
        return tf_message_type()(transforms=[item])
