"""The ROS graph from camera to command, with the simulator as a robot with a 15 Hz camera."""

import subprocess
import sys
import time
from dataclasses import replace
from itertools import cycle

import numpy as np
import psutil

from benchmarks.measuring import row
from benchmarks.samples import HOMES
from cow_nav.ros import graph
from cow_nav.settings import load_settings
from cow_nav.sim.stand_in import STAND_INS, StandIn

TARGETS = ("vase on the table", "bicycle", "shoes near the bed", "toaster")


def run():
    for width, height in ((640, 480), (1280, 720)):
        measure(replace(StandIn(), width=width, height=height, rate=15.0), 60)


def measure(stand_in, seconds):
    graph.prepare_environment(load_settings("sim"))
    STAND_INS["bench"], size = (
        stand_in,
        f"{stand_in.width}x{stand_in.height} at {stand_in.rate:g} Hz",
    )
    from cow_nav.ros import channels
    from cow_nav.ros.node import Outlet, ros_session, run_until
    from cow_nav.ros.simulator import Simulator

    changes = {"simulated": "false", "namespace": "cow_bench"}
    settings, targets = load_settings("sim", changes), cycle(TARGETS)
    with ros_session(graph.ros_arguments(settings)):
        robot = Simulator(HOMES[0], "bench")
        maps, ticks, memory = [], [], []
        robot.listen(
            channels.MAP, lambda grid: maps.append((time.monotonic(), robot.now() - grid.stamp))
        )
        robot.listen(channels.PROGRESS, lambda _: ticks.append(time.monotonic()))
        send_target = Outlet(robot, channels.TARGET)
        robot.listen(channels.RESULT, lambda _: send_target(next(targets)))
        options = [f"--set={name}={value}" for name, value in changes.items()]
        began = time.monotonic()
        command = [sys.executable, "-m", "cow_nav", "search", next(targets), "--stay", *options]
        search = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            run_until(robot, lambda: bool(robot.command.angular.z) or search.poll() is not None)
            moving = time.monotonic()
            for sample in range(1, 11):
                run_until(
                    robot, lambda sample=sample: time.monotonic() > moving + seconds * sample / 10
                )
                memory.append(
                    sum(p.memory_full_info().pss for p in (search, *search.children())) / 1e9
                )
        finally:
            search.terminate()
            search.wait()
            robot.close()
    gaps = np.diff([when for when in ticks if when > moving])
    delays = [delay for when, delay in maps if when > moving]
    early, late = (1000 * np.median(half) for half in np.array_split(delays, 2))
    row(f"Start to first command, {size}", f"{moving - began:.1f} s")
    row(
        f"Control, {size}",
        f"{1 / gaps.mean():.0f} Hz; 99% of gaps under {1000 * np.percentile(gaps, 99):.0f} ms",
    )
    row(
        f"Map, {size}",
        f"{len(delays) / seconds:.0f} Hz; {early:.0f} ms old at first, {late:.0f} ms later",
    )
    row(
        f"Memory of all nodes over {seconds / 60:g} min, {size}",
        ", ".join(f"{used:.2f}" for used in memory[1::2]) + " GB",
    )
