"""Prints the report, and saves it as JSON, CSV and one self-contained page."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from cow_nav.sim.catalogue import credit
from pasture_eval.report.summary import Report, Run, compare, load_run
from pasture_eval.report.tables import Table, rows_of, tables
from pasture_eval.running.folder import write_whole

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
BULKY = {"version", "actions", "path", "map_png", "view_jpeg"}


def publish(folders: Sequence[Path], out: Path) -> None:
    names = [folder.resolve().name for folder in folders]
    if len(set(names)) < len(names):
        names = [f"{number}. {folder}" for number, folder in enumerate(folders, 1)]
    runs = [load_run(folder, name) for folder, name in zip(folders, names, strict=True)]
    report = Report(
        runs=[run.summary for run in runs], comparisons=[compare(run, runs[0]) for run in runs[1:]]
    )
    files = {
        "summary.csv": _csv(list(_split_rows(report))),
        "episodes.csv": _csv(list(_episode_rows(runs))),
        "report.html": _page(report, runs),
    }
    if len(runs) == 1:
        files["summary.json"] = report.runs[0].model_dump_json(indent=1)
    else:
        files["comparison.json"] = report.model_dump_json(indent=1)
    out.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_whole(out / name, text)
    console = Console(markup=False, highlight=False, emoji=False)
    for table in tables(report):
        _print(console, table)
    console.print(f"Saved {out / 'report.html'}", soft_wrap=True)


def _print(console: Console, table: Table) -> None:
    grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, padding=0)
    for index, column in enumerate(table.columns):
        grid.add_column(column, justify="right" if index else "left")
    for row in table.rows:
        grid.add_row(*map(Text, row))
    console.print(table.title, style="bold")
    console.print(table.subject, soft_wrap=True)
    console.print(grid)
    console.print(table.note + "\n" * bool(table.note), style="yellow", soft_wrap=True)


def _split_rows(report: Report) -> Iterator[dict[str, Any]]:
    for summary in report.runs:
        for split, figures in rows_of(summary.splits, summary.average).items():
            heading = {"benchmark": summary.title, "run": summary.name, "backend": summary.backend}
            cells = {**heading, "split": split, **figures.model_dump(exclude={"failures"})}
            for score in ("success", "spl"):
                low, high = cells.pop(f"{score}_interval") or ("", "")
                cells |= {f"{score}_low": low, f"{score}_high": high}
            yield cells | figures.failures


def _episode_rows(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    for run in runs:
        heading = {"benchmark": run.summary.title, "run": run.summary.name}
        yield from (heading | result.model_dump(exclude=BULKY) for result in run.results)


def _csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(rows[:1])
    writer.writerows(map(_inert, row.values()) for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    risky = isinstance(cell, str) and cell.lstrip(" \n").startswith(FORMULA_STARTS)
    return f"'{cell}" if risky else cell


def _page(report: Report, runs: Sequence[Run]) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    generated = any(run.summary.run.setup.generator for run in runs)
    return environment.get_template("page.html").render(
        tables=tables(report), runs=runs, generated=generated, credit=credit()
    )
