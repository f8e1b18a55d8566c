import json

import numpy as np
import pytest

import bagwise


def test_selection_is_scored_on_rows_that_it_never_saw():
    rng = np.random.default_rng(0)
    noise = bagwise.selection_curve(
        "tree", rng.normal(size=(200, 5)), rng.integers(2, size=200), pool=20
    )
    assert min(point.selected for point in noise.curve) > 0.42


def test_selection_helps_where_few_members_see_the_useful_column():
    rows = np.random.default_rng(0).normal(size=(200, 6))
    found = bagwise.selection_curve("stump", rows, rows[:, 0] > 0, scheme="subspace", pool=10)
    assert found.members == 1 < found.random_members
    assert found.curve[0].gain_interval[0] > 0
    assert found.curve[-1].selected == pytest.approx(found.curve[-1].random)


def test_the_command_prints_what_its_json_holds(run_cli):
    command = ["select", "wine", "--learner", "stump", "--pool", 10]
    found = json.loads(run_cli(*command, "--json").stdout)
    text = " ".join(run_cli(*command).stdout.split())
    assert f"or {found['random_members']} at random" in text
    assert [point["members"] for point in found["curve"]] == list(range(1, 11))


def test_fit_keeps_the_members_that_python_selects(run_cli, tmp_path):
    run_cli("fit", "wine", "--members", 20, "--select", 4, "-o", tmp_path / "model")
    X, y = bagwise.read_data("wine")
    chosen = bagwise.BaggingClassifier(None, 20, random_state=0).fit(X, y).select(X, y, 4)
    assert (
        bagwise.load_model(tmp_path / "model").predict_proba(X) == chosen.predict_proba(X)
    ).all()
    refused = run_cli("fit", "wine", "--members", 3, "--select", 4, "-o", tmp_path / "m", status=2)
    assert "Cannot select 4 of 3" in refused.stderr
