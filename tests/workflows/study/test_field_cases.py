"""Tables and estimators with which a study once gave a wrong answer."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import bagwise

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


def noisy(n_rows=300):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return X, 1 * (X["a"] + rng.normal(size=n_rows) > 0).to_numpy()


def test_copies_stay_in_one_fold_unless_plain_folds_are_asked_for(tmp_path):
    X, y = noisy()
    twice = pd.concat([X, X], ignore_index=True), np.r_[y, y]
    options = {"methods": [DecisionTreeClassifier(), GaussianNB()], "cv": 5, "out": tmp_path}
    study = bagwise.run_study({"twice": twice}, **options)
    tree, bayes = (each.score for each in study.methods)
    assert tree > bayes > 0.2
    assert study.copies == ["twice"] and "copies of a row" in study.methods_paragraph()
    assert (
        bagwise.run_study({"twice": twice}, validation="shuffled", **options).methods[0].score
        < 0.15
    )
    assert bagwise.bias_variance("knn", *twice, cv="2x5", members=2).error > 0.25


@pytest.mark.parametrize("in_a_file", [False, True])
def test_ids_are_left_out_unless_they_are_used(tmp_path, in_a_file):
    X, y = noisy()
    X, y = X.iloc[np.argsort(y)].reset_index(drop=True), np.sort(y)
    data = X.assign(row=np.arange(300), key=[f"K{7919 * n % 9973}" for n in range(300)]), y
    if in_a_file:
        data[0].assign(y=y).to_csv(data := tmp_path / "keyed.csv", index=False)
    options = {"methods": DecisionTreeClassifier(), "cv": 3, "members": 2, "out": tmp_path / "run"}
    study = bagwise.run_study({"a": data}, "c45", **options)
    assert set(study.to_dict()["ignored"]["a"]) == {"row", "key"}
    assert study.to_frame().equals(bagwise.run_study({"a": (X, y)}, "c45", **options).to_frame())
    assert bagwise.run_study({"a": data}, "c45", use="row", **options).methods[0].score < 0.02


def test_a_pipeline_that_picks_its_columns_lets_no_id_through_to_the_other_methods(tmp_path):
    X, y = noisy()
    X, y = X.iloc[np.argsort(y)].assign(row=np.arange(300)), np.sort(y)
    tree = DecisionTreeClassifier()
    by_row = make_pipeline(make_column_transformer(("passthrough", ["row"])), tree)
    methods = {"by row": by_row, "tree": tree}
    study = bagwise.run_study({"a": (X, y)}, "c45", methods=methods, cv=3, out=tmp_path)
    leaking, *others = (each.score for each in study.methods)
    assert leaking < 0.02 and min(others) > 0.2
    assert "left out, except for by row: row in a" in study.methods_paragraph()


def test_other_dependence_is_marked_and_the_stated_folds_stand(tmp_path):
    rng = np.random.default_rng(0)
    walk = rng.normal(size=(900, 4)).cumsum(axis=0)
    data = {"walk": (walk, np.arange(900) // 30 % 2)}
    options = {"methods": "knn", "cv": 3, "out": tmp_path}
    study = bagwise.run_study(data, **options)
    assert list(study.dependence) == ["walk"] and "walk†" in study.to_html()
    assert "did not allow for" in study.methods_paragraph()
    assert bagwise.run_study(data, validation="shuffled", **options).computed == 0


@pytest.mark.parametrize("metric", ["error", "balanced-error", "brier", "accuracy"])
def test_repeats_add_no_evidence_about_the_same_ten_rows(tmp_path, metric):
    y = 1 * (np.arange(203) < 10)
    methods = {
        "blind": DummyClassifier(strategy="most_frequent"),
        "right": DecisionTreeClassifier(),
    }
    data = {"a": (1.0 * y[:, None], y)}
    options = {"metric": metric, "cv": "3x10", "validation": "shuffled", "out": tmp_path}
    found = bagwise.run_study(data, methods=methods, **options).method_scores[1]
    assert found.gain > 0
    assert found.p == pytest.approx(stats.binomtest(10, 10).pvalue, rel=0.02)


def test_a_methods_members_are_true_and_its_parameters_whole(tmp_path):
    methods = {
        "bag": "stump(members=50)",
        "forest": RandomForestClassifier(2, min_weight_fraction_leaf=0.01, max_leaf_nodes=9),
        "boost": GradientBoostingClassifier(n_estimators=3),
        "one": "stump",
    }
    study = bagwise.run_study(["iris", "wine"], methods=methods, cv=2, out=tmp_path)
    assert study.to_frame()[["method", "members"]].drop_duplicates().to_numpy().tolist() == [
        ["bagged", 50],
        ["ensemble", 3],
        ["bagged", 2],
        ["single", 1],
    ]
    assert set(bagwise.compare(study.to_frame(), higher_is_better=False).mean_ranks) == {*methods}
    bagwise.report_study(tmp_path, latex=True)
    assert (tmp_path / "parameters.tex").read_text().count(r"n\_estimators") == 3


def test_an_estimators_warning_names_the_method_and_the_data_sets(tmp_path):
    methods = {"hasty": LogisticRegression(max_iter=1), "fine": GaussianNB()}
    with warnings.catch_warnings(record=True, action="always") as caught:
        bagwise.run_study(["iris", "wine"], methods=methods, cv=2, n_jobs=2, out=tmp_path)
    [said] = [str(each.message) for each in caught if "converge" in str(each.message)]
    assert said.startswith("'hasty' on 'iris', 'wine' gave a ConvergenceWarning")
