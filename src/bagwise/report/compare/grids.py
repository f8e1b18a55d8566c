"""The tables of a comparison."""

import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from bagwise.analysis.paired_tests import tied_ranks
from bagwise.report.render.grid import Entry, Grid
from bagwise.report.render.text import p_value
from bagwise.workflows.compare.compare import Comparison, Pair


def rank_grid(comparison: Comparison) -> Grid:
    """Methods that share a letter do not differ."""
    scores, style = comparison.mean_scores, _style(comparison)
    rows = [
        [name, f"{rank:.3f}", format(scores[name], style), group_letters(comparison, name)]
        for name, rank in comparison.mean_ranks.items()
    ]
    return Grid(["Method", "Mean rank", "Mean score", "Groups"], rows, "lrrl")


def pair_grid(comparison: Comparison) -> Grid:
    """All pairs, strongest evidence first. The significant ones are emphasised."""
    return _tests(sorted(comparison.pairs, key=lambda pair: pair.wilcoxon_p), comparison.alpha)


def control_grid(comparison: Comparison) -> Grid:
    return _tests(comparison.against_control, comparison.alpha)


def difference_grid(comparison: Comparison) -> Grid:
    style = _style(comparison)

    def signed(value: float) -> str:
        return format(value, f"+z{style}").replace("-", "−")

    rows = [
        [a, b, signed(gain), f"{signed(low)} to {signed(high)}" if math.isfinite(low) else "none"]
        for a, b, gain, (low, high) in comparison.differences
    ]
    interval = f"{100 * (1 - comparison.alpha):g}% interval"
    return Grid(["Method", "Against", "Mean gain", interval], rows, "llrr")


def bayesian_grid(comparison: Comparison) -> Grid:
    """A probability of at least 1 − alpha is bold."""
    rows = [
        [a, b, *(Entry(f"{p:.3f}", bold=p >= 1 - comparison.alpha) for p in probabilities)]
        for a, b, *probabilities in comparison.bayesian
    ]
    return Grid(["Method", "Against", "Better", "Equivalent", "Worse"], rows, "llrrr")


def score_grid(comparison: Comparison) -> Grid:
    """Data sets by methods, with the best in bold. Then mean ranks, and the control's record."""
    scores, style = comparison.scores, _style(comparison)
    losses = scores.to_numpy() * (-1 if comparison.higher_is_better else 1)
    exact = (d for d in range(5) if np.array_equal(losses.round(d), losses))
    if style.endswith("f") and (digits := next(exact, None)) is not None:  # As it was printed.
        style = f".{digits}f"
    rows: list[list[str]] = []
    for name, values, row in zip(scores.index, scores.to_numpy(), losses, strict=True):
        ranks = tied_ranks(row, np.abs(row))
        best = ranks == ranks.min()
        entries = (Entry(format(v, style), bold=b) for v, b in zip(values, best, strict=True))
        rows.append([str(name), *entries])
    rows.append(["Mean rank", *(f"{comparison.mean_ranks[name]:.2f}" for name in scores.columns)])
    if comparison.control is not None:
        records = {
            pair.b: Entry(_record(pair), mark="*" * (pair.holm_p < comparison.alpha))
            for pair in comparison.against_control
        }
        rows.append(["W/T/L", *(records.get(name, "control") for name in scores.columns)])
    return Grid(["Data set", *scores.columns], rows, summary_rows=len(rows) - len(scores))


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


def _tests(pairs: Sequence[Pair], alpha: float) -> Grid:
    rows = [
        [
            pair.a,
            pair.b,
            _record(pair),
            f"{pair.wilcoxon_t:.1f}".removesuffix(".0"),
            p_value(pair.wilcoxon_p),
            p_value(pair.holm_p),
        ]
        for pair in pairs
    ]
    significant = [number for number, pair in enumerate(pairs) if pair.holm_p < alpha]
    return Grid(["Method", "Against", "W/T/L", "T", "p", "Holm p"], rows, "llrrrr", significant)


def _record(pair: Pair) -> str:
    return f"{pair.wins}/{pair.ties}/{pair.losses}"


def _style(comparison: Comparison) -> str:
    """Four significant digits of the largest mean score."""
    power = Decimal(max(map(abs, comparison.mean_scores.values()))).adjusted()
    return f".{max(0, 3 - power)}f" if -6 < power < 9 else ".3e"
