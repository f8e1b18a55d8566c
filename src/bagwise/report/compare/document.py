"""The report of a comparison, and its verdict."""

from functools import partial

from bagwise.analysis.paired_tests import wilcoxon
from bagwise.option_names import worded
from bagwise.report.compare import grids
from bagwise.report.compare.figures import rank_plots
from bagwise.report.document import (
    Document,
    Heading,
    Only,
    Paragraph,
    Part,
    details,
    text_only,
    warning_boxes,
)
from bagwise.report.render import text
from bagwise.workflows.compare.compare import Comparison, Pair


def comparison_document(comparison: Comparison) -> Document:
    direction = "Higher" if comparison.higher_is_better else "Lower"
    size = f"{len(comparison.mean_ranks)} methods on {comparison.datasets:,} data sets"
    scope = f"{size}. {direction} scores are better, and rank 1 is the best."
    diagram, bars = rank_plots(comparison)
    parts: list[Part] = [
        text_only(scope),
        Paragraph(rank_summary(comparison), "verdict"),
        warning_boxes(comparison.warnings),
        Heading("Mean ranks"),
        diagram,
        disagreement_box(comparison),
        Only(bars, ("page",)),
        grids.rank_grid(comparison),
    ]
    if comparison.control is not None:
        parts += [Heading("Against the control"), grids.control_grid(comparison)]
    if comparison.rope is not None:
        parts += [Heading("Better, equivalent or worse?"), grids.bayesian_grid(comparison)]
    parts += [Heading("Pair by pair"), grids.pair_grid(comparison)]
    parts += [Heading("Mean differences"), grids.difference_grid(comparison)]
    parts += [details(Heading("The scores"), partial(grids.score_grid, comparison))]
    return Document("Which methods differ?", parts, lead=scope)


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


def disagreement_box(comparison: Comparison) -> Paragraph | None:
    """Where the two post-hoc tests disagree, and which of them the groups follow."""
    followed = "Nemenyi's test. It depends on the other methods in the table; see --post-hoc holm."
    if comparison.post_hoc == "holm":
        followed = "Holm's correction."
    said = " ".join([*comparison.notes, worded(f"The groups follow {followed}")])
    return Paragraph(said, "warning", "The two tests disagree") if comparison.notes else None


def _leads(comparison: Comparison, pair: Pair) -> bool:
    a, b = (comparison.scores[name].to_numpy() for name in pair[:2])
    test = wilcoxon(a - b if comparison.higher_is_better else b - a, scale=abs(a))
    return test.r_plus > test.r_minus
