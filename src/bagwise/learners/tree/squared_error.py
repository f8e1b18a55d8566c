"""What the grower does differently for a numeric target, whose impurity is the squared error.

A loaded row's label is then its target, as a whole number from 0 to 2**31 across the node's range.
So rows are sorted and binned as for classes, and the target's unit and offset play no part. A bin's
label is the mean of its rows' labels. Gains are in units of the node's variance.

For classes `targets` is None, and Numba compiles nothing but each kernel's first line.
"""

from typing import Any

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.jit import inlined
from bagwise.jit.casts import uint32, uintp

HIGHEST_LABEL = 2.0**31


@inlined
def label_targets(
    targets: Floats | None, loaded: Array, n_rows: int, weight: float
) -> tuple[float, float, float]:
    """Label the loaded rows. Return the mean target, and the labels' mean and variance."""
    if targets is None:
        return 0.0, 0.0, 0.0
    low, high = np.inf, -np.inf
    for index in range(n_rows):
        target = targets[loaded[index].row]
        low, high = target if target < low else low, target if target > high else high
    half_range = high / 2 - low / 2  # The whole may overflow.
    if not half_range > 0:
        return low if n_rows else 0.0, 0.0, 0.0
    shares = labels = squares = 0.0
    for index in range(n_rows):
        row = loaded[index]
        share = (targets[row.row] / 2 - low / 2) / half_range
        label = np.rint(share * HIGHEST_LABEL)
        row.label, part = uint32(label), row.weight / weight
        shares, labels = shares + part * share, labels + part * label
        squares += part * label * label
    return 2 * (low / 2 + shares * half_range), labels, squares - labels * labels


@inlined
def scan_targets(targets: Floats | None, bins: Array, cuts: Array, node: Any, known: Any) -> int:
    """`scan_thresholds` for a numeric target. A gain is that on the rows with a known value."""
    if targets is None:
        return 0
    mean = 0.0 if known.missing > 0 else node.mean_label
    for index in range(known.n_bins if known.missing > 0 else 0):
        mean += bins[index].weight / known.weight * bins[index].label
    n_cuts, left, excess, scale = 0, 0.0, 0.0, known.weight / node.variance
    for index in range(known.n_bins - 1):
        entry, cut = bins[index], cuts[uintp(n_cuts)]
        left, excess = left + entry.weight, excess + entry.weight * (entry.label - mean)
        sides = left * (known.weight - left)
        cut.gain = scale * excess * excess / sides if sides > 0 else 0.0
        cut.left, cut.last = left, index
        n_cuts += bins[index + 1].rank != entry.rank
    return n_cuts
