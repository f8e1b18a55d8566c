"""Bagged against single: each learner's gain, its bias and variance, and its gain by size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from bagwise.analysis.bias_variance import Decomposition
from bagwise.analysis.paired_tests import corrected_t_test, holm, paired_t_test, wilcoxon
from bagwise.analysis.size_law import FUMERA, law_through
from bagwise.arrays import Floats
from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.results import Results

Scores = Mapping[str, Floats]
"""For each data set, (entries, variants, folds): the folds that all compared entries have."""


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


@dataclass(frozen=True)
class SizeCurve:
    """A learner's mean gain over the data sets, at each of the sizes in `members`.

    `law` is `limit` − b/m through the smallest and the largest size, so the others test it.
    """

    learner: str
    members: list[int]
    gains: list[float]
    law: list[float]
    limit: float


def named_terms(single: Iterable[float], bagged: Iterable[float]) -> dict[str, float]:
    """The fields of `Terms`, from the decompositions of the single model and of the bag."""
    names = [prefix + name for prefix in ("", "bagged_") for name in Decomposition._fields]
    return dict(zip(names, [*single, *bagged], strict=True))


def pair_learners(
    results: Results, scores: Scores, learners: list[int], test_to_train: float
) -> list[Pairing]:
    """The single model against the largest bag, by data set and then by learner."""
    sign = 1 if results.metric.higher_is_better else -1
    pairings = []
    for found in (each for each in results.datasets if each.dataset.name in scores):
        for learner in learners:
            single, *_, bagged = scores[found.dataset.name][learner]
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
    adjusted = holm([pairing.p for pairing in pairings]).tolist()
    return [replace(each, holm_p=p) for each, p in zip(pairings, adjusted, strict=True)]


def size_curves(results: Results, scores: Scores, learners: list[int]) -> list[SizeCurve]:
    sizes, sign = results.plan.sizes, 1 if results.metric.higher_is_better else -1
    if len(sizes) == 1 or not scores:
        return []
    means = np.mean([each.mean(axis=2) for each in scores.values()], axis=0)
    curves = []
    for learner in learners:
        gains = (sign * (means[learner, 1:] - means[learner, 0])).tolist()
        law = law_through(sizes[0], gains[0], sizes[-1], gains[-1], shift=FUMERA)
        name = results.plan.learners[learner]
        curves.append(SizeCurve(name, sizes, gains, [law(m) for m in sizes], law.limit))
    return curves


def summarize_learners(pairings: list[Pairing], names: list[str]) -> list[LearnerSummary]:
    single, bagged, gains = (
        field_of(pairings, f, len(names)) for f in ("single", "bagged", "gain")
    )
    terms = {name: field_of(pairings, name, len(names)) for name in Terms.__dataclass_fields__}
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


def field_of(pairings: list[Pairing], name: str, n_learners: int) -> Floats:
    """(data sets, learners)."""
    return np.reshape([getattr(each, name) for each in pairings], (-1, n_learners))


def _terms(values: Floats) -> dict[str, float]:
    return dict(zip(Terms.__dataclass_fields__, values.tolist(), strict=True))


def _normalised_ranks(losses: Floats) -> Floats:
    n_datasets, n_learners = losses.shape
    if n_datasets == 0 or n_learners == 1:
        return np.full(n_learners, np.nan)
    return (mean_ranks(losses) - 1) / (n_learners - 1)
