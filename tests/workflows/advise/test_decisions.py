"""Rare classes, costs and probabilities."""

import json
import pickle
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.metrics import f1_score, matthews_corrcoef

import bagwise
from bagwise.table.encode import make_table
from bagwise.validation.rules import cross_validated_rules
from bagwise.workflows.options import Options
from bagwise.workflows.setup import resampling_for

CASES = Path(__file__).parent / "cases"


def customers(rows, share=0.2, shift=0.6, seed=0):
    rng = np.random.default_rng(seed)
    leaves = rng.random(rows) < share
    X = pd.DataFrame(rng.normal(size=(rows, 4)) + shift * leaves[:, None], columns=list("abcd"))
    return X, pd.Series(np.where(leaves, "yes", "no"), name="leaves")


def mean_cost(model, X, y):
    return np.mean((model.predict(X) != y) * np.where(y == "yes", 5, 1))


def words(record):
    return " ".join(repr(record).split())


def test_the_choice_keeps_what_the_best_model_gains_on_a_rare_class():
    X, y = bagwise.read_data(CASES / "recommends-guessing.csv")
    advice = bagwise.advise(X, y, learners="oner,tree", pool=10)
    assert (advice.learner, advice.recall["yes"], advice.beats_guessing) == ("tree", 1, True)
    assert (advice.within, advice.tolerance) == pytest.approx((0.005, 0.0004))
    assert "narrowed from 0.5 points to 0.04 points" in " ".join(
        advice.to_text(details=True).split()
    )
    assert (advice.model.predict(X) == y).all()


def test_a_budget_that_leaves_only_guessing_is_not_called_a_recommendation():
    X, y = bagwise.read_data(CASES / "recommends-guessing.csv")
    ask = partial(bagwise.advise, X, y, learners="oner,knn", pool=10)
    advice = ask(max_size=ask().learners[1].single_bytes - 5)
    assert (advice.learner, advice.beats_guessing) == ("oner", False)
    assert "nothing within the budget beats guessing" in words(advice)


def test_a_rare_class_is_named_with_its_recall_and_the_options_that_help():
    X, y = customers(2000, 0.03, 1.0)
    with pytest.warns(bagwise.BagwiseWarning, match="'yes' is rare.*{'yes': N}.*metric=") as got:
        advice = bagwise.advise(X, y, learners="logistic", pool=10)
    assert 0 < advice.recall["yes"] < 0.5
    assert f"finds {advice.recall['yes']:.0%}" in str(got[0].message)
    assert advice.review.recall[1] == pytest.approx(advice.recall["yes"])
    with pytest.warns(bagwise.BagwiseWarning, match="'yes' is rare"):
        bagwise.fit_model("logistic", X, y, members=1)
    assert bagwise.advise(X, y, learners="logistic", pool=10, costs={"yes": 30}).warnings == ()


def test_a_forecast_gains_nothing_on_a_model_that_is_never_wrong():
    X, y = bagwise.read_data(CASES / "gain-from-nothing.csv")
    [tree] = bagwise.advise(X, y, learners="tree").learners
    assert (tree.single, tree.bagged, tree.gain, tree.helps) == (0, 0, 0, "no")
    assert bagwise.size_curve("tree", X, y).gain == 0


def test_the_size_and_its_interval_each_say_what_they_are():
    size = bagwise.size_curve("tree", *customers(300), pool=20)
    low, high = size.members_interval
    assert low <= size.least_members < size.members
    told = f"with a margin. The fewest that would do are about {size.least_members} (95% interval"
    assert f"{told} {low} to {high})" in words(size)


def test_costs_come_near_the_ideal_threshold():
    (X, y), fresh = customers(1500), customers(20_000, seed=1)
    advice = bagwise.advise(X, y, learners="logistic,stump", costs={"yes": 5}, pool=10)
    log_odds = 0.6 * fresh[0].sum(axis=1) - 2 * 0.6**2 + np.log(0.2 / 0.8)
    ideal = np.mean(
        ((log_odds > -np.log(5)) != (fresh[1] == "yes")) * (1 + 4 * (fresh[1] == "yes"))
    )
    assert (advice.metric, advice.costs) == ("cost", {"no": 1, "yes": 5})
    assert mean_cost(advice.model, *fresh) < ideal + 0.02
    assert advice.guess == pytest.approx(np.mean(y == "no"))  # Always saying yes.


