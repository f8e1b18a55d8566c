import numpy as np
import pytest
from scipy import stats

from bagwise.errors import InputError
from bagwise.table.encode import make_table
from bagwise.validation.interval import difference
from bagwise.workflows.options import Options
from bagwise.workflows.setup import resampling_for


def cv_of(rows, groups=None, classes=2, **question):
    table = make_table(np.zeros((rows, 1)), np.arange(rows) % classes, groups=groups)
    return resampling_for(table, Options(**question))


def test_difference_is_the_corrected_resampled_t_test_on_the_folds():
    cv = cv_of(200)
    first, second = (np.random.default_rng(0).random((2, 2, 200)) < [[[0.4]], [[0.2]]]) * 1.0
    by_fold = [
        (first - second)[repeat, folds == fold].mean()
        for repeat, folds in enumerate(cv.folds)
        for fold in range(10)
    ]
    half = stats.t.ppf(0.975, 19) * np.std(by_fold, ddof=1) * np.sqrt(1 / 20 + 1 / 9)
    mean = np.mean(by_fold)
    assert difference(cv, first, second) == pytest.approx((mean, mean - half, mean + half))


def test_a_large_table_tests_on_50_000_rows_that_it_never_trains_on():
    cv = cv_of(581_012)
    [split] = cv.splits(0, 100_000)
    assert 50_000 <= len(split.test) == len(cv.scored) < 60_000
    assert len(split.train) == 100_000
    assert not np.intersect1d(split.train, cv.scored).size
    noise = np.random.default_rng(0).normal(size=(2, 1, len(cv.scored)))
    mean, _, high = difference(cv, *noise)
    assert 0.005 < high - mean < 0.03


def test_full_effort_scores_every_row():
    assert len(cv_of(30_000).scored) == 21_000
    assert len(cv_of(30_000, effort="full").scored) == 30_000


def test_many_classes_and_members_shrink_the_scored_rows_instead_of_filling_memory():
    assert len(cv_of(30_000, classes=1000, pool=300).scored) * 1000 * 300 <= 120e6


def test_few_groups_make_fewer_folds():
    assert cv_of(60, groups=np.arange(60) // 12).n_folds == 5
    with pytest.raises(InputError, match="only 2 groups"):
        cv_of(60, groups=np.arange(60) // 30)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"within": -0.1}, "within must lie"),
        ({"within": float("nan")}, "within must lie"),
        ({"within": "0.01"}, "within must lie"),
        ({"pool": 3}, "at least 10"),
        ({"pool": 5000}, "at most 300"),
        ({"effort": "ful"}, "Did you mean 'full'"),
    ],
)
def test_a_bad_question_is_refused(question, message):
    with pytest.raises(InputError, match=message):
        Options(**question)
