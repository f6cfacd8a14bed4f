"""Searches by a low and a tall robot, with their sensors' flaws, in simulated time without ROS."""

import numpy as np

from benchmarks.measuring import row
from cow_nav.control.controller import Controller
from cow_nav.control.stall import Stall
from cow_nav.geometry import Frame
from cow_nav.localization.localizer import make_localizer
from cow_nav.localization.verifier import SiglipVerifier
from cow_nav.mapping.blindness import is_blinded
from cow_nav.searcher import Searcher
from cow_nav.sensors.corrections import Leveller, upright
from cow_nav.settings import load_settings
from cow_nav.sim.generator import generate_home
from cow_nav.sim.renderer import Renderer
from cow_nav.sim.robot import SimulatedRobot
from cow_nav.sim.stand_in import Odometer, load_stand_in

TICK, TICKS_A_FRAME = 0.1, 6
HOMES = range(101, 111)  # nothing was tuned on these
HIGHEST = {"turtlebot4": 0.1, "stretch": 1.0}  # that a target may stand


def run():
    for seed in HOMES:
        home = generate_home(seed)
        for name, highest in HIGHEST.items():
            in_view = [i for i in home.items if i.relation not in ("in", "under") and i.z < highest]
            kinds = sorted({item.category for item in in_view if item.is_small})
            search(name, seed, home, str(np.random.default_rng(seed).choice(kinds)))


def search(name, seed, home, target):
    settings = load_settings(name)
    stand_in, rng, level = load_stand_in(name, settings), np.random.default_rng(0), Leveller()
    robot = SimulatedRobot(home, settings.radius, settings.height)
    odometer, controller, stall = (
        Odometer(robot.pose, stand_in.drift),
        Controller(settings),
        Stall(),
    )
    searcher = Searcher(target, settings, make_localizer("owl", 1), SiglipVerifier(1))
    progress, tick, blinded = None, 0, 0
    with Renderer(home, stand_in.intrinsics) as renderer:
        while True:
            now, pose = tick * TICK, odometer.pose
            if not tick or (tick % TICKS_A_FRAME == 0 and rng.random() > stand_in.dropped_frames):
                color, depth = renderer.render(robot.pose.matrix @ stand_in.mount)
                camera = stand_in.intrinsics, pose.matrix @ stand_in.mount
                frame = level(upright(Frame(now, color, stand_in.measure(depth, rng), *camera)))
                searcher.observe(frame, pose)
                searcher.decide(progress)
                blinded += is_blinded(frame, searcher.occupancy)
                seen = searcher.scene.candidates
            if result := searcher.search.result:
                break
            if stall.check(now, controller.velocity.speed, pose, now):
                searcher.decide(controller.bumped(pose))
                continue
            progress = controller.step(searcher.search.goal, pose, searcher.occupancy, seen, now)
            robot.move(controller.velocity.speed * TICK, controller.velocity.turn_rate * TICK)
            odometer.follow(robot.pose)
            tick += 1
    item = result.position and home.object_at(odometer.in_world(result.position))
    answer = item.category if item else result.reason
    if item:
        answer += f", {item.distance_to((*robot.pose.xy, item.z)):.1f} m away"
    counts = f"{result.area_searched:.0f} m², {robot.collisions} collisions, {blinded} blinded"
    row(f"`{name}`, home {seed}, {target}", f"{result.outcome} ({answer}) in {now:.0f} s, {counts}")
