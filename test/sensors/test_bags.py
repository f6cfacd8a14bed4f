import driver_messages as messages
import numpy as np
import pytest
from boxworld import LENS, MOUNT, World, room
from rosbags.rosbag2 import StoragePlugin, Writer

from cow_nav.errors import CowNavError
from cow_nav.geometry import Pose
from cow_nav.sensors.bags import open_bag
from cow_nav.settings import Settings

WORLD = World(room(-2, 3, -2, 2))


def record(path, storage=StoragePlugin.MCAP, without=(), cameras=("front",)):
    with Writer(path, version=8, storage_plugin=storage) as writer:
        connections = {}

        def write(topic, message, stamp):
            kind = message.__msgtype__
            if not any(word in topic for word in without):
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        topic, kind, typestore=messages.STORE
                    )
                writer.write(
                    connections[topic],
                    round(stamp * 1e9),
                    messages.STORE.serialize_cdr(message, kind),
                )

        for stamp in (1.0, 1.5, 2.0):
            frame = WORLD.frame(pose=Pose(stamp - 1, 0))
            for camera in cameras:
                write(f"/{camera}/depth/image", messages.image(frame.depth, "32FC1", stamp), stamp)
                write(
                    f"/{camera}/rgb/image", messages.image(frame.color, "bgr8", stamp), stamp + 0.01
                )
                write(f"/{camera}/rgb/camera_info", messages.info(LENS), stamp)
            write(
                "/tf",
                messages.tf("robot/odom", "base", Pose(stamp - 1, 0).matrix, stamp),
                stamp + 0.1,
            )
        write("/tf_static", messages.tf("base", "optical", MOUNT), 9.0)
    return path


def positions(path, **settings):
    with open_bag(path, Settings(**settings)) as bag:
        return [round(frame.position[0], 3) for frame in bag.frames()]


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_a_folder_a_file_and_a_folder_without_metadata_read_alike(tmp_path, storage):
    folder = record(tmp_path / "mon sac é", storage)
    (single,) = (path for path in folder.iterdir() if path.name != "metadata.yaml")
    assert positions(folder) == positions(single) == [0.0, 0.5, 1.0]
    (folder / "metadata.yaml").unlink()
    assert positions(folder) == [0.0, 0.5, 1.0]


def test_several_cameras_are_named_and_one_can_be_chosen(tmp_path):
    bag = record(tmp_path / "bag", cameras=("front", "rear"))
    with pytest.raises(CowNavError, match=r"/front/rgb/image.*/rear/rgb/image.*--set color_topic"):
        positions(bag)
    assert len(positions(bag, color_topic="/rear/rgb/image", depth_topic="/rear/depth/image")) == 3


@pytest.mark.parametrize(
    ("without", "cause"),
    [(["depth"], "no depth images"), (["/tf"], "no poses"), (["camera_info"], "no camera info")],
)
def test_what_a_bag_lacks_is_named(tmp_path, without, cause):
    with pytest.raises(CowNavError, match=cause):
        positions(record(tmp_path / "bag", without=without))


@pytest.mark.parametrize("storage", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
def test_a_truncated_bag_is_called_so(tmp_path, storage):
    folder = record(tmp_path / "bag", storage)
    (single,) = (path for path in folder.iterdir() if path.name != "metadata.yaml")
    single.write_bytes(single.read_bytes()[: single.stat().st_size // 2])
    with pytest.raises(CowNavError, match="truncated"):
        positions(folder)


def test_the_lounge_has_its_floor_at_zero(lounge):
    with open_bag(lounge, Settings()) as bag:
        heights = np.hstack(
            [frame.points[frame.sampled_depth > 0][::50, 2] for frame in bag.frames()]
        )
    assert abs(np.percentile(heights, 3)) < 0.05
