"""The lounge recording, replayed onto live topics with its own clock."""

import math
import time
from importlib.util import find_spec

import numpy as np
import pytest
from rclpy.serialization import deserialize_message
from rig import Command, new_settings, session
from rosbags.highlevel import AnyReader
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from cow_nav.language.parser import parse
from cow_nav.localization.grounding import ground
from cow_nav.mapping.grid import FREE, UNKNOWN
from cow_nav.ros import channels
from cow_nav.ros.inputs import tf_message_type
from cow_nav.ros.node import EVERY, LATCHED, CowNode, run_until, type_name

pytestmark = pytest.mark.skipif(not find_spec("tf2_msgs"), reason="tf2 is not installed")


class Player(CowNode):
    def __init__(self):
        super().__init__("player")
        self.heard, self.walked = {}, []
        for channel in (channels.MAP, channels.CANDIDATES, channels.STATUS):
            self.listen(channel, lambda value, name=channel.name: self.heard.update({name: value}))
        self.listen(channels.PROGRESS, lambda progress: self.walked.append(progress.pose.xy))

    def tick(self):
        pass

    def wait(self, seconds, until=lambda: False):
        deadline = time.monotonic() + seconds
        run_until(self, lambda: time.monotonic() > deadline or until())

    def examined_until(self):
        return self.heard["candidates"].stamp if "candidates" in self.heard else 0.0

    def play(self, reader):
        kinds = {type_name(k): k for k in (CameraInfo, CompressedImage, Image, tf_message_type())}
        clock = self.create_publisher(Clock, "/clock", EVERY)
        outlets = {
            c.topic: self.create_publisher(
                kinds[c.msgtype], c.topic, LATCHED if "static" in c.topic else EVERY
            )
            for c in reader.connections
        }
        self.wait(60, lambda: "status" in self.heard and "/clock" in self.heard["status"].text)
        self.wait(8)  # for the models
        for connection, stamp, data in reader.messages():
            clock.publish(Clock(clock=self.header(stamp * 1e-9).stamp))
            outlets[connection.topic].publish(deserialize_message(data, kinds[connection.msgtype]))
            self.wait(0.03)
            if "depth" in connection.topic:  # wait for the models, however slow the machine
                self.wait(3, lambda stamp=stamp: self.examined_until() > stamp * 1e-9 - 0.1)


def test_the_map_matches_the_room_and_the_backpack_is_found(lounge, lounge_queries, tmp_path):
    settings = new_settings(
        namespace="",
        camera_height=None,
        drive="goals",
        use_sim_time=True,
        max_input_age=2.0,
        color_topic="/camera/color/image_raw/compressed",
    )
    with session(settings), AnyReader([lounge]) as reader:
        player = Player()
        with Command("search", "backpack", "--stay", settings=settings, folder=tmp_path):
            player.play(reader)
    grid = player.heard["map"].grid
    assert np.mean(grid.at(np.array(player.walked), UNKNOWN) == FREE) > 0.9
    for furniture in ("foosball table", "cardboard box", "mug under the sofa"):
        assert grid.near(np.array(lounge_queries[furniture]["position"]), 0.2).cells.max() > FREE
    assert player.heard["candidates"].viewpoint.distance_to(player.walked[-1]) < 2.0
    best = ground(parse("backpack"), player.heard["candidates"].things)[0]
    backpack = lounge_queries["backpack"]
    assert best.plausible
    assert math.dist(best.thing.position, backpack["position"]) < backpack["tolerance_m"]
