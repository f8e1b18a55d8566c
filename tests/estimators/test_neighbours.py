"""bagwise's estimators inside scikit-learn's, and other libraries' estimators inside bagwise."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bagwise
from bagwise import BaggingClassifier, InputError, NaiveBayes
from tests.tables import mixed_frame

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(120, 2)), columns=["weight, kg [net]", "b"])
IS_HIGH = (X.b + rng.normal(size=120) > 0.5).to_numpy()


@pytest.mark.parametrize("labels", [("no", "yes"), ("z", "a"), (1, 2), (2, 1), (-1, 1), (0, 5)])
def test_the_rule_follows_its_class_when_scikit_learn_renumbers_the_labels(labels):
    y = np.array(labels)[IS_HIGH.astype(int)]
    model = bagwise.fit_model("naive-bayes", X, y, members=1, costs={labels[1]: 5})
    own = clone(model).fit(X, y).predict(X)
    assert (own != NaiveBayes().fit(X, y).predict(X)).mean() > 0.1
    assert_array_equal(VotingClassifier([("ours", model)]).fit(X, y).predict(X), own)
    proba = cross_val_predict(model, X, y, method="predict_proba")
    assert_allclose(proba, cross_val_predict(NaiveBayes(), X, y, method="predict_proba"))
    assert CalibratedClassifierCV(model, ensemble=False).fit(X, y).score(X, y) > 0.6


def test_a_rule_for_some_classes_cannot_follow_them_and_says_so():
    voter = VotingClassifier([("ours", NaiveBayes(decision_weights={"yes": 5}))])
    with pytest.raises(InputError, match="give a weight for every class"):
        voter.fit(X, np.where(IS_HIGH, "yes", "no"))


def test_a_rule_for_one_of_the_labels_1_and_2_never_weights_the_other():
    model, y = NaiveBayes(decision_weights={1: 5}), IS_HIGH + 1
    with pytest.raises(InputError, match="give a weight for every class"):
        VotingClassifier([("ours", model)]).fit(X, y)
    assert GridSearchCV(model, {}, cv=2).fit(X, y - 1).best_score_ > 0.5
    moved = bagwise.set_threshold(NaiveBayes().fit(X, y), 1, 0.2)
    assert_array_equal(VotingClassifier([("ours", moved)]).fit(X, y).predict(X), moved.predict(X))


@pytest.mark.parametrize("weights", [None, "balanced", {"c1": 9}])
@pytest.mark.parametrize("before", [None, "balanced", {"c3": 4}])
def test_a_new_rule_takes_effect_on_a_loaded_model(before, weights, tmp_path):
    X, y = mixed_frame(300)
    y = y.where((y != "c2") | (X.index % 4 == 0), "c3").cat.add_categories("absent")
    bagwise.save_model(NaiveBayes(decision_weights=before).fit(X, y), tmp_path / "m")
    bagwise.save_model(
        bagwise.load_model(tmp_path / "m").set_params(decision_weights=weights), tmp_path / "n"
    )
    expected = NaiveBayes(decision_weights=weights).fit(X, y)
    changed = bagwise.load_model(tmp_path / "m").set_params(decision_weights=weights)
    for model in (pickle.loads(pickle.dumps(changed)), bagwise.load_model(tmp_path / "n")):
        assert_array_equal(model.predict(X), expected.predict(X))
        assert_array_equal(clone(model).fit(X, y).predict(X), expected.predict(X))


@pytest.mark.parametrize("bag", [BaggingClassifier(), bagwise.BaggingRegressor(Ridge())])
def test_a_pipeline_that_ends_in_a_bag_scores_under_metadata_routing(bag):
    pipeline = make_pipeline(StandardScaler(), bag.set_params(random_state=0))
    y = IS_HIGH * 1
    expected = GridSearchCV(pipeline, {}, cv=2).fit(X, y).best_score_
    with config_context(enable_metadata_routing=True):
        assert GridSearchCV(pipeline, {}, cv=2).fit(X, y).best_score_ == expected


@pytest.mark.parametrize("library", ["xgboost:XGBClassifier", "lightgbm:LGBMClassifier"])
def test_a_booster_fits_with_a_missing_middle_class_and_odd_names(library):
    module, name = library.split(":")
    booster = getattr(pytest.importorskip(module), name)(n_estimators=10, n_jobs=1)
    y = np.where(X.index == 0, "b", np.where(X.b > 0, "c", "a"))
    bag = BaggingClassifier(booster, 4, random_state=0).fit(X, y)
    assert any(0 not in sample for sample in bag.estimators_samples_)
    assert pickle.loads(pickle.dumps(bag)).score(X, y) > 0.9


class Fussy(bagwise.Logistic):
    """As those libraries are."""

    to_learner = property()

    def fit(self, X, y):
        if len(set(y)) <= max(y) or any("[" in str(name) for name in X):
            raise ValueError("Refused.")
        self.model_ = bagwise.Logistic().fit(X.to_numpy(), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        assert list(X) == [0, 1]
        return self.model_.predict_proba(X.to_numpy())


def test_a_fussy_member_gets_classes_without_gaps_and_unnamed_columns():
    y = np.where(X.index == 0, "b", np.where(X.b > 0, "c", "a"))
    fussy, plain = (BaggingClassifier(m, 4, random_state=0) for m in (Fussy(), "logistic"))
    assert_allclose(fussy.fit(X, y).predict_proba(X), plain.fit(X, y).predict_proba(X), atol=1e-4)


@pytest.mark.parametrize("labels", [IS_HIGH, IS_HIGH * 1, IS_HIGH * 1.0])
def test_score_takes_the_labels_that_pandas_reads_from_the_training_file(labels, tmp_path):
    X.assign(y=labels).to_csv(tmp_path / "t.csv", index=False)
    rows, y = bagwise.read_data(tmp_path / "t.csv")
    model = NaiveBayes().fit(rows, y)
    assert model.score(rows, pd.read_csv(tmp_path / "t.csv").y) == (model.predict(rows) == y).mean()


@pytest.mark.parametrize("learner", ["c45", "logistic", "part", "mlp", "naive-bayes"])
def test_printing_a_model_spells_out_control_characters(learner):
    cells = pd.Series(np.where(IS_HIGH, "\x1b[2J", "a\rb"), name="\x07y")
    text = str(bagwise.make_learner(learner).fit(pd.DataFrame({"\x1b[31m": cells}), cells))
    assert "[31m" in text
    assert text.replace("\n", "").isprintable()
