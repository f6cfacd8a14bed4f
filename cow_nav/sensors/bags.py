"""Frames out of a recorded ROS 2 bag, with no ROS installed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from cow_nav.errors import CowNavError
from cow_nav.geometry import Frame
from cow_nav.sensors.assembler import Assembler
from cow_nav.sensors.images import frame_of, is_depth, stamp_of
from cow_nav.sensors.poses import Poses
from cow_nav.sensors.transforms import Missing, TransformTree
from cow_nav.settings import Settings

IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO, ODOMETRY, TF = "sensor_msgs/msg/CameraInfo", "nav_msgs/msg/Odometry", "tf2_msgs/msg/TFMessage"
SHORTEST_INTERVAL = 0.15  # frames closer together than this show the same


@contextmanager
def open_bag(path: Path, settings: Settings) -> Iterator["Bag"]:
    """MCAP or SQLite; a folder, or a single file."""
    path = path.parent if path.name == "metadata.yaml" else path
    if not path.exists():
        raise CowNavError(f"There is no bag at {path}.")
    with _readable(path):
        # A recorder that was killed leaves its files, and no metadata.
        loose = (
            [] if (path / "metadata.yaml").exists() else [*path.glob("*.mcap"), *path.glob("*.db3")]
        )
        reader = AnyReader(
            sorted(loose) or [path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)
        )
        reader.open()
    try:
        yield Bag(path, reader, settings)
    finally:
        reader.close()


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each storage format and compressor has its own errors
        raise CowNavError(f"{path} is truncated, damaged or not a ROS 2 bag: {error}") from error


class Bag:
    """Finds its own topics, unless `settings` names them."""

    def __init__(self, path: Path, reader: Any, settings: Settings) -> None:
        self._path, self._reader, self._settings = path, reader, settings
        firsts = {topic: next(self._read([topic]))[1] for topic in self._topics(*IMAGES, INFO)}
        pictures = self._topics(*IMAGES)
        depths = [topic for topic in pictures if is_depth(firsts[topic])]
        colors = [
            t
            for t in pictures
            if t not in depths and "mono" not in getattr(firsts[t], "encoding", "")
        ]
        self._color = self._choose(
            "color_topic", "colour images", colors or sorted({*pictures} - {*depths})
        )
        optical = frame_of(firsts[self._color])
        aligned = [topic for topic in depths if frame_of(firsts[topic]) == optical]
        self._depth = self._choose("depth_topic", "depth images", aligned or depths)
        info = self._choose("camera_info_topic", "camera info", self._infos_beside(self._color))
        depth_info = None
        if settings.depth_info_topic or (
            self._depth not in aligned and self._infos_beside(self._depth) != [info]
        ):
            topic = self._choose(
                "depth_info_topic", "depth camera info", self._infos_beside(self._depth)
            )
            depth_info = (
                firsts[topic] if frame_of(firsts[topic]) != frame_of(firsts[info]) else None
            )
        self.poses = self._read_poses(frame_of(firsts[info]) or optical)
        self._assembler = Assembler(self.poses, unaligned=depth_info is not None)
        self._assembler.color_info, self._assembler.depth_info = firsts[info], depth_info
        self.depth_images: int = reader.topics[self._depth].msgcount
        self.read_so_far = 0

    def frames(self) -> Iterator[Frame]:
        assembler, last, missing = self._assembler, None, Missing("depth images")
        for topic, message in self._read([self._color, self._depth]):
            if topic == self._color:
                assembler.colors.append(message)
            else:
                self.read_so_far += 1
                if last is None or abs(stamp_of(message) - last) >= SHORTEST_INTERVAL:
                    assembler.depths.append(message)
            try:
                frame = assembler.take()
            except Missing as error:
                missing = error if assembler.depths else missing
                continue
            last = frame.stamp
            yield frame
        if last is None:
            raise CowNavError(f"{self._path} has no usable frame: it lacks {missing}.")

    def _topics(self, *types: str) -> list[str]:
        topics = self._reader.topics.items()
        return [name for name, topic in topics if topic.msgtype in types and topic.msgcount]

    def _read(self, topics: list[str]) -> Iterator[tuple[str, Any]]:
        connections = [c for c in self._reader.connections if c.topic in topics]
        with _readable(self._path):
            for connection, _, data in self._reader.messages(connections) if connections else ():
                yield connection.topic, self._reader.deserialize(data, connection.msgtype)

    def _infos_beside(self, image_topic: str) -> list[str]:
        """By convention a camera's info shares its images' namespace."""
        infos = self._topics(INFO)
        beside = [
            topic for topic in infos if image_topic.startswith(topic.rpartition("/")[0] + "/")
        ]
        return sorted(beside, key=len)[-1:] or infos

    def _choose(self, setting: str, what: str, options: list[str]) -> str:
        if setting in self._settings.model_fields_set:
            named = self._settings.topic(getattr(self._settings, setting))
            if named not in self._topics(*IMAGES, INFO, ODOMETRY):
                raise CowNavError(f"{self._path} has no {what} on {named}, only on {options}.")
            return named
        # The same stream, raw and compressed, is one choice.
        distinct = [t for t in options if t.rpartition("/")[0] not in options]
        if not distinct:
            raise CowNavError(f"{self._path} has no {what}. It has {sorted(self._reader.topics)}.")
        if len(distinct) > 1:
            raise CowNavError(f"Several topics have {what}: {distinct}. Add --set {setting}=TOPIC.")
        return distinct[0]

    def _read_poses(self, optical: str) -> Poses:
        poses = Poses(self._settings, TransformTree())
        if poses.mount is not None:
            topic = self._choose("odom_topic", "odometry", self._topics(ODOMETRY))
            for _, message in self._read([topic]):
                poses.add_odometry(message)
            return poses
        for topic, message in self._read(self._topics(TF)):
            poses.tree.add_tf(message, static=topic.endswith("_static"))
        root = poses.tree.ancestry(optical)[-1]
        if "odom_frame" not in self._settings.model_fields_set:
            known = (name for name in poses.tree.ancestry(optical) if name.endswith("odom"))
            poses.world = next(known, root)
        with suppress(Missing):
            if poses.tree.latest(poses.world, optical)[1]:
                return poses
        raise CowNavError(
            f"{self._path} has no poses: no moving TF leads to {optical}. If it has odometry, "
            "state the camera's mount with --set camera_height=METRES."
        )
