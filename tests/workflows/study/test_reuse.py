"""No fit is repeated for a further metric or size, and the scores are those of separate studies."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import bagwise
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import make_recipe
from bagwise.learners.resolve import as_learner
from bagwise.validation.fits import cross_validate
from bagwise.workflows.study import cell, predictions
from bagwise.workflows.study.folder import PREDICTIONS
from tests.tables import mixed_frame, mixed_table
from tests.workflows.study.studies import csv_of

pytestmark = pytest.mark.filterwarnings("ignore::bagwise.BagwiseWarning")


@pytest.fixture
def fits(monkeypatch, tmp_path):
    """Run a study of two folds, and return the number of members that it fitted on each."""
    fitted, fit_batch = [], Trainer.fit_batch
    monkeypatch.setattr(Trainer, "fit_batch", lambda s, m: fitted.extend(m) or fit_batch(s, m))

    def run(out="run", **options):
        fitted.clear()
        data, methods = {"a": mixed_frame()}, {"mine": DummyClassifier()}
        bagwise.run_study(data, "tree", methods=methods, cv=2, out=tmp_path / out, **options)
        return len(fitted) / 2

    return run


@pytest.mark.parametrize("combine", ["average", "weighted"])
def test_a_finished_folder_takes_more_metrics_and_sizes_without_a_refit(fits, tmp_path, combine):
    assert fits(members=5, combine=combine) == 1 + 1 + 5
    everything = {"metric": "error,balanced-error,neg_log_loss", "combine": combine}
    assert fits(members=[2, 5], **everything) == 0
    assert fits(members=[2, 5, 8], **everything) == 3
    assert fits("at once", members=[2, 5, 8], **everything) == 1 + 1 + 8
    assert csv_of(tmp_path / "run") == csv_of(tmp_path / "at once")


def test_the_predictions_may_be_deleted_and_then_only_what_is_lacking_is_fitted(fits, tmp_path):
    fits(members=5)
    (tmp_path / "run" / PREDICTIONS).unlink()
    assert fits(members=5) == 0
    assert fits(members=[2, 5]) == 2


def test_a_large_fit_saves_only_its_sizes_and_a_larger_one_nothing(fits, tmp_path, monkeypatch):
    def limit(numbers):
        for module in (cell, predictions):
            monkeypatch.setattr(module, "MOST_SAVED", numbers)

    fits("whole", members=[2, 3, 6], metric="error,brier")
    limit(2 * 60 * 3)
    assert fits(members=[2, 6]) == 8
    assert fits(members=[2, 6], metric="error,brier") == 0
    assert fits(members=[2, 3, 6], metric="error,brier") == 3
    assert csv_of(tmp_path / "run") == csv_of(tmp_path / "whole")
    limit(10)
    assert fits("none", members=6) == fits("none", members=6, metric="brier") == 8


@pytest.mark.parametrize("combine", ["average", "vote", "weighted"])
@pytest.mark.parametrize("learner", ["c45", "naive-bayes", "knn"])
def test_a_smaller_size_has_the_bits_of_a_bag_of_that_size(learner, combine):
    table = mixed_table()
    fold = cell.cached_fold(table, 3, 0, 0, 0)
    recipe = make_recipe(as_learner(learner), table.schema, combine=combine)
    arrays = predictions.predict_fold(fold, predictions.Model(recipe), [3, 7], None)
    bags = [(recipe, range(3)), (recipe, range(7))]
    expected = cross_validate([fold], bags, lambda fitted: fitted.model.proba(fold.test))
    for found, proba in zip(predictions.at_sizes(arrays, [3, 7]), expected, strict=True):
        np.testing.assert_array_equal(found.proba, proba)


def test_each_data_set_has_its_own_positive_class_and_costs(tmp_path):
    def scores(**options):
        study = bagwise.run_study(
            ["wdbc", "monks"], "oner", cv=2, members=2, out=tmp_path, **options
        )
        return np.array([each.single for each in study.pairings]), study.methods_paragraph()

    rarer, said = scores(metric="f1")
    assert "the positive class was malignant on wdbc" in said
    other, _ = scores(metric="f1", positive={"wdbc": "benign"})
    assert (rarer != other).tolist() == [True, False]
    costly, said = scores(costs={"wdbc": {"malignant": 5}, "monks": {"yes": 1}})
    assert "cost 5 in class malignant and 1 in class benign on wdbc" in said
    assert (costly > scores()[0]).tolist() == [True, False]
