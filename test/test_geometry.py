import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transforms3d.euler import euler2mat

from cow_nav.geometry import Frame, Intrinsics, Pose, camera_mount, transform, wrap_angle

angles = st.floats(-math.pi, math.pi)
poses = st.builds(Pose, st.floats(-50, 50), st.floats(-50, 50), angles)
LENS = Intrinsics(64, 48, 50.0, 55.0, 30.0, 25.0)


def frame_at(camera_pose, lens=LENS):
    depth = np.random.default_rng(0).uniform(0.5, 5, (lens.height, lens.width)).astype(np.float32)
    return Frame(0.0, np.empty(0), depth, lens, camera_pose)


@given(poses, angles, angles)
def test_points_project_back_onto_their_pixels_for_any_camera_pose(pose, roll, pitch):
    frame = frame_at(pose.matrix @ transform((0, 0, 1), euler2mat(roll, pitch, 0)))
    columns, rows, depth = frame.project(frame.points.reshape(-1, 3))
    assert np.allclose([rows, columns], np.mgrid[:48, :64].reshape(2, -1), atol=0.01)
    assert np.allclose(depth, frame.depth.ravel(), atol=1e-3)


@given(poses, st.floats(-2, 2), angles)
def test_an_arc_in_two_halves_ends_where_the_whole_does(pose, distance, turn):
    halves = pose.moved(distance / 2, turn / 2).moved(distance / 2, turn / 2)
    assert np.allclose(halves.matrix, pose.moved(distance, turn).matrix)


@given(st.floats(-100, 100))
def test_wrapping_keeps_the_direction(angle):
    assert abs(wrap_angle(angle)) <= math.pi
    assert np.exp(1j * wrap_angle(angle)) == pytest.approx(np.exp(1j * angle))


@given(poses)
def test_a_level_square_camera_is_blind_as_far_as_it_is_high(pose):
    frame = frame_at(pose.matrix @ camera_mount(0.87), Intrinsics.from_fov(200, 200, math.pi / 2))
    assert frame.blind_radius == pytest.approx(0.87, abs=0.01)
    assert frame.field_of_view == pytest.approx(math.pi / 2, abs=0.01)
    assert wrap_angle(frame.heading - pose.yaw) == pytest.approx(0, abs=1e-6)
