"""Runs searches: takes targets, sets goals, and says how each one ended."""

import numpy as np

from cow_nav.errors import CowNavError
from cow_nav.exploration.frontiers import find_frontiers
from cow_nav.exploration.search import Search
from cow_nav.exploration.survey import Scene
from cow_nav.geometry import Pose
from cow_nav.messages import REPLACED, Candidates, Look, Outcome, Progress, Result
from cow_nav.ros import channels
from cow_nav.ros.channels import StampedGrid
from cow_nav.ros.health import HealthBoard
from cow_nav.ros.node import CowNode, M, Outlet

DISPLAY_EVERY = 5  # ticks


class Explorer(CowNode):
    def __init__(self, target: str | None = None) -> None:
        super().__init__("explorer")
        self._board = HealthBoard(self)
        self._search: Search | None = None
        self._search_id = self._ticks = 0
        self._began = 0.0
        self._map: StampedGrid | None = None
        self._coverage: StampedGrid | None = None
        self._candidates: Candidates | None = None
        self._progress: Progress | None = None
        self._sent: tuple[Pose | None, Look | None] = None, None
        self._send_status = Outlet(self, channels.STATUS)
        self._send_result = Outlet(self, channels.RESULT)
        self._send_answer = Outlet(self, channels.ANSWER)
        self._send_goal = Outlet(self, channels.GOAL)
        self._send_look = Outlet(self, channels.LOOK)
        self._send_frontiers = Outlet(self, channels.FRONTIERS)
        self._send_things = Outlet(self, channels.THINGS)
        self.listen(channels.MAP, lambda grid: setattr(self, "_map", grid))
        self.listen(channels.COVERAGE, lambda grid: setattr(self, "_coverage", grid))
        self.listen(channels.CANDIDATES, lambda found: setattr(self, "_candidates", found))
        self.listen(channels.PROGRESS, lambda progress: setattr(self, "_progress", progress))
        self.listen(channels.TARGET, self._begin)
        self.listen(channels.CANCEL, lambda _: self._end("cancelled", "asked to cancel"))
        if target is not None:
            self._begin(target)

    def tick(self) -> None:
        self._board.publish()
        if veto := self._board.veto:
            self._end("cancelled", veto)
        elif overdue := self._board.overdue(self._began):
            self._end("failed", overdue)
        elif self._search:
            if scene := self._scene():
                self._search.step(scene, self._progress)
                self._display(scene)
            self._announce(self._search)

    def _begin(self, target: str) -> None:
        """A target that cannot be searched for is refused, and the search under way goes on."""
        try:
            search = Search(target, self.settings)
        except CowNavError as error:
            self._send_result(Result(target=target[:600], outcome="failed", reason=str(error)))
            return
        self._end("cancelled", REPLACED)
        self._search, self._began = search, self._board.clock()
        self._search_id += 1
        self._coverage = None
        self._announce(search)

    def _end(self, outcome: Outcome, reason: str) -> None:
        if self._search:
            self._search.end(outcome, reason)
            self._announce(self._search)

    def _scene(self) -> Scene | None:
        candidates, progress = self._candidates, self._progress
        if not (self._map and self._coverage and candidates and progress and progress.pose):
            return None
        if candidates.search_id != self._search_id:
            return None
        return Scene(self.now(), progress.pose, self._map.grid, self._coverage.grid, candidates)

    def _announce(self, search: Search) -> None:
        status = search.status
        held = self._progress.reason if self._progress and self._progress.state == "held" else ""
        if not search.result and (waiting := self._board.waiting_for):
            status = status.model_copy(update={"text": f"waiting for {waiting}"})
        elif not search.result and held:
            status = status.model_copy(update={"text": f"holding still: {held}"})
        self._send_status(self._ours(status))
        if search.goal and search.goal != self._sent[0]:
            self._send_goal(search.goal)
        if search.look and search.look != self._sent[1]:
            self._send_look(self._ours(search.look))
        self._sent = search.goal, search.look
        if search.result:
            if search.result.position:
                self._send_answer(search.result.position)
            self._send_result(self._ours(search.result))
            self._search = None

    def _ours(self, message: M) -> M:
        return message.model_copy(update={"search_id": self._search_id})

    def _display(self, scene: Scene) -> None:
        self._ticks += 1
        if self._ticks % DISPLAY_EVERY == 0 and self._send_frontiers.heard:
            self._send_frontiers(np.vstack([np.empty((0, 2)), *find_frontiers(scene.occupancy)]))
        if self._ticks % DISPLAY_EVERY == 0 and self._send_things.heard:
            self._send_things(scene.candidates.things)
