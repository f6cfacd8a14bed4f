import math

import driver_messages as messages
import numpy as np
import pytest
from boxworld import LENS, MOUNT, Box, World, room
from transforms3d.euler import euler2mat

from cow_nav.errors import CowNavError
from cow_nav.geometry import Intrinsics, Pose, camera_mount, transform
from cow_nav.mapping.grid import FREE
from cow_nav.mapping.occupancy import OccupancyMap
from cow_nav.sensors.assembler import Assembler
from cow_nav.sensors.poses import Poses
from cow_nav.sensors.transforms import Missing, TransformTree
from cow_nav.settings import Settings

WORLD = World([*room(-2, 3.8, -2.5, 2.5), Box((1.8, 2.0), (0.5, 0.9), (0, 0.6))])


def assembler_for(mount=MOUNT, **options):
    poses = Poses(Settings(), TransformTree())
    poses.tree.add_tf(messages.tf("base_link", "optical", mount), static=True)
    for stamp in (0.0, 0.5):
        poses.tree.add_tf(messages.tf("/odom", "/base_link", np.eye(4), stamp))
    assembler = Assembler(poses, **options)
    assembler.color_info = messages.info(LENS)
    return assembler, poses.tree


def feed(assembler, frame, stamp=0.2, color_stamp=0.21):
    assembler.colors.append(messages.image(np.zeros((120, 160, 3), np.uint8), "rgb8", color_stamp))
    assembler.depths.append(messages.image(frame.depth, "32FC1", stamp))


def test_the_newest_frame_with_a_pose_is_taken_once_with_the_pose_of_its_own_stamp():
    assembler, tree = assembler_for()
    tree.add_tf(messages.tf("odom", "base_link", Pose(1, 0, 1.0).matrix, 1.0))
    for stamp in (0.6, 0.75, 1.2):
        feed(assembler, WORLD.frame(), stamp, stamp + 0.005)
    frame = assembler.take(levelled=False)
    assert (frame.stamp, frame.position[0], frame.heading) == pytest.approx((0.75, 0.5, 0.5))
    with pytest.raises(Missing, match="a pose of optical in odom"):
        assembler.take()


def test_colour_from_another_moment_is_not_paired():
    assembler, _ = assembler_for()
    feed(assembler, WORLD.frame(), color_stamp=0.3)
    with pytest.raises(Missing, match="within 40 ms"):
        assembler.take()


@pytest.mark.parametrize("quarters", [1, 2, -1])
def test_a_turned_camera_is_set_upright(quarters):
    mount = MOUNT @ transform((0, 0, 0), euler2mat(0, 0, quarters * math.pi / 2))
    assembler, _ = assembler_for(mount)
    feed(assembler, WORLD.frame(mount=mount))
    frame = assembler.take(levelled=False)
    assert np.allclose(frame.camera_pose, MOUNT, atol=1e-6)
    assert np.allclose(frame.depth, WORLD.frame(lens=frame.intrinsics).depth, atol=1e-3)


def test_smaller_depth_is_scaled_and_depth_of_another_shape_is_refused():
    assembler, _ = assembler_for()
    feed(assembler, WORLD.frame(lens=Intrinsics.from_fov(80, 60, math.radians(80))))
    assert np.median(np.abs(assembler.take().depth - WORLD.frame().depth)) < 0.02
    feed(assembler, WORLD.frame(lens=Intrinsics.from_fov(106, 60, 1.5)))
    with pytest.raises(CowNavError, match="not aligned"):
        assembler.take()


def test_unaligned_depth_is_seen_from_the_colour_camera():
    lens, mount = Intrinsics.from_fov(212, 160, 1.6), MOUNT @ transform((0.08, 0, 0), np.eye(3))
    assembler, tree = assembler_for(unaligned=True)
    tree.add_tf(messages.tf("base_link", "depth_optical", mount), static=True)
    assembler.depth_info = messages.info(lens, "depth_optical")
    feed(assembler, WORLD.frame(lens=lens, mount=mount))
    assert np.mean(np.abs(assembler.take().depth - WORLD.frame().depth) < 0.1) > 0.93


def test_noisy_depth_and_a_wrong_tilt_do_not_become_walls():
    assembler, _ = assembler_for()
    true, rng, occupancy = (
        WORLD.frame(mount=camera_mount(0.87, 0.24 + 0.05)),
        np.random.default_rng(0),
        None,
    )
    for _ in range(20):
        noisy = WORLD.frame()
        noisy.depth[:] = true.depth + 0.004 * true.depth**2 * rng.standard_normal(true.depth.shape)
        feed(assembler, noisy)
        frame = assembler.take()
        occupancy = occupancy or OccupancyMap(Settings(), frame)
        occupancy.update(frame, Pose(0, 0))
    assert (occupancy.grid.crop(np.array([1.0, -0.5]), np.array([3.2, 0.2])).cells == FREE).all()
    assert occupancy.grid.near(np.array([1.8, 0.7]), 0.06).cells.max() > FREE
