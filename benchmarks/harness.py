"""Whole `cow-nav` steps in the harness, with no cache of image features."""

import time

import numpy as np

from benchmarks.measuring import row
from cow_nav.sim.renderer import Renderer
from cow_nav.sim.robot import SimulatedRobot
from pasture_eval.agents.product import CowNav
from pasture_eval.interface import Stop
from pasture_eval.splits.suites import rounds_of, stored_round
from pasture_eval.worlds.home_world import HomeWorld

ROUNDS = slice(11, 12)  # of `dev`; the agent was tuned on earlier ones


def run():
    agent, plays = CowNav(), []
    for episodes in map(stored_round, rounds_of("dev", 0)[ROUNDS]):
        plays += [
            _play(agent, episode, episodes.homes[episode.scene]) for episode in episodes.episodes
        ]
    steps, examined, thinking, whole, successes = np.sum(plays, axis=0)
    row(f"A whole `cow-nav` step, over {len(plays)} episodes", f"{1000 * thinking / steps:.0f} ms")
    row("An episode", f"{thinking / len(plays):.1f} s; {successes:.0f} of {len(plays)} succeed")
    row("Frames that skip the models", f"{1 - examined / steps:.0%}")
    row(
        "The harness around a step, rendering included",
        f"{1000 * (whole - thinking) / steps:.0f} ms",
    )


def _play(agent, episode, home):
    rig, thinking, stop = episode.rig, 0.0, None
    with Renderer(home, rig.intrinsics) as renderer:
        world = HomeWorld(episode, home, SimulatedRobot(home, rig.radius, rig.height), renderer)
        began = time.process_time()
        agent.reset(rig.task(episode.target))
        for step in range(rig.max_steps):
            observation = world.observe(step)
            asked = time.process_time()
            action = agent.act(observation)
            thinking += time.process_time() - asked
            if isinstance(action, Stop):
                stop = action
                break
            world.move(action)
        whole = time.process_time() - began
    return step + 1, agent.searcher.examined, thinking, whole, world.score(stop).success
