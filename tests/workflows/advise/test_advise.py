import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import bagwise
from bagwise.errors import InputError
from bagwise.learners.resolve import named_learners
from tests.tables import mixed_frame


def normal_classes(rows, shift, minority=0.5, seed=0):
    y = (np.arange(rows) < minority * rows).astype(int)
    return np.random.default_rng(seed).normal(size=(rows, 5)) + shift * y[:, None], y


def words(advice):
    return " ".join(repr(advice).split())


@pytest.fixture(scope="module")
def waves():
    return bagwise.read_data("waveform")


@pytest.fixture(scope="module")
def advice(waves):
    X, y = waves
    return bagwise.advise(X[:400], y[:400], learners="tree,stump", pool=20, n_jobs=1)


def test_an_unstable_learner_is_bagged_and_its_model_scores_as_promised(advice, waves):
    X, y = waves
    assert (advice.learner, advice.chosen.helps, advice.beats_guessing) == ("tree", "yes", True)
    assert len(advice.model.ensemble_) == advice.members > 10
    assert advice.members in (advice.chosen.members, 2 * advice.chosen.members + 1)
    low, high = advice.score_interval
    assert low < 1 - advice.model.score(X[400:], y[400:]) < high
    assert f"use a bag of {advice.members} 'tree' members" in words(advice)
    assert "stump" not in [rival.learner for rival in advice.rivals]


def test_the_frame_has_a_row_a_learner_and_the_gain_is_single_less_bagged(advice):
    frame = advice.to_frame()
    assert list(frame.name) == ["tree", "stump"]
    assert list(frame.gain) == pytest.approx(list(frame.single - frame.bagged))


def test_threads_and_other_learners_change_no_bit(advice, waves):
    X, y = waves[0][:400], waves[1][:400]
    again = bagwise.advise(X, y, learners="tree,stump", pool=20, n_jobs=3)
    assert again.to_dict() == advice.to_dict()
    assert bagwise.size_curve("stump", X, y, pool=20).curve == advice.learners[1].sizing.curve


def test_advice_survives_pickling(advice):
    assert pickle.loads(pickle.dumps(advice)).to_dict() == advice.to_dict()


def test_a_single_linear_model_as_good_as_any_bag_means_do_not_bag():
    found = bagwise.advise(*normal_classes(600, 1.2), learners="svm,tree", pool=20)
    assert (found.learner, found.members) == ("svm", 1)
    assert isinstance(found.model, bagwise.LinearSVM)
    assert "Recommendation: do not bag" in words(found)


@pytest.mark.parametrize(
    ("rows", "minority", "metric"), [(40, 0.5, "auc"), (40, 0.5, "error"), (200, 0.2, "error")]
)
def test_on_noise_nothing_beats_guessing(rows, minority, metric):
    X, y = normal_classes(rows, 0, minority)
    found = bagwise.advise(X, y, learners="tree,naive-bayes,stump", metric=metric, pool=10)
    assert not found.beats_guessing
    assert found.guess == pytest.approx(minority)
    assert "Recommendation: nothing beats guessing" in words(found)


def test_the_winners_score_is_corrected_towards_worse():
    found = bagwise.advise(*normal_classes(60, 0.3), learners="tree,naive-bayes,stump", pool=10)
    assert found.score > found.cv_score


def test_a_perfect_score_on_few_rows_is_not_claimed_as_certain():
    found = bagwise.advise(*normal_classes(60, 10), learners="naive-bayes", pool=10)
    assert (found.score, *found.score_interval) == pytest.approx((0, 0, 3 / 60))


def test_groups_keep_near_copies_from_flattering_the_score():
    X, y = normal_classes(200, 0.4)
    customer = np.arange(200).repeat(3)
    X, y = X[customer] + np.random.default_rng(1).normal(0, 0.001, (600, 5)), y[customer]
    found = bagwise.advise(X, y, learners="tree", pool=10)
    grouped = bagwise.advise(X, y, learners="tree", pool=10, groups=customer)
    assert found.validation.shuffled_score < 0.1
    assert min(found.score, grouped.score) > 0.3  # The Bayes error is 0.33.
    assert (found.validation.kind, found.groups, grouped.groups) == ("copies", 200, 200)


def test_the_decision_rule_follows_the_metric_and_is_saved_with_the_model(tmp_path):
    (X, y), (fresh_X, fresh_y) = (normal_classes(n, 0.4, 0.3, seed=n) for n in (600, 5000))
    found = bagwise.advise(X, y, learners="naive-bayes", metric="balanced-error", pool=10)
    bagwise.save_model(found.model, tmp_path / "model")
    model = bagwise.load_model(tmp_path / "model")
    predicted, positive = model.predict(fresh_X), model.predict_proba(fresh_X)[:, 1]
    assert np.array_equal(predicted, positive > 0.3)

    def balanced_error(labels):
        return np.mean([np.mean(labels[fresh_y == k] != k) for k in (0, 1)])

    assert balanced_error(predicted) < balanced_error(positive > 0.5) - 0.02
    assert found.score_interval[0] < balanced_error(predicted) < found.score_interval[1]


