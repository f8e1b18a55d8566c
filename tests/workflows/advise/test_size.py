import numpy as np
import pandas as pd
import pytest

import bagwise
from bagwise.analysis.metrics import METRICS
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import SCHEMES, single_recipe
from bagwise.errors import InputError
from bagwise.learners.resolve import named_learners
from bagwise.table.encode import make_table
from bagwise.validation.pool import PoolScores
from bagwise.validation.size import make_sizing
from bagwise.workflows.options import Options
from bagwise.workflows.plan import make_schedule
from bagwise.workflows.setup import resampling_for
from tests.tables import mixed_frame, mixed_table

FIXED_RULES = [name for name, metric in METRICS.items() if not metric.tunes_rule]
SIZES = np.arange(1, 51)


def planned(table, learner, **question):
    cv = resampling_for(table, Options(**question))
    return cv, make_schedule(cv, Options(**question), named_learners(learner)).plans[0]


def sizing_of(curve):
    """The sizing of a learner whose every row has this curve."""
    cv, plan = planned(mixed_table(20), "stump")
    rows = np.tile(curve, (2, 20, 1))
    return make_sizing(
        PoolScores(cv, plan, rows[..., 0], rows, np.zeros(25), None, None, None), 0.005
    )


@pytest.mark.parametrize(
    ("metric", "scheme", "combine"),
    [
        *((metric, "bagging", "average") for metric in FIXED_RULES),
        *(("brier", scheme, "weighted") for scheme in SCHEMES),
        ("brier", "bagging", "vote"),
    ],
)
def test_the_curve_ends_at_the_score_of_really_fitted_bags(metric, scheme, combine):
    X, y = mixed_frame(90)
    weights = np.random.default_rng(0).uniform(0.5, 2, 90)
    weights /= weights.mean()  # As the workflows scale them.
    options = {"metric": metric, "scheme": scheme, "combine": combine, "pool": 10}
    options["positive"] = "c1" if METRICS[metric].needs_positive else None
    # Trees' probabilities tie, and round-off then orders one of a small fold's few pairs.
    learner = "naive-bayes" if METRICS[metric].ranking_score else "c45"
    found = bagwise.size_curve(learner, X, y, sample_weight=weights, **options)
    table = make_table(X, y, weights=weights)
    cv, plan = planned(table, learner, **options)

    def cross_validated(recipe, members, repeat):
        proba = np.empty((90, 3))
        for train, test, seed in cv.splits(repeat, None):
            model = fit_ensemble(recipe, table.take(train), members, seed)
            proba[test] = model.proba(table.take(test))
        within = cv.folds[repeat] if cv.metric.ranking_score else np.zeros(90)
        rule = cv.metric.decision_rule(table.class_totals())
        parts = [within == each for each in np.unique(within)]
        return np.mean([cv.metric.score(proba[p], table.y[p], weights[p], rule) for p in parts])

    bagged = np.mean([cross_validated(plan.recipe, 10, repeat) for repeat in (0, 1)])
    single = np.mean([cross_validated(single_recipe(plan.learner), 1, r) for r in (0, 1)])
    assert (found.curve[9].score, found.single) == pytest.approx((bagged, single), abs=5e-4)


def test_the_brier_score_follows_fumeras_law_and_his_guideline():
    found = bagwise.size_curve("tree", *mixed_frame(200), metric="brier", share=0.9)
    frame = found.to_frame()
    assert list(frame.members) == list(range(1, 101))
    assert list(frame.measured) == [True] * 50 + [False] * 50
    assert frame.score.to_numpy() == pytest.approx(frame.law.to_numpy(), rel=0.01)
    assert ((frame.low < frame.score) & (frame.score < frame.high)).all()
    assert found.law_holds
    assert found.members in (10, 11)


def test_a_tighter_tolerance_takes_more_members_inside_their_interval():
    loose, tight = (
        bagwise.size_curve("tree", *mixed_frame(200), within=within) for within in (0.02, 0.002)
    )
    assert 1 < loose.members < tight.members <= len(tight.curve)
    assert tight.members_interval[0] < tight.members < tight.members_interval[1]


def test_auc_rises_with_the_members():
    found = bagwise.size_curve("tree", *mixed_frame(150), metric="auc", pool=20)
    assert 0.5 < found.curve[0].high < found.score < found.limit <= 1
    assert found.gain == pytest.approx(found.score - found.single)


@pytest.mark.parametrize(
    ("curve", "remark"),
    [
        (0.2 + 0.1 / SIZES, ""),
        (0.2 + 0.002 / SIZES, "no reduction to speak of"),
        (0.2 + 0.02 * np.abs(np.log(SIZES / 6)) / SIZES**0.25, "best at a size of 6"),
        (0.2 + 1 / (SIZES + 12), "more slowly"),
    ],
)
def test_it_says_why_the_law_does_not_hold(curve, remark):
    found = sizing_of(curve)
    assert found.law_holds == (not remark)
    assert remark in found.remark


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("tree", {"share": 90}, "share must lie between 0 and 1"),
        ("tree", {"share": 0.9, "within": 0.01}, "not both"),
        ("tree,c45", {}, "one learner"),
        ("naive-bayes", {"scheme": "forest"}, "applies only to bagwise's trees"),
    ],
)
def test_a_mistaken_request_is_explained(learner, options, message):
    with pytest.raises(InputError, match=message):
        bagwise.size_curve(learner, *mixed_frame(30), **options)


def test_a_forecast_does_not_pass_the_noise_where_a_few_votes_settle_each_row():
    rng = np.random.default_rng(0)
    shop, noisy = rng.integers(30, size=3000), rng.random(3000) < 0.2
    X = pd.DataFrame(rng.normal(size=(3000, 6))).assign(shop=pd.Categorical(shop))
    y = np.where(noisy, rng.integers(100, size=3000), shop)
    advice = bagwise.advise(X.rename(columns=str), y, learners="random-tree", pool=50)
    sizing, floor = advice.chosen.sizing, np.mean(y != shop)
    assert sizing.members > sizing.pool
    assert advice.chosen.bagged == pytest.approx(sizing.score)
    assert floor - 0.003 < sizing.score < floor + 0.01
