"""Plays one episode and says how it went."""

import zlib
from dataclasses import dataclass, field

import numpy as np

from cow_nav.errors import CowNavError
from cow_nav.geometry import Array, Pose
from pasture_eval.child import Child, ChildError, ChildKilledError
from pasture_eval.episode import BaseEpisode
from pasture_eval.interface import Action, Observation, Stop
from pasture_eval.rules import CLAIMS
from pasture_eval.running import host, pictures
from pasture_eval.running.records import EpisodeResult, Failure
from pasture_eval.worlds.home_world import HomeWorld
from pasture_eval.worlds.world import Score, World

MEANT_THE_GOAL = 0.5  # metres from the position that a Stop gives
CAME_FOR_THE_GOAL = 1.5  # metres from the robot, where it gives none


@dataclass
class Play:
    episode: BaseEpisode
    world: World
    answers: list[host.Answer] = field(default_factory=list)
    path: list[Pose] = field(default_factory=list)
    collisions: int = 0
    stop: Stop | None = None
    error: str = ""

    def run(self, agent: Child, informed: bool, timeout: float) -> None:
        episode, world = self.episode, self.world
        self.path.append(world.pose)
        self._last: Observation = world.observe(0)
        task, seed = episode.rig.task(episode.target), zlib.crc32(episode.digest().encode())
        self._ask(agent, timeout, host.reset, task, seed)
        while not self.error and len(self.answers) < episode.rig.max_steps:
            truth = world.truth if informed and isinstance(world, HomeWorld) else None
            if (answer := self._ask(agent, timeout, host.act, self._last, truth)) is None:
                return
            self.answers.append(answer)
            if isinstance(answer.action, Stop):
                self.stop = answer.action
                return
            self.collisions += not world.move(answer.action)
            self.path.append(world.pose)
            self._last = world.observe(len(self.answers))

    def result(self, backend: str) -> EpisodeResult:
        score = self.world.score(Stop("failed") if self.error else self.stop)
        claim, goal = self._claim(), self.world.goal_points()
        actions = (answer.action for answer in self.answers)
        outcome = "error" if self.error else self.stop.outcome if self.stop else "timeout"
        return blank_result(self.episode, backend, self.error).model_copy(
            update={
                "outcome": outcome,
                "success": score.success,
                "spl": score.spl,
                "failure": None if score.success else self._failure(outcome, score, claim, goal),
                "steps": len(self.answers),
                "collisions": self.collisions,
                "shortest": score.shortest,
                "travelled": score.travelled,
                "cpu_seconds": sum(answer.cpu_seconds for answer in self.answers),
                "cache_hits": sum(answer.cache_hits for answer in self.answers),
                "actions": tuple(a.value if isinstance(a, Action) else "stop" for a in actions),
                "path": tuple((round(p.x, 3), round(p.y, 3), round(p.yaw, 3)) for p in self.path),
                "map_png": pictures.map_png(self.world.floor(), self.path, goal, claim),
                "view_jpeg": pictures.view_jpeg(self._last.frame.color),
            }
        )

    def _ask(self, agent: Child, timeout: float, *request: object) -> host.Answer | None:
        try:
            return agent.ask(*request, timeout=timeout)
        except ChildKilledError:
            raise
        except (ChildError, CowNavError) as error:
            self.error = f"The agent failed at step {len(self.answers)}. {error}"
            agent.kill()  # whatever state it is in must not reach the next episode
            return None

    def _claim(self) -> Array | None:
        """The position that the Stop gave, in the world's frame."""
        if self.stop is None or self.stop.position is None:
            return None
        world_from_odometry = self.world.pose.matrix @ np.linalg.inv(self._last.odometry.matrix)
        return (world_from_odometry @ (*self.stop.position, 1.0))[:3]

    def _failure(self, outcome: str, score: Score, claim: Array | None, goal: Array) -> Failure:
        if outcome in ("error", "failed", "cancelled"):
            return "error"
        place = self.world.pose.xy if claim is None else claim[:2]
        distance = np.linalg.norm(goal[:, :2] - place, axis=1).min(initial=np.inf)
        if claim is not None and distance <= MEANT_THE_GOAL:
            return "not reached"
        if outcome in CLAIMS:
            came_for_it = claim is None and score.seen and distance <= CAME_FOR_THE_GOAL
            return "not reached" if came_for_it else "wrong object"
        return "seen but missed" if score.seen else "never seen"


def blank_result(episode: BaseEpisode, backend: str, error: str) -> EpisodeResult:
    """The result of an episode that could not be played."""
    return EpisodeResult(
        id=episode.id,
        split=episode.split,
        episode_digest=episode.digest(),
        building=episode.building,
        target=episode.target,
        backend=backend,
        outcome="error",
        failure="error",
        error=error,
    )
