"""The report's tables as text, the same for the terminal and for the page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from pasture_eval.report.statistics import Interval
from pasture_eval.report.summary import FAILURES, Comparison, Report, Scores, Summary

Row = TypeVar("Row", bound=Scores)
AVERAGE = "average of seven"


@dataclass(frozen=True)
class Table:
    title: str
    subject: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    note: str = ""


def tables(report: Report) -> list[Table]:
    titles = {summary.name: summary.title for summary in report.runs}
    return [
        *(table for summary in report.runs for table in (_results(summary), _failures(summary))),
        *(_differences(titles[pair.name], pair) for pair in report.comparisons),
    ]


def rows_of(splits: Mapping[str, Row], average: Row | None) -> dict[str, Row]:
    return {**splits, **({AVERAGE: average} if average else {})}


def _results(summary: Summary) -> Table:
    setup = summary.run.setup
    rows = [
        (
            *_scores(split, row),
            *(f"{row.steps:.0f}", f"{row.collisions:.1f}", f"{row.cpu_ms_per_step:.0f}"),
        )
        for split, row in rows_of(summary.splits, summary.average).items()
    ]
    notes = []
    if summary.finished < summary.planned:
        notes.append(
            f"Incomplete: {summary.finished} of {summary.planned} episodes, so no average."
        )
    if errors := sum(row.failures["error"] for row in summary.splits.values()):
        notes.append(f"{errors} of the episodes ended in an error, and count as failures.")
    agent = " ".join([setup.agent, *(f"{key}={value}" for key, value in setup.arguments.items())])
    return Table(
        summary.title,
        f"{summary.name}: {agent} on {setup.suite}, seed {setup.seed}, {summary.backend}",
        ("Split", "n", "Success %", "SPL %", "Steps", "Bumps", "CPU ms"),
        rows,
        " ".join(notes),
    )


def _failures(summary: Summary) -> Table:
    rows = [
        (split.replace(AVERAGE, "sum of seven"), *(str(row.failures[kind]) for kind in FAILURES))
        for split, row in rows_of(summary.splits, summary.average).items()
    ]
    columns = ("Split", *(kind.capitalize() for kind in FAILURES))
    return Table(summary.title, f"{summary.name}: why episodes failed", columns, rows)


def _differences(title: str, pair: Comparison) -> Table:
    return Table(
        title,
        f"{pair.name} less {pair.reference}, episode by episode",
        ("Split", "n", "Success %", "SPL %"),
        [_scores(split, row, "+") for split, row in rows_of(pair.splits, pair.average).items()],
        "" if pair.splits else "These runs share no episode.",
    )


def _scores(split: str, row: Scores, sign: str = "") -> tuple[str, ...]:
    def percent(mean: float, interval: Interval | None) -> str:
        spread = f" [{100 * interval[0]:.0f}, {100 * interval[1]:.0f}]" if interval else ""
        return f"{100 * mean:{sign}.1f}{spread}"

    success, spl = percent(row.success, row.success_interval), percent(row.spl, row.spl_interval)
    return split, str(row.episodes), success, spl
