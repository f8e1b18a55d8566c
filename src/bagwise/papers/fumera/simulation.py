"""Curves for which Fumera et al.'s claims hold, and the noise of a run, to test the rules on."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from bagwise.arrays import Floats
from bagwise.papers.fumera.cell import MEMBERS
from bagwise.papers.fumera.curves import LARGE, NETWORKS, TREES, Curve, Curves, Series, small_sets

THEIR_REDUCTIONS = {"Haberman": 0.015, "Breast cancer": 0.020, "Iris": 0.025}
THEIR_MINIMA = {"Haberman": 6, "Iris": 7}
_SIZES: Floats = np.arange(1.0, MEMBERS + 1)
# The paper puts the dips of Haberman and Iris under 0.01, and that of the networks lower still.
_DIPS = {(TREES, "Haberman"): 0.008, (TREES, "Iris"): 0.008, (NETWORKS, "Haberman"): 0.006}


def add_noise(curves: Curves, rng: np.random.Generator) -> Curves:
    """Another run, by the multiplier bootstrap. A data set's series share their training sets."""
    multipliers: dict[str, Floats] = defaultdict(lambda: rng.normal(size=10))
    return {
        series: {name: curve.with_noise(multipliers[name]) for name, curve in sets.items()}
        for series, sets in curves.items()
        if series.rule != "brier" and series.base != "raw-tree"  # No claim reads these.
    }


def as_in_paper(curves: Curves) -> Curves:
    """Exactly 1/m between our own ends, but for the exceptions and figures that the paper gives."""

    def changed(series: Series, name: str, curve: Curve) -> Curve:
        if series.rule == "weighted":
            return curve.moved_to(changed(TREES, name, curves[TREES][name]).errors)
        reduction = (THEIR_REDUCTIONS if series == TREES else {}).get(name, curve.reduction)
        curve = reshaped(curve, 1 / _SIZES, reduction)
        if depth := _DIPS.get((series, name)):
            dip = depth * np.exp(-2 * np.log(_SIZES / THEIR_MINIMA[name]) ** 2)
            return curve.moved_to(curve.errors - dip)
        if name == LARGE:  # The single tree is clearly worse, and the network slightly better.
            single = curve.limit + (reduction / 2 if series.base != "network" else -0.005)
            return replace(curve, singles=curve.singles - curve.single + single)
        return curve

    return {
        s: {name: changed(s, name, c) for name, c in sets.items()} for s, sets in curves.items()
    }


def with_slower_trees(curves: Curves) -> Curves:
    """Trees that fall as 1/√m, so that the law fits the networks better."""
    curves = as_in_paper(curves)
    return curves | {TREES: {n: reshaped(c, 1 / np.sqrt(_SIZES)) for n, c in curves[TREES].items()}}


def with_larger_reductions(curves: Curves) -> Curves:
    """The other sets' reductions are at least 0.045, the next that the paper gives."""
    changed = {
        name: reshaped(curve, 1 / _SIZES, THEIR_REDUCTIONS.get(name, max(curve.reduction, 0.045)))
        for name, curve in small_sets(curves, TREES).items()
    }
    return {TREES: changed}


def reshaped(curve: Curve, shape: Floats, reduction: float | None = None) -> Curve:
    """The same noise and E(50), around a curve of another shape."""
    scale = max(curve.reduction if reduction is None else reduction, 0) / (shape[0] - shape[-1])
    return curve.moved_to(curve.limit + scale * (shape - shape[-1]))