def test_the_promised_cost_holds_on_new_rows():
    fresh, options = customers(20_000, seed=99), {"costs": {"yes": 5}, "pool": 10}
    found = [
        bagwise.advise(*customers(500, seed=k), learners="naive-bayes", **options)
        for k in range(20)
    ]
    ends, costs = (
        [each.score_interval for each in found],
        [mean_cost(a.model, *fresh) for a in found],
    )
    assert sum(low < cost < high for (low, high), cost in zip(ends, costs, strict=True)) >= 18


def test_a_learned_rule_corrects_an_overconfident_learner():
    def copied(X, y):
        return pd.concat([X.add_suffix(str(copy)) for copy in range(8)], axis=1), y

    (X, y), fresh = copied(*customers(3000, 0.05)), copied(*customers(20_000, 0.05, seed=1))
    tuned = bagwise.fit_model("naive-bayes", X, y, members=1, costs={"yes": 5})
    plain = bagwise.NaiveBayes(decision_weights={"yes": 5}).fit(X, y)
    assert mean_cost(tuned, *fresh) < mean_cost(plain, *fresh) - 0.01


@pytest.mark.parametrize("in_order", [False, True])
def test_a_folds_rule_does_not_depend_on_its_own_classes_or_on_the_future(in_order):
    X, y = customers(600)
    table = make_table(X, y, times=np.arange(600) if in_order else None)
    cv = resampling_for(table, Options(metric="f1"))
    p = 1 / (1 + np.exp(4 - X.sum(axis=1).to_numpy()[cv.scored]))
    pool, folds = np.stack([1 - p, p], axis=1)[:, None].astype("f4"), cv.folds[0][cv.scored]
    before = cross_validated_rules(cv, pool[:, 0])
    hidden = folds >= 5 if in_order else folds == 5
    table.y[cv.scored[hidden]] = 1
    after = cross_validated_rules(replace(cv), pool[:, 0])
    assert_array_equal(after.by_row[folds == 5], before.by_row[folds == 5])
    assert not np.array_equal(after.final, before.final)


@pytest.mark.parametrize(("metric", "theirs"), [("f1", f1_score), ("mcc", matthews_corrcoef)])
def test_a_tuned_threshold_beats_one_half_on_new_rows(metric, theirs):
    (X, y), (new, truth) = customers(2000, 0.1), customers(20_000, 0.1, seed=1)
    advice = bagwise.advise(X, y, learners="logistic", metric=metric, pool=10)
    tuned, plain = (
        theirs(truth == "yes", each.predict(new) == "yes")
        for each in (advice.model, bagwise.Logistic().fit(X, y))
    )
    assert tuned > plain + 0.04
    assert advice.score_interval[0] < tuned < advice.score_interval[1]


@pytest.mark.parametrize("metric", ["f1", "mcc", "average-precision"])
def test_on_noise_no_new_metric_beats_guessing(metric):
    X, y = customers(200, 0.08, shift=0)
    assert not bagwise.advise(X, y, learners="logistic,tree", metric=metric, pool=10).beats_guessing


@pytest.mark.parametrize("members", [1, 4])
@pytest.mark.parametrize(
    "options", [{"metric": "balanced-error"}, {"costs": {"yes": 5}}, {"metric": "f1"}], ids=str
)
def test_the_rule_is_saved_pickled_cloned_and_exported(options, members, tmp_path):
    X, y = customers(400)
    model = bagwise.fit_model("c45", X, y, members=members, output=tmp_path / "m", **options)
    labels, loaded = model.predict(X), bagwise.load_model(tmp_path / "m")
    assert loaded.ensemble_.metric == model.ensemble_.metric
    for each in (loaded, pickle.loads(pickle.dumps(model))):
        assert_array_equal(each.predict(X), labels)
        again = clone(each).set_params(random_state=0).fit(X, y)
        assert_array_equal(again.ensemble_.class_weights, model.ensemble_.class_weights)
        assert_array_equal(again.predict(X), labels)
    assert bagwise.export_model(model, tmp_path / "m.onnx", verify=X).changed_labels == 0