@pytest.mark.parametrize("metric", ["error", "balanced-error", "auc", "log-loss"])
def test_ten_rows_with_a_class_of_one_and_a_class_of_none_give_finite_advice(metric):
    X, _ = mixed_frame(10)
    y = pd.Categorical(list("aaaaabbbbc"), categories=list("zabc"))
    found = bagwise.advise(X.assign(blank=np.nan), y, learners="tree", metric=metric, pool=10)
    assert np.isfinite([found.score, found.guess, *found.chosen.gain_interval]).all()
    assert list(found.model.classes_) == list("abc")


def test_a_large_table_is_scored_on_a_stated_sample():
    found = bagwise.advise(*normal_classes(110_000, 0.4), learners="naive-bayes", pool=10)
    assert found.notes == ("Scores come from a sample of 22,000 test rows, in 2 of 10 folds.",)
    assert found.score == pytest.approx(0.327, abs=0.01)  # The Bayes error.
    assert (found.members, found.chosen.helps) == (1, "no")


def test_a_tree_scheme_picks_the_trees_by_default():
    found = bagwise.advise(*mixed_frame(40), scheme="forest", pool=10)
    assert {each.name for each in found.learners} == {
        "tree",
        "c45",
        "reptree",
        "random-tree",
        "stump",
    }


def test_a_pipeline_gets_the_callers_frame():
    X = pd.DataFrame({"note": [f"{'good' if k % 2 else 'bad'} day" for k in range(12)]})
    tokens = make_column_transformer(
        (CountVectorizer(tokenizer=None, preprocessor=lambda s: s), "note")
    )
    learners = {"words": make_pipeline(tokens, MultinomialNB())}
    found = bagwise.advise(
        X, np.arange(12) % 2, learners=learners, pool=10, groups=np.arange(12) // 4
    )
    assert (found.learner, found.score, found.exportable) == ("words", 0, False)
    assert found.bytes > 0
    assert list(found.model.predict(pd.DataFrame({"note": ["a good one"]}))) == [1]


class Faulty(ClassifierMixin, BaseEstimator):
    def __init__(self, raises=True):
        self.raises = raises

    def fit(self, X, y):
        if self.raises:
            raise RuntimeError("out of luck")
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X):
        return np.full((len(X), len(self.classes_)), np.nan)


@pytest.mark.parametrize(
    ("raises", "message"), [(True, r"Faulty.*RuntimeError: out of luck"), (False, r"Faulty.*NaN")]
)
def test_a_member_that_fails_is_named(raises, message):
    with pytest.raises(InputError, match=message):
        bagwise.advise(*normal_classes(40, 1), learners=["stump", Faulty(raises)], pool=10)


def test_a_forest_tree_is_a_member_of_the_forest_scheme(waves, tmp_path):
    X, y = waves[0][:200], waves[1][:200]
    one_hot = pd.get_dummies(X.apply(pd.qcut, q=4), dtype=float).rename(columns=str)
    bag = bagwise.fit_model("forest-tree", one_hot, y, members=3, output=tmp_path / "model")
    forest = bagwise.fit_model("random-tree", one_hot, y, members=3, scheme="forest")
    assert np.array_equal(bag.predict_proba(one_hot), forest.predict_proba(one_hot))
    assert np.array_equal(
        bagwise.load_model(tmp_path / "model").predict(one_hot), bag.predict(one_hot)
    )


def test_the_default_is_five_learners_and_the_output_offers_the_twelve():
    advice = bagwise.advise(*bagwise.read_data("iris"))
    names = [each.name for each in advice.learners]
    assert names == ["forest-tree", "tree", "shallow-tree", "quick-mlp", "logistic"]
    assert "twelve learners: learners='all'" in " ".join(repr(advice).split())
    assert len(named_learners("all")) == 12


def test_a_few_bytes_do_not_cost_a_point_and_no_tolerance_gives_the_most_members(waves):
    X, y = waves[0][:400], waves[1][:400]
    usual, best = (bagwise.advise(X, y, learners="tree", **each) for each in ({}, {"within": 0}))
    assert usual.chosen.members < usual.members < best.members
    assert usual.bytes < 300_000
    assert best.chosen.helps == "yes"
    wide = bagwise.advise(X, y, learners="naive-bayes,logistic,oner", within=0.2, pool=10)
    assert wide.learner != "oner"


def test_a_method_is_scored_as_it_is_on_the_same_folds(waves, tmp_path):
    X, y = waves[0][:300], waves[1][:300]
    methods = {"same": bagwise.NaiveBayes(), "dummy": DummyClassifier()}
    advice = bagwise.advise(X, y, learners="naive-bayes", methods=methods, save=tmp_path / "m")
    same, dummy = advice.methods
    assert same.score == pytest.approx(advice.learners[0].single)
    assert dummy.gain_interval[1] < 0
    assert "worse than the choice" in " ".join(repr(advice).split())
    assert list(advice.to_frame().name) == ["naive-bayes", "same", "dummy"]
