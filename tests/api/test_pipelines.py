"""`shrink` and `evaluate` on the scikit-learn models that users have."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bagwise
from tests.tables import mixed_frame

(X, y), (NEW, TRUTH) = mixed_frame(300), mixed_frame(300, seed=1)


def pipeline_to(last, y=y):
    columns = make_column_transformer(
        (OneHotEncoder(), ["colour", "owner"]), (SimpleImputer(), ["length", "rooms"])
    )
    return make_pipeline(columns, last).fit(X, y)


@pytest.mark.parametrize(
    "last",
    [
        RandomForestClassifier(30, random_state=0),
        make_pipeline("passthrough", bagwise.BaggingClassifier("c45", 30, random_state=0)),
    ],
)
def test_shrink_gives_a_pipeline_back(last):
    pipeline = pipeline_to(last)
    before = pipeline.predict_proba(NEW)
    whole = bagwise.shrink(pipeline, NEW, TRUTH, within=0).model
    assert_allclose(whole.predict_proba(NEW), before, atol=1e-12)
    shrunk = bagwise.shrink(pipeline, NEW, TRUTH, metric="brier", within=0.02, groups="colour")
    assert isinstance(shrunk.model, Pipeline)
    assert (shrunk.metric, shrunk.members < 30) == ("brier", True)
    assert shrunk.original_score == pytest.approx(
        bagwise.evaluate(pipeline, NEW, TRUTH, metric="brier").score
    )
    assert shrunk.model.score(NEW, TRUTH) > pipeline.score(NEW, TRUTH) - 0.05
    assert_array_equal(pipeline.predict_proba(NEW), before)
    with pytest.raises(bagwise.InputError, match="cannot hold a Pipeline"):
        bagwise.shrink(pipeline, NEW, TRUTH, output="never.bagwise")


@pytest.mark.parametrize(
    "last",
    [
        LogisticRegression(),
        RidgeClassifier(),
        bagwise.BaggingClassifier("tree", 2, decision_weights={"c1": 3}, random_state=0),
    ],
)
def test_evaluate_scores_a_pipelines_own_labels_by_the_users_columns(last):
    pipeline = pipeline_to(last)
    found = bagwise.evaluate(pipeline, NEW[NEW.columns[::-1]], TRUTH)
    expected = metrics.confusion_matrix(TRUTH, pipeline.predict(NEW), labels=found.classes)
    assert_array_equal(found.confusion, expected)
    assert (next(iter(found.importances)), found.importances["noise"]) == ("length", 0)


def test_a_model_whose_labels_are_not_its_likeliest_classes_is_refused():
    last = FixedThresholdClassifier(LogisticRegression(), threshold=0.1)
    with pytest.raises(bagwise.InputError, match="cannot reproduce this Pipeline"):
        bagwise.evaluate(pipeline_to(last, y == "c1"), NEW, TRUTH == "c1")


class Contrary(RandomForestClassifier):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmin(axis=1)]


def test_a_forest_that_converts_wrongly_is_refused():
    with pytest.raises(bagwise.InputError, match="cannot reproduce this Contrary"):
        bagwise.shrink(pipeline_to(Contrary(5)), NEW, TRUTH)


@pytest.mark.parametrize(
    "forest",
    ["sklearnex.ensemble:ExtraTreesClassifier", "imblearn.ensemble:BalancedRandomForestClassifier"],
)
def test_other_libraries_forests_keep_their_labels(forest):
    module, name = forest.split(":")
    last = getattr(pytest.importorskip(module), name)(9, random_state=0, n_jobs=1)
    X, y = bagwise.read_data("iris")
    y = y.cat.codes - 1
    small = bagwise.shrink(last.fit(X[::2], y[::2]), X[1::2], y[1::2], within=0).model
    assert_array_equal(small.predict(X), last.predict(X))
