import json
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import make_classification
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import bagwise
from bagwise.api.models import ensemble_of
from bagwise.estimators.wrap import as_estimator
from bagwise.export.compact_c import footprint
from bagwise.workflows.shrink import distil
from bagwise.workflows.shrink.shrink import most_within
from tests.export.ensembles import mixed_model
from tests.tables import mixed_frame

pytestmark = pytest.mark.filterwarnings(
    "error::bagwise.BagwiseWarning", "ignore:Predicted .* outside the range"
)
X, y = make_classification(4000, 8, n_informative=5, n_classes=3, random_state=0)
TRAIN, UNSEEN, FURTHER = slice(400), slice(400, 1000), slice(1000, None)


@cache
def forest():
    return RandomForestClassifier(120, random_state=0).fit(X[TRAIN], y[TRAIN])


@pytest.mark.parametrize("blanks_in_training", [False, True])
@pytest.mark.parametrize(
    "theirs",
    [
        RandomForestClassifier(6, min_samples_leaf=2, class_weight="balanced", random_state=0),
        ExtraTreesClassifier(6, max_leaf_nodes=30, random_state=0),
        BaggingClassifier(max_samples=8, max_features=5, bootstrap_features=True, random_state=0),
    ],
)
def test_keeping_all_members_keeps_every_probability(theirs, blanks_in_training, tmp_path):
    rng, labels = np.random.default_rng(0), np.array(["b", "c", "a"])[y]
    blanked = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    theirs.fit((blanked if blanks_in_training else X)[TRAIN], labels[TRAIN])
    bagwise.shrink(theirs, X[UNSEEN], labels[UNSEEN], within=0, output=tmp_path / "m")
    ours = bagwise.load_model(tmp_path / "m")
    cuts = np.concatenate([tree.tree_.threshold for tree in theirs.estimators_])
    near = cuts[np.isfinite(cuts)] * (1 + np.linspace(-2e-7, 2e-7, 9)[:, None])
    rows = np.vstack([blanked[FURTHER], rng.choice(near.ravel(), (3000, 8))])
    assert_array_equal(ours.predict_proba(rows), theirs.predict_proba(rows))
    assert_array_equal(ours.predict(rows), theirs.predict(rows))


def test_a_converted_forest_keeps_its_importances():
    theirs = RandomForestClassifier(3, criterion="entropy", random_state=0).fit(X[TRAIN], y[TRAIN])
    ours = bagwise.shrink(theirs, X[UNSEEN], y[UNSEEN], within=0).model
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=1e-6)


def test_the_fewest_members_hold_their_score_on_further_rows():
    shrunk = bagwise.shrink(forest(), X[UNSEEN], y[UNSEEN], within=0.01)
    assert 3 < shrunk.members == len(shrunk.model) < 60
    assert (
        shrunk.model.score(X[FURTHER], y[FURTHER]) > forest().score(X[FURTHER], y[FURTHER]) - 0.015
    )
    assert shrunk.original_score == pytest.approx(
        1 - forest().score(X[UNSEEN], y[UNSEEN]), abs=0.004
    )
    assert list(shrunk.to_frame().index) == list(range(1, 121))
    assert bagwise.shrink(forest(), X[UNSEEN], y[UNSEEN], within=0.05).members < shrunk.members


def test_under_a_budget_it_beats_the_members_that_fit(monkeypatch):
    monkeypatch.setattr("bagwise.workflows.shrink.distil._ROWS", 2000)
    shrunk = bagwise.shrink(forest(), X[UNSEEN], y[UNSEEN], max_flash="1.7kB")
    assert (shrunk.method, shrunk.fits) == ("distilled", True)
    assert shrunk.flash == footprint(shrunk.model.ensemble_).flash <= 1700
    error = 1 - shrunk.model.score(X[FURTHER], y[FURTHER])
    assert error == pytest.approx(shrunk.score, abs=0.04)
    assert error < shrunk.curve[2].score


def test_the_count_that_fits_is_the_largest():
    model = mixed_model("c45", 19)
    sizes = [footprint(model.take(range(size))).flash for size in range(1, 20)]
    for budget in (10, sizes[0], sizes[5] - 1, sizes[17], 1e6):
        assert most_within(model, budget) == sum(size <= budget for size in sizes)


def test_the_training_rows_are_noticed():
    order = np.random.default_rng(0).permutation(400)
    with pytest.raises(bagwise.InputError, match="was trained on"):
        bagwise.shrink(forest(), X[order], y[order])
    shallow = RandomForestClassifier(10, max_depth=4, random_state=0).fit(X[TRAIN], y[TRAIN])
    with pytest.warns(bagwise.BagwiseWarning, match="was trained on"):
        bagwise.shrink(shallow, X[TRAIN], y[TRAIN], allow_seen=True)


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_training_rows_of_two_columns_are_told_from_as_many_new_ones(seed):
    rng = np.random.default_rng(seed)
    rows, order = rng.normal(size=(600, 2)), rng.permutation(300)
    labels = rows[:, 0] + rng.normal(size=600) > 0.7
    theirs = RandomForestClassifier(20, random_state=0).fit(rows[:300], labels[:300])
    with pytest.raises(bagwise.InputError, match="was trained on"):
        bagwise.shrink(theirs, rows[order], labels[order])
    assert bagwise.shrink(theirs, rows[300:], labels[300:]).original_score > 0.15


