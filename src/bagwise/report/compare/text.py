"""The verdict of a comparison of methods."""

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.option_names import worded
from bagwise.report.render import text
from bagwise.workflows.compare.compare import Comparison, Pair


def rank_summary(comparison: Comparison) -> str:
    """The verdict of Friedman's test and of the post-hoc test."""
    chi2, f, p = comparison.friedman
    ranks, by_nemenyi = comparison.mean_ranks, comparison.post_hoc == "nemenyi"
    statistics = f"Friedman χ² = {chi2:.2f}, Iman-Davenport F = {f:.2f}, {text.p_phrase(p)}"
    any_differ = [list(ranks)] != comparison.groups
    if p >= comparison.alpha and not any_differ:
        return f"No difference between the methods is shown ({statistics})."
    overall = "The methods differ" if p < comparison.alpha else "Mean ranks show no difference"
    test = "Pairs are tested by Wilcoxon's signed ranks with Holm's correction"
    test += f" at the {comparison.alpha:g} level."
    if by_nemenyi:
        test = f"Nemenyi's critical difference at the {comparison.alpha:g} level is "
        test += f"{comparison.critical_difference:.2f} ranks."

    leaders = [name for name, rank in ranks.items() if rank == min(ranks.values())]
    lead, be = ("ranks first", "is") if len(leaders) == 1 else ("share the first place", "are")
    # The signed ranks weigh the sizes of the differences, and may favour the worse mean rank.
    ahead = {
        pair[:2]
        for pair in comparison.pairs
        if pair.a in leaders and (by_nemenyi or _leads(comparison, pair))
    }
    beaten = [
        name
        for name in ranks
        if all((each, name) in ahead and comparison.differ(each, name) for each in leaders)
    ]
    if not any_differ:
        outcome = f"but no two methods {'are that far apart' if by_nemenyi else 'differ'}"
    elif not beaten:
        outcome = f"but {be} not significantly better than any other"
    elif len(beaten) + len(leaders) == len(ranks):
        outcome = f"and {be} significantly better than every other method"
    else:
        outcome = f"and {be} significantly better than {text.listed(beaten)}"
    return f"{overall} ({statistics}). {test} {text.listed(leaders)} {lead}, {outcome}."


def comparison_notes(comparison: Comparison) -> list[str]:
    """Where the two post-hoc tests disagree, and which of them the groups follow."""
    if not comparison.notes:
        return []
    if comparison.post_hoc == "holm":
        return [*comparison.notes, "The groups follow Holm's correction."]
    advice = "It depends on the other methods in the table; see --post-hoc holm."
    return [*comparison.notes, worded(f"The groups follow Nemenyi's test. {advice}")]


def _leads(comparison: Comparison, pair: Pair) -> bool:
    a, b = (comparison.scores[name].to_numpy() for name in pair[:2])
    test = wilcoxon(a - b if comparison.higher_is_better else b - a, scale=abs(a))
    return test.r_plus > test.r_minus
