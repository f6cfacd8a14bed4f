"""One search, from its words to its stated outcome: runs the errands that the policy chooses."""

import math
from dataclasses import replace

from cow_nav.exploration.errands import Errand
from cow_nav.exploration.policy import Policy
from cow_nav.exploration.survey import Scene
from cow_nav.geometry import Pose
from cow_nav.language.parser import parse
from cow_nav.localization.grounding import Match
from cow_nav.messages import Activity, Look, Outcome, Progress, Result, Status, Thing
from cow_nav.settings import Settings

SAME_GOAL = 0.35
STILL_WITHIN, STILL_FOR = 0.05, 2.0  # metres and seconds


class Search:
    """Call `step` with each new scene until there is a `result`; pass on `goal` and `look`."""

    def __init__(self, target: str, settings: Settings, policy: Policy | None = None) -> None:
        self._policy = policy or Policy(parse(target), settings)
        self.target, self.description = target, self._policy.description
        self._time_limit = settings.time_limit
        self._scene: Scene | None = None
        self._started = math.nan
        self._driven_by_others = settings.drive != "own"
        self._last_move: Scene | None = None
        self._looks = 0
        self._chosen_on: tuple[Thing, ...] = ()
        self.errand: Errand | None = None
        self.look: Look | None = None
        self.result: Result | None = None

    @property
    def goal(self) -> Pose | None:
        return self.errand.goal if self.errand and not self.result else None

    @property
    def status(self) -> Status:
        errand = self.errand
        activity: Activity
        text: str
        if self.result:
            activity, text = "done", self.result.outcome
        elif errand:
            activity, text = errand.activity, _in_words(errand, self)
        else:
            awaited = "the robot to stand still" if self._scene else "the first frame"
            activity, text = "waiting", f"waiting for {awaited}"
        understood = str(self.description)
        return Status(
            target=self.target, understood=understood, activity=activity, text=text, goal=self.goal
        )

    def step(self, scene: Scene, progress: Progress | None) -> None:
        """`progress` is the controller's latest word, on whichever goal it had."""
        self._started = scene.now if self._scene is None else self._started
        self._scene = scene
        if not self._last_move or scene.pose.distance_to(self._last_move.pose.xy) > STILL_WITHIN:
            self._last_move = scene
        if progress and progress.state == "lost" and self.errand:
            self.end("failed", progress.reason)
        elif progress and self.errand and progress.goal and progress.goal == self.errand.goal:
            self._follow_up(self.errand, scene, progress)
        if self.result:
            return
        elapsed = scene.now - self._started
        if elapsed >= self._time_limit:
            self.end("not_found", "timeout")
        elif self.look is None:
            self._reconsider(scene, self._time_limit - elapsed)

    def end(self, outcome: Outcome, reason: str | None = None, at: Match | None = None) -> None:
        scene = self._scene
        self.result = Result(
            target=self.target,
            outcome=outcome,
            reason=reason,
            position=at.thing.position if at else None,
            confidence=at.confidence if at else 0.0,
            thing_id=at.thing.id if at else None,
            area_searched=scene.occupancy.free_area if scene else 0.0,
            seconds=scene.now - self._started if scene else 0.0,
        )

    def _follow_up(self, errand: Errand, scene: Scene, progress: Progress) -> None:
        if self.look is not None:
            if scene.candidates.last_look == self.look.id:
                self._close(errand, scene, reached=True)
        elif progress.state == "blocked":
            self._close(errand, scene, reached=False)
        elif progress.state == "arrived" and errand.subject and errand.activity == "approaching":
            seen = self._is_target(errand.subject)
            self.end("found" if seen else "inferred", at=errand.subject)
        elif progress.state == "arrived":
            self._looks += 1
            self.look = Look(
                id=self._looks, stamp=scene.now, focus=errand.focus, extent=errand.extent
            )

    def _close(self, errand: Errand, scene: Scene, reached: bool) -> None:
        self._policy.log.record(errand, scene, reached)
        self.errand = self.look = None

    def _reconsider(self, scene: Scene, time_left: float) -> None:
        """Keep to the errand, unless it is spent or new evidence points elsewhere."""
        policy, old = self._policy, self.errand
        if old and not policy.log.still_worthwhile(old, scene, policy.thorough):
            old = None
        if old and scene.candidates.things == self._chosen_on and not policy.is_late(time_left):
            return
        self._chosen_on = scene.candidates.things
        self.errand = new = policy.choose(scene, time_left)
        if new is None and not self._may_be_carried_on(scene):
            self.end("not_found", policy.why_not_found(scene))
        elif new and old and _same_purpose(old, new):
            # Changing goals for a slightly better one is how robots come to dither.
            self.errand = replace(old, subject=new.subject)

    def _may_be_carried_on(self, scene: Scene) -> bool:
        """Others may drive where we would not, and so bring more of the home within reach."""
        assert self._last_move
        return self._driven_by_others and scene.now - self._last_move.now < STILL_FOR

    def _is_target(self, match: Match) -> bool:
        return match.thing.noun == self.description.noun


def _same_purpose(old: Errand, new: Errand) -> bool:
    if old.subject is None or new.subject is None:
        return old.subject is new.subject
    was, now = old.subject.thing, new.subject.thing
    moved = math.dist(was.position, now.position) > SAME_GOAL
    return old.activity == new.activity and was.id == now.id and not moved


def _in_words(errand: Errand, search: Search) -> str:
    if errand.subject is None:
        return "exploring"
    noun, place = errand.subject.thing.noun, search.description.hiding_place
    if errand.activity == "peeking" and place:
        return f"looking {place.kind} the {noun}"
    if errand.activity in ("scouting", "approaching"):
        return f"going to the {noun}"
    return f"taking a closer look at what may be the {noun}"
