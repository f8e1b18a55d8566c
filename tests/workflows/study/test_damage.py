"""A damaged study is noticed, and what it lost is computed again."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import bagwise
from bagwise.workflows.study import store as store_module
from bagwise.workflows.study.folder import DATABASE, PREDICTIONS, SET_ASIDE
from benchmarks import study_damage

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return study_damage.run(tmp_path_factory.mktemp("whole")).folder


@pytest.mark.parametrize(("name", "flips"), [(DATABASE, 10), (PREDICTIONS, 3)])
def test_seeded_flips_change_no_result(tmp_path, name, flips):
    outcomes = study_damage.trial(tmp_path, flips, name)
    assert not [each for each in outcomes if "DIFFERENT" in each]
    assert name != DATABASE or any(each.endswith("computed: 1") for each in outcomes)


@pytest.mark.parametrize(
    ("text", "message", "lost"),
    [(b'"learners"', "The plan of the study", 0), (b'"score"', "95 of 96 cells are intact", 1)],
)
def test_a_report_names_the_damage_and_the_study_repairs_it(
    whole, tmp_path, run_cli, text, message, lost
):
    position = (whole / DATABASE).read_bytes().rindex(text) + 2
    study_damage.flipped(whole, out := tmp_path / "run", DATABASE, position, 1)
    before = (out / DATABASE).read_bytes()
    assert message in run_cli("report", out, status=2).stderr
    assert (out / DATABASE).read_bytes() == before
    with pytest.warns(bagwise.BagwiseWarning, match="was damaged"):
        assert study_damage.run(out).computed == lost
    assert study_damage.report_outcome(out, study_damage.reported(whole)) == "the same, silently"


def test_a_truncated_file_is_set_aside_and_computed_again(whole, tmp_path):
    shutil.copytree(whole, out := tmp_path / "run")
    content = (out / DATABASE).read_bytes()
    (out / DATABASE).write_bytes(content[: len(content) * 2 // 3])
    assert study_damage.run(out).computed > 0
    assert (out / SET_ASIDE).read_bytes() == content[: len(content) * 2 // 3]
    assert study_damage.reported(out) == study_damage.reported(whole)


@pytest.mark.parametrize(
    ("command", "lock"),
    [("report", "BEGIN EXCLUSIVE"), ("study iris --out", "BEGIN; SELECT * FROM notes")],
)
def test_a_locked_database_is_named(whole, run_cli, monkeypatch, command, lock):
    monkeypatch.setattr(store_module, "_SECONDS_TO_OPEN", 0.05)
    with closing(sqlite3.connect(whole / DATABASE)) as viewer:
        viewer.executescript(lock)
        said = run_cli(*command.split(), whole, status=2).stderr
    assert "another program has it locked" in said
