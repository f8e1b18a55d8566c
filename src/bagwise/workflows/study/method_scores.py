"""The table of data sets by methods. A learner counts as two: single, and its largest bag."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import Decomposition
from bagwise.analysis.paired_tests import corrected_t_test
from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.gains import Scores
from bagwise.workflows.study.plan import METHODS, Plan
from bagwise.workflows.study.results import Results


class Column(NamedTuple):
    """A method's name, and its position among the entries and the variants."""

    name: str
    entry: int
    variant: int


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


def column_names(
    entries: Sequence[str], learners: Sequence[str], sizes: Sequence[int]
) -> list[str]:
    """Those that `compare` gives the rows of scores.csv."""
    bag = METHODS[1] + (f", {sizes[-1]}" if len(sizes) > 1 else "")
    suffixes = f" ({METHODS[0]})", f" ({bag})"
    return [name + end for name in entries for end in (suffixes if name in learners else [""])]


def columns_of(plan: Plan, entries: Sequence[int] | None = None) -> list[Column]:
    """The methods come first."""
    positions = range(len(plan.entries)) if entries is None else entries
    return [
        Column(name, entry, place * len(plan.sizes))
        for entry in sorted(positions, key=lambda entry: entry < len(plan.learners))
        for place, name in enumerate(column_names([plan.entries[entry]], plan.learners, plan.sizes))
    ]


def score_methods(
    results: Results, scores: Scores, control: str | None, test_to_train: float
) -> list[MethodScore]:
    """By data set, and then by method."""
    sign = 1 if results.metric.higher_is_better else -1
    records = []
    for dataset, found in scores.items():
        by_name = {name: found[e, v] for name, e, v in columns_of(results.plan, results.compared)}
        for name, folds in by_name.items():
            gain = p = np.nan
            if control is not None:
                gain, _, _, p = corrected_t_test(sign * (folds - by_name[control]), test_to_train)
            deviation = float(folds.std(ddof=1)) if len(folds) > 1 else np.nan
            mean = float(folds.mean())
            records.append(MethodScore(dataset, name, len(folds), mean, deviation, gain, p))
    return records


def mean_scores(records: Sequence[MethodScore]) -> pd.DataFrame:
    """A row a data set and a column a method."""
    datasets = list(dict.fromkeys(each.dataset for each in records))
    methods = list(dict.fromkeys(each.method for each in records))
    means = np.reshape([each.mean for each in records], (len(datasets), len(methods)))
    return pd.DataFrame(means, datasets, methods)


def summarize_methods(results: Results, means: pd.DataFrame) -> list[MethodSummary]:
    if means.empty:
        return []
    plan, sign = results.plan, -1 if results.metric.higher_is_better else 1
    ranks = mean_ranks(sign * means.to_numpy()).tolist()
    terms = [e.terms for e in results.datasets if e.dataset.name in means.index]
    terms = [each for each in terms if not np.isnan(each).all()] or terms
    summaries = []
    for (name, entry, variant), rank in zip(columns_of(plan, results.compared), ranks, strict=True):
        own = Decomposition(*np.mean(terms, axis=0)[entry, min(variant, 1)].tolist())
        parts = own.error, own.corrected_bias, own.corrected_variance
        parameters = plan.provenance.parameters.get(plan.entries[entry], "")
        summaries.append(MethodSummary(name, float(means[name].mean()), rank, *parts, parameters))
    return summaries


def fitting_seconds(results: Results) -> pd.DataFrame:
    """For each method, the median seconds of a fold, averaged over the data sets that have any."""
    rows = {}
    for name, entry, variant in columns_of(results.plan):
        times = np.array([each.seconds[entry, variant] for each in results.datasets])
        if (ran := ~np.isnan(times[:, 1])).any():
            rows[name] = times[ran].mean(axis=0)
    return pd.DataFrame(list(rows.values()), list(rows), ["fit_seconds", "fit_and_test_seconds"])
