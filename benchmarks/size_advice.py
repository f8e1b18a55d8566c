"""How good the recommended size and the forecast are, on the 48 public sets.

    python -m benchmarks.size_advice --cache FOLDER [--learners tree,c45]

Five seeds each get a recommendation. It is judged by the curve of 300 fresh members on fresh folds.
"""

import argparse
from pathlib import Path

import numpy as np

from bagwise.analysis.ensemble_size import size_within
from bagwise.analysis.forecast import loss_at
from bagwise.analysis.metrics import ERROR
from bagwise.analysis.size_law import FUMERA, law_through
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import table
from benchmarks.reference import public_names
from benchmarks.size_advice_curves import REFERENCE_POOL, curves


def smallest_staying_within(curve, tolerance):
    return int(np.flatnonzero(curve - curve[-1] > tolerance).max(initial=-1)) + 2


def success(cases, sizes, tolerance):
    """The share of (case, seed) pairs that lose at most twice the tolerance against 300 members."""
    references = np.array([case.reference for case in cases])
    reached = np.take_along_axis(references, np.minimum(sizes, REFERENCE_POOL) - 1, axis=1)
    return np.mean(reached - references[:, -1:] <= 2 * tolerance)


def size_row(label, cases, tolerance):
    sizes = np.array([[size_within(ERROR, c, tolerance) for c in case.seen] for case in cases])
    smallest = np.array([smallest_staying_within(case.reference, tolerance) for case in cases])
    rate = success(cases, sizes, tolerance)
    constants = {
        m: success(cases, np.array([[m]]), tolerance) for m in range(1, REFERENCE_POOL + 1)
    }
    constant = next(m for m, its_rate in constants.items() if its_rate >= rate)
    raw = np.array([[smallest_staying_within(c, tolerance) for c in case.seen] for case in cases])
    return (
        label,
        f"{rate:.1%}",
        f"{np.median(sizes / smallest[:, None]):.2f}",
        f"{sizes.mean():.1f}",
        f"{constant}",
        f"{constants[30]:.1%}",
        f"{np.median(sizes.max(axis=1) / sizes.min(axis=1)):.2f}",
        f"{np.median(raw.max(axis=1) / raw.min(axis=1)):.2f}",
    )


def forecast_row(label, cases):
    """From ten members a fold to fifty. The truth is the error of fifty under the other seeds."""
    ours, plain = [], []
    for case in cases:
        fifty = case.seen[:, -1]
        truth = ((fifty.sum() - fifty) / (len(fifty) - 1))[:, None]
        law = law_through(1, case.tens[..., 0], 10, case.tens[..., -1], shift=FUMERA)
        ours.append(100 * (loss_at(ERROR, case.tens, 50) - truth))
        plain.append(100 * (law(50) - truth))
    cells = [
        (
            f"{np.mean([g.mean() for g in gaps]):+.2f}",
            f"{np.mean([abs(g).mean() for g in gaps]):.3f}",
        )
        for gaps in (ours, plain)
    ]
    return (label, *cells[0], *cells[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where the curves are kept")
    parser.add_argument("--learners", default="tree,c45,naive-bayes,svm")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    by_learner = {
        learner: [curves(name, learner, options.cache, options.jobs) for name in public_names()]
        for learner in options.learners.split(",")
    }
    together = [case for cases in by_learner.values() for case in cases]
    header = ("Success", "Size/least", "Mean size", "Constant", "Always 30", "Max/min", "Raw")
    for tolerance in (0.005, 0.01):
        rows = [size_row(*each, tolerance) for each in (*by_learner.items(), ("all", together))]
        print(table(Grid((f"Within {tolerance}", *header), rows), width=100), end="\n\n")
    header = ("Forecast of 50", "Bias", "Absolute", "Plain bias", "Plain absolute")
    print(table(Grid(header, [forecast_row(*each) for each in by_learner.items()])))


if __name__ == "__main__":
    main()
