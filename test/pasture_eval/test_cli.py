import subprocess
import sys

import pytest
from typer.testing import CliRunner

from cow_nav.errors import CowNavError
from pasture_eval.agents.registry import make_agent
from pasture_eval.cli import app
from pasture_eval.worlds.backend import Backend, Simulator


def test_help_imports_nothing_heavy(harness):
    code = "import sys, pasture_eval.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], env=harness.env) == b"set()\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--suite huge", "no suite 'huge'"),
        ("--split hiden", "no split 'hiden'"),
        ("--backend thor", "no backend 'thor'"),
        ("--shard 0/4", "I from 1 to N"),
        ("--arg speed", "NAME=VALUE"),
        ("--workers 2 --scheduler here", "not both"),
        ("--scenes data", "goes with an ObjectNav file"),
        ("--suite val.json.gz --backend mujoco", "needs habitat-sim"),
        ("--suite val.json.gz --agent oracle", "truth"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(tmp_path, options, message):
    line = ["run", "--agent", "random", "--suite", "smoke", "--out", str(tmp_path / "run")]
    done = CliRunner().invoke(app, line + options.split())
    assert done.exit_code == 2
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "run").exists()


def test_a_report_needs_runs(tmp_path):
    done = CliRunner().invoke(app, ["report", str(tmp_path), "--out", str(tmp_path)])
    assert done.exit_code == 2
    assert "has no run.json" in done.stderr


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("cow", {}, "no agent 'cow'"),
        ("nowhere:Agent", {}, "No module named 'nowhere'"),
        ("collections:Counter", {}, "needs the methods"),
        ("random", {"speed": 2}, "takes no arguments"),
    ],
)
def test_an_agent_that_cannot_be_made_says_why(name, arguments, message):
    with pytest.raises(CowNavError, match=message):
        make_agent(name, arguments)


def test_habitat_is_the_default_where_it_is_named_and_an_error_where_it_is_missing(tmp_path):
    backend = Backend.choose(None, str(tmp_path / "python"))
    assert backend.name == "habitat"
    with pytest.raises(CowNavError, match="habitat-sim does not start"):
        Simulator(backend)
