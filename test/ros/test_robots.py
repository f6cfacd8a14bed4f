"""Beside a robot that is not ours: the doctor, TF, a Stretch's interlocks, and others driving."""

import json
import math
import time
from importlib.util import find_spec

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from rig import Command, Robot, new_settings, session, wait_for
from std_msgs.msg import String

from cow_nav.geometry import Pose
from cow_nav.ros import channels
from cow_nav.ros.inputs import listen_to_tf
from cow_nav.ros.node import LATCHED
from cow_nav.sensors.transforms import TransformTree

needs_tf2 = pytest.mark.skipif(not find_spec("tf2_ros"), reason="tf2 is not installed")
needs_nav2 = pytest.mark.skipif(not find_spec("nav2_msgs"), reason="nav2_msgs is not installed")


def doctor(settings, folder):
    with Command("doctor", settings=settings, folder=folder) as command:
        return command.finish(90)[:2]


def test_the_doctor_passes_a_sound_robot_without_moving_it_and_names_each_fault(tmp_path):
    settings = new_settings(max_input_age=1.0)
    with session(settings), Robot(reliable=False, compressed=True) as robot:
        code, report = doctor(settings, tmp_path)
        assert (code, robot.commands) == (0, []), report
        assert "takes Twist\n" in report

        robot.delay = 1.5
        wrong = settings.model_copy(update={"camera_height": 1.1, "cmd_vel_topic": "base/cmd_vel"})
        code, report = doctor(wrong, tmp_path)
        faults = {line.split()[1] for line in report.splitlines() if line.startswith("FAULT")}
        assert (code, faults) == (1, {"clock", "cmd_vel_topic", "floor"})
        assert "at z = +0.23 m" in report


def test_a_stretch_waits_for_its_depth_and_stops_on_leaving_navigation_mode(tmp_path):
    settings = new_settings(stretch_interlocks=True)
    with session(settings), Robot() as robot:
        mode = robot.create_publisher(String, settings.topic("mode"), LATCHED)
        robot.depth_on = False
        with Command("search", "zebra", "--json", settings=settings, folder=tmp_path) as command:
            wanted = f"waiting for depth images on {settings.topic(settings.depth_topic)}"
            wait_for(lambda: robot.status and robot.status.text == wanted, 25, "word of the wait")
            robot.depth_on = True
            assert robot.seconds_to_stop(lambda: mode.publish(String(data="position"))) < 1.5
            answer = json.loads(command.finish()[1])
    assert answer["reason"] == "the Stretch is not in navigation mode"


def test_with_goals_only_it_leaves_the_base_alone_and_moves_on_when_a_goal_is_reached(tmp_path):
    settings, goals = new_settings(drive="goals"), []
    with session(settings), Robot() as robot:
        robot.listen(channels.GOAL, lambda goal: goals.append(goal))
        with Command("search", "zebra", settings=settings, folder=tmp_path):
            wait_for(lambda: goals, 60, "a goal")
            glide(robot, pose_of(goals[0].pose), lambda: len(goals) > 1)
            wait_for(lambda: len(goals) > 1, 20, "the next goal")
            assert not robot.count_publishers(settings.topic("cmd_vel"))


@needs_tf2
def test_our_tree_agrees_with_tf2_on_what_tf2_broadcasts():
    from rclpy.time import Time
    from tf2_ros import Buffer, TransformBroadcaster

    with session(new_settings(namespace="")), Robot() as robot:
        tree, buffer, broadcaster = TransformTree(), Buffer(), TransformBroadcaster(robot)
        listen_to_tf(robot, tree)
        time.sleep(1)
        for step in range(5):
            for parent, child, rate in (
                ("odom", "base", 1),
                ("base", "head", -2),
                ("base", "laser", 3),
            ):
                item = stamped(
                    robot, parent, child, Pose(step * 0.1, rate, rate * step * 0.05), 1 + step / 10
                )
                buffer.set_transform(item, "test")
                broadcaster.sendTransform(item)
        time.sleep(1)
    for target, source in (("odom", "head"), ("laser", "head"), ("head", "odom")):
        theirs = buffer.lookup_transform(target, source, Time(seconds=1.23)).transform
        ours = Pose.from_matrix(tree.lookup(target, source, 1.23))
        yaw = 2 * math.atan2(theirs.rotation.z, theirs.rotation.w)
        assert np.allclose(
            ours.matrix, Pose(theirs.translation.x, theirs.translation.y, yaw).matrix, atol=1e-3
        )


@needs_tf2
@needs_nav2
def test_nav2_gets_goals_in_its_map_may_refuse_one_and_is_told_to_cancel(tmp_path):
    from nav2_msgs.action import NavigateToPose
    from rclpy.action import ActionServer, CancelResponse, GoalResponse
    from tf2_msgs.msg import TFMessage

    settings, asked, handles = new_settings(drive="nav2", camera_height=None), [], []
    map_from_odom = Pose(10, 20, 1.0)

    def consider(request):
        asked.append(request.pose)
        return GoalResponse.REJECT if len(asked) == 1 else GoalResponse.ACCEPT

    with session(settings), Robot() as robot:
        slam = robot.create_publisher(TFMessage, settings.topic("tf_static"), LATCHED)
        slam.publish(TFMessage(transforms=[stamped(robot, "map", "odom", map_from_odom, 0.0)]))
        ActionServer(
            robot,
            NavigateToPose,
            settings.topic("navigate_to_pose"),
            lambda handle: (handle.succeed(), NavigateToPose.Result())[1],
            goal_callback=consider,
            handle_accepted_callback=lambda handle: handles.append(handle),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        with Command("search", "zebra", settings=settings, folder=tmp_path) as command:
            wait_for(lambda: handles and robot.status.goal, 60, "a goal after the refused one")
            time.sleep(1)
            assert asked[-1].header.frame_id == "map"
            expected = map_from_odom.matrix @ robot.status.goal.matrix
            assert np.allclose(pose_of(asked[-1].pose).matrix, expected, atol=1e-3)
            before = len(handles)
            handles[-1].execute()
            wait_for(lambda: len(handles) > before, 20, "a goal after the arrival")
            command.process.terminate()
            command.finish()
            assert handles[-1].is_cancel_requested
        assert not robot.commands


def pose_of(message):
    turn = message.orientation
    return Pose(message.position.x, message.position.y, 2 * math.atan2(turn.z, turn.w))


def stamped(node, parent, child, pose, stamp):
    item = TransformStamped(header=node.header(stamp, parent), child_frame_id=child)
    item.transform.translation.x, item.transform.translation.y = float(pose.x), float(pose.y)
    item.transform.rotation = channels.pose_message(pose.matrix).orientation
    return item


def glide(robot, goal, interrupted):
    start = robot.world.pose
    for x, y, yaw in np.linspace((start.x, start.y, start.yaw), (goal.x, goal.y, goal.yaw), 100):
        if not interrupted():
            robot.world.pose = Pose(x, y, yaw)
            time.sleep(0.05)
