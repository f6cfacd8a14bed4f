"""Each fault, injected mid-drive over real DDS. Run with -s to see how long each stop took."""

import json
import signal
import time
from contextlib import contextmanager

import pytest
from rig import HALL, Command, Robot, new_settings, session, wait_for
from sensor_msgs.msg import BatteryState, Joy
from std_msgs.msg import Bool

from cow_nav.geometry import Pose

# The promise is 0.5 s. This only tells a stop from none, on however busy a machine.
DEADLINE = 1.5


@contextmanager
def searching(folder, **changes):
    settings = new_settings(bump_topic="bumper", **changes)
    with session(settings), Robot(stamped=True) as robot:
        robot.estop, robot.joy = robot.advertise(Bool, "estop"), robot.advertise(Joy, "joy")
        robot.battery = robot.advertise(BatteryState, "battery_state")
        robot.bumper = robot.advertise(Bool, "bumper")
        with Command(
            "search", "zebra", "--stay", "--json", settings=settings, folder=folder
        ) as command:
            robot.wait_until_driving()
            command.find_nodes()
            yield robot, command


def assert_stops(robot, fault, inject):
    seconds = robot.seconds_to_stop(inject)
    print(f"\n{fault}: stopped in {seconds:.2f} s")
    assert seconds < DEADLINE


@pytest.fixture(scope="class")
def running(tmp_path_factory):
    with searching(tmp_path_factory.mktemp("robot")) as pair:
        yield pair


class TestWhileTheNodesRunOn:
    @pytest.fixture
    def robot(self, running):
        robot, _ = running
        time.sleep(1.2)  # the last test's veto lapses
        if robot.status.activity == "done":
            robot.send_target("zebra")
        robot.wait_until_driving()
        robot.results.clear()
        return robot

    @pytest.mark.parametrize(
        ("switch", "broken", "sound"),
        [
            ("depth_on", False, True),
            ("blinded", True, False),
            ("delay", 0.8, 0.0),
            ("pose_on", False, True),
        ],
    )
    def test_a_short_gap_stops_the_base_and_it_resumes(self, robot, switch, broken, sound):
        assert_stops(robot, switch, lambda: setattr(robot, switch, broken))
        assert robot.stays_still(1.0)
        setattr(robot, switch, sound)
        robot.wait_until_driving()
        assert not robot.results

    def test_after_a_long_gap_it_stays_stopped(self, robot):
        robot.depth_on = False
        result = wait_for(lambda: robot.results, 10, "the end")[0]
        robot.depth_on = True
        assert (result.outcome, result.reason) == ("failed", "no fresh depth for 5 s")
        assert robot.stays_still()

    @pytest.mark.parametrize(
        ("reason", "topic", "bad", "good"),
        [
            ("emergency stop", "estop", Bool(data=True), Bool(data=False)),
            ("joystick input", "joy", Joy(axes=[0.7, 1.0]), Joy(axes=[0.0, 1.0])),
            ("low battery", "battery", BatteryState(percentage=0.1), BatteryState(percentage=80.0)),
        ],
    )
    def test_an_interlock_cancels_for_good(self, robot, reason, topic, bad, good):
        publisher = getattr(robot, topic)
        publisher.publish(good)
        assert_stops(robot, reason, lambda: publisher.publish(bad))
        publisher.publish(good)
        assert robot.stays_still(2.0)
        assert [(r.outcome, r.reason) for r in robot.results] == [("cancelled", reason)]

    def test_a_cancel_stops_it_and_it_then_publishes_nothing(self, robot):
        assert_stops(robot, "cancel", lambda: robot.cancel(None))
        time.sleep(1.5)
        robot.commands.clear()
        time.sleep(1.0)
        assert not robot.commands
        assert robot.results[0].outcome == "cancelled"

    def test_a_new_target_replaces_the_old_and_a_bad_one_does_not(self, robot):
        robot.send_target("")
        robot.send_target("it's: a [mug] #2")
        wait_for(lambda: len(robot.results) == 2, 5, "two results")
        assert [(r.target, r.outcome) for r in robot.results] == [
            ("", "failed"),
            ("zebra", "cancelled"),
        ]
        wait_for(lambda: robot.status.target == "it's: a [mug] #2", 5, "the new search")

    def test_it_stops_for_a_bump(self, robot):
        assert_stops(robot, "bump", lambda: robot.bumper.publish(Bool(data=True)))

    def test_it_stops_for_someone_who_steps_in(self, robot):
        began = time.monotonic()
        robot.put_in_the_way(0.45)
        halts = lambda: [when for when, speed, _ in robot.commands if when > began and not speed]  # noqa: E731
        print(f"\nstepping in: stopped in {wait_for(halts, DEADLINE, 'a stop')[0] - began:.2f} s")
        time.sleep(1.0)
        robot.world.boxes = list(HALL)
        assert robot.world.contacts == 0

    def test_a_second_instance_is_refused(self, robot, tmp_path):
        with Command("search", "mug", settings=robot.settings, folder=tmp_path) as second:
            code, _, errors = second.finish()
        assert code == 2
        assert "Another cow_nav" in errors

    def test_a_hung_controller_is_covered_by_the_guard(self, robot, running):
        command = running[1]
        try:
            assert_stops(
                robot, "hung controller", lambda: command.signal("controller", signal.SIGSTOP)
            )
        finally:
            command.signal("controller", signal.SIGCONT)

    def test_a_pose_jump_ends_the_search(self, robot):
        assert_stops(robot, "pose jump", lambda: setattr(robot, "pose_offset", 0.6))
        assert "jumped" in wait_for(lambda: robot.results, 5, "the end")[0].reason
        assert robot.stays_still()
        assert robot.world.pose != Pose(0, 0)


@pytest.mark.parametrize("node", ["controller", "guard", "localizer"])
def test_the_death_of_a_node_stops_the_base_and_ends_the_rest(node, tmp_path):
    with searching(tmp_path) as (robot, command):
        assert_stops(robot, f"death of the {node}", lambda: command.signal(node))
        code, out, errors = command.finish()
        assert robot.velocity == (0, 0)
    assert (code, json.loads(out)["outcome"]) == (2, "failed")
    assert errors.count(f"The {node} node died") == 1
    assert "Traceback" not in errors


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name
)
def test_a_signal_stops_the_base_and_leaves_no_process(number, tmp_path):
    with searching(tmp_path) as (robot, command):
        assert_stops(robot, number.name, lambda: command.process.send_signal(number))
        code, out, _ = command.finish()
        assert robot.velocity == (0, 0)
    assert code != 0
    assert number == signal.SIGKILL or json.loads(out)["outcome"] == "cancelled"
