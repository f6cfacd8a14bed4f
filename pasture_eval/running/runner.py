"""Runs or resumes an evaluation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich import progress
from rich.console import Console

from cow_nav.errors import CowNavError
from pasture_eval import machine, provenance
from pasture_eval.child import ChildError
from pasture_eval.episode import Episode, EpisodeSet, ObjectNavEpisode
from pasture_eval.habitat.objectnav_file import read_objectnav
from pasture_eval.protocol import GENERATOR, INFORMED_AGENTS
from pasture_eval.running import worker
from pasture_eval.running.dispatch import dispatch
from pasture_eval.running.folder import RunFolder
from pasture_eval.running.lanes import Lane
from pasture_eval.running.play import blank_result
from pasture_eval.running.records import EpisodeResult, Identity, RunRecord, Setup
from pasture_eval.splits import suites

ATTEMPTS = 3  # an episode that loses this many workers is itself to blame

Item = TypeVar("Item")
console = Console(stderr=True, markup=False, highlight=False)


@dataclass(frozen=True)
class Selection:
    """Which episodes a run is made of."""

    suite: str
    seed: int = 0
    limit: int | None = None
    splits: Sequence[str] = ()
    scenes: Path | None = None

    @property
    def is_file(self) -> bool:
        return self.suite.endswith((".json", ".json.gz"))


def run(
    selection: Selection,
    orders: worker.Orders,
    folder: RunFolder,
    lanes: Sequence[Lane],
    shard: tuple[int, int] = (1, 1),
) -> None:
    _check(selection, orders)
    identity = lanes[0].call(worker.identify, orders)
    chosen = _episodes(selection, lanes)
    folder.begin(_record(selection, orders, identity, chosen))
    first, last = (len(chosen.episodes) * index // shard[1] for index in (shard[0] - 1, shard[0]))
    done = {result.id for result in folder.results()}
    waiting = [episode for episode in chosen.episodes[first:last] if episode.id not in done]

    def play(lane: Lane, episode: Episode | ObjectNavEpisode) -> EpisodeResult:
        for _ in range(ATTEMPTS):
            try:
                return lane.call(worker.play, orders, identity, episode, chosen.setting(episode))
            except ChildError as error:
                cause = f"The worker was lost. {error}"
        return blank_result(episode, identity.backend, cause)

    results = dispatch(lanes, waiting, play, lambda episode: episode.round)
    for result in _with_progress(results, orders.agent, last - first, len(waiting)):
        folder.save(result)
        if result.error:
            console.print(f"{result.id}: {result.error.strip()}", style="red")
        elif not console.is_terminal:
            console.print(f"{result.id}: {result.failure or 'success'} after {result.steps} steps")


def _check(selection: Selection, orders: worker.Orders) -> None:
    if not selection.is_file:
        suites.rounds_of(selection.suite, selection.seed)
        if selection.scenes:
            raise CowNavError("--scenes goes with an ObjectNav file, not with a generated suite.")
    elif selection.splits or selection.seed:
        raise CowNavError("--split and --seed go with a generated suite, not an ObjectNav file.")
    elif orders.agent in INFORMED_AGENTS:
        raise CowNavError(f"{orders.agent} needs a generated home's truth, so no ObjectNav file.")
    elif orders.backend.name != "habitat":
        raise CowNavError("An ObjectNav file needs habitat-sim. Name it with --habitat-python.")


def _episodes(selection: Selection, lanes: Sequence[Lane]) -> EpisodeSet:
    if selection.is_file:
        return read_objectnav(Path(selection.suite), selection.scenes, selection.limit)
    rounds = suites.rounds_of(selection.suite, selection.seed, selection.limit)
    made = dispatch(lanes, rounds, lambda lane, r: lane.call(suites.stored_round, r), id)
    chosen = suites.joined(_with_progress(made, "homes", len(rounds), len(rounds)))
    return suites.only(chosen, selection.splits)


def _record(
    selection: Selection, orders: worker.Orders, identity: Identity, chosen: EpisodeSet
) -> RunRecord:
    splits: dict[str, list[str]] = {}
    for episode in chosen.episodes:
        splits.setdefault(episode.split, []).append(episode.id)
    setup = Setup(
        agent=orders.agent,
        arguments=orders.arguments,
        suite=Path(selection.suite).name,
        seed=selection.seed,
        generator=GENERATOR if chosen.homes else None,
        episodes=chosen.digest(),
        identity=identity,
    )
    return RunRecord(
        setup=setup, splits=splits, commit=provenance.commit(), processor=machine.processor()
    )


def _with_progress(items: Iterable[Item], label: str, total: int, left: int) -> Iterator[Item]:
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    # Episodes take minutes, so the default half-minute window would give no estimate.
    with progress.Progress(
        *columns, console=console, speed_estimate_period=86_400, refresh_per_second=2
    ) as bar:
        task = bar.add_task(label, total=total, completed=total - left)
        for item in items:
            yield item
            bar.advance(task)
