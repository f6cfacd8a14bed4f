"""ros2 launch cow_nav search.launch.py target:="mug under the bed" [any_setting:=value ...]

`ros2 launch` runs on the system's Python, which need not have our dependencies. So this file
imports none of them: it hands its arguments to `cow-nav search`, which starts the nodes.
"""

import sys
from pathlib import Path

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch_ros.substitutions import ExecutableInPackage

from launch import LaunchDescription

ARGUMENTS = {
    "target": ("", 'What to find, such as "mug under the bed"'),
    "target_image": ("", "A photo of the thing, alone or with words"),
    "robot": ("sim", "A shipped robot, or the path of your YAML file"),
    "home": ("0", "The seed of the simulated home"),
    "out": ("", "A folder for the video, the picture of the find and the result"),
}
SWITCHES = {"rviz": "Show the search in RViz", "stay": "Wait for more targets afterwards"}
ANSWERED = (0, 1, 3)  # found, not found, inferred


def start(context):
    given = context.launch_configurations
    options = [f"--{name}={given[name]}" for name in ("robot", "home", "out") if given[name]]
    options += [f"--image={given['target_image']}"]
    options += [f"--{name}" for name in SWITCHES if given[name].lower() == "true"]
    # When another launch file includes this one, the command line's arguments are that file's.
    if any(Path(word).name == Path(__file__).name for word in sys.argv):
        typed = (word.partition(":=")[0] for word in context.argv)
        options += [
            f"--set={name}={given[name]}" for name in typed if name not in ARGUMENTS | SWITCHES
        ]
    search = ExecuteProcess(
        cmd=[ExecutableInPackage("cow-nav", "cow_nav"), "search", *options, "--", given["target"]],
        name="cow_nav",
        output="screen",
        output_format="{line}",
        on_exit=finish,
    )
    return [search]


def finish(event, context):
    # Launch itself would exit 0 whatever became of its processes.
    if event.returncode not in ANSWERED and not context.is_shutdown:
        raise RuntimeError("The search did not finish; the message above says why.")


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in ARGUMENTS.items()
    ]
    switches = [
        DeclareLaunchArgument(
            name,
            default_value="false",
            description=text,
            choices=["true", "false", "True", "False"],
        )
        for name, text in SWITCHES.items()
    ]
    return LaunchDescription([*arguments, *switches, OpaqueFunction(function=start)])
