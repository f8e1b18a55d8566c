"""Made-up results, and estimators that misbehave on request."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from bagwise.report.render.spreadsheet import csv_text
from bagwise.table.encode import make_table
from bagwise.table.folds import assign_folds, splits
from bagwise.workflows.study.plan import Dataset, Method, Plan, Settings, methods_of_learner
from bagwise.workflows.study.results import DatasetResults, Results, read_results

# The single model's bias and variance, and its bag's gain, such that Liang et al. are right.
AS_IN_THE_PAPER = {
    "naive-bayes": (0.170, 0.010, 0.0),
    "knn": (0.160, 0.036, 0.0),
    "svm": (0.118, 0.0285, 0.006),
    "mlp": (0.100, 0.034, 0.015),
    "stump": (0.330, 0.060, 0.020),
    "nbtree": (0.106, 0.038, 0.021),
    "decision-table": (0.165, 0.055, 0.026),
    "oner": (0.300, 0.058, 0.024),
    "c45": (0.135, 0.045, 0.022),
    "part": (0.112, 0.040, 0.025),
    "reptree": (0.150, 0.050, 0.028),
    "random-tree": (0.142, 0.100, 0.060),
}


def results_of(scores, learners, terms=None, methods=(), sizes=(10,), **settings):
    """`scores` is (data sets, entries, variants, repeats, folds), with NaN for unfinished cells.

    The last of the `learners` may be `methods`.
    """
    scores = np.array(scores, dtype=float)
    terms = np.full((*scores.shape[:2], 2, 5), np.nan) if terms is None else terms
    splits = [""] * scores.shape[3]
    datasets = [Dataset(f"set{place}", 100, 5, 2, "", splits, {}) for place in range(len(scores))]
    chosen = Settings(folds=scores.shape[4], members=sizes[-1], **settings)
    bagged = [name for name in learners if name not in methods]
    planned = [Method(name, name) for name in methods]
    planned += [each for name in bagged for each in methods_of_learner(name, sizes)]
    plan = Plan(chosen, planned, bagged, list(sizes), [chosen.metric], [], datasets)
    entry = [list(learners).index(each.entry) for each in planned]
    variant = np.array([plan.names_of(each.entry).index(each.name) for each in planned])
    scores, terms = scores[:, None, entry, variant], terms[:, entry, np.sign(variant)]
    seconds = np.full((len(scores), len(planned), 2), 0.01)
    return Results(
        plan, list(map(DatasetResults, datasets, ~np.isnan(scores), scores, terms, seconds)), []
    )


def made_up_results(profiles=AS_IN_THE_PAPER, *, sets=48, noise=0.002, seed=0):
    rng = np.random.default_rng(seed)
    bias, variance, gain = np.transpose(list(profiles.values()))
    bias, variance, gain = (
        each + noise * rng.normal(size=(sets, len(profiles))) * (each != 0)
        for each in (bias, variance, gain)
    )
    single = [bias + variance, *[bias, variance] * 2]
    bagged = [bias + variance - gain, *[bias, variance - gain] * 2]
    terms = np.transpose([single, bagged], (2, 3, 0, 1))
    folds = rng.normal(0, 0.02, (sets, len(profiles), 1, 2, 5))
    folds = folds + rng.normal(0, 0.002, (sets, len(profiles), 2, 2, 5))  # Gains vary by fold too.
    folds -= folds.mean(axis=(3, 4), keepdims=True)
    return results_of(terms[..., :1, None] + folds, profiles, terms)


def csv_of(folder):
    return csv_text(read_results(folder).to_frame())


def folds_of(X, y, folds, repeats=1):
    """A study's splits under the default seed, for scikit-learn."""
    table = make_table(X, y)
    return [each for n in range(repeats) for each in splits(assign_folds(table, folds, 0, n))]


class Majority(ClassifierMixin, BaseEstimator):
    """Predicts the commonest class, and fails on a table with `fails_at` columns."""

    def __init__(self, fails_at=None):
        self.fails_at = fails_at

    def fit(self, X, y):
        if X.shape[1] == self.fails_at:
            raise RuntimeError("asked to fail")
        self.classes_, counts = np.unique(y, return_counts=True)
        self.commonest_ = self.classes_[counts.argmax()]
        return self

    def predict(self, X):
        return np.full(len(X), self.commonest_)
