"""What is handed over is fit to use, and knows its promise and its training rows."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score

import bagwise
from bagwise import InputError


def customers(rows, share=0.3, shift=0.6, seed=0):
    rng = np.random.default_rng(seed)
    leaves = rng.random(rows) < share
    X = pd.DataFrame(rng.normal(size=(rows, 4)) + shift * leaves[:, None], columns=list("abcd"))
    return X, pd.Series(np.where(leaves, "yes", "no"), name="leaves")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, options in {"old": {}, "new": {"seed": 1}, "noise": {"shift": 0}}.items():
        pd.concat(customers(600, **options), axis=1).to_csv(f"{name}.csv", index=False)
    (tmp_path / "kept").write_text("precious")
    return tmp_path


def test_a_rare_class_that_is_ranked_well_is_judged_by_a_metric_that_can_tell():
    X, y = customers(1_500, share=0.03, shift=0.75)
    options = {"learners": "logistic,oner", "pool": 10}
    assert not bagwise.advise(X, y, metric="error", **options).beats_guessing
    advice = bagwise.advise(X, y, **options)
    assert (advice.metric, advice.learner) == ("balanced-error", "logistic")
    assert advice.beats_guessing
    assert "judged by the balanced error" in " ".join(advice.warnings)
    new, truth = customers(4_000, share=0.03, shift=0.75, seed=1)
    assert roc_auc_score(truth, advice.model.predict_proba(new)[:, 1]) > 0.8


def test_a_rare_class_in_noise_is_still_no_better_than_guessing():
    advice = bagwise.advise(*customers(1_000, 0.05, 0), learners="logistic,stump", pool=10)
    assert (advice.metric, advice.beats_guessing) == ("error", False)


@pytest.mark.parametrize("pool", [10, 50])
def test_a_constant_column_never_beats_guessing(pool):
    y = np.arange(120) % 40 < 21
    advice = bagwise.advise(
        np.ones((120, 1)), y, learners="tree,stump", metric="f1", positive=True, pool=pool
    )
    assert (advice.beats_guessing, advice.members) == (False, 1)
    if pool == 50:
        assert max(each.bagged for each in advice.learners) <= 2 * 63 / (63 + 120) + 0.002


@pytest.mark.parametrize("learner", ["svm", "knn"])
def test_the_recommended_models_probabilities_are_calibrated_and_saved(learner, tmp_path):
    X, y = customers(800)
    advice = bagwise.advise(X, y, learners=learner, pool=10, save=None)
    assert advice.probabilities.usable
    assert advice.probabilities.calibrated
    bagwise.save_model(advice.model, tmp_path / "m")
    new, truth = customers(4_000, seed=1)
    proba = bagwise.load_model(tmp_path / "m").predict_proba(new)
    assert_array_equal(proba, advice.model.predict_proba(new))
    assert proba.max(axis=1).mean() == pytest.approx(advice.model.score(new, truth), abs=0.035)
    assert set(bagwise.LinearSVM().fit(X, y).predict_proba(new).ravel()) == {0, 1}


def test_a_clone_of_a_calibrated_model_gives_the_same_labels():
    (X, y), new = customers(800), customers(500, seed=1)[0]
    X, new = (
        pd.concat([each, each.add_prefix("2"), each.add_prefix("3")], axis=1) for each in (X, new)
    )
    model = bagwise.advise(
        X, y, learners="naive-bayes", costs={"yes": 4}, within=0.2, pool=10
    ).model
    assert model.info.calibrated
    assert np.mean(clone(model).fit(X, y).predict(new) == model.predict(new)) > 0.995


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [("old.csv --max-size 100B", "fits the budget"), ("noise.csv", "beats guessing")],
)
def test_nothing_unfit_is_saved(run_cli, files, arguments, reason):
    command = f"advise {arguments} --learners naive-bayes --pool 10 --save kept --json"
    result = run_cli(*command.split(), status=1)
    assert f"No model {reason}, so nothing was written to 'kept'." in result.stderr
    assert json.loads(result.stdout)["learner"] == "naive-bayes"
    assert (files / "kept").read_text() == "precious"
    with pytest.raises(InputError, match="nothing was written"):
        bagwise.advise(*customers(300, shift=0), learners="stump", pool=10, save="kept")


def test_shrink_saves_nothing_over_its_budget(run_cli, files):
    run_cli("fit", "old.csv", "--members", 5, "-o", "m")
    run_cli("shrink", "m", "new.csv", "--max-flash", "200B", "-o", "kept", status=1)
    assert (files / "kept").read_text() == "precious"


def test_training_rows_are_refused_unless_allowed(run_cli, files):
    run_cli("fit", "old.csv", "--members", 15, "-o", "m")
    old, new = pd.read_csv("old.csv"), pd.read_csv("new.csv")
    old.sample(40, random_state=0).to_csv("part.csv", index=False)
    pd.concat([old[:200], new[:400]]).to_csv("mixed.csv", index=False)
    for command in "evaluate", "shrink":
        for name in "old.csv", "part.csv", "mixed.csv":
            assert "was trained on" in run_cli(command, "m", name, status=2).stderr
        assert "was trained on" in run_cli(command, "m", "old.csv", "--allow-seen").stderr
        assert "was trained on" not in run_cli(command, "m", "new.csv").stderr


@pytest.mark.parametrize("columns", [2, 6, 10])
def test_equal_rows_in_a_coarse_table_are_not_taken_for_training_rows(columns):
    rng = np.random.default_rng(columns)
    X = rng.integers(2, size=(3_000, columns))
    y = X[:, 0] ^ (rng.random(3_000) < 0.1)
    model = bagwise.DecisionStump().fit(X[:1_000], y[:1_000])
    assert bagwise.evaluate(model, X[1_000:], y[1_000:]).score < 0.13
    with pytest.raises(InputError, match="was trained on"):
        bagwise.evaluate(model, X[:1_000], y[:1_000])


@pytest.mark.parametrize("kind", [RandomForestClassifier, bagwise.BaggingClassifier])
def test_a_forests_own_rows_are_scored_out_of_bag(kind):
    X, y = customers(1_000)
    forest = kind(n_estimators=60, random_state=0).fit(X, y)
    found = bagwise.shrink(forest, X, y)
    assert found.out_of_bag
    assert found.members > 5
    assert found.score == pytest.approx(1 - found.model.score(*customers(4_000, seed=1)), abs=0.035)


def test_a_forest_without_a_bootstrap_refuses_its_own_rows():
    X, y = customers(300)
    with pytest.raises(InputError, match="was trained on"):
        bagwise.shrink(ExtraTreesClassifier(20, random_state=0).fit(X, y), X, y)


def test_the_model_knows_its_promise_and_its_options_make_the_same_bytes(run_cli, files):
    command = "advise old.csv --learners naive-bayes --pool 10 --cost yes=3 --ignore d --seed 4"
    advice = json.loads(run_cli(*command.split(), "--save", "m", "--json").stdout)
    info = bagwise.load_model("m").info
    assert (info.score, list(info.score_interval)) == (advice["score"], advice["score_interval"])
    assert (info.metric, info.validation, info.rows) == ("cost", "shuffled", 600)
    assert info.columns == ("a", "b", "c")
    assert json.loads(run_cli("info", "m", "--json").stdout)["options"] == info.options
    text = " ".join(run_cli("info", "m").stdout.split())
    again = text.partition("To make it again: bagwise ")[2].partition(" Column ")[0]
    run_cli(*again.replace("DATA", "old.csv").split(), "--save", "again")
    assert (files / "again").read_bytes() == (files / "m").read_bytes()


def test_evaluate_says_when_the_promise_is_broken_and_which_column_moved():
    model = bagwise.fit_model("naive-bayes", *customers(800, shift=1), members=1)
    X, y = customers(1_500, shift=1, seed=1)
    kept = bagwise.evaluate(model, X, y)
    assert (kept.promise_broken, kept.moved, kept.promised) == (False, {}, model.info.score)
    assert kept.guess == pytest.approx(np.mean(y == "yes"))
    broken = bagwise.evaluate(model, X.assign(c=X.c + 3), y)
    assert broken.promise_broken
    assert list(broken.moved) == ["c"]
    assert "The promise is broken" in repr(broken)
    assert bagwise.evaluate(model, X, y, metric="auc").promised is None
    assert model.set_params(decision_weights={"yes": 3}).info.score is None
