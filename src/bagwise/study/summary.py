"""What a study's scores say: bagged against single, bias and variance, and the learners' ranks."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.analysis.bias_variance import Decomposition
from bagwise.analysis.metrics import metric_named
from bagwise.analysis.paired_tests import corrected_t_test, holm, paired_t_test, wilcoxon
from bagwise.arrays import Floats
from bagwise.comparison.compare import Comparison, compare_scores
from bagwise.comparison.rank_tests import mean_ranks
from bagwise.errors import check_choice, quoted
from bagwise.study.plan import T_TESTS
from bagwise.study.results import DatasetResults, Results

ALPHA = 0.05


@dataclass(frozen=True)
class Terms:
    """The error rate and its two parts, of the single model and of the bag.

    The corrected parts allow for the number of repeats.
    """

    error: float
    bias: float
    variance: float
    bagged_error: float
    bagged_bias: float
    bagged_variance: float
    corrected_bias: float
    corrected_variance: float
    bagged_corrected_bias: float
    bagged_corrected_variance: float


@dataclass(frozen=True)
class Pairing(Terms):
    """One learner on one data set. `holm_p` allows for all the pairings of the study."""

    dataset: str
    learner: str
    folds: int
    single: float
    bagged: float
    gain: float
    gain_interval: tuple[float, float]
    p: float
    holm_p: float


@dataclass(frozen=True)
class LearnerSummary(Terms):
    """One learner, over the data sets. `holm_p` allows for all the learners.

    Robustness and stability are the single model's mean ranks by corrected bias, error and
    corrected variance, scaled so that 0 is first on every data set and 1 is last on every one.
    """

    name: str
    single: float
    bagged: float
    gain: float
    gain_interval: tuple[float, float]
    wins: int
    ties: int
    losses: int
    wilcoxon_p: float
    holm_p: float
    bagging_leads: bool  # The side that the signed ranks favour.
    robustness_by_bias: float
    robustness_by_error: float
    stability: float


class Ranks(NamedTuple):
    single: Comparison
    bagged: Comparison


@dataclass(frozen=True, eq=False)
class Summary:
    """A number that the study is too small to give is NaN, and `ranks` is then None."""

    results: Results
    t_test: str
    datasets: list[str]
    learners: list[LearnerSummary]
    pairings: list[Pairing]
    ranks: Ranks | None
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        results = self.results
        return asdict(results.plan.settings) | {
            "t_test": self.t_test,
            "cells": results.plan.cells,
            "finished": results.finished,
            "partial": results.partial,
            "failures": [each._asdict() for each in results.failures],
            "datasets": self.datasets,
            "learners": [_named_first(each) for each in self.learners],
            "pairings": [_named_first(each) for each in self.pairings],
            "ranks": self.ranks and {k: each.to_dict() for k, each in self.ranks._asdict().items()},
            "warnings": self.warnings,
        }


def summarize(results: Results, t_test: str = defaults.T_TEST) -> Summary:
    """Compare the learners on the folds that all of them have finished."""
    check_choice("t-test", t_test, T_TESTS)
    plan = results.plan
    names = [plan.learners[learner] for learner in results.compared]
    higher = metric_named(plan.settings.metric).higher_is_better
    test_to_train = 1 / (plan.settings.folds - 1) if t_test == "corrected" else 0.0
    found = {each.dataset.name: _pair(results, each, test_to_train) for each in results.datasets}
    grid = {dataset: row for dataset, row in found.items() if row}
    pairings = [pairing for row in grid.values() for pairing in row]
    adjusted = holm([pairing.p for pairing in pairings]).tolist()
    pairings = [replace(each, holm_p=p) for each, p in zip(pairings, adjusted, strict=True)]

    ranks = None
    if len(grid) > 1 and len(names) > 1:
        frames = (
            pd.DataFrame(_field(pairings, method, len(names)), list(grid), names)
            for method in Ranks._fields
        )
        ranks = Ranks(*(compare_scores(frame, higher_is_better=higher) for frame in frames))
    learners = _learners(pairings, names) if pairings else []
    warnings = _warnings(results, list(grid), names)
    warnings += ranks.bagged.warnings if ranks else []
    return Summary(results, t_test, list(grid), learners, pairings, ranks, warnings)


def named_terms(single: Iterable[float], bagged: Iterable[float]) -> dict[str, float]:
    """The fields of `Terms`, from the decompositions of the single model and of the bag."""
    names = [prefix + name for prefix in ("", "bagged_") for name in Decomposition._fields]
    return dict(zip(names, [*single, *bagged], strict=True))


def fewest_datasets(n_learners: int) -> int:
    """How many the signed-ranks test needs to pass Holm's correction: N wins give p = 2 / 2^N."""
    return math.floor(math.log2(2 * n_learners / ALPHA)) + 1


