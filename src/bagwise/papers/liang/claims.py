"""The claims of Liang, Zhu and Zhang, and the rules that mark them."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from bagwise.analysis.paired_tests import tied_ranks
from bagwise.learners.registry import TWELVE
from bagwise.papers.claims import Claim, ClaimRules, Finding, mark
from bagwise.papers.liang.protocol import literal_stability
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import ALPHA

STABLE = ("naive-bayes", "knn")
BEST, WORST = ("mlp", "nbtree", "part"), ("oner", "stump")

Values = dict[str, float]  # By learner.


class Evidence:
    """A value for each learner, for each of the things that the claims speak of."""

    def __init__(self, study: Study) -> None:
        assert study.ranks is not None
        learners = study.learners
        self.bags = study.ranks.bagged
        self.p = {each.name: each.wilcoxon_p for each in learners}
        self.helped = {e.name for e in learners if e.wilcoxon_p < ALPHA and e.bagging_leads}
        self.gain = {each.name: 100 * each.gain for each in learners}
        self.ranks = {
            "bias": {each.name: each.robustness_by_bias for each in learners},
            "error": {each.name: each.robustness_by_error for each in learners},
            "variance": {each.name: each.stability for each in learners},
            "the variance of the error rate": literal_stability(study),
            "bagged": self.bags.mean_ranks,
        }


RULES = ClaimRules[Evidence]()


def check_claims(study: Study) -> list[Claim]:
    complete = {each.name for each in study.learners} == set(TWELVE) and not study.partial
    if complete and study.ranks is not None and not math.isnan(study.learners[0].bias):
        return RULES.check(Evidence(study))
    return RULES.not_tested(
        "It takes all twelve learners, finished on several data sets, and two repeats."
    )


def _claim_places(statement: str, names: Sequence[str], by: str, last: bool = False) -> None:
    """Add a claim that these learners rank first, or last."""
    count, partly = (
        ("two", "one of them takes one") if len(names) == 2 else ("three", "two of them do")
    )
    ranking = "among the bags" if by == "bagged" else f"by {by}"
    rule = (
        f"They take the {'last' if last else 'first'} {count} places {ranking}; partly if {partly}."
    )

    @RULES.add(statement, rule)
    def _at_end(evidence: Evidence) -> Finding:
        ranks = evidence.ranks[by]
        end = sorted(ranks, key=ranks.__getitem__, reverse=last)[: len(names)]
        places = _each(_places(ranks), names, "{:.0f}")
        measured = f"{'Last' if last else 'First'}: {_each(ranks, end)}. Places of 12: {places}."
        held = sum(_places(ranks, reverse=last)[name] <= len(names) for name in names)
        return measured, mark(held == len(names), 2 * held >= len(names))


@RULES.add(
    "Bagging beats the single model significantly for the ten learners other than naive "
    "Bayes and kNN (Table 1).",
    "Wilcoxon's p < 0.05, in bagging's favour, for all ten; partly for seven.",
)
def _wins(evidence: Evidence) -> Finding:
    missed = [name for name in TWELVE if name not in STABLE and name not in evidence.helped]
    but = f"; not for {_each(evidence.p, missed, 'p = {:.3f}')}" if missed else ""
    return f"Significant for {10 - len(missed)} of the 10{but}.", mark(not missed, len(missed) <= 3)


@RULES.add(
    "It does not for naive Bayes (p = 0.555) or kNN (p = 0.110).",
    "Wilcoxon's test finds neither a win nor a loss for both; partly for one.",
)
def _no_wins(evidence: Evidence) -> Finding:
    held = sum(evidence.p[name] >= ALPHA for name in STABLE)
    return f"{_each(evidence.p, STABLE, 'p = {:.3f}')}.", mark(held == 2, held == 1)


@RULES.add(
    "RandomTree gains most (Figure 3).",
    "Its mean gain is positive and the largest; partly if it is among the three largest.",
)
def _gains_most(evidence: Evidence) -> Finding:
    order = sorted(evidence.gain, key=lambda name: -evidence.gain[name])
    measured = f"The largest gains, in points: {_each(evidence.gain, order[:3])}."
    place = _places(evidence.gain, reverse=True)["random-tree"]
    gains = evidence.gain["random-tree"] > 0
    return measured, mark(gains and place == 1, gains and place <= 3)


@RULES.add("RandomTree gains nearly 6 points.", "Its mean gain is 5 to 7 points; partly 4 to 8.")
def _gains_six(evidence: Evidence) -> Finding:
    gain = evidence.gain["random-tree"]
    return f"{gain:.2f} points.", mark(abs(gain - 6) <= 1, abs(gain - 6) <= 2)


@RULES.add(
    "Naive Bayes and kNN gain almost nothing.",
    "Both gain or lose under 0.5 points; partly if one does.",
)
def _no_gain(evidence: Evidence) -> Finding:
    held = sum(abs(evidence.gain[name]) < 0.5 for name in STABLE)
    return f"In points: {_each(evidence.gain, STABLE)}.", mark(held == 2, held == 1)


@RULES.add(
    "MLP and SVM gain more than kNN and naive Bayes.",
    "Each has a gain, and a larger one than both; partly if one has.",
)
def _strong_gain_more(evidence: Evidence) -> Finding:
    gain, strong = evidence.gain, ("mlp", "svm")
    held = sum(gain[name] > max(0, *(gain[each] for each in STABLE)) for name in strong)
    return f"In points: {_each(gain, strong + STABLE)}.", mark(held == 2, held == 1)


@RULES.add(
    "The gains agree with Breiman's theory: unstable learners gain more.",
    "The rank by variance and the gain correlate by at least 0.7; partly 0.5.",
)
def _unstable_gain(evidence: Evidence) -> Finding:
    rho = _spearman(evidence.ranks["variance"], evidence.gain)
    literal = _spearman(evidence.ranks["the variance of the error rate"], evidence.gain)
    measured = f"Spearman's correlation is {rho:.2f} ({literal:.2f} by Definition 2 as written)."
    return measured, mark(rho >= 0.7, rho >= 0.5)


_claim_places(
    "MLP and SVM are the most robust, by bias as Figure 2 plots it.", ("mlp", "svm"), "bias"
)

_claim_places(
    "MLP and SVM are the most robust, by error as Definition 1 has it.", ("mlp", "svm"), "error"
)

_claim_places(
    "Naive Bayes and SVM are the most stable (Figure 2).", ("naive-bayes", "svm"), "variance"
)

_claim_places(
    "Naive Bayes and SVM are the most stable, as Definition 2 is written.",
    ("naive-bayes", "svm"),
    "the variance of the error rate",
)


@RULES.add(
    "MLP is like kNN in variance, and SVM like naive Bayes, but each is the more robust.",
    "Stability within 0.15 and a better rank by bias, in both pairs; partly in one.",
)
def _alike_but_stronger(evidence: Evidence) -> Finding:
    bias, variance = evidence.ranks["bias"], evidence.ranks["variance"]
    pairs = [("mlp", "knn"), ("svm", "naive-bayes")]
    held = sum(abs(variance[a] - variance[b]) <= 0.15 and bias[a] < bias[b] for a, b in pairs)
    names = [name for pair in pairs for name in pair]
    measured = f"Stability: {_each(variance, names)}. Robustness: {_each(bias, names)}."
    return measured, mark(held == 2, held == 1)


_claim_places(
    "MLP, NBTree and PART are the group of the most robust learners (Conclusions). This and "
    "the claim for SVM cannot both hold by the same measure.",
    BEST,
    "error",
)

_claim_places("OneR and the stump are the weakest learners.", WORST, "error", last=True)

_claim_places("Bagged MLP, NBTree and PART rank best (Figure 4).", BEST, "bagged")

_claim_places("Bagged OneR and the bagged stump rank worst.", WORST, "bagged", last=True)


@RULES.add(
    "These two groups of bags differ significantly.",
    "Nemenyi's test separates all six pairs, the right way round; partly three.",
)
def _groups_differ(evidence: Evidence) -> Finding:
    bags, ranks = evidence.bags, evidence.ranks["bagged"]
    held = sum(ranks[a] < ranks[b] and bags.differ(a, b) for a, b in product(BEST, WORST))
    gap = min(ranks[b] - ranks[a] for a, b in product(BEST, WORST))
    measured = (
        f"{held} of the 6 pairs differ. The smallest gap is {gap:.2f} ranks, and the critical "
        f"difference {bags.critical_difference:.2f}."
    )
    return measured, mark(held == 6, held >= 3)


@RULES.add(
    "A learner's robustness predicts the rank of its bag (the main conclusion).",
    "Robustness by error and by bias both correlate with the bag's mean rank by at least 0.7; "
    "partly if both reach 0.5.",
)
def _robustness_predicts(evidence: Evidence) -> Finding:
    error, bias = (
        _spearman(evidence.ranks[by], evidence.ranks["bagged"]) for by in ("error", "bias")
    )
    measured = f"Spearman's correlation is {error:.2f} by error and {bias:.2f} by bias."
    return measured, mark(error >= 0.7 and bias >= 0.7, error >= 0.5 and bias >= 0.5)


@RULES.add(
    "A good bag needs both stability and robustness (Abstract).",
    "The three best bags have learners among the first six both by bias and by variance; partly if "
    "two of them do.",
)
def _needs_both(evidence: Evidence) -> Finding:
    # Bias and variance add up to the error, so a correlation with it would show nothing.
    bias, variance = (_places(evidence.ranks[by]) for by in ("bias", "variance"))
    best = list(evidence.ranks["bagged"])[:3]
    places = ", ".join(f"{name} ({bias[name]} and {variance[name]})" for name in best)
    held = sum(max(bias[name], variance[name]) <= 6 for name in best)
    return f"Their places by bias and by variance: {places}.", mark(held == 3, held == 2)


def _places(values: Values, *, reverse: bool = False) -> dict[str, int]:
    """Places from 1, smallest first. Tied learners get the worst of the places that they share."""
    signed = np.array([*values.values()]) * (-1 if reverse else 1)
    return dict(zip(values, (signed <= signed[:, None]).sum(axis=1).tolist(), strict=True))


def _spearman(first: Values, second: Values) -> float:
    ranks = [tied_ranks(np.array([each[name] for name in TWELVE])) for each in (first, second)]
    with np.errstate(invalid="ignore"):  # All tied: NaN, which meets no rule.
        return np.asarray(np.corrcoef(ranks)).item(0, 1)


def _each(values: Mapping[str, float], names: Sequence[str], form: str = "{:.2f}") -> str:
    return ", ".join(f"{name} ({form.format(values[name])})" for name in names)
