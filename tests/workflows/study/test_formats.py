"""The folders that releases wrote open whole, and resume."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bagwise
from bagwise.workflows.study.folder import DATABASE, open_store
from bagwise.workflows.study.store import FORMAT
from bagwise.workflows.study.upgrade import upgraded_row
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


def assert_has_released_scores(text, sample):
    """Older releases wrote `members` and `metric` only where these varied."""
    released = pd.read_csv(SAMPLES / sample / "scores.csv", dtype=str)
    pd.testing.assert_frame_equal(pd.read_csv(StringIO(text), dtype=str)[list(released)], released)


def flattened(value, path=""):
    if not isinstance(value, dict | list) or not value:
        return {path: value if value not in ([], {}) else None}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, each in items for k, v in flattened(each, f"{path}/{key}").items()}


def reported(sample, folder, run_cli):
    shutil.copy(SAMPLES / sample / DATABASE, folder)
    done = run_cli("report", folder, "--json")
    assert "damaged" not in done.stderr
    assert (folder / DATABASE).read_bytes() == (SAMPLES / sample / DATABASE).read_bytes()
    assert_has_released_scores((folder / "scores.csv").read_text("utf-8"), sample)
    return json.loads(done.stdout)


@pytest.mark.parametrize("sample", ["format_1", "format_2"])
def test_a_folder_opens_without_its_data_or_learners_and_is_left_as_it_is(
    tmp_path, run_cli, sample
):
    expected = pd.read_csv(SAMPLES / sample / "terms.csv")
    found = pd.DataFrame(reported(sample, tmp_path, run_cli)["pairings"])
    pd.testing.assert_frame_equal(found[list(expected)], expected)


def test_a_released_folder_gives_every_value_that_its_release_reported(tmp_path, run_cli):
    released = gzip.decompress((SAMPLES / "format_2_sizes/report.json.gz").read_bytes())
    expected = flattened(json.loads(released))
    found = flattened(reported("format_2_sizes", tmp_path, run_cli))
    assert {path: found[path] for path in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "doubts"), [("balanced-error", 1), ("error", 0)])
def test_a_users_estimator_under_the_first_releases_decision_rule_is_doubted(metric, doubts):
    plan = {"settings": {"members": 3, "metric": metric}, "learners": ["mine"], "datasets": []}
    _, upgraded = upgraded_row("notes", ("plan", json.dumps(plan | {"version": "0.1.0"})))
    assert upgraded.count("the scores of 'mine'") == doubts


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
    assert_has_released_scores(csv_of(tmp_path), "format_1")


def test_resuming_a_released_study_computes_its_cells_again(tmp_path):
    shutil.copy(SAMPLES / "format_1_resumable" / DATABASE, tmp_path)
    released = csv_of(tmp_path).splitlines()
    assert resumable(tmp_path).computed == 12
    # That release took weights which average below 1 for fractions of a row.
    corrected = set(csv_of(tmp_path).splitlines()) - set(released)
    assert sorted(line[:18] for line in corrected) == ["shares,c45,single,"] * 2
    assert resumable(tmp_path, members=[2, 3]).reused == 12
