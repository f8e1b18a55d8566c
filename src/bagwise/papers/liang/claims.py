"""The claims of Liang, Zhu and Zhang, and the rules that mark them."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from bagwise.analysis.paired_tests import tied_ranks
from bagwise.learners.registry import TWELVE
from bagwise.papers.claims import Claim, ClaimRules, Finding, mark
from bagwise.papers.liang.evidence import LITERAL, STABLE, Evidence, Values
from bagwise.papers.liang.protocol import by_dataset
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import ALPHA

BEST, WORST = ("mlp", "nbtree", "part"), ("oner", "stump")
_ALIKE = (("mlp", "knn"), ("svm", "naive-bayes"))
RULES = ClaimRules[Evidence](Evidence.resampled, Evidence.with_their_gains)


def check_claims(study: Study) -> list[Claim]:
    complete = {each.name for each in study.learners} == set(TWELVE) and not study.partial
    if complete and study.ranks is not None and not math.isnan(study.learners[0].bias):
        return RULES.check(Evidence.of(by_dataset(study)))
    return RULES.not_tested(
        "It takes all twelve learners, finished on several data sets, and two repeats."
    )


def _claim_places(statement: str, names: Sequence[str], by: str, last: bool = False) -> None:
    """Add a claim that these learners rank first, or last.

    One place is allowed for noise: another choice of data sets often swaps close neighbours.
    """
    end = f"{'last' if last else 'first'} {len(names) + 1}"
    ranking = "among the bags" if by == "bagged" else f"by {by}"
    rule = f"They are in the {end} places {ranking}; partly if all but one are."

    @RULES.add(statement, rule, lambda evidence: evidence.with_places(by, names, last))
    def _at_end(evidence: Evidence) -> Finding:
        ranks = evidence.means[by]
        found = sorted(ranks, key=ranks.__getitem__, reverse=last)[: len(names)]
        places = _each(_places(ranks), names, "{:.0f}")
        measured = f"{'Last' if last else 'First'}: {_each(ranks, found)}. Places of 12: {places}."
        held = sum(_places(ranks, reverse=last)[name] <= len(names) + 1 for name in names)
        return measured, mark(held == len(names), held == len(names) - 1)


@RULES.add(
    "Bagging beats the single model significantly for the ten learners other than naive "
    "Bayes and kNN (Table 1).",
    "Wilcoxon's p < 0.05, in bagging's favour, for all ten; partly for seven.",
    theirs=True,
)
def _wins(evidence: Evidence) -> Finding:
    p = {name: test.p for name, test in evidence.tests.items()}
    helped = [name for name, t in evidence.tests.items() if t.p < ALPHA and t.r_plus > t.r_minus]
    missed = [name for name in TWELVE if name not in STABLE and name not in helped]
    but = f"; not for {_each(p, missed, 'p = {:.3f}')}" if missed else ""
    return f"Significant for {10 - len(missed)} of the 10{but}.", mark(not missed, len(missed) <= 3)


@RULES.add(
    "It does not for naive Bayes (p = 0.555) or kNN (p = 0.110).",
    "Wilcoxon's test finds neither a win nor a loss for both; partly for one.",
    theirs=True,
)
def _no_wins(evidence: Evidence) -> Finding:
    p = {name: evidence.tests[name].p for name in STABLE}
    held = sum(each >= ALPHA for each in p.values())
    return f"{_each(p, STABLE, 'p = {:.3f}')}.", mark(held == 2, held == 1)


@RULES.add(
    "RandomTree gains most (Figure 3).",
    "Its mean gain is positive and the largest; partly if it is among the three largest.",
)
def _gains_most(evidence: Evidence) -> Finding:
    gain = evidence.means["gain"]
    place = _places(gain, reverse=True)["random-tree"]
    measured = f"The largest gains, in points: {_each(gain, evidence.order('gain')[:-4:-1])}."
    return measured, mark(place == 1, place <= 3) if gain["random-tree"] > 0 else "not reproduced"


@RULES.add("RandomTree gains nearly 6 points.", "Its mean gain is 5 to 7 points; partly 4 to 8.")
def _gains_six(evidence: Evidence) -> Finding:
    gain = evidence.means["gain"]["random-tree"]
    return f"{gain:.2f} points.", mark(abs(gain - 6) <= 1, abs(gain - 6) <= 2)


@RULES.add(
    "Naive Bayes and kNN gain almost nothing.",
    "Both gain or lose under 0.5 points; partly if one does.",
)
def _no_gain(evidence: Evidence) -> Finding:
    held = sum(abs(evidence.means["gain"][name]) < 0.5 for name in STABLE)
    return f"In points: {_each(evidence.means['gain'], STABLE)}.", mark(held == 2, held == 1)


@RULES.add(
    "MLP and SVM gain more than kNN and naive Bayes.",
    "Each has a gain, and a larger one than both; partly if one has.",
)
def _strong_gain_more(evidence: Evidence) -> Finding:
    gain, strong = evidence.means["gain"], ("mlp", "svm")
    held = sum(gain[name] > max(0, *(gain[each] for each in STABLE)) for name in strong)
    return f"In points: {_each(gain, strong + STABLE)}.", mark(held == 2, held == 1)


@RULES.add(
    "The gains agree with Breiman's theory: unstable learners gain more.",
    "The rank by variance and the gain correlate by at least 0.7; partly 0.5.",
    lambda evidence: evidence.with_places("variance", evidence.order("gain")),
)
def _unstable_gain(evidence: Evidence) -> Finding:
    rho = _spearman(evidence.means["variance"], evidence.means["gain"])
    literal = _spearman(evidence.means[LITERAL], evidence.means["gain"])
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
    LITERAL,
)


@RULES.add(
    "MLP is like kNN in variance, and SVM like naive Bayes, but each is the more robust.",
    "Stability within 0.15 and a better rank by bias, in both pairs; partly in one.",
    lambda e: e.with_places("bias", ("mlp", "svm")).with_means(
        "variance", {name: e.means["variance"][other] for name, other in _ALIKE}
    ),
)
def _alike_but_stronger(evidence: Evidence) -> Finding:
    bias, variance = evidence.means["bias"], evidence.means["variance"]
    held = sum(abs(variance[a] - variance[b]) <= 0.15 and bias[a] < bias[b] for a, b in _ALIKE)
    names = [name for pair in _ALIKE for name in pair]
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
    lambda evidence: evidence.with_places("bagged", BEST).with_places("bagged", WORST, last=True),
    theirs=True,
)
def _groups_differ(evidence: Evidence) -> Finding:
    ranks, needed = evidence.means["bagged"], evidence.critical_difference
    gaps = [ranks[b] - ranks[a] for a, b in product(BEST, WORST)]
    held, gap = sum(each > needed for each in gaps), min(gaps)
    measured = (
        f"{held} of the 6 pairs differ. The smallest gap is {gap:.2f} ranks, and the critical "
        f"difference {needed:.2f}."
    )
    return measured, mark(held == 6, held >= 3)


@RULES.add(
    "A learner's robustness predicts the rank of its bag (the main conclusion).",
    "Robustness by error and by bias both correlate with the bag's mean rank by at least 0.7; "
    "partly if both reach 0.5.",
    lambda e: e.with_places("error", e.order("bagged")).with_places("bias", e.order("bagged")),
)
def _robustness_predicts(evidence: Evidence) -> Finding:
    error, bias = (
        _spearman(evidence.means[by], evidence.means["bagged"]) for by in ("error", "bias")
    )
    measured = f"Spearman's correlation is {error:.2f} by error and {bias:.2f} by bias."
    return measured, mark(error >= 0.7 and bias >= 0.7, error >= 0.5 and bias >= 0.5)


@RULES.add(
    "A good bag needs both stability and robustness (Abstract).",
    "The three best bags have learners among the first six both by bias and by variance; partly if "
    "two of them do.",
    lambda e: e.with_places("variance", e.order("bagged")).with_places("bias", e.order("bagged")),
)
def _needs_both(evidence: Evidence) -> Finding:
    # Bias and variance add up to the error, so a correlation with it would show nothing.
    bias, variance = (_places(evidence.means[by]) for by in ("bias", "variance"))
    best = evidence.order("bagged")[:3]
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
