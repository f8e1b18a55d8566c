"""A comparison of methods in words and tables."""

from decimal import Decimal

from bagwise.comparison.compare import Comparison
from bagwise.report.render import text
from bagwise.report.render.grid import Grid

_PAIRS_IN_TERMINAL = 28  # All the pairs of eight methods.


def rank_summary(comparison: Comparison) -> str:
    """The verdict of Friedman's and Nemenyi's tests."""
    chi2, f, p = comparison.friedman
    ranks = comparison.mean_ranks
    best = next(iter(ranks))
    statistics = f"Friedman χ² = {chi2:.2f}, Iman-Davenport F = {f:.2f}, {text.p_phrase(p)}"
    if p >= comparison.alpha:
        return f"No difference between the methods is shown ({statistics})."
    leaders = [name for name, rank in ranks.items() if rank == ranks[best]]
    lead, be = ("ranks first", "is") if len(leaders) == 1 else ("share the first place", "are")
    beaten = [name for name in ranks if comparison.differ(best, name)]
    if not beaten:
        outcome = "but no two methods are that far apart"
    elif len(beaten) + len(leaders) == len(ranks):
        outcome = f"and {be} significantly better than every other method"
    else:
        outcome = f"and {be} significantly better than {text.listed(beaten)}"
    return (
        f"The methods differ ({statistics}). Nemenyi's critical difference at the "
        f"{comparison.alpha:g} level is {comparison.critical_difference:.2f} ranks. "
        f"{text.listed(leaders)} {lead}, {outcome}."
    )


def rank_grid(comparison: Comparison) -> Grid:
    """Methods that share a letter do not differ."""
    scores = comparison.mean_scores
    power = Decimal(max(map(abs, scores.values()))).adjusted()
    style = f".{max(0, 3 - power)}f" if -6 < power < 9 else ".3e"
    rows = [
        [name, f"{rank:.3f}", format(scores[name], style), _letters(comparison, name)]
        for name, rank in comparison.mean_ranks.items()
    ]
    return Grid(["Method", "Mean rank", "Mean score", "Groups"], rows, "lrrl")


def pair_grid(comparison: Comparison) -> Grid:
    """The pairs, strongest evidence first. The significant ones are emphasised."""
    pairs = sorted(comparison.pairs, key=lambda pair: pair.wilcoxon_p)
    rows = [
        [
            pair.a,
            pair.b,
            f"{pair.wins}/{pair.ties}/{pair.losses}",
            f"{pair.wilcoxon_t:.1f}".removesuffix(".0"),
            text.p_value(pair.wilcoxon_p),
            text.p_value(pair.holm_p),
        ]
        for pair in pairs
    ]
    significant = range(sum(pair.holm_p < comparison.alpha for pair in pairs))
    return Grid(["Method", "Against", "W/T/L", "T", "p", "Holm p"], rows, "llrrrr", significant)


def comparison_scope(comparison: Comparison) -> str:
    direction = "Higher" if comparison.higher_is_better else "Lower"
    size = f"{len(comparison.mean_ranks)} methods on {comparison.datasets:,} data sets"
    return f"{size}. {direction} scores are better, and rank 1 is the best."


def pair_summary(comparison: Comparison) -> str:
    significant = sum(pair.holm_p < comparison.alpha for pair in comparison.pairs)
    return (
        f"Pairs that differ by Wilcoxon's signed ranks, after Holm's correction: {significant} of "
        f"{len(comparison.pairs)}. W/T/L counts the first method's wins, ties and losses."
    )


def comparison_text(comparison: Comparison) -> str:
    pairs = pair_grid(comparison)
    hidden = len(pairs.rows) - _PAIRS_IN_TERMINAL
    return text.sections(
        text.paragraph(comparison_scope(comparison)),
        text.paragraph(rank_summary(comparison)),
        text.table(rank_grid(comparison)),
        "Methods that share a letter do not differ significantly." if comparison.groups else "",
        text.paragraph(pair_summary(comparison)),
        text.table(pairs._replace(rows=pairs.rows[:_PAIRS_IN_TERMINAL])),
        f"{hidden:,} more pairs are in the JSON and in the HTML report." if hidden > 0 else "",
    )


def _letters(comparison: Comparison, name: str) -> str:
    """A method's groups are consecutive, so more than three are written as a range."""
    letters = [
        chr(ord("a") + number % 26) * (1 + number // 26)
        for number, group in enumerate(comparison.groups)
        if name in group
    ]
    return " ".join(letters) if len(letters) <= 3 else f"{letters[0]} to {letters[-1]}"
