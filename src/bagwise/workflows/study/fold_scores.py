"""One metric's scores on the folds that all compared methods have, with their means and tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import Decomposition
from bagwise.analysis.paired_tests import MeanTest, confirmed_by_rows
from bagwise.arrays import Floats
from bagwise.validation.interval import paired_gain
from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.results import Results, comparable
from bagwise.workflows.study.scorers import Scorer


class FoldScores:
    """`methods` and `datasets` are the names of those that can be compared."""

    def __init__(self, results: Results, metric: str, t_test: str) -> None:
        self.plan, self.metric = results.plan, results.metric(metric)
        self.sign = 1 if self.metric.higher_is_better else -1
        self._metric = self.plan.metrics.index(metric)
        self._test_to_train = 1 / (self.plan.settings.folds - 1) if t_test == "corrected" else 0.0
        places = comparable(results.datasets, self._metric)
        self._place = {self.plan.methods[each].name: each for each in places}
        self._found = {each.dataset.name: each for each in results.datasets}
        self._shared = {
            name: ~np.isnan(each.scores[self._metric, places]).any(axis=0)
            for name, each in self._found.items()
        }
        self.methods = list(self._place)
        self.datasets = [name for name, folds in self._shared.items() if places and folds.any()]

    def of(self, dataset: str, method: str) -> Floats:
        return self._found[dataset].scores[self._metric, self._place[method]][self._shared[dataset]]

    def means(self, methods: Sequence[str]) -> pd.DataFrame:
        """A row a data set and a column a method."""
        columns = {name: [self.of(each, name).mean() for each in self.datasets] for name in methods}
        return pd.DataFrame(columns, self.datasets)

    def unit(self, scores: Floats) -> float:
        """The size of the scores, against which round-off is judged: any, for a numeric target."""
        return (self.plan.is_regression and float(np.abs(scores).max())) or 1.0

    def gain(self, dataset: str, method: str, over: str) -> MeanTest:
        """By how much a method is better than another on one data set."""
        differences = self.sign * (self.of(dataset, method) - self.of(dataset, over))
        found = self._found[dataset]
        unit = self.unit(self.of(dataset, over))
        test = paired_gain(differences, self._test_to_train, found.dataset.in_order, unit)
        first, second = (
            found.row_losses.get((self._metric, self._place[e])) for e in (method, over)
        )
        if first is None or second is None or not self._test_to_train:
            return test
        # At most, every row on which a scorer's labels differ favours the same method.
        by_row = first != second if isinstance(self.metric, Scorer) else second - first
        return confirmed_by_rows(test, by_row.astype(np.float64))

    def terms(self, dataset: str, method: str) -> Decomposition:
        return Decomposition(*self._found[dataset].terms[self._place[method]].tolist())


@dataclass(frozen=True)
class MethodScore:
    """One method on one data set: the mean and standard deviation over the folds.

    `gain` is by how much it is better than the control, and `p` is from the t-test of that. Both
    are NaN without a control.
    """

    dataset: str
    method: str
    folds: int
    mean: float
    deviation: float
    gain: float
    p: float


@dataclass(frozen=True)
class MethodSummary:
    """One method, over the data sets. The error and its parts need two repeats."""

    name: str
    score: float
    mean_rank: float
    error: float
    corrected_bias: float
    corrected_variance: float
    parameters: str


def score_methods(
    scores: FoldScores, names: Sequence[str], control: str | None
) -> list[MethodScore]:
    """By data set, and then by method."""
    records = []
    for dataset, name in product(scores.datasets, names):
        folds = scores.of(dataset, name)
        gain, *_, p = (np.nan, np.nan) if control is None else scores.gain(dataset, name, control)
        deviation = float(folds.std(ddof=1)) if len(folds) > 1 else np.nan
        records.append(
            MethodScore(dataset, name, len(folds), float(folds.mean()), deviation, gain, p)
        )
    return records


def summarize_methods(scores: FoldScores, means: pd.DataFrame) -> list[MethodSummary]:
    if means.empty:
        return []
    ranks = mean_ranks(-scores.sign * means.to_numpy()).tolist()
    entry_of = {each.name: each.entry for each in scores.plan.methods}
    summaries = []
    for name, rank in zip(means.columns, ranks, strict=True):
        by_dataset = pd.DataFrame([scores.terms(each, name) for each in scores.datasets])
        error, bias, variance = by_dataset[["error", "corrected_bias", "corrected_variance"]].mean()
        parameters = scores.plan.provenance.parameters.get(entry_of[name], "")
        mean = float(means[name].mean())
        summaries.append(MethodSummary(name, mean, rank, error, bias, variance, parameters))
    return summaries


def fitting_seconds(results: Results) -> pd.DataFrame:
    """For each method, the median seconds of a fold, averaged over the data sets that have any."""
    names = [each.name for each in results.plan.methods]
    columns = ["fit_seconds", "fit_and_test_seconds"]
    by_dataset = pd.concat(pd.DataFrame(each.seconds, names, columns) for each in results.datasets)
    return by_dataset.groupby(level=0).mean().loc[results.plan.tabulated()].dropna(how="all")
