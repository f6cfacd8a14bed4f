"""The node in the user's terminal: shows what the robot is doing, and ends with the answer."""

import time
from collections.abc import Callable
from pathlib import Path

from rich.console import Console as Terminal

from cow_nav.display import answers
from cow_nav.errors import CowNavError
from cow_nav.mapping.occupancy import LARGEST_BLIND_RADIUS
from cow_nav.messages import REPLACED, Candidates, Outcome, Result, Status, Truth
from cow_nav.ros import channels
from cow_nav.ros.node import CowNode, run_until
from cow_nav.ros.recorder import Recorder

DISCOVERY_TIME = 1.5
LAST_WORDS_WAIT = 3.0  # for the picture of the find, and the simulator's word on it
WAIT_WORTH_TELLING = 2.0


class Console(CowNode):
    period = 0.05

    def __init__(self, target: str, out: Path | None, as_json: bool, stay: bool) -> None:
        super().__init__("console")
        self.check_nodes: Callable[[], None] = lambda: None
        self.exit_code = answers.ERROR
        self._as_json, self._stay = as_json, stay
        self._log = Terminal(
            stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self._started = self._changed = time.monotonic()
        self._status = Status(target=target, understood="", activity="waiting", text="")
        self._told, self._answered = "", -1
        self._ring_announced = False
        self._pending: list[tuple[Result, float]] = []
        self._truths: dict[int, Truth] = {}
        self._recorder = Recorder(self, out) if out else None

    def refuse_second_instance(self) -> None:
        """Another computer may be running a search on this robot."""
        deadline = time.monotonic() + DISCOVERY_TIME
        run_until(self, lambda: time.monotonic() > deadline)
        if self.count_publishers(channels.STATUS.name):
            raise CowNavError(f"Another cow_nav is already running in {self.get_namespace()}.")

    def follow(self, check_nodes: Callable[[], None]) -> None:
        self.check_nodes = check_nodes
        self.listen(channels.STATUS, self._on_status)
        self.listen(
            channels.RESULT, lambda result: self._pending.append((result, time.monotonic()))
        )
        self.listen(channels.TRUTH, lambda truth: self._truths.update({truth.search_id: truth}))
        self.listen(channels.CANDIDATES, self._announce_ring)
        self._say(f"The nodes' topics are under {self.get_namespace()}.")

    def tick(self) -> None:
        self.check_nodes()
        status = self._status
        if self._recorder:
            self._recorder.tick(status)
        passing = status.text.startswith(("waiting", "holding"))
        lasted = time.monotonic() - self._changed > WAIT_WORTH_TELLING
        if status.activity != "done" and status.text != self._told and (lasted or not passing):
            self._told = status.text
            self._say(status.text)
        while self._pending and self._is_complete(*self._pending[0]):
            self._conclude(self._pending.pop(0)[0])

    def abandon(self, outcome: Outcome, reason: str) -> None:
        """Answer for a search that the nodes could not finish."""
        for result, _ in self._pending:
            self._conclude(result)
        status = self._status
        if self._answered != status.search_id or outcome == "failed":
            self._conclude(Result(target=status.target, outcome=outcome, reason=reason), last=True)
        if self._recorder:
            self._recorder.finish_video()

    def _on_status(self, status: Status) -> None:
        if status.search_id != self._status.search_id:
            self._say(f"Looking for: {status.understood}")
        if status.text != self._status.text:
            self._changed = time.monotonic()
        self._status = status

    def _announce_ring(self, candidates: Candidates) -> None:
        if not self._ring_announced:
            self._ring_announced = True
            radius = min(candidates.blind_radius, LARGEST_BLIND_RADIUS)
            self._say(
                f"The camera cannot see the floor within {radius:.1f} m; that is taken as clear."
            )

    def _is_complete(self, result: Result, arrived: float) -> bool:
        no_truth = self.settings.simulated and result.search_id not in self._truths
        no_picture = result.position and self._recorder and not self._recorder.picture
        return not (no_truth or no_picture) or time.monotonic() - arrived > LAST_WORDS_WAIT

    def _conclude(self, result: Result, last: bool = False) -> None:
        truth = self._truths.pop(result.search_id, None)
        refused = result.search_id == 0 and not last  # a bad target, beside the search under way
        if not refused:
            self._answered, self.exit_code = result.search_id, answers.EXIT_CODES[result.outcome]
            self.finished = not self._stay and result.reason != REPLACED
            if self._recorder:
                self._recorder.save(result, truth)
        answers.tell(result, truth, self._as_json)

    def _say(self, text: str) -> None:
        self._log.print(f"{time.monotonic() - self._started:6.1f} s  {text}")
