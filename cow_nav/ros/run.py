"""One run of the search graph, from checking its input to its exit code."""

import shutil
import signal
from pathlib import Path

from cow_nav.display.folders import prepare_folder
from cow_nav.errors import CowNavError
from cow_nav.language.parser import parse
from cow_nav.localization.models.runtime import prepare_models
from cow_nav.ros import graph
from cow_nav.settings import Settings


def run_search(
    target: str,
    settings: Settings,
    robot: str,
    home: int,
    out: Path | None,
    as_json: bool,
    stay: bool,
    rviz: bool,
) -> int:
    parse(target)
    if rviz and not shutil.which("rviz2"):
        raise CowNavError("rviz2 is not installed, or its ROS 2 is not sourced.")
    if out:
        prepare_folder(out)
    graph.prepare_environment(settings)
    prepare_models("owl" if settings.localizer == "owl" else "clip", "siglip")
    # ROS may be imported only once its environment is set.
    from cow_nav.ros.console import Console
    from cow_nav.ros.node import ros_session, spin

    with graph.claimed(settings) as settings, ros_session(graph.ros_arguments(settings)):
        console = Console(target, out, as_json, stay)
        if not settings.simulated:
            console.refuse_second_instance()
        commands = graph.node_commands(settings, target, home, robot)
        if rviz:
            commands["rviz"] = graph.rviz_command(settings)
        try:
            with graph.Processes(commands) as nodes:
                console.follow(nodes.check)
                caught = spin(console)
        except CowNavError as error:
            console.abandon("failed", str(error))
        else:
            if caught:
                console.abandon("cancelled", "Ctrl-C" if caught == signal.SIGINT else "terminated")
    return console.exit_code


def run_guard(settings: Settings) -> None:
    graph.prepare_environment(settings)
    from cow_nav.ros.guard import Guard
    from cow_nav.ros.node import ros_session, spin

    with ros_session(graph.ros_arguments(settings)):
        spin(Guard())


def run_doctor(settings: Settings) -> int:
    if settings.simulated:
        raise CowNavError("The doctor checks a live robot, and this one is simulated.")
    graph.prepare_environment(settings)
    from cow_nav.ros.doctor import Doctor
    from cow_nav.ros.node import ros_session

    faults = 0
    with ros_session(graph.ros_arguments(settings)):
        for finding in Doctor().examine():
            print(f"{'FAULT' if finding.fix else 'ok':5}  {finding.subject:17}  {finding.fact}")
            if finding.fix:
                faults += 1
                print(f"{'':26}{finding.fix}")
    print(f"{faults} to mend." if faults else "Ready to search.")
    return int(faults > 0)