def test_labels_that_pose_as_probabilities_are_calibrated():
    X, y = customers(600, 0.5)
    advice = bagwise.advise(X, y, learners="svm", pool=10)
    assert advice.probabilities.calibrated
    assert advice.model.predict_proba(X).max() < 0.99
    assert bagwise.advise(X, y, learners="logistic", pool=10).probabilities.usable


def test_settings_can_be_typed_wherever_a_learner_is_named(run_cli):
    typed = "J48(confidence=0.1, prune=true),knn(n_neighbors=5),tree(max_features=sqrt)"
    found = json.loads(
        run_cli("advise", "iris", "--learners", typed, "--pool", 10, "--json").stdout
    )
    names = ["c45(confidence=0.1, prune=True)", "knn(n_neighbors=5)", "tree(max_features='sqrt')"]
    assert [each["name"] for each in found["learners"]] == names
    knn = bagwise.size_curve(bagwise.KNearestNeighbors(n_neighbors=5), *bagwise.read_data("iris"))
    assert found["learners"][1]["single"] == knn.single
    theirs = bagwise.BaggingClassifier("sklearn.svm:SVC(C=3)", 2).fit(*bagwise.read_data("iris"))
    assert theirs.estimator_.C == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--cost setsa=5", "no class 'setsa'. Did you mean 'setosa'"),
        ("--cost setosa=-1", "must be a number above 0"),
        ("--cost setosa=nan", "must be a number above 0"),
        ("--cost setosa", "not CLASS=N"),
        ("--cost setosa=five", "'five' is not a valid"),
        ("--cost setosa=2,virginica=3", "--cost again for the next"),
        ("--cost setosa=2 --cost Setosa=3", "names a class twice"),
        ("--cost setosa=2 --metric auc", "leave out --metric auc"),
        ("--metric cost", "--cost CLASS=N"),
        ("--metric f1", "Name it with --positive: 'setosa', 'versicolor', 'virginica'"),
        ("--metric f1 --positive rose", "no class 'rose'"),
        ("--learner c45(0.1)", "Name each once"),
        ("--learner c45(confidence=0.1", "Cannot read the settings"),
        ("--learner c45(confidance=0.1)", "Did you mean 'confidence'"),
        ("--learner c45(confidence=print(1))", "Cannot read the settings"),
        ("--learner logistic(C=high)", "C must be a number above 0"),
    ],
)
@pytest.mark.parametrize("command", ["size", "fit -o model"])
def test_bad_options_get_one_message(run_cli, command, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in run_cli(*command.split(), "iris", *arguments.split(), status=2).stderr


@pytest.mark.parametrize("options", [{"costs": {"yes": 5}}, {"metric": "f1", "in_order": True}])
def test_selection_takes_the_same_options(options):
    X, y = customers(300)
    selected = bagwise.selection_curve("stump", X, y, pool=10, **options)
    size = bagwise.size_curve("stump", X, y, pool=10, **options)
    assert selected.metric == size.metric
    assert selected.curve[-1].random == pytest.approx(size.curve[9].score, abs=0.12)


def test_mammography_draws_the_warning_and_telco_costs_what_the_peers_do(reference):
    X, y = bagwise.read_data(reference / "data/field/mammography.csv")
    with pytest.warns(bagwise.BagwiseWarning, match=r"'1' is rare \(2.3% .*costs={'1': N}"):
        bagwise.advise(X, y, learners="logistic", pool=10)
    X, y = bagwise.read_data(reference / "data/field/telco.csv")
    assert bagwise.advise(X, y, learners="logistic", pool=10, costs={"Yes": 5}).cv_score < 0.44


def test_a_forecast_far_past_the_pool_raises_the_top_of_the_interval():
    X, y = customers(400, shift=1.2)
    advice = bagwise.advise(X, y, learners="random-tree", pool=10, costs={"yes": 5})
    assert advice.members > 50
    low, high = advice.score_interval
    assert advice.chosen.forecast
    assert high - advice.score > advice.score - low + 0.005
