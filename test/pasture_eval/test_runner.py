import json
import re
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from pasture_eval.running.dispatch import dispatch
from pasture_eval.running.lanes import local_lanes
from pasture_eval.splits.suites import rounds_of, stored_round

SPLITS = ("uncommon", "appearance", "spatial", "hidden")  # which share a home
RUN = ("run", "--suite", "smoke", "--backend", "mujoco", *(f"--split={split}" for split in SPLITS))
STROLL = (*RUN, "--agent", "trial_agents:Stroller")


def _but_for_time(results):
    return {name: result | {"cpu_seconds": 0} for name, result in results.items()}


def _faulty(folder, **faults):
    """The argument that has the stroller misbehave, once, in each of these splits."""
    for episode in stored_round(rounds_of("smoke", 0)[0]).episodes:
        if episode.split in faults:
            (folder / episode.target).write_text(faults[episode.split])
    return f"--arg=faults={folder}"


@pytest.fixture(scope="module")
def reference(harness, tmp_path_factory):
    out = tmp_path_factory.mktemp("reference")
    done = harness(*STROLL, "--workers", 2, "--out", out)
    assert done.returncode == 0, done.stderr
    assert "PASTURE, generated homes (generator 1)" in done.stdout
    results = _but_for_time(harness.results(out))
    assert [len(result["actions"]) for result in results.values()] == [5] * 4
    return results


def test_a_faulty_agent_fails_its_episode_and_a_lost_worker_none(harness, reference, tmp_path):
    faults = _faulty(tmp_path, uncommon="raise", appearance="hang", spatial="lose the worker")
    done = harness(*STROLL, faults, "--workers", 1, "--step-timeout", 2, "--out", tmp_path)
    results = _but_for_time(harness.results(tmp_path))
    assert done.returncode == 0
    assert "ValueError: no <b>idea</b>" in results["uncommon-000"]["error"]
    assert "no answer within 2 s" in results["appearance-000"]["error"]
    assert results["appearance-000"]["actions"] == reference["appearance-000"]["actions"][:2]
    assert all(results[name] == reference[name] for name in ("spatial-000", "hidden-000"))
    assert "uncommon-000: The agent failed at step 2" in done.stderr
    assert "2 of the episodes ended in an error" in done.stdout


def test_a_killed_run_leaves_no_process_and_resumes_in_shards(harness, reference, tmp_path):
    line = (*STROLL, _faulty(tmp_path, spatial="hang"), "--workers", "1", "--out", str(tmp_path))
    notes = list(tmp_path.iterdir())
    with subprocess.Popen([*harness.command, *line], env=harness.env) as run:
        while notes[0].exists() and run.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    survivors = psutil.wait_procs(children, timeout=3)[1]
    assert [child for child in survivors if child.status() != psutil.STATUS_ZOMBIE] == []
    kept = harness.results(tmp_path)
    assert sorted(kept) == ["appearance-000", "uncommon-000"]

    assert harness(*line, "--shard", "2/2").returncode == 0
    assert kept.items() <= harness.results(tmp_path).items()
    assert _but_for_time(harness.results(tmp_path)) == reference


def test_a_dask_cluster_gives_the_same_results_though_it_loses_a_worker(
    harness, reference, tmp_path
):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=str(tmp_path),
        env={"PYTHONPATH": harness.env["PYTHONPATH"]},
    ) as cluster:
        faults = _faulty(tmp_path, hidden="lose the worker")
        done = harness(*STROLL, faults, "--scheduler", cluster.scheduler_address, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert _but_for_time(harness.results(tmp_path)) == reference


def test_the_documented_agent_runs(harness, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "evaluation.md").read_text()
    (tmp_path / "my_agent.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    line = (*RUN[:6], "--agent", "my_agent:Wanderer", "--arg", "patience=6", "--workers", 1)
    assert harness(*line, "--out", "run", cwd=tmp_path).returncode == 0
    result = harness.results(tmp_path / "run")["uncommon-000"]
    assert (result["outcome"], result["steps"], result["backend"]) == ("not_found", 7, "mujoco")
    assert json.loads((tmp_path / "run" / "summary.json").read_text())["average"] is None


def test_a_lane_keeps_to_its_round_until_others_run_out():
    jobs = [(round_, index) for round_ in "abc" for index in range(3)]
    done = list(dispatch("12", jobs, lambda lane, job: (lane, job), lambda job: job[0]))
    assert sorted(job for _, job in done) == jobs
    assert [job for lane, job in done if lane == "1"][:3] == jobs[:3]


def test_local_workers_are_spread_over_the_gpus(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    with local_lanes(3) as lanes:
        seen = [lane.call(subprocess.getoutput, "echo $CUDA_VISIBLE_DEVICES") for lane in lanes]
    assert seen == ["4", "7", "4"]
