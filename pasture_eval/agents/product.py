"""`cow-nav`: the code that drives the robot, stepping through PASTURE's actions."""

from cow_nav.errors import CowNavError
from cow_nav.exploration.policy import Policy
from cow_nav.language.parser import parse
from cow_nav.localization.localizer import Localizer, make_localizer
from cow_nav.localization.verifier import SiglipVerifier, Verifier
from cow_nav.searcher import Searcher
from pasture_eval.agents.ablations import PARTS, Unverified, as_one_phrase
from pasture_eval.agents.pilot import Pilot, settings_for
from pasture_eval.interface import Action, Observation, Stop, Task

MOST_THOUGHTS = 12  # errands that may end in one step without the robot moving


class CowNav:
    def __init__(
        self,
        localizer: str | Localizer = "owl",
        verifier: Verifier | None = None,
        without: str = "",
    ) -> None:
        if without and without not in PARTS:
            raise CowNavError(f"cow-nav can do without {', '.join(PARTS)}, but not {without!r}.")
        self._without = without
        self._localizer = make_localizer(localizer, 1) if isinstance(localizer, str) else localizer
        self._verifier = verifier or (
            Unverified() if without == "verification" else SiglipVerifier(1)
        )

    def reset(self, task: Task) -> None:
        read = as_one_phrase if self._without == "parsing" else parse
        settings = settings_for(task)
        policy = Policy(read(task.target), settings, inspects=self._without != "inspection")
        self.searcher = Searcher(task.target, settings, self._localizer, self._verifier, policy)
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
