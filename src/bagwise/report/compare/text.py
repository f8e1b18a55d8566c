"""A comparison of methods in words: its verdict, and its tables with their captions."""

import math

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.report.compare import grids
from bagwise.report.render import text
from bagwise.report.render.grid import Grid
from bagwise.workflows.compare.compare import Comparison, Pair

_ROWS_IN_TERMINAL = 28  # All the pairs of eight methods.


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


def comparison_scope(comparison: Comparison) -> str:
    direction = "Higher" if comparison.higher_is_better else "Lower"
    size = f"{len(comparison.mean_ranks)} methods on {comparison.datasets:,} data sets"
    return f"{size}. {direction} scores are better, and rank 1 is the best."


def comparison_notes(comparison: Comparison) -> list[str]:
    """Where the two post-hoc tests disagree, and which of them the groups follow."""
    if not comparison.notes:
        return []
    if comparison.post_hoc == "holm":
        return [*comparison.notes, "The groups follow Holm's correction."]
    advice = "It depends on the other methods in the table; see `bagwise compare --post-hoc holm`."
    return [*comparison.notes, f"The groups follow Nemenyi's test. {advice}"]


def comparison_tables(comparison: Comparison) -> dict[str, tuple[Grid, str]]:
    """The tests' tables with their captions, by the stems of their file names."""
    test = (
        "Nemenyi's test"
        if comparison.post_hoc == "nemenyi"
        else "Wilcoxon's test with Holm's correction"
    )
    level = f"at the {comparison.alpha:g} level"
    records = "W/T/L counts the first method's wins, ties and losses."
    tables = {
        "ranks": (
            grids.rank_grid(comparison),
            f"Mean ranks on {comparison.datasets:,} data sets. Methods that share a letter do not "
            f"differ by {test} {level}.",
        )
    }
    pairs = grids.pair_grid(comparison)
    tables["pairs"] = (
        pairs,
        "Pairs that differ by Wilcoxon's signed ranks, after Holm's correction: "
        f"{len(pairs.strong)} of {len(pairs.rows)}. {records}",
    )
    if comparison.control is not None:
        against = grids.control_grid(comparison)
        tables["control"] = (
            against,
            f"Methods that differ from {comparison.control} by Wilcoxon's signed ranks {level}: "
            f"{len(against.strong)} of {len(against.rows)}. Holm's correction is over these "
            f"comparisons alone. {records}",
        )
    caption = (
        "The mean by which the first method is better, with a t interval across the data sets that "
        "is not corrected for the number of pairs."
    )
    if not all(math.isfinite(each.gain_interval[0]) for each in comparison.differences):
        caption += " Where the gain is the same on every data set, no interval can be given."
    tables["differences"] = grids.difference_grid(comparison), caption
    if comparison.rope is not None:
        tables["bayesian"] = (
            grids.bayesian_grid(comparison),
            "The Bayesian signed-rank test: the probabilities that the first method is better by "
            f"more than {comparison.rope:g}, equivalent, or worse by more than that.",
        )
    return tables


def comparison_text(comparison: Comparison) -> str:
    parts = [comparison_scope(comparison), rank_summary(comparison)]
    if notes := comparison_notes(comparison):
        parts.append(" ".join(["Note:", *notes]))
    parts = [text.paragraph(each) for each in parts]
    for name, (grid, caption) in comparison_tables(comparison).items():
        shown = grid.rows if name in ("ranks", "control") else grid.rows[:_ROWS_IN_TERMINAL]
        parts += [text.paragraph(caption), text.table(grid._replace(rows=shown))]
        if hidden := len(grid.rows) - len(shown):
            parts.append(f"{hidden:,} more pairs are in the JSON and in the HTML report.")
    return text.sections(*parts)


def _leads(comparison: Comparison, pair: Pair) -> bool:
    a, b = (comparison.scores[name].to_numpy() for name in pair[:2])
    test = wilcoxon(a - b if comparison.higher_is_better else b - a, scale=abs(a))
    return test.r_plus > test.r_minus
