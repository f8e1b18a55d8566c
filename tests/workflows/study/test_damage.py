"""A damaged study is noticed, and loses only the damaged cells."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import bagwise
from bagwise.workflows.study import store as store_module
from bagwise.workflows.study.folder import DATABASE, PREDICTIONS, open_store
from bagwise.workflows.study.pages import rows_in_pages
from bagwise.workflows.study.store import PAGE_SIZE, Outcome, pack
from benchmarks import study_damage

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return study_damage.run(tmp_path_factory.mktemp("whole")).folder


@pytest.mark.parametrize(("name", "flips"), [(DATABASE, 10), (PREDICTIONS, 3)])
def test_seeded_flips_change_no_result_and_cost_at_most_one_cell(tmp_path, name, flips):
    outcomes = study_damage.trial(tmp_path, flips, name)
    assert not [each for each in outcomes if "DIFFERENT" in each]
    if name == DATABASE:
        assert {each.rpartition(" ")[2] for each in outcomes} == {"0", "1"}


def test_no_row_is_lost_to_a_flip_in_the_files_header_or_in_a_pages(whole, tmp_path):
    with open_store(whole) as store:
        expected = sorted(store.query("SELECT * FROM results"))
    pages = range(PAGE_SIZE, (whole / DATABASE).stat().st_size, 3 * PAGE_SIZE)
    in_file = [0, 16, 18, 19, 20, 31, 39, 47, 55, 59, 63, 70, 100, 104, PAGE_SIZE - 30]
    for position in [*in_file, *(page + offset for page in pages for offset in (0, 4))]:
        study_damage.flipped(whole, tmp_path / "run", DATABASE, position, 2)
        with open_store(tmp_path / "run", write=True) as store:
            assert sorted(store.query("SELECT * FROM results")) == expected, position
            store.set_note("is", "writable")


@pytest.mark.parametrize(
    ("text", "message", "lost"),
    [(b'"learners"', "The plan of the study", 0), (b'{"score"', "95 of 96 cells are intact", 1)],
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


def test_a_truncated_file_keeps_the_cells_that_are_left(whole, tmp_path):
    shutil.copytree(whole, out := tmp_path / "run")
    content = (out / DATABASE).read_bytes()
    (out / DATABASE).write_bytes(content[: len(content) * 2 // 3])
    assert 0 < study_damage.run(out).reused < 96
    assert study_damage.reported(out) == study_damage.reported(whole)


def test_rows_of_any_length_are_read_from_the_pages(tmp_path):
    rng = np.random.default_rng(0)
    lengths = [0, *range(3960, 4070, 7), *range(8050, 8200, 13), 70_000]
    with open_store(tmp_path, write=True) as store:
        blobs = [pack({"a": rng.integers(256, size=n, dtype=np.uint8)}) for n in lengths]
        store.add([Outcome(f"{n:032}", blob, seconds=n / 2) for n, blob in enumerate(blobs)])
        expected = store.query("SELECT * FROM results")
    assert set(expected) <= set(rows_in_pages(tmp_path / DATABASE))


@pytest.mark.parametrize("part", ["score", "label", "classes", "plan"])
def test_a_folder_without_checksums_is_checked_against_itself(tmp_path, part):
    content = (FORMAT_1 / DATABASE).read_bytes()
    arrays = content.index(b"\n", content.rindex(b'{"y"' if part == "classes" else b'{"score"')) + 1
    position = {
        "score": arrays + 7,
        "label": arrays + 8,
        "classes": arrays,
        "plan": content.rindex(b'"folds": ') + 9,
    }[part]
    study_damage.flipped(FORMAT_1, tmp_path, DATABASE, position, 1 if part == "plan" else 64)
    with pytest.raises(bagwise.InputError, match="damaged"):
        bagwise.report_study(tmp_path)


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
