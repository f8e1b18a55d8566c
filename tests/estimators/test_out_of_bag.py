import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import bagwise
from bagwise import BaggingClassifier, InputError
from tests.tables import mixed_frame

X, y = mixed_frame(300)


def test_out_of_bag_probabilities_average_the_members_that_left_the_row_out():
    bag = BaggingClassifier("c45", 12, oob_score=True, random_state=0).fit(X, y)
    out = np.array([~np.isin(np.arange(300), rows) for rows in bag.estimators_samples_])
    proba = np.array([member.predict_proba(X) for member in bag])
    covered = out.any(axis=0)
    expected = (proba * out[..., None]).sum(axis=0)[covered] / out.sum(axis=0)[covered, None]
    assert_allclose(bag.oob_decision_function_[covered], expected)


@pytest.mark.parametrize("members", [1, 3])
def test_rows_that_every_member_drew_do_not_count(members):
    classes = np.arange(100) % 2
    bag = BaggingClassifier(None, members, oob_score=True, random_state=0)
    bag.fit(classes[:, None], classes)
    assert bag.oob_score_ == 1
    assert bag.oob_coverage_ == np.isfinite(bag.oob_decision_function_[:, 0]).mean()
    assert bag.oob_coverage_ == pytest.approx(1 - 0.632**members, abs=0.1)


def test_the_curve_is_near_the_error_on_fresh_rows_where_the_plain_score_is_not():
    gaps = []
    for seed in range(72):
        bag = BaggingClassifier(None, 10, oob_score=True, random_state=seed)
        rows, classes = mixed_frame(2500, seed=seed, blank=0, classes=6)
        error = 1 - bag.fit(rows[:500], classes[:500]).score(rows[500:], classes[500:])
        assert bag.oob_score_ == 1 - bag.oob_curve_[-1]
        proba = pd.DataFrame(bag.oob_decision_function_, columns=bag.classes_).dropna()
        plain = np.mean(proba.idxmax(axis=1) != classes[proba.index].astype(str))
        gaps.append([bag.oob_curve_[-1] - error, plain - error])
    corrected, plain = np.mean(gaps, axis=0)
    assert abs(corrected) < 0.012 < plain


def test_copies_flatter_the_score_unless_they_are_grouped():
    rng = np.random.default_rng(0)
    rows, classes = rng.normal(size=(200, 4)), rng.integers(2, size=200)
    copy_of = np.repeat(np.arange(200), 3)
    bag = BaggingClassifier(None, 25, oob_score=True, random_state=0)
    assert bag.fit(rows[copy_of], classes[copy_of]).oob_score_ > 0.85
    assert bag.fit(rows[copy_of], classes[copy_of], groups=copy_of).oob_score_ < 0.62


def test_auto_follows_the_learner_and_the_tolerance():
    data = bagwise.read_data("waveform")

    def size(learner, within):
        bag = BaggingClassifier(learner, "auto", within=within, random_state=0)
        return bag.fit(data[0][:500], data[1][:500]).n_estimators_

    assert size("naive-bayes", 0.005) < size("tree", 0.02) < size("tree", 0.005)


def test_selection_finds_the_members_that_saw_the_useful_column():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 5))
    classes = rows[:, 2] > 0
    bag = BaggingClassifier("stump", 30, max_features=1, random_state=0).fit(rows, classes)
    assert np.ravel(bag.select(rows, classes, 3).estimators_features_).tolist() == [2, 2, 2]
    with pytest.raises(InputError, match="given to fit"):
        bag.select(rows[1:], classes[1:], 3)


@pytest.mark.parametrize("foreign", [False, True])
def test_rows_with_no_class_do_not_shift_the_others(foreign):
    rows, has_class = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 4 > 0
    classes = np.where(has_class, rows[:, 0] > 0, np.nan)

    def fit(kept):
        member = make_pipeline(DecisionTreeClassifier()) if foreign else "c45"
        more = {"decisiontreeclassifier__sample_weight": np.arange(60)[kept]} if foreign else {}
        bag = BaggingClassifier(member, 3, oob_score=True, random_state=0)
        return bag.fit(rows[kept], classes[kept], **more)

    with pytest.warns(bagwise.BagwiseWarning, match="Dropped 15 rows"):
        bag = fit(slice(None))
    clean = fit(has_class)
    assert np.isnan(bag.oob_decision_function_[~has_class]).all()
    assert_allclose(bag.oob_decision_function_[has_class], clean.oob_decision_function_)
    assert_allclose(rows[bag.estimators_samples_], rows[has_class][clean.estimators_samples_])


@pytest.mark.parametrize("switch", [{"oob_score": len}, {"bootstrap": "no"}])
def test_a_switch_takes_only_true_or_false(switch):
    with pytest.raises(InputError, match="must be True or False"):
        BaggingClassifier(**switch).fit(X, y)
