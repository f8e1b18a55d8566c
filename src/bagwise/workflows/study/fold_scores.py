"""One metric's scores on the folds that all compared methods have, and the test of any two."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import Decomposition
from bagwise.analysis.paired_tests import MeanTest, confirmed_by_rows
from bagwise.arrays import Floats
from bagwise.validation.interval import paired_gain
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
        """What round-off is relative to. A numeric target may be of any size."""
        return (self.plan.is_regression and float(np.abs(scores).max())) or 1.0

    def gain(self, dataset: str, method: str, over: str) -> MeanTest:
        """By how much a method is better than another on one data set."""
        differences = self.sign * (self.of(dataset, method) - self.of(dataset, over))
        found = self._found[dataset]
        unit = self.unit(self.of(dataset, over))
        test = paired_gain(differences / unit, self._test_to_train, found.dataset.in_order)
        test = MeanTest(test.mean * unit, test.low * unit, test.high * unit, test.p)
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
