import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import bagwise
from tests.tables import mixed_frame
from tests.workflows.advise.test_decisions import customers, mean_cost


@pytest.fixture(scope="module")
def model():
    return bagwise.fit_model("c45", *mixed_frame(300), members=5)


def test_it_agrees_with_scikit_learn_and_names_the_columns_that_matter(model):
    X, y = mixed_frame(500, seed=1)
    found, labels = bagwise.evaluate(model, X, y), model.predict(X)
    assert found.classes == tuple(model.classes_)
    assert found.score == pytest.approx(1 - model.score(X, y))
    assert np.array_equal(found.confusion, sk.confusion_matrix(y, labels))
    assert found.precision == pytest.approx(sk.precision_score(y, labels, average=None))
    assert found.recall == pytest.approx(sk.recall_score(y, labels, average=None))
    assert sum(each.rows for each in found.calibration) == 500
    assert next(iter(found.importances)) == "length"
    assert found.importance_intervals["colour"][0] > found.importance_intervals["noise"][1]
    assert max(map(len, repr(found).splitlines())) <= 80
    assert found.to_dict() == bagwise.evaluate(model, X, y, n_jobs=1).to_dict()


def test_the_interval_covers_the_true_error_and_widens_for_groups(model):
    X, y = mixed_frame(6000, seed=2)
    truth = 1 - model.score(X, y)
    ends = [bagwise.evaluate(model, X[k::60], y[k::60]).score_interval for k in range(60)]
    assert np.mean([low <= truth <= high for low, high in ends]) >= 0.9
    copies = np.arange(50).repeat(10)
    once, found, grouped = (
        np.ptp(bagwise.evaluate(model, X.iloc[rows], y.iloc[rows], groups=groups).score_interval)
        for rows, groups in [(np.arange(500), None), (copies, None), (copies, copies)]
    )
    assert min(found, grouped) > 2.5 * once


def test_a_saved_model_is_scored_by_its_own_metric_unless_told_otherwise(run_cli, tmp_path):
    (X, y), (new, truth) = customers(400), customers(300, seed=1)
    model = bagwise.fit_model("logistic", X, y, members=1, costs={"yes": 5}, output=tmp_path / "m")
    new.assign(leaves=truth, id=np.arange(300) // 3).to_csv(tmp_path / "new.csv", index=False)

    def run(*options):
        return json.loads(
            run_cli("evaluate", tmp_path / "m", tmp_path / "new.csv", *options, "--json").stdout
        )

    own = run("--group", "id")
    assert (own["metric"], own["groups"]) == ("cost", 100)
    assert own["score"] == pytest.approx(mean_cost(model, new, truth))
    assert run("--metric", "error", "--time", "id")["score"] == pytest.approx(
        1 - model.score(new, truth)
    )
    assert run("--metric", "auc")["score"] == pytest.approx(
        sk.roc_auc_score(truth, model.predict_proba(new)[:, 1])
    )
    new.to_csv(tmp_path / "new.csv", index=False)
    refused = run_cli("evaluate", tmp_path / "m", tmp_path / "new.csv", status=2)
    assert "no column 'leaves'" in refused.stderr


def test_a_bag_of_the_users_estimators_gets_its_own_frame_shuffled():
    X, y = customers(300)
    X = X.assign(b=np.random.default_rng(1).normal(size=300))
    bag = bagwise.BaggingClassifier(LogisticRegression(), 3, random_state=0).fit(X, y)
    assert list(bagwise.evaluate(bag, X, y, metric="brier", allow_seen=True).importances)[-1] == "b"


def test_both_pages_name_the_columns_as_text():
    X, y = mixed_frame(150)
    X, y = X.rename(columns={"length": "<b>$x$"}), pd.Series(y).cat.rename_categories({"c1": "<i>"})
    advice = bagwise.advise(X, y, learners="stump", pool=10)
    for page in (advice.to_html(), bagwise.evaluate(advice.model, X, y, allow_seen=True).to_html()):
        assert "&lt;b&gt;$x$" in page
        assert "<b>" not in page
        assert "<i>" not in page
    assert next(iter(advice.review.importances)) == "<b>$x$"


@pytest.mark.parametrize("metric", ["f1", "mcc"])
def test_a_score_needs_rows_of_the_classes_that_it_is_about(metric):
    X, y = customers(300)
    model = bagwise.fit_model("logistic", *customers(300, seed=1), members=1)
    rest = X[y == "no"], y[y == "no"]
    with pytest.raises(bagwise.InputError, match="No tested row is of the class 'yes'"):
        bagwise.evaluate(model, *rest, metric=metric, positive="yes")
    assert "says nothing about" in " ".join(bagwise.evaluate(model, *rest).warnings)


def test_rows_of_one_group_get_the_interval_of_that_group(model):
    X, y = mixed_frame(200, seed=1)
    found = bagwise.evaluate(model, X, y, groups=np.zeros(200))
    assert found.score_interval == bagwise.evaluate(model, X, y).score_interval
    assert "for that group alone" in " ".join(found.warnings)
