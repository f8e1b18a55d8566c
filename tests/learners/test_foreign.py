import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from bagwise import C45, BaggingClassifier, InputError
from bagwise.learners.resolve import named_learners
from bagwise.workflows.study.keys import learner_key
from tests.tables import fit_bag, mixed_frame, mixed_table

RNG = np.random.default_rng(0)
NOISE, COINS = RNG.normal(size=(120, 3)), RNG.integers(2, size=120)


def by_name():
    columns = make_column_transformer(
        (SimpleImputer(), ["length", "rooms"]), (OneHotEncoder(handle_unknown="ignore"), ["colour"])
    )
    return make_pipeline(columns, LogisticRegression())


class IgnoresWeights(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_weight=None, tags=None):
        self.tree_, self.tags_ = DecisionTreeClassifier(random_state=0).fit(X, y), tags
        return self

    def predict(self, X):
        return self.tree_.predict(X)


def test_a_pipeline_gets_the_frame_with_its_names_and_blanks():
    X, y = mixed_frame()
    assert BaggingClassifier(by_name(), 3, random_state=0).fit(X, y).score(X, y) > 0.65


@pytest.mark.parametrize("estimator", [LogisticRegression(), by_name()])
def test_a_table_from_a_file_is_encoded_for_the_member(estimator):
    table = replace(mixed_table(), source=None)
    proba = fit_bag(estimator, table, 3).proba(table)
    assert np.mean(proba.mean(axis=0).argmax(axis=1) == table.y) > 0.65


def test_rows_are_really_repeated_with_their_fit_arguments():
    bag = BaggingClassifier(IgnoresWeights(), 25, oob_score=True, random_state=0)
    bag.fit(NOISE, COINS, tags=np.arange(120))
    assert bag.oob_score_ < 0.65
    assert_array_equal([member.tags_ for member in bag], bag.estimators_samples_)


def test_samples_that_lack_classes_are_aligned_to_the_bags():
    classes = np.array(["rare", "few", *["usual"] * 10])
    bag = BaggingClassifier(SVC(), 30, random_state=0).fit(NOISE[:12], classes)
    assert {len(member.classes_) for member in bag} == {1, 2, 3}
    assert_allclose(bag.predict_proba(NOISE).sum(axis=1), 1)
    assert bag.decision_function(NOISE).shape == (120, 3)
    assert set(bag.predict(NOISE)) == {"usual"}


def test_a_random_member_follows_the_bags_seed_on_any_threads():
    one, two = (
        BaggingClassifier(DecisionTreeClassifier(max_features=1), 6, n_jobs=n, random_state=4)
        .fit(NOISE, COINS)
        .predict_proba(-NOISE)
        for n in (1, 2)
    )
    assert_array_equal(one, two)


def test_class_weights_may_use_the_labels():
    member = LogisticRegression(class_weight={"heads": 1, "tails": 50})
    bag = BaggingClassifier(member, 2).fit(NOISE, np.where(COINS, "heads", "tails"))
    assert set(bag.predict(NOISE)) == {"tails"}


def test_learners_are_named_from_modules_and_files(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("from sklearn.svm import SVC\ndef Soft():\n    return SVC(C=0.1)\n")
    learners = named_learners(f"J48, sklearn.svm:SVC,{path}:Soft,c45")
    assert list(learners) == ["c45", "SVC", "Soft"]
    assert learners["Soft"].estimator.C == 0.1
    with pytest.raises(InputError, match=r"Cannot load .*Hard"):
        named_learners(f"{path}:Hard")


@pytest.mark.parametrize(
    "member", [LinearRegression(), make_pipeline(SimpleImputer(), LinearRegression()), KMeans(2)]
)
def test_a_member_that_does_not_classify_is_refused(member):
    with pytest.raises(InputError, match="is no classifier"):
        BaggingClassifier(member).fit(NOISE, COINS)


@pytest.mark.parametrize("member", [C45, SVC])
def test_a_class_in_place_of_an_instance_is_refused(member):
    with pytest.raises(InputError, match="must be an instance"):
        BaggingClassifier(member).fit(NOISE, COINS)


def test_files_of_one_name_stay_apart_and_may_import_their_neighbours(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    for folder, constant in ("a", 0), ("b", 1):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "next_door.py").write_text("from sklearn.svm import SVC\n")
        code = f"from next_door import SVC\nK = {constant}\nclass Mine(SVC): ...\n"
        (tmp_path / folder / "mine.py").write_text(code)
    learners = named_learners(f"{tmp_path}/a/mine.py:Mine,{tmp_path}/b/mine.py:Mine")
    assert len(set(map(learner_key, learners.values()))) == 2
