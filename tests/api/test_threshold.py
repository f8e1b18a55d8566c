import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import bagwise
from bagwise.analysis.operating_points import operating_points
from tests.tables import mixed_frame
from tests.workflows.advise.test_decisions import customers


@pytest.mark.parametrize("digits", [1, 3, 16])
def test_each_point_counts_the_rows_above_its_threshold(digits):
    rng = np.random.default_rng(digits)
    probability, weights = rng.random(500).round(digits), rng.integers(0, 4, 500).astype(float)
    happened = rng.random(500) < probability
    points = operating_points(probability, happened, weights, np.zeros(500))
    assert len(points) >= 10
    for point in points:
        above = probability > point.threshold
        found = weights[above & happened].sum()
        assert point.flagged == pytest.approx(weights[above].sum() / weights.sum())
        assert point.precision == pytest.approx(found / weights[above].sum())
        assert point.recall == pytest.approx(found / weights[happened].sum())


@pytest.mark.parametrize("learner", ["logistic", "c45"])
def test_a_saved_model_flags_the_share_that_was_asked_for(run_cli, tmp_path, learner):
    new, truth = customers(1000, seed=1)
    model = bagwise.fit_model(
        learner, *customers(600), members=5, costs={"yes": 4}, output=tmp_path / "m"
    )
    found, before = bagwise.evaluate(model, new, truth), model.predict(new)
    chance = model.predict_proba(new)[:, 1]
    assert found.auc == pytest.approx(sk.roc_auc_score(truth, chance))
    assert np.array_equal(before == "yes", chance > found.threshold)
    point = found.operating_point(flagged=0.05)
    assert 0.04 < point.flagged <= 0.05
    assert f"\n{point.threshold} " in "\n".join(map(str.strip, repr(found).splitlines()))

    labels = bagwise.set_threshold(model, "yes", point.threshold).predict(new)
    assert np.mean(labels == "yes") == point.flagged
    assert sk.recall_score(truth, labels, pos_label="yes") == pytest.approx(point.recall)
    assert np.array_equal(model.predict(new), before)

    new.to_csv(tmp_path / "new.csv", index=False)
    run_cli("threshold", tmp_path / "m", "yes", point.threshold, "-o", tmp_path / "m")
    run_cli("predict", tmp_path / "m", tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert np.array_equal(pd.read_csv(tmp_path / "out.csv")["prediction"], labels)


def test_advice_marks_the_threshold_of_the_model_that_it_hands_over():
    X, y = customers(400)
    advice = bagwise.advise(X, y, learners="logistic", costs={"yes": 5}, pool=10)
    above = advice.model.predict_proba(X)[:, 1] > advice.review.threshold
    assert np.array_equal(advice.model.predict(X) == "yes", above)
    assert "The model's own" in advice.to_html()


@pytest.mark.parametrize("learner", ["stump", "logistic"])
def test_the_folds_offer_only_shares_that_the_final_model_can_flag(learner):
    X, y = customers(4000, shift=1.2)
    advice = bagwise.advise(X, y, learners=learner, metric="error", pool=10, within=0.05)
    chance = advice.model.predict_proba(X)[:, 1]
    assert advice.members == 1
    assert advice.review.operating_points
    for point in advice.review.operating_points:
        assert np.mean(chance > point.threshold) == pytest.approx(point.flagged, abs=0.05)


def test_a_threshold_needs_two_classes_one_of_their_names_and_a_probability():
    two, three = bagwise.Logistic().fit(*customers(50)), bagwise.Logistic().fit(*mixed_frame(60))
    for model, label, threshold, message in [
        (two, "Yes", 0.3, "Did you mean 'yes'"),
        (two, "yes", 30, "between 0 and 1"),
        (three, three.classes_[0], 0.3, "needs two classes"),
    ]:
        with pytest.raises(bagwise.InputError, match=message):
            bagwise.set_threshold(model, label, threshold)
    with pytest.raises(bagwise.InputError, match="needs two classes"):
        bagwise.evaluate(three, *mixed_frame(60, seed=1)).operating_point(flagged=0.05)


def test_a_threshold_replaces_the_cost_that_the_model_is_judged_by():
    model = bagwise.fit_model("logistic", *customers(300), members=1, costs={"yes": 9})
    new = customers(300, seed=1)
    moved = bagwise.set_threshold(model, "yes", 0.25)
    found = bagwise.evaluate(moved, *new)
    assert found.costs["yes"] == 3
    assert found.score == bagwise.evaluate(moved, *new, costs={"yes": 3}).score
    assert found.promised is None


def test_a_promised_auc_is_not_taken_for_a_balanced_error():
    model = bagwise.fit_model("logistic", *customers(300), members=1, metric="auc")
    assert bagwise.set_threshold(model, "yes", 0.25).info.score == model.info.score > 0.5
    info = model.set_params(decision_weights="balanced").info
    assert (info.metric, info.score) == ("balanced-error", None)


def test_a_threshold_takes_1_for_the_class_1_0_and_leaves_a_plain_model_lenient():
    X, y = customers(50)
    moved = bagwise.set_threshold(bagwise.Logistic().fit(X, (y == "yes") * 1.0), 1, 0.2)
    assert (moved.decision_weights, moved.strict) == ({0: 1, 1: 4}, False)
