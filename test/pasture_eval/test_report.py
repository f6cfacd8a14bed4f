import csv
import json
from pathlib import Path

import pytest

from cow_nav.errors import CowNavError
from pasture_eval.protocol import SPLITS
from pasture_eval.report.publish import publish
from pasture_eval.running.folder import RunFolder
from pasture_eval.running.records import EpisodeResult, Identity, RunRecord, Setup

HOMES = range(8)
IDENTITY = Identity(
    code="c", agent_code="a", weights={}, precision="", backend="mujoco", backend_version="3"
)


def _record(**identity):
    setup = Setup(
        agent="cow-owl",
        arguments={},
        suite="dev",
        seed=0,
        generator=1,
        episodes="e",
        identity=IDENTITY.model_copy(update=identity),
    )
    splits = {split: [f"{split}-{home}" for home in HOMES] for split in SPLITS}
    return RunRecord(setup=setup, splits=splits, commit="", processor="abacus")


def _run(path, wins, target="mug"):
    folder = RunFolder(path)
    folder.begin(_record())
    for split, home in ((split, home) for split in SPLITS for home in HOMES):
        name, success = f"{split}-{home}", wins(split, home)
        result = EpisodeResult(
            **{"id": name, "episode_digest": name, "split": split, "building": str(home)},
            **{"target": target, "backend": "mujoco", "outcome": "found", "steps": 10},
            success=success,
            spl=success / 2,
            failure=None if success else "wrong object",
            cpu_seconds=2.0,
        )
        folder.save(result)
    return path


def _summary(run):
    publish([run], run)
    return json.loads((run / "summary.json").read_text())


def test_the_average_is_over_the_seven_pasture_splits(tmp_path):
    summary = _summary(_run(tmp_path, lambda split, _: split in ("uncommon", "absent")))
    average = summary["average"]
    assert (average["success"], average["spl"]) == pytest.approx((1 / 7, 1 / 14))
    assert (average["episodes"], average["cpu_ms_per_step"]) == (56, 200)
    assert average["failures"]["wrong object"] == 48
    assert list(summary["splits"]) == list(SPLITS)


def test_intervals_resample_homes_and_not_episodes(tmp_path):
    # Were these 56 episodes independent, the interval would be about 0.37 to 0.63.
    low, high = _summary(_run(tmp_path, lambda _, home: home < 4))["average"]["success_interval"]
    assert (low, high) == pytest.approx((0.125, 0.875))


def test_an_incomplete_run_shows_no_average(tmp_path, capsys):
    (_run(tmp_path, lambda *_: True) / "episodes" / "absent-3.json").unlink()
    assert _summary(tmp_path)["average"] is None
    assert "Incomplete: 71 of 72" in capsys.readouterr().out


def test_differences_are_paired(tmp_path):
    worse = _run(tmp_path / "worse", lambda split, home: home < 4 and split != "hidden")
    better = _run(tmp_path / "better", lambda split, home: home < 4 or split == "hidden")
    publish([worse, better], tmp_path)
    (pair,) = json.loads((tmp_path / "comparison.json").read_text())["comparisons"]
    assert (pair["name"], pair["reference"]) == ("better", "worse")
    assert pair["average"]["success_interval"] == pytest.approx([1 / 7, 1 / 7])
    assert pair["splits"]["spatial"]["success_interval"] == [0, 0]


def test_users_text_stays_text(tmp_path, capsys):
    target = '=HYPERLINK("x"),<script>alert(1)</script>'
    publish([_run(tmp_path / "[bold]@run", lambda *_: False, target)], tmp_path)
    with (tmp_path / "episodes.csv").open(newline="") as file:
        assert {row["target"] for row in csv.DictReader(file)} == {f"'{target}"}
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)" in page
    assert "[bold]@run" in capsys.readouterr().out


@pytest.mark.parametrize(
    "change", [{"code": "d"}, {"weights": {"owl": "1"}}, {"precision": "fp16"}, {"backend": "h"}]
)
def test_a_run_refuses_to_resume_as_another(tmp_path, change):
    RunFolder(tmp_path).begin(_record())
    with pytest.raises(CowNavError, match=f"cannot be resumed: {next(iter(change))} is"):
        RunFolder(tmp_path).begin(_record(**change))


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda text: text.replace(":1,", ":2,", 1)]
)
def test_a_damaged_or_newer_file_is_named(tmp_path, damage):
    path = _run(tmp_path, lambda *_: True) / "episodes" / "hidden-2.json"
    path.write_text(damage(path.read_text()))
    with pytest.raises(CowNavError, match=r"hidden-2\.json is damaged or of another version"):
        publish([tmp_path], tmp_path)


def test_a_run_stored_in_format_1_opens_whole(tmp_path):
    stored = Path(__file__).with_name("stored") / "run-1"
    (result,) = RunFolder(stored).results()
    written = json.loads((stored / "episodes" / "uncommon-000.json").read_text())
    assert result.model_dump(mode="json") == written
    publish([stored], tmp_path)
    assert (
        json.loads((tmp_path / "summary.json").read_text())["splits"]["uncommon"]["episodes"] == 1
    )
