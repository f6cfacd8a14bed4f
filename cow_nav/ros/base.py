"""The base's velocity topic, in whichever type the base subscribes to."""

import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from std_msgs.msg import Empty, Header

from cow_nav.ros.node import NEWEST, Channel, CowNode, type_name

LAST_STOPS = 5


def _stamp(request: TwistStamped, header: Header) -> TwistStamped:
    request.header.stamp = header.stamp
    return request


REQUEST = Channel("cmd_vel_request", TwistStamped, NEWEST, _stamp)
GUARD_ALIVE: Channel[None] = Channel("guard_alive", Empty, NEWEST, lambda *_: Empty())


def wanted_twist(node: CowNode) -> Any:
    """The type that the base subscribes to; None while nothing does."""
    readers = node.get_subscriptions_info_by_topic(node.settings.topic(node.settings.cmd_vel_topic))
    names = {reader.topic_type for reader in readers}
    return next((kind for kind in (TwistStamped, Twist) if type_name(kind) in names), None)


class Base:
    def __init__(self, node: CowNode) -> None:
        self._node = node
        self._publisher: Any = None
        self.topic = node.settings.topic(node.settings.cmd_vel_topic)

    def connect(self) -> bool:
        if self._publisher is None and (kind := wanted_twist(self._node)):
            self._publisher = self._node.create_publisher(kind, self.topic, NEWEST)
        return self._publisher is not None

    def send(self, twist: Twist) -> None:
        if not self.connect():
            return
        if self._publisher.msg_type is TwistStamped:
            header = self._node.header(frame=self._node.settings.base_frame)
            twist = TwistStamped(header=header, twist=twist)
        self._publisher.publish(twist)

    def stop_for_good(self) -> None:
        """Several times over, since a new publisher or a best-effort base may lose the first."""
        for _ in range(LAST_STOPS):
            self.send(Twist())
            time.sleep(0.02)
