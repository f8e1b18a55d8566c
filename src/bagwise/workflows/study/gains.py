"""The gain of bagging: a learner's bag paired with its single model, on and across data sets."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from bagwise.analysis.bias_variance import Decomposition
from bagwise.analysis.paired_tests import holm, paired_t_test, wilcoxon
from bagwise.analysis.size_law import FUMERA, law_through
from bagwise.workflows.compare.rank_tests import mean_ranks
from bagwise.workflows.study.fold_scores import FoldScores

_RANKED_BY = {
    "robustness_by_bias": "corrected_bias",
    "robustness_by_error": "error",
    "stability": "corrected_variance",
}


@dataclass(frozen=True)
class ErrorTerms:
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
class Pairing(ErrorTerms):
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
class LearnerSummary(ErrorTerms):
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
class GainCurve:
    """A learner's mean gain over the data sets, at each of the sizes in `members`.

    `law` is `limit` − b/m through the smallest and the largest size, so the others test it.
    """

    learner: str
    members: list[int]
    gains: list[float]
    law: list[float]
    limit: float


def named_terms(single: Iterable[float], bagged: Iterable[float]) -> dict[str, float]:
    """The fields of `ErrorTerms`, from the decompositions of the single model and of the bag."""
    names = [prefix + name for prefix in ("", "bagged_") for name in Decomposition._fields]
    return dict(zip(names, [*single, *bagged], strict=True))


def pair_learners(scores: FoldScores, learners: Sequence[str]) -> list[Pairing]:
    """The single model against the largest bag, by data set and then by learner."""
    pairings = []
    for dataset, learner in product(scores.datasets, learners):
        single, *_, bag = scores.plan.names_of(learner)
        test = scores.gain(dataset, bag, single)
        pairing = Pairing(
            **named_terms(scores.terms(dataset, single), scores.terms(dataset, bag)),
            dataset=dataset,
            learner=learner,
            folds=len(scores.of(dataset, single)),
            single=float(scores.of(dataset, single).mean()),
            bagged=float(scores.of(dataset, bag).mean()),
            gain=test.mean,
            gain_interval=test.interval,
            p=test.p,
            holm_p=test.p,
        )
        pairings.append(pairing)
    adjusted = holm([pairing.p for pairing in pairings]).tolist()
    return [replace(each, holm_p=p) for each, p in zip(pairings, adjusted, strict=True)]


def gain_curves(scores: FoldScores, learners: Sequence[str]) -> list[GainCurve]:
    sizes, curves = scores.plan.sizes, []
    for name in learners if len(sizes) > 1 else ():
        means = scores.means(scores.plan.names_of(name)).mean().to_numpy()
        gains = (scores.sign * (means[1:] - means[0])).tolist()
        law = law_through(sizes[0], gains[0], sizes[-1], gains[-1], shift=FUMERA)
        curves.append(GainCurve(name, sizes, gains, [law(m) for m in sizes], law.limit))
    return curves


def summarize_learners(
    scores: FoldScores, pairings: list[Pairing], names: Sequence[str]
) -> list[LearnerSummary]:
    if not pairings:
        return []
    rows = pd.DataFrame(map(vars, pairings))
    means = rows.groupby("learner")[[*ErrorTerms.__dataclass_fields__, "single", "bagged"]].mean()
    for field, term in _RANKED_BY.items():
        losses = rows.pivot(index="dataset", columns="learner", values=term).dropna().to_numpy()
        can_rank = len(losses) and len(names) > 1
        means[field] = (mean_ranks(losses) - 1) / (len(names) - 1) if can_rank else np.nan
    gains = np.reshape(rows["gain"].to_numpy(), (-1, len(names))).T
    singles = np.reshape(rows["single"].to_numpy(), (-1, len(names)))
    units = np.array([scores.unit(each) for each in singles])
    signed = [wilcoxon(each, scale=units) for each in gains]
    adjusted = holm([test.p for test in signed]).tolist()
    summaries = []
    for index, (name, test) in enumerate(zip(names, signed, strict=True)):
        # Data sets are independent, so the plain test is right. A single one is tested by folds.
        mean, low, high, _ = paired_t_test(gains[index], scale=float(units.max()))
        summary = LearnerSummary(
            **{str(field): float(means[field][name]) for field in means},
            name=name,
            gain=mean,
            gain_interval=(low, high) if gains.shape[1] > 1 else pairings[index].gain_interval,
            wins=test.wins,
            ties=test.ties,
            losses=test.losses,
            wilcoxon_p=test.p,
            holm_p=adjusted[index],
            bagging_leads=test.r_plus > test.r_minus,
        )
        summaries.append(summary)
    return summaries


def as_frame(records: list[LearnerSummary] | list[Pairing]) -> pd.DataFrame:
    """A row a record, with the interval in two columns and the terms last."""
    frame = pd.DataFrame(map(asdict, records))
    if records:
        index = list(frame).index("gain_interval")
        low, high = np.transpose(frame.pop("gain_interval").tolist())
        frame.insert(index, "gain_high", high)
        frame.insert(index, "gain_low", low)
    return frame[sorted(frame.columns, key=lambda name: name in ErrorTerms.__dataclass_fields__)]
