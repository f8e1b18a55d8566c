"""Bagged trees and forests on tables with categories, beside scikit-learn's on one-hot columns.

Errors are from repeated five-fold cross-validation on at most 3,000 rows. The constants of the
subset search were chosen on the sets in TUNED and on simulated ones, and not on the default sets.
Times are CPU times of fitting, on one thread, as multiples of ours: above 1, we are faster.
"Multiway" is our tree with a branch for each category.
"""

import time
from functools import partial
from itertools import product

import click
import numpy as np
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.table.encode import make_table
from benchmarks.peers.measure import print_table
from benchmarks.reference import load_frame

TUNED = "anneal,audiology,autos,car,colic,credit-g,lymph,vowel"
HELD_OUT = (
    "adult,breast-cancer,cmc,credit-a,dermatology,haberman,heart-c,heart-h,postoperative,"
    "primary-tumor,soybean,telco,tic-tac-toe"
)


def one_hot(table):
    """A blank category is all zeros, and a blank number stays NaN."""
    pairs = zip(table.values, table.schema.arities, strict=True)
    return np.vstack([x == np.arange(arity)[:, None] if arity else x for x, arity in pairs]).T


def ours(name, members, table, **settings):
    start = time.process_time()
    fitted = Trainer(Recipe(native_learner(name, **settings)), table, 0).fit(range(members))
    return time.process_time() - start, lambda new: fitted.proba(new).mean(axis=0).argmax(axis=1)


def theirs(kind, members, table):
    X, start = one_hot(table), time.process_time()
    fitted = kind(n_estimators=members, random_state=0).fit(X, table.y)
    return time.process_time() - start, lambda new: fitted.predict(one_hot(new))


def cross_validate(fit, table):
    """The error in percent, and the seconds. Small tables are noisy, and get more repeats."""
    repeats, wrong, seconds = min(10, -(-2000 // table.n_rows)), 0, 0
    for seed, fold in product(range(repeats), range(5)):
        folds = np.random.default_rng(seed).permutation(table.n_rows) % 5
        took, predict = fit(table.take(np.flatnonzero(folds != fold)))
        test = table.take(np.flatnonzero(folds == fold))
        wrong, seconds = wrong + np.sum(predict(test) != test.y), seconds + took
    return 100 * wrong / (repeats * table.n_rows), seconds


def rows(fits, tables):
    def row(name, errors, ratios):
        return [name, *(f"{each:.1f}" for each in errors), *(f"{each:.2f}" for each in ratios)]

    measured = []
    for name, table in tables.items():
        errors, seconds = np.transpose([cross_validate(fit, table) for fit in fits])
        measured.append((errors, seconds[1:] / seconds[0]))
        yield row(name, *measured[-1])
    errors, ratios = map(np.array, zip(*measured, strict=True))
    yield row("**Mean**", errors.mean(axis=0), np.exp(np.log(ratios).mean(axis=0)))


@click.command(help=__doc__)
@click.option("--sets", default=HELD_OUT, show_default=True, help=f"TUNED is {TUNED}.")
@click.option("--members", default=50, show_default=True)
def main(sets, members):
    tables = {}
    for name in sets.split(","):
        table = make_table(*load_frame(name)).without_source()
        tables[name] = table.take(np.random.default_rng(0).permutation(table.n_rows)[:3000])
        ours("tree", 1, tables[name])  # Loads the kernels.
    header = ["Data", "Error", "scikit-learn's", "Multiway", "Time: scikit-learn's", "Multiway"]
    for name, kind in ("tree", BaggingClassifier), ("forest-tree", RandomForestClassifier):
        own = partial(ours, name, members)
        multiway = partial(own, binary_splits=False, blank_pieces=1)
        fits = own, partial(theirs, kind, members), multiway
        print_table(f"{members} members of {name}", header, rows(fits, tables))


if __name__ == "__main__":
    main()
