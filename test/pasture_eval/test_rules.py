import math
from dataclasses import replace

import numpy as np
import pytest

from cow_nav.geometry import Pose
from cow_nav.sim.obstacles import ObstacleMap
from pasture_eval.episode import Rig
from pasture_eval.interface import Action, Stop
from pasture_eval.rules import Goal, Paths, spl, succeeds


@pytest.fixture
def ball(flat):
    return Goal(flat, flat.item(0), Rig())


def test_distance_counts_from_the_nearest_surface(ball):
    surface = 3.0 - ball.item.size[0] / 2
    assert ball.reached_from(Pose(surface - 0.98, 1.0))
    assert not ball.reached_from(Pose(surface - 1.02, 1.0))


@pytest.mark.parametrize(
    ("degrees", "reached"), [(0, True), (44, True), (-60, False), (180, False)]
)
def test_the_robot_must_face_the_goal(ball, degrees, reached):
    assert ball.reached_from(Pose(2.1, 1.0, math.radians(degrees))) == reached


def test_the_line_of_sight_may_pass_below_the_image(ball):
    assert ball.reached_from(Pose(2.65, 1.0))


def test_a_stop_behind_a_wall_fails(flat):
    bin_ = Goal(flat, flat.item(1), Rig())
    assert not bin_.reached_from(Pose(3.7, 0.5))
    assert bin_.reached_from(Pose(5.0, 0.5, math.pi))


@pytest.mark.parametrize(
    ("stop", "visible", "hidden", "absent"),
    [
        (Stop(), True, True, False),
        (Stop("inferred"), False, True, False),
        (Stop("not_found"), False, False, True),
        (None, False, False, True),
        (Stop("failed"), False, False, False),
    ],
)
def test_which_outcomes_succeed(episode, ball, stop, visible, hidden, absent):
    there = Pose(2.2, 1.0)
    assert succeeds(episode, ball, there, stop) == visible
    assert succeeds(episode.model_copy(update={"thing": 1}), ball, there, stop) == hidden
    assert succeeds(episode, None, there, stop) == absent


def test_spl_is_the_shortest_path_over_the_one_taken():
    assert [spl(True, 2, 8), spl(True, 2, 1.9), spl(False, 2, 2)] == [0.25, 1, 0]


def test_shortest_paths_are_straight_where_they_can_be_and_go_round_walls(flat, ball):
    paths = Paths(ObstacleMap(flat, 0.95), Pose(0.6, 2.0), 0.18)
    straight = math.hypot(2.4, 1.0) - ball.item.size[0] / 2 - 1
    assert paths.length_to(paths.nearest_finish(ball)) == pytest.approx(straight, abs=0.06)
    finish = paths.nearest_finish(Goal(flat, flat.item(1), Rig()))
    assert finish.x > 4.1
    assert 4.1 < paths.length_to(finish) < 4.7


def _walk(world, actions):
    free = [world.move(action) for action in actions]
    return world.observe(len(actions)), free


def test_actions_are_slightly_noisy_and_the_same_each_time(mujoco, episode, flat):
    actions = [Action.FORWARD] * 4 + [Action.LEFT] * 3
    first, _ = _walk(mujoco.open(episode, flat), actions)
    again, _ = _walk(mujoco.open(episode, flat), actions)
    assert first.odometry == again.odometry != Pose(1.0, 0.0, math.pi / 2)
    assert list(vars(first.odometry).values()) == pytest.approx([1, 0, math.pi / 2], abs=0.05)
    assert np.array_equal(first.frame.color, again.frame.color)


def test_the_robot_stops_against_what_is_in_its_way(mujoco, episode, flat):
    world = mujoco.open(episode, flat)
    seen, free = _walk(world, [Action.FORWARD] * 12)
    assert free[:8] == [True] * 8
    assert not free[-1]
    assert seen.odometry.x == pytest.approx(world.pose.x - 0.6)


def test_a_flawed_rig_has_drift_noise_and_holes(mujoco, episode, flat):
    flawed = episode.model_copy(update={"rig": episode.rig.model_copy(update={"flawed": True})})
    world = mujoco.open(flawed, flat)
    seen, _ = _walk(world, [Action.FORWARD] * 6)
    depth, true = seen.frame.depth, world.truth.frame.depth
    assert 0.02 < abs(seen.odometry.x - (world.pose.x - 0.6)) < 0.04
    assert 0.02 < np.mean(depth == 0) < 0.15
    assert 0.002 < np.std((depth - true)[depth > 0]) < 0.05


@pytest.mark.parametrize(("goal", "yaw", "seen"), [(0, 0, True), (0, 3, False), (1, 0, False)])
def test_a_goal_is_seen_only_when_it_shows(mujoco, episode, flat, goal, yaw, seen):
    start = replace(episode.start, x=1.5, yaw=yaw)
    world = mujoco.open(episode.model_copy(update={"goal": goal, "start": start}), flat)
    world.observe(0)
    assert world.score(None).seen == seen
