from dataclasses import dataclass, replace

import numpy as np
import pytest

import bagwise
from bagwise.learners.naive_bayes import NaiveBayesLearner
from bagwise.learners.protocol import Cost
from bagwise.learners.resolve import named_learners
from bagwise.table.schema import Column, Schema
from bagwise.table.table import Table
from bagwise.workflows.options import Options
from bagwise.workflows.plan import make_schedule
from bagwise.workflows.setup import resampling_for
from tests.tables import mixed_frame


@dataclass(frozen=True, kw_only=True)
class Dear(NaiveBayesLearner):
    """Claims a cost, so that the plan can be tested without paying it."""

    seconds_a_row: float

    def cost(self, schema, n_rows):
        return Cost(self.seconds_a_row * n_rows, 0)


def planned(table, learners, options):
    return make_schedule(resampling_for(table, options), options, learners)


def schedule(rows, learners, columns=5, classes=2, **question):
    schema = Schema(tuple(Column(f"x{k}") for k in range(columns)), tuple(range(classes)))
    table = Table(schema, np.empty((0, rows)), np.arange(rows, dtype=np.int32) % classes)
    return planned(table, learners, Options(**question))


def six_ever_dearer():
    costs = (1e-6, 1e-4, 2e-4, 7e-4, 1e-2, 1)
    return {name: Dear(seconds_a_row=cost) for name, cost in zip("abcdef", costs, strict=True)}


def test_a_dear_learner_loses_repeats_then_members_then_rows_then_its_place():
    found = schedule(1000, six_ever_dearer())
    assert [(plan.repeats, plan.pool, plan.most_rows) for plan in found.plans] == [
        (2, 50, None),
        (1, 50, None),
        (1, 20, None),
        (1, 10, 600),
    ]
    assert found.left_out == ("e", "f")
    assert "Left out e, f" in found.warnings[0]
    assert "d 600" in found.warnings[1]
    assert all("--effort full" in warning for warning in found.warnings)
    assert "c 20, d 10" in found.notes[0]


def test_full_effort_spares_nothing():
    found = schedule(1000, six_ever_dearer(), effort="full")
    assert [(plan.repeats, plan.pool, plan.most_rows) for plan in found.plans] == [
        (2, 50, None)
    ] * 6
    assert found.warnings == found.notes == ()


def test_the_only_learner_is_never_left_out_and_a_given_pool_is_kept():
    [plan] = schedule(1000, {"f": Dear(seconds_a_row=1)}, pool=35).plans
    assert (plan.pool, plan.most_rows) == (35, 500)


def test_on_a_table_like_covertype_trees_train_on_at_least_100_000_rows():
    found = schedule(581_012, named_learners("all,tree,logistic"), columns=54, classes=7)
    rows = {plan.name: plan.most_rows or 581_012 for plan in found.plans}
    assert min(rows[name] for name in ("tree", "c45", "reptree", "random-tree")) >= 100_000
    assert rows.get("mlp", 0) < 500_000
    assert "test rows" in found.notes[-1]


@pytest.mark.parametrize(
    ("name", "rows", "categories", "classes"),
    [("nbtree", 50_000, 6_000, 1_000), ("nbtree", 8_000, 2_000, 20), ("svm", 600, 2_000, 120)],
)
def test_a_learner_whose_members_would_fill_the_memory_is_left_out(name, rows, categories, classes):
    schema = Schema((Column("shop", tuple(range(categories))),), tuple(range(classes)))
    table = Table(schema, np.empty((0, rows)), np.arange(rows, dtype=np.int32) % classes)
    learners = named_learners([name, "stump"])
    normal, full = (
        planned(table, learners, Options(effort=effort)) for effort in ("normal", "full")
    )
    assert (normal.left_out, full.left_out) == ((name,), ())
    assert "too large" in normal.warnings[0]


def test_a_sampled_learner_warns_forecasts_and_hands_over_the_model_that_was_judged():
    X, y = mixed_frame(1000)
    with pytest.warns(bagwise.BagwiseWarning, match="sample of the 900 training rows"):
        advice = bagwise.advise(X, y, learners={"dear": Dear(seconds_a_row=4e-3)})
    assert [point.measured for point in advice.chosen.curve[3:5]] == [True, False]
    on_all = bagwise.NaiveBayes().fit(X, y).predict_proba(X)
    on_sample = replace(advice.final_fit.build(), calibration=None).proba(advice.final_fit.cv.table)
    assert 0 < np.abs(on_sample.max(axis=1) - on_all.max(axis=1)).mean() < 0.05


def test_a_sample_of_the_rows_that_are_never_scored_is_fitted_once_for_all_folds():
    X, y = mixed_frame(45_000)
    advice = bagwise.advise(X, y, learners=Dear(seconds_a_row=5e-4))
    cv, plan = advice.final_fit.cv, advice.final_fit.plan
    ((train, test, _),) = cv.splits(0, plan.most_rows)
    assert (cv.folds_run, len(train), len(test)) == (5, 22_400, 22_500)
    assert not set(train) & set(test)
    wrong = 1 - np.trace(advice.review.confusion) / np.sum(advice.review.confusion)
    assert wrong == pytest.approx(advice.cv_score, abs=0.002)