def as_frame(records: list[LearnerSummary] | list[Pairing]) -> pd.DataFrame:
    """A row a record, with the interval in two columns."""
    frame = pd.DataFrame(map(_named_first, records))
    if records:
        index = list(frame).index("gain_interval")
        low, high = np.transpose(frame.pop("gain_interval").tolist())
        frame.insert(index, "gain_high", high)
        frame.insert(index, "gain_low", low)
    return frame


def _pair(results: Results, found: DatasetResults, test_to_train: float) -> list[Pairing]:
    scores = found.scores[results.compared]
    scores = scores[:, :, ~np.isnan(scores).any(axis=(0, 1))]
    if scores.size == 0:
        return []
    sign = 1 if metric_named(results.plan.settings.metric).higher_is_better else -1
    pairings = []
    for learner, (single, bagged) in zip(results.compared, scores, strict=True):
        test = corrected_t_test(sign * (bagged - single), test_to_train)
        pairing = Pairing(
            **named_terms(*found.terms[learner].tolist()),
            dataset=found.dataset.name,
            learner=results.plan.learners[learner],
            folds=len(single),
            single=float(single.mean()),
            bagged=float(bagged.mean()),
            gain=test.mean,
            gain_interval=test.interval,
            p=test.p,
            holm_p=test.p,
        )
        pairings.append(pairing)
    return pairings


def _learners(pairings: list[Pairing], names: list[str]) -> list[LearnerSummary]:
    single, bagged, gains = (_field(pairings, f, len(names)) for f in ("single", "bagged", "gain"))
    terms = {name: _field(pairings, name, len(names)) for name in Terms.__dataclass_fields__}
    decomposed = ~np.isnan(terms["bias"]).any(axis=1)
    terms = {name: values[decomposed] for name, values in terms.items()}
    means = np.mean(list(terms.values()), axis=1) if decomposed.any() else None
    ranked = ("corrected_bias", "error", "corrected_variance")
    by_bias, by_error, by_variance = (_normalised_ranks(terms[name]) for name in ranked)
    signed = [wilcoxon(column) for column in gains.T]
    adjusted = holm([test.p for test in signed])
    summaries = []
    for index, (name, test) in enumerate(zip(names, signed, strict=True)):
        # Data sets are independent, so the plain test is right across them. One has only its folds.
        across = paired_t_test(gains[:, index])
        summary = LearnerSummary(
            **_terms(np.full(len(terms), np.nan) if means is None else means[:, index]),
            name=name,
            single=float(single[:, index].mean()),
            bagged=float(bagged[:, index].mean()),
            gain=across.mean,
            gain_interval=across[1:3] if len(gains) > 1 else pairings[index].gain_interval,
            wins=test.wins,
            ties=test.ties,
            losses=test.losses,
            wilcoxon_p=test.p,
            holm_p=float(adjusted[index]),
            bagging_leads=test.r_plus > test.r_minus,
            robustness_by_bias=float(by_bias[index]),
            robustness_by_error=float(by_error[index]),
            stability=float(by_variance[index]),
        )
        summaries.append(summary)
    return summaries


def _field(pairings: list[Pairing], name: str, n_learners: int) -> Floats:
    """(data sets, learners)."""
    return np.reshape([getattr(each, name) for each in pairings], (-1, n_learners))


def _terms(values: Floats) -> dict[str, float]:
    return dict(zip(Terms.__dataclass_fields__, values.tolist(), strict=True))


def _normalised_ranks(losses: Floats) -> Floats:
    n_datasets, n_learners = losses.shape
    if n_datasets == 0 or n_learners == 1:
        return np.full(n_learners, np.nan)
    return (mean_ranks(losses) - 1) / (n_learners - 1)


def _named_first(record: Terms) -> dict[str, Any]:
    values = asdict(record)
    terms = {name: values.pop(name) for name in Terms.__dataclass_fields__}
    return values | terms


def _warnings(results: Results, datasets: list[str], learners: list[str]) -> list[str]:
    plan, warnings = results.plan, []
    if results.partial:
        warnings.append(
            f"This study is partial: {results.finished:,} of {plan.cells:,} cells are finished. "
            "Only folds that every compared learner has finished count, and the rest can "
            "overturn any conclusion."
        )
    left_out = [name for name in plan.learners if name not in learners]
    left_out += [each.name for each in plan.datasets if each.name not in datasets]
    if left_out:
        warnings.append(f"Left out for lack of scores: {quoted(left_out)}.")
    undefined = [
        each.dataset.name for each in results.datasets if np.isnan(each.scores[each.finished]).any()
    ]
    if undefined:
        warnings.append(
            f"Some folds of {quoted(undefined)} have no score, because they test only one class "
            "or only rows of weight 0. They are left out; fewer folds would avoid it."
        )
    if len(datasets) > 1 and len(datasets) < (needed := fewest_datasets(len(learners))):
        warnings.append(
            f"Across {len(datasets)} data sets, no gain can be significant by the signed-ranks "
            f"test with Holm's correction. That takes {needed}, so go by the tests on each one."
        )
    return warnings
