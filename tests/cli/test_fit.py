import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bagwise.model_file.file import read_model
from bagwise.readers.read import read_table
from bagwise.workflows.options import EFFORTS
from tests.tables import fit_single


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model.bagwise"


def test_fit_saves_what_it_reports(run_cli, model):
    options = ["--learner", "J48", "--members", 4, "--scheme", "subspace", "--combine", "weighted"]
    assert json.loads(run_cli("fit", "iris", *options, "--json", "-o", model).stdout) == {
        "validation": {
            "kind": "shuffled",
            "column": None,
            "declared": False,
            "shuffled_score": None,
        },
        "ignored": {},
        "rows": 150,
        "columns": 4,
        "learner": "c45",
        "members": 4,
        "scheme": "subspace",
        "combine": "weighted",
        "metric": "error",
        "bytes": model.stat().st_size,
    }
    assert len(read_model(model).member_weights) == 4


def test_one_member_is_the_single_model(run_cli, model):
    printed = run_cli("fit", "wine", "--learner", "c45", "--members", 1, "-o", model).stdout
    assert "a single c45" in printed
    table = read_table("wine")
    assert_array_equal(read_model(model).proba(table), fit_single("c45", table).proba(table)[0])


def test_a_tighter_tolerance_takes_more_members(run_cli, model):
    def members(within):
        run_cli("fit", "wine", "--within", within, "-o", model)
        return len(read_model(model))

    assert members(0.03) < members(0.005)


def test_the_seed_and_not_the_threads_decides_the_bytes(run_cli, model):
    def saved(*options):
        run_cli("fit", "iris", "--members", 6, *options, "-o", model)
        return model.read_bytes()

    assert saved("--jobs", 1) == saved("--jobs", 2) != saved("--seed", 1)


def test_balanced_error_is_saved_as_the_decision_rule(run_cli, model):
    run_cli("fit", "wine", "--members", 2, "--metric", "balanced-error", "-o", model)
    assert_allclose(read_model(model).class_weights * read_table("wine").class_totals(), 178)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv --learner sklearn.svm:SVC -o m", "pickle or skops"),
        ("absent.csv -o nowhere/m", "no folder"),
        ("absent.csv --learner c54 -o m", "Did you mean 'c45'"),
        ("iris --members 0 -o m", "at least 1"),
        ("iris --members many -o m", "'auto'"),
        ("iris --learner oner --scheme forest -o m", "only to bagwise's trees"),
        ("data.csv -o ./data.csv", "would replace the input"),
    ],
)
def test_a_mistake_is_refused_before_the_work(run_cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("kept")
    assert message in run_cli("fit", *arguments.split(), status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_one_selected_member_is_not_called_the_single_model(run_cli, model):
    assert "a single tree" in run_cli("fit", "iris", "--members", 1, "-o", model).stdout
    selected = run_cli("fit", "iris", "--members", 5, "--select", 1, "-o", model)
    assert "1 tree member (bagging" in selected.stdout


def test_the_automatic_size_follows_the_metric(run_cli, model, tmp_path):
    rows = np.random.default_rng(0).normal(size=(1000, 3))
    rare = rows.sum(axis=1) > 3.4
    np.savetxt(tmp_path / "rare.csv", np.c_[rows[:, :2], rare], delimiter=",")

    def members(*command):
        found = run_cli(*command, tmp_path / "rare.csv", "--learner", "c45", "--json")
        return json.loads(found.stdout)["members"]

    balanced = ("--metric", "balanced-error")
    assert members("fit", "-o", model, *balanced) == members("size", *balanced)
    assert members("size", *balanced) > 5 * members("fit", "-o", model)


def test_the_option_that_a_warning_suggests_takes_effect(run_cli, model, monkeypatch):
    monkeypatch.setitem(EFFORTS, "normal", 1e-9)
    command = "fit", "wdbc", "--learner", "naive-bayes", "--metric", "brier", "-o", model
    assert "--effort full" in run_cli(*command).stderr
    assert "--effort full" not in run_cli(*command, "--effort", "full").stderr
