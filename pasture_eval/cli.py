"""`pasture-eval`. Commands import what they need when they run, so that `--help` is quick."""

import contextlib
import json
import math
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from cow_nav.errors import CowNavError
from pasture_eval.protocol import AGENTS, BACKENDS, SPLITS, SUITES

MOST_DEFAULT_WORKERS = 4  # each takes about a gigabyte

app = typer.Typer(
    help="Evaluate language-driven object search on PASTURE.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def run(
    agent: Annotated[str, typer.Option(help=f"{', '.join(AGENTS)}, or module:Class.")],
    suite: Annotated[str, typer.Option(help=f"{', '.join(SUITES)}, or an ObjectNav file.")],
    out: Annotated[Path, typer.Option(help="The run's folder. A run that is there resumes.")],
    seed: Annotated[int, typer.Option(min=0, help="Makes other episodes by the same rules.")] = 0,
    arg: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="For the agent's constructor.")
    ] = None,
    split: Annotated[list[str] | None, typer.Option(help="Only this split. Repeatable.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many episodes a split.")] = None,
    backend: Annotated[
        str | None, typer.Option(help=f"{' or '.join(BACKENDS)}; the first if it is there.")
    ] = None,
    habitat_python: Annotated[
        str | None, typer.Option(help="The interpreter that has habitat-sim.")
    ] = None,
    scenes: Annotated[
        Path | None, typer.Option(help="The folder that an ObjectNav file's scenes are in.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, help=f"Local processes; one a core, up to {MOST_DEFAULT_WORKERS}."),
    ] = None,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Play the Ith of N parts.")] = "1/1",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    step_timeout: Annotated[
        float, typer.Option(min=0.1, max=86_400, help="Seconds after which an agent has hung.")
    ] = 120.0,
    cache_gb: Annotated[
        float, typer.Option(min=0, max=1e6, help="Room for image features; 0 keeps none.")
    ] = 4.0,
) -> None:
    """Run or resume an evaluation."""
    with _plain_errors():
        part, arguments = _shard(shard), _arguments(arg or [])
        if unknown := sorted(set(split or []) - set(SPLITS)):
            raise CowNavError(f"There is no split {unknown[0]!r}. Choose from {', '.join(SPLITS)}.")
        if scheduler and workers:
            raise CowNavError("Give --workers or --scheduler, not both.")
        if math.isnan(step_timeout + cache_gb):
            raise CowNavError("--step-timeout and --cache-gb must be numbers.")

        from pasture_eval.running import lanes, runner
        from pasture_eval.running.folder import RunFolder
        from pasture_eval.running.worker import Orders
        from pasture_eval.worlds.backend import Backend

        chosen = Backend.choose(backend, habitat_python)
        orders = Orders(
            uuid.uuid4().hex, agent, arguments, chosen, step_timeout, int(cache_gb * 1e9)
        )
        selection = runner.Selection(suite, seed, limit, split or (), scenes)
        count = workers or min(len(os.sched_getaffinity(0)), MOST_DEFAULT_WORKERS)
        with lanes.dask_lanes(scheduler) if scheduler else lanes.local_lanes(count) as opened:
            runner.run(selection, orders, RunFolder(out), opened, part)

        from pasture_eval.report.publish import publish

        publish([out], out)


@app.command()
def report(
    runs: Annotated[list[Path], typer.Argument(help="Run folders. The first is the reference.")],
    out: Annotated[Path, typer.Option(help="Where the JSON, CSV and HTML go.")],
) -> None:
    """Compare runs."""
    with _plain_errors():
        from pasture_eval.report.publish import publish

        publish(runs, out)


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    from pasture_eval.child import ChildError

    try:
        yield
    except (CowNavError, ChildError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        typer.echo("Interrupted. The same command carries on from here.", err=True)
        raise typer.Exit(130) from None


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if match is None or not 1 <= int(match[1]) <= int(match[2]):
        raise CowNavError(f"--shard is {text!r}. It must be I/N, with I from 1 to N.")
    return int(match[1]), int(match[2])


def _arguments(pairs: list[str]) -> dict[str, Any]:
    """A value is read as JSON where it is JSON, and is otherwise text."""
    arguments = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (equals and name.isidentifier()):
            raise CowNavError(f"--arg is {pair!r}. It must be NAME=VALUE.")
        try:
            arguments[name] = json.loads(value, parse_constant=str)
        except ValueError:
            arguments[name] = value
    return arguments
