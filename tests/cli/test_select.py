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


def test_folds_without_the_rare_class_do_not_flatter_the_balanced_error():
    noise, rare = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) < 3
    found = bagwise.selection_curve("tree", noise, rare, metric="balanced-error", pool=10)
    assert found.curve[-1].selected > 0.4


def test_few_groups_make_few_folds():
    X, y = bagwise.read_data("iris")
    found = bagwise.selection_curve("c45", X, y, groups=np.arange(150) % 4, pool=10)
    assert found.curve[-1].selected < 0.15


def test_a_foreign_member_that_raises_is_named(run_cli):
    learner = "sklearn.naive_bayes:MultinomialNB"  # It takes no negative numbers.
    refused = run_cli("select", "waveform", "--learner", learner, status=2)
    assert "'MultinomialNB' failed with ValueError" in refused.stderr


def test_the_json_holds_the_warnings(run_cli, tmp_path):
    (tmp_path / "rows.csv").write_text(
        "id;x;y\n" + "".join(f"{n};{n % 3};{n // 20}\n" for n in range(40))
    )
    found = json.loads(run_cli("select", tmp_path / "rows.csv", "--pool", 10, "--json").stdout)
    assert "separator" in " ".join(found["warnings"])
    assert list(found["ignored"]) == ["id"]
