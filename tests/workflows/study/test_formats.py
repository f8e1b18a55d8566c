"""The folders that releases wrote open whole, and resume."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bagwise
from bagwise.workflows.study.folder import DATABASE, open_store
from bagwise.workflows.study.store import FORMAT
from tests.workflows.study.studies import csv_of

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")
SAMPLES = Path(__file__).parent


def resumable(out, **changes):
    """The study in format_1_resumable."""
    X, y = bagwise.read_data("iris")
    weights = 1.0 + np.arange(150) % 3
    data = {"iris": "iris", "counts": (X, y, weights), "shares": (X, y, weights / 300)}
    options = {"metric": "balanced-error", "members": 3, "cv": 2} | changes
    return bagwise.run_study(data, "c45", out=out, **options)


@pytest.mark.parametrize("sample", ["format_1", "format_2"])
def test_a_folder_opens_without_its_data_or_learners_and_is_left_as_it_is(
    tmp_path, run_cli, sample
):
    shutil.copy(SAMPLES / sample / DATABASE, tmp_path)
    done = run_cli("report", tmp_path, "--json")
    assert "damaged" not in done.stderr
    for name in ("scores.csv", DATABASE):
        assert (tmp_path / name).read_bytes() == (SAMPLES / sample / name).read_bytes()
    expected = pd.read_csv(SAMPLES / sample / "terms.csv")
    found = pd.DataFrame(json.loads(done.stdout)["pairings"])
    pd.testing.assert_frame_equal(found[list(expected)], expected)


def test_a_writer_migrates_every_row(tmp_path):
    def rows():
        with closing(sqlite3.connect(tmp_path / DATABASE)) as connection:
            [(version,)] = connection.execute("PRAGMA user_version")
            return version, sorted(connection.execute("SELECT key, arrays, seconds FROM results"))

    shutil.copy(SAMPLES / "format_1" / DATABASE, tmp_path)
    version, before = rows()
    with open_store(tmp_path, write=True) as store:
        assert not store.damaged
    assert (version, rows()) == (1, (FORMAT, before))
    assert csv_of(tmp_path).encode() == (SAMPLES / "format_1/scores.csv").read_bytes()


def test_resuming_a_released_study_computes_its_cells_again(tmp_path):
    shutil.copy(SAMPLES / "format_1_resumable" / DATABASE, tmp_path)
    released = csv_of(tmp_path).splitlines()
    assert resumable(tmp_path).computed == 12
    # That release took weights which average below 1 for fractions of a row.
    corrected = set(csv_of(tmp_path).splitlines()) - set(released)
    assert sorted(line[:18] for line in corrected) == ["shares,c45,single,"] * 2
    assert resumable(tmp_path, members=[2, 3]).reused == 12
