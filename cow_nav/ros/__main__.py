"""Runs one node: `python -m cow_nav.ros NODE [--target=TEXT] [--ros-args ...]`."""

import argparse
import sys
from importlib import import_module

from cow_nav.errors import CowNavError
from cow_nav.ros.node import ros_session, spin

NODES = {
    "mapper": "mapper:Mapper",
    "localizer": "localizer:Localizer",
    "explorer": "explorer:Explorer",
    "controller": "controller:OwnController",
    "nav2": "delegates:Nav2",
    "goals": "delegates:GoalsOnly",
    "guard": "guard:Guard",
    "simulator": "simulator:Simulator",
}


def main() -> None:
    split = sys.argv.index("--ros-args") if "--ros-args" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS)
    parser.add_argument("node", choices=NODES)
    parser.add_argument("--supervisor", type=int, default=None, help="end when this process does")
    parser.add_argument("--target", help="for the explorer")
    parser.add_argument("--home", type=int, help="for the simulator")
    parser.add_argument("--stand-in", help="for the simulator")
    options = vars(parser.parse_args(sys.argv[1:split]))
    module, name = NODES[options.pop("node")].split(":")
    supervisor = options.pop("supervisor")
    try:
        with ros_session(sys.argv[split:]):
            spin(getattr(import_module(f"cow_nav.ros.{module}"), name)(**options), supervisor)
    except CowNavError as error:
        print(error)  # the supervisor reads this, and says it once
        sys.exit(2)


if __name__ == "__main__":
    main()
