"""How often the 95% intervals cover their targets, and what the verdict says of noise.

    python -m benchmarks.coverage [--samples 100]

The data are generated, so the truth can be measured on as many fresh rows as it takes.
"""

import argparse
import warnings
from itertools import chain

import numpy as np

import bagwise
from bagwise.analysis.curves import pool_losses
from bagwise.analysis.metrics import ERROR
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.learners.resolve import as_learner
from bagwise.table.encode import make_table
from benchmarks.size_advice import smallest_staying_within

FRESH_ROWS, LARGE_BAG = 1_000, 300
NOISE_LEARNERS = "tree,c45,naive-bayes,stump"


def shifted(rng, rows):
    """Two normal classes, whose means differ a little in each of six columns."""
    y = rng.integers(2, size=rows)
    return rng.normal(size=(rows, 6)) + 0.8 * y[:, None], y


def rings(rng, rows):
    """Three classes by the noisy distance from the origin in three of five columns."""
    X = rng.normal(size=(rows, 5))
    radius = np.linalg.norm(X[:, :3], axis=1) + rng.normal(0, 0.15, rows)
    return X, np.digitize(radius, [1.25, 1.85])


SETTINGS = (
    (shifted, 150, "tree"),
    (rings, 300, "c45"),
    (shifted, 150, "stump"),
    (rings, 300, "tree"),
)
# Rows, the minority's share, and the shift between the classes.
VERDICT_CASES = ((40, 0.5, 0), (150, 0.5, 0), (150, 0.2, 0), (40, 0.5, 0.6), (150, 0.5, 0.6))


def truth(X, y, rows, learner, seed):
    """The errors on fresh rows of the single model, and of 1 to 300 members."""
    both = make_table(X, y)
    train, fresh = both.take(slice(rows)), both.take(slice(rows, None))
    single = fit_ensemble(single_recipe(as_learner(learner)), train, 1, seed)
    bag = fit_ensemble(Recipe(as_learner(learner)), train, LARGE_BAG, seed)
    pool = np.ascontiguousarray(bag.members.proba(fresh).transpose(1, 0, 2), dtype=np.float32)
    curve = pool_losses(ERROR, pool, ERROR.targets(fresh.y)).by_row.mean(axis=0)
    return ERROR.score(single.proba(fresh), fresh.y), curve


def coverage_row(generate, rows, learner, samples):
    rng = np.random.default_rng(0)
    found, singles, curves = [], [], []
    for seed in range(samples):
        X, y = generate(rng, rows + FRESH_ROWS)
        found.append(bagwise.size_curve(learner, X[:rows], y[:rows], random_state=seed, n_jobs=1))
        single, curve = truth(X, y, rows, learner, seed)
        singles.append(single)
        curves.append(curve)
    gains = np.array(singles)[:, None] - np.array(curves)
    places = np.minimum([size.members for size in found], LARGE_BAG) - 1
    own, average = gains[np.arange(samples), places], gains.mean(axis=0)[places]
    enough = smallest_staying_within(np.mean(curves, axis=0), found[0].within)
    size_intervals = np.array([size.members_interval for size in found])
    gain_intervals = np.array([size.gain_interval for size in found])
    return (
        f"{generate.__name__}, {rows}, {learner}",
        f"{enough}",
        "{:.0f} to {:.0f}".format(*np.median(size_intervals, axis=0)),
        _covered(size_intervals, enough),
        f"{100 * own.mean():+.1f}",
        _covered(gain_intervals, own),
        _covered(gain_intervals, average),
        f"{np.mean([size.helps == 'yes' for size in found]):.0%}",
    )


def verdict_row(rows, minority, shift, samples):
    """With no shift between the classes, the columns are noise."""
    rng = np.random.default_rng(1)

    def generate(count):
        y = (np.arange(count) < minority * count).astype(int)
        return rng.normal(size=(count, 5)) + shift * y[:, None], y

    found = [
        bagwise.advise(*generate(rows), learners=NOISE_LEARNERS, random_state=seed, n_jobs=1)
        for seed in range(samples)
    ]
    errors = np.array([1 - advice.model.score(*generate(FRESH_ROWS)) for advice in found])
    helps = [each.helps == "yes" for advice in found for each in advice.learners]
    return (
        f"{'signal' if shift else 'noise'}, {rows}, {1 - minority:.0%}:{minority:.0%}",
        f"{np.mean(helps):.1%}",
        f"{np.mean([not advice.beats_guessing for advice in found]):.0%}",
        f"{np.mean([advice.cv_score for advice in found]):.1%}",
        f"{np.mean([advice.score for advice in found]):.1%}",
        f"{errors.mean():.1%}",
        _covered(np.array([advice.score_interval for advice in found]), errors),
    )


def _covered(intervals, targets):
    return f"{np.mean((intervals[:, 0] <= targets) & (targets <= intervals[:, 1])):.0%}"


def _show(header, rows):
    """Print each row as soon as it is known."""
    for first, *others in chain([header], rows):
        print(f"{first:24}", *(f"{cell:>9}" for cell in others), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=100)
    samples = parser.parse_args().samples
    warnings.simplefilter("ignore", bagwise.BagwiseWarning)
    header = ("Data, rows, classes", "Helps", "Guessing", "Raw", "Corrected", "True", "Covers")
    _show(header, (verdict_row(*case, samples) for case in VERDICT_CASES))
    header = ("Data, rows, learner", "Size", "Interval", "Covers", "Gain", "Own", "Mean", "Power")
    _show(header, (coverage_row(*setting, samples) for setting in SETTINGS))


if __name__ == "__main__":
    main()
