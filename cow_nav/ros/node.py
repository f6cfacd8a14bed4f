"""What all our nodes share: settings, typed channels, health, and a loop that ends cleanly."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from std_msgs.msg import Header, String

from cow_nav.envelope import Health, Message
from cow_nav.settings import Settings, validate_settings

T = TypeVar("T")
M = TypeVar("M", bound=Message)

NEWEST = QoSProfile(depth=1)
EVERY = QoSProfile(depth=20)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVERY_LATCHED = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HEALTH_PERIOD = 0.5
DISCOVERY_PERIOD = 0.25


@dataclass(frozen=True)
class Channel(Generic[T]):
    """One of our own topics, with the conversions between its values and its messages."""

    name: str
    type: Any
    qos: QoSProfile
    pack: Callable[[T, Header], Any]
    unpack: Callable[[Any], T] = lambda message: message


def json_channel(name: str, model: type[M], qos: QoSProfile) -> Channel[M]:
    def pack(value: M, header: Header) -> String:
        stamp = value.stamp or Time.from_msg(header.stamp).nanoseconds * 1e-9
        addressed = value.model_copy(update={"stamp": stamp, "frame": header.frame_id})
        return String(data=addressed.model_dump_json())

    return Channel(name, String, qos, pack, lambda message: model.model_validate_json(message.data))


HEALTH = json_channel("health", Health, EVERY)


class Outlet(Generic[T]):
    def __init__(self, node: "CowNode", channel: Channel[T]) -> None:
        self._node, self._channel = node, channel
        self._publisher = node.create_publisher(channel.type, channel.name, channel.qos)

    def __call__(self, value: T, stamp: float | None = None) -> None:
        self._publisher.publish(self._channel.pack(value, self._node.header(stamp)))

    @property
    def heard(self) -> bool:
        return bool(self._publisher.get_subscription_count())


class CowNode(Node):
    """Subclasses do their work in `tick`, which runs on the wall clock even with no `/clock`."""

    period = 0.1

    def __init__(self, name: str) -> None:
        super().__init__(
            name,
            automatically_declare_parameters_from_overrides=True,
            start_parameter_services=False,
        )
        given = self.get_parameters_by_prefix("")
        given.pop("start_type_description_service", None)  # rclpy's own, from Jazzy on
        self.settings: Settings = validate_settings({key: p.value for key, p in given.items()})
        self.finished = False
        self._wanted: list[tuple[str, Callable[[Any], None]]] = []
        self._next_discovery = self._next_health = 0.0
        self._health: Health | None = None
        self._send_health = Outlet(self, HEALTH)

    def tick(self) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Runs last, whatever ended the node, while it can still publish."""

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def header(self, stamp: float | None = None, frame: str = "") -> Header:
        when = self.get_clock().now() if stamp is None else Time(nanoseconds=round(stamp * 1e9))
        return Header(stamp=when.to_msg(), frame_id=frame or self.settings.odom_frame)

    def listen(self, channel: Channel[T], take: Callable[[T], object]) -> None:
        self.create_subscription(
            channel.type, channel.name, lambda message: take(channel.unpack(message)), channel.qos
        )

    def listen_to_robot(
        self, topic: str, types: Sequence[Any], take: Callable[[Any], object], depth: int = 2
    ) -> None:
        """Subscribe once the topic has a publisher of one of `types`, with its type and QoS."""

        def subscribe(publishers: Any) -> None:
            kind = next((t for t in types if type_name(t) == publishers[0].topic_type), None)
            if kind is None:
                return
            profiles = [publisher.qos_profile for publisher in publishers]
            qos = QoSProfile(depth=depth)
            # Best effort loses most large images; reliable gets none from a best-effort driver.
            if any(p.reliability == ReliabilityPolicy.BEST_EFFORT for p in profiles):
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            if all(p.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in profiles):
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            self.create_subscription(kind, name, lambda message: take(message), qos)
            self._wanted.remove((name, subscribe))

        if topic:
            name = self.settings.topic(topic)
            self._wanted.append((name, subscribe))

    def report(self, waiting_for: str = "", patient: bool = False, veto: str = "") -> None:
        """Tell the others how this node is: at once if that changed, else now and then."""
        if self.settings.use_sim_time and not self.now():
            waiting_for, patient = "/clock, since use_sim_time is set", False
        health = Health(node=self.get_name(), waiting_for=waiting_for, patient=patient, veto=veto)
        if health != self._health or time.monotonic() > self._next_health:
            self._health, self._next_health = health, time.monotonic() + HEALTH_PERIOD
            self._send_health(health)

    def discover(self) -> None:
        if time.monotonic() > self._next_discovery:
            self._next_discovery = time.monotonic() + DISCOVERY_PERIOD
            for name, subscribe in list(self._wanted):
                if publishers := self.get_publishers_info_by_topic(name):
                    subscribe(publishers)


def type_name(message_type: Any) -> str:
    return f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"


@contextmanager
def ros_session(arguments: Sequence[str]) -> Iterator[None]:
    # rclpy's own handler shuts down at Ctrl-C, and the stop could then no longer be published.
    rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


def spin(node: CowNode, supervisor: int | None = None) -> int | None:
    """Run until the node finishes, its supervisor is gone, or a signal comes, which is returned."""
    caught: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: caught.append(number))
    try:
        run_until(node, lambda: bool(caught) or supervisor not in (None, os.getppid()))
    finally:
        node.close()
    return caught[0] if caught else None


def run_until(node: CowNode, ended: Callable[[], bool]) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    due = time.monotonic()
    while not (node.finished or ended()):
        executor.spin_once(timeout_sec=max(0.0, due - time.monotonic()))
        if time.monotonic() >= due:
            node.discover()
            node.tick()
            # However long the tick took, messages get their turn before the next.
            due = max(due + node.period, time.monotonic() + node.period / 3)
    executor.remove_node(node)
