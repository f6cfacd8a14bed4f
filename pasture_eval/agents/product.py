"""`cow-nav`: the code that drives the robot, stepping through PASTURE's actions."""

from cow_nav.localization.localizer import Localizer, make_localizer
from cow_nav.localization.verifier import SiglipVerifier, Verifier
from cow_nav.searcher import Searcher
from pasture_eval.agents.pilot import Pilot, settings_for
from pasture_eval.interface import Action, Observation, Stop, Task

MOST_THOUGHTS = 12  # errands that may end in one step without the robot moving


class CowNav:
    def __init__(
        self, localizer: str | Localizer = "owl", verifier: Verifier | None = None
    ) -> None:
        self._localizer = make_localizer(localizer, 1) if isinstance(localizer, str) else localizer
        self._verifier = verifier or SiglipVerifier(1)

    def reset(self, task: Task) -> None:
        self.searcher = Searcher(task.target, settings_for(task), self._localizer, self._verifier)
        self._pilot = Pilot(task.radius)

    def act(self, observation: Observation) -> Action | Stop:
        searcher, search, pose = self.searcher, self.searcher.search, observation.odometry
        searcher.observe(observation.frame, pose)
        progress = self._pilot.bump(pose)
        for _ in range(MOST_THOUGHTS):
            searcher.decide(progress)
            if search.result:
                return Stop(search.result.outcome, search.result.position)
            assert search.goal is not None
            answer = self._pilot.steer(searcher.occupancy, pose, search.goal)
            if isinstance(answer, Action):
                return answer
            progress = answer
        return Action.LEFT