def test_the_command_shrinks_a_file_and_keeps_its_rule(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, kind = mixed_frame(700)
    bag = bagwise.fit_model("c45", frame[:300], kind[:300], members=30, costs={"c1": 3}, output="m")
    frame.assign(kind=kind)[300:].to_csv("new.csv", index=False)
    found = json.loads(
        run_cli("shrink", "m", "new.csv", "--within", 0.03, "-o", "s", "--json").stdout
    )
    small = bagwise.load_model("s")
    assert (found["metric"], found["members"]) == ("cost", len(small))
    assert len(small) < 30
    assert_array_equal(small.ensemble_.class_weights, bag.ensemble_.class_weights)

    done = run_cli("shrink", "m", "new.csv", "--max-flash", 300, "-o", "s", status=1)
    assert "No model fits the budget, so nothing was written" in done.stderr
    assert "would replace" in run_cli("shrink", "m", "new.csv", "-o", "m", status=2).stderr


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (RandomForestClassifier(), {}, "not fitted"),
        (GradientBoostingClassifier(), {}, "Cannot shrink a GradientBoosting"),
        (make_pipeline(RandomForestClassifier()), {}, "not fitted"),
        (BaggingClassifier(GaussianNB(), 2).fit(X[TRAIN], y[TRAIN]), {}, "GaussianNB, not trees"),
        (None, {"within": 0.01, "max_flash": "8kB"}, "not both"),
        (None, {"within": -1}, "within"),
    ],
)
def test_what_cannot_be_shrunk_is_told_why(model, options, message):
    with pytest.raises(bagwise.InputError, match=message):
        bagwise.shrink(model, X[UNSEEN], y[UNSEEN], **options)


@pytest.mark.parametrize("wrap", [lambda each: each, make_pipeline])
def test_bagging_an_ensemble_is_warned_of(wrap):
    member = wrap(RandomForestClassifier(2))
    with pytest.warns(bagwise.BagwiseWarning, match="itself an ensemble.*bagwise.shrink"):
        bagwise.BaggingClassifier(member, 2).fit(X[TRAIN], y[TRAIN])
    with pytest.warns(bagwise.BagwiseWarning, match="itself an ensemble"):
        bagwise.fit_model(member, X[TRAIN], y[TRAIN], members=2)
    bagwise.fit_model(member, X[TRAIN], y[TRAIN], members=1)


def test_the_tolerance_keeps_what_the_model_gains_on_a_rare_class():
    X, y = make_classification(6000, 8, weights=[0.98], flip_y=0, random_state=0)
    whole = RandomForestClassifier(60, random_state=0).fit(X[:3000], y[:3000])
    found = bagwise.shrink(whole, X[3000:], y[3000:])
    assert found.tolerance == pytest.approx((y[3000:].mean() - found.original_score) / 10)
    assert "tolerance was narrowed" in " ".join(repr(found).split())


def test_in_time_order_the_distilled_forest_is_never_scored_on_earlier_rows(monkeypatch):
    X, y = bagwise.read_data("wdbc")
    model = bagwise.BaggingClassifier("tree", 20, random_state=0).fit(X[:300], y[:300])
    trained, with_made_rows = [], distil._with_made_rows

    def noting(teacher, table, rng):
        trained.append(table.times)
        return with_made_rows(teacher, table, rng)

    monkeypatch.setattr(distil, "_with_made_rows", noting)
    monkeypatch.setattr(distil, "_ROWS", 300)
    bagwise.shrink(model, X[300:], y[300:], max_flash="1kB", in_order=True, n_jobs=1)
    assert len(trained) == 4
    assert all(times.tolist() == list(range(len(times))) for times in trained)


@pytest.mark.parametrize("metric", ["log-loss", "brier"])
def test_a_calibrated_model_is_scored_as_it_predicts(metric):
    bag = bagwise.BaggingClassifier("tree", n_estimators=6, random_state=0).fit(X[TRAIN], y[TRAIN])
    model = as_estimator(ensemble_of(bag).with_calibration((0.05, 0.01, 0.9, 0.04, 0.0)))
    shrunk = bagwise.shrink(model, X[UNSEEN], y[UNSEEN], metric=metric)
    measured = bagwise.evaluate(model, X[UNSEEN], y[UNSEEN], metric=metric).score
    assert shrunk.original_score == pytest.approx(measured, rel=1e-5)
