"""A run's figures, as `summary.json` holds them, and the differences between two runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from pasture_eval.episode import Stored
from pasture_eval.protocol import OBJECTNAV, PASTURE_SPLITS, SPLITS, TITLE
from pasture_eval.report.statistics import Interval, estimate
from pasture_eval.running.folder import RunFolder
from pasture_eval.running.records import EpisodeResult, Failure, RunRecord

FAILURES: tuple[str, ...] = get_args(Failure)


class Scores(Stored):
    episodes: int
    success: float
    spl: float
    success_interval: Interval | None
    spl_interval: Interval | None


class Figures(Scores):
    steps: float  # per episode, like the next
    collisions: float
    cpu_ms_per_step: float
    cache_hits: int
    failures: dict[str, int]


class Summary(Stored):
    version: Literal[1] = 1
    title: str
    name: str
    backend: str
    planned: int
    finished: int
    average: Figures | None  # only of a complete run that has all seven PASTURE splits
    splits: dict[str, Figures]
    run: RunRecord


class Comparison(Stored):
    """`name` less `reference`, on the episodes that both have played."""

    name: str
    reference: str
    average: Scores | None
    splits: dict[str, Scores]


class Report(Stored):
    version: Literal[1] = 1
    runs: list[Summary]
    comparisons: list[Comparison]


@dataclass(frozen=True)
class Run:
    summary: Summary
    results: list[EpisodeResult]


def load_run(path: Path, name: str) -> Run:
    folder = RunFolder(path)
    record, results = folder.record(), folder.results()
    planned, generator = sum(map(len, record.splits.values())), record.setup.generator
    whole = len(results) == planned and set(PASTURE_SPLITS) <= set(record.splits)
    summary = Summary(
        title=f"{TITLE} (generator {generator})" if generator else "ObjectNav, by Habitat's rules",
        name=name,
        backend=record.setup.identity.backend,
        planned=planned,
        finished=len(results),
        average=_figures(_averaged(results)) if whole else None,
        splits={split: _figures(part) for split, part in _by_split(results).items()},
        run=record,
    )
    return Run(summary, results)


def compare(run: Run, reference: Run) -> Comparison:
    theirs = {result.episode_digest: result for result in reference.results}
    shared = [result for result in run.results if result.episode_digest in theirs]

    def differences(results: Sequence[EpisodeResult]) -> Scores:
        successes = [result.success - theirs[result.episode_digest].success for result in results]
        return _scores(results, successes, [r.spl - theirs[r.episode_digest].spl for r in results])

    whole = shared and run.summary.average and reference.summary.average
    return Comparison(
        name=run.summary.name,
        reference=reference.summary.name,
        average=differences(_averaged(shared)) if whole else None,
        splits={split: differences(part) for split, part in _by_split(shared).items()},
    )


def _averaged(results: Sequence[EpisodeResult]) -> list[EpisodeResult]:
    return [result for result in results if result.split in PASTURE_SPLITS]


def _by_split(results: Sequence[EpisodeResult]) -> dict[str, list[EpisodeResult]]:
    parts = {split: [r for r in results if r.split == split] for split in (*SPLITS, OBJECTNAV)}
    return {split: part for split, part in parts.items() if part}


def _scores(
    results: Sequence[EpisodeResult], successes: Sequence[float], spls: Sequence[float]
) -> Scores:
    success, success_interval = estimate(results, successes)
    spl, spl_interval = estimate(results, spls)
    return Scores(
        episodes=len(results),
        success=success,
        spl=spl,
        success_interval=success_interval,
        spl_interval=spl_interval,
    )


def _figures(results: Sequence[EpisodeResult]) -> Figures:
    steps = sum(result.steps for result in results)
    failures = Counter(str(result.failure) for result in results)
    return Figures(
        **dict(_scores(results, [r.success for r in results], [r.spl for r in results])),
        steps=steps / len(results),
        collisions=sum(result.collisions for result in results) / len(results),
        cpu_ms_per_step=1000 * sum(result.cpu_seconds for result in results) / max(steps, 1),
        cache_hits=sum(result.cache_hits for result in results),
        failures={failure: failures[failure] for failure in FAILURES},
    )
