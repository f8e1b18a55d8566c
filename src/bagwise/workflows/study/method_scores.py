"""The table of data sets by methods, and each method's means over the data sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.fold_scores import FoldScores
from bagwise.workflows.study.results import Results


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
    names, columns = (
        [each.name for each in results.plan.methods],
        ["fit_seconds", "fit_and_test_seconds"],
    )
    by_dataset = pd.concat(pd.DataFrame(each.seconds, names, columns) for each in results.datasets)
    return by_dataset.groupby(level=0).mean().loc[results.plan.tabulated()].dropna(how="all")
