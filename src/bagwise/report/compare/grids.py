"""The tables of a comparison."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from bagwise.analysis.paired_tests import tied_ranks
from bagwise.arrays import Floats
from bagwise.report.render.grid import Grid, Styled
from bagwise.report.render.text import p_value
from bagwise.workflows.compare.compare import Comparison, Pair

_HOLM = "Wilcoxon's test with Holm's correction"
_PAIRS = 28  # That are printed: all those of eight methods.


def rank_grid(comparison: Comparison) -> Grid:
    scores, style = comparison.mean_scores, _style(comparison)
    rows = [
        [name, f"{rank:.3f}", format(scores[name], style), group_letters(comparison, name)]
        for name, rank in comparison.mean_ranks.items()
    ]
    test = "Nemenyi's test" if comparison.post_hoc == "nemenyi" else _HOLM
    caption = (
        f"Mean ranks on {comparison.datasets:,} data sets. Methods that share a letter do not "
        f"differ by {test} at the {comparison.alpha:g} level."
    )
    header = ["Method", "Mean rank", "Mean score", "Groups"]
    return Grid(header, rows, "lrrl", caption=caption, name="ranks")


def pair_grid(comparison: Comparison) -> Grid:
    """All pairs, strongest evidence first. The significant ones are emphasised."""
    pairs = sorted(comparison.pairs, key=lambda pair: pair.wilcoxon_p)
    grid = _tests(pairs, comparison.alpha, "Pairs that differ")
    return grid._replace(name="pairs", rows_in_text=_PAIRS)


def control_grid(comparison: Comparison) -> Grid:
    which = f"Methods that differ from {comparison.control}"
    return _tests(comparison.against_control, comparison.alpha, which)._replace(name="control")


def difference_grid(comparison: Comparison) -> Grid:
    style = _style(comparison)

    def signed(value: float) -> str:
        return format(value, f"+z{style}").replace("-", "−")

    rows = [
        [a, b, signed(gain), f"{signed(low)} to {signed(high)}" if math.isfinite(low) else "none"]
        for a, b, gain, (low, high) in comparison.differences
    ]
    header = ["Method", "Against", "Mean gain", f"{100 * (1 - comparison.alpha):g}% interval"]
    caption = (
        "The mean by which the first method is better, with a t interval across the data sets that "
        "is not corrected for the number of pairs."
    )
    if any(row[-1] == "none" for row in rows):
        caption += " Where the gain is the same on every data set, no interval can be given."
    return Grid(header, rows, "llrr", caption=caption, name="differences", rows_in_text=_PAIRS)


def bayesian_grid(comparison: Comparison) -> Grid:
    """A probability of at least 1 − alpha is bold."""
    rows = [
        [a, b, *(Styled(f"{p:.3f}", bold=p >= 1 - comparison.alpha) for p in probabilities)]
        for a, b, *probabilities in comparison.bayesian
    ]
    caption = (
        "The Bayesian signed-rank test: the probabilities that the first method is better by more "
        f"than {comparison.rope:g}, equivalent, or worse by more than that."
    )
    header = ["Method", "Against", "Better", "Equivalent", "Worse"]
    return Grid(header, rows, "llrrr", caption=caption, name="bayesian", rows_in_text=_PAIRS)


def score_grid(comparison: Comparison) -> Grid:
    """Data sets by methods, with the best in bold. Then mean ranks, and the control's record."""
    scores, style = comparison.scores, _style(comparison)
    exact = (d for d in range(5) if np.array_equal(scores.round(d), scores))
    if style.endswith("f") and (digits := next(exact, None)) is not None:  # As it was printed.
        style = f".{digits}f"
    rows: list[list[str]] = []
    for name, values in zip(scores.index, scores.to_numpy(), strict=True):
        best = is_best(values, comparison.higher_is_better)
        entries = (Styled(format(v, style), bold=b) for v, b in zip(values, best, strict=True))
        rows.append([str(name), *entries])
    rows.append(["Mean rank", *(f"{comparison.mean_ranks[name]:.2f}" for name in scores.columns)])
    direction = "Higher" if comparison.higher_is_better else "Lower"
    caption = f"The scores, with each data set's best in bold. {direction} is better."
    if comparison.control is not None:
        row, note = control_row(comparison.against_control, list(scores.columns), comparison.alpha)
        rows, caption = [*rows, row], caption + note
    header, n_summaries = ["Data set", *scores.columns], len(rows) - len(scores)
    return Grid(header, rows, summary_rows=n_summaries, caption=caption, name="scores")


def is_best(scores: Floats, higher_is_better: bool) -> list[bool]:
    """For one data set. Scores that differ only by round-off are equal."""
    ranks = tied_ranks(-scores if higher_is_better else scores, np.abs(scores))
    return (ranks == ranks.min()).tolist()


def control_row(pairs: Sequence[Pair], methods: list[str], alpha: float) -> tuple[list[str], str]:
    """The last row of a table of scores, and its sentence in the caption."""
    records = {e.b: Styled(record_text(e), mark="*" * (e.holm_p < alpha)) for e in pairs}
    return ["W/T/L", *(records.get(name, "control") for name in methods)], (
        f" W/T/L counts the wins, ties and losses of {pairs[0].a}, and * marks a difference by "
        f"{_HOLM} at {alpha:g}."
    )


def group_letter(number: int) -> str:
    """a to z, and then a2 to z2."""
    lap, letter = divmod(number, 26)
    return chr(ord("a") + letter) + (str(lap + 1) if lap else "")


def group_letters(comparison: Comparison, name: str) -> str:
    """The letters of a method's groups. More than three in a row are written as a range."""
    numbers = np.flatnonzero([name in group for group in comparison.groups])
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    letters = [[group_letter(number) for number in run] for run in runs]
    return " ".join(" ".join(run) if len(run) <= 3 else f"{run[0]}–{run[-1]}" for run in letters)


def _tests(pairs: Sequence[Pair], alpha: float, which: str) -> Grid:
    def row(pair: Pair) -> list[str]:
        t = f"{pair.wilcoxon_t:.1f}".removesuffix(".0")
        return [
            pair.a,
            pair.b,
            record_text(pair),
            t,
            p_value(pair.wilcoxon_p),
            p_value(pair.holm_p),
        ]

    significant = [number for number, pair in enumerate(pairs) if pair.holm_p < alpha]
    caption = (
        f"{which} at the {alpha:g} level, by {_HOLM} over these pairs: {len(significant)} of "
        f"{len(pairs)}. W/T/L counts the first method's wins, ties and losses."
    )
    header = ["Method", "Against", "W/T/L", "T", "p", "Holm p"]
    return Grid(header, list(map(row, pairs)), "llrrrr", significant, caption=caption)


def record_text(test: Any) -> str:
    return f"{test.wins}/{test.ties}/{test.losses}"


def _style(comparison: Comparison) -> str:
    """Four significant digits of the largest mean score."""
    power = Decimal(max(map(abs, comparison.mean_scores.values()))).adjusted()
    return f".{max(0, 3 - power)}f" if -6 < power < 9 else ".3e"
