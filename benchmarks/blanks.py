"""Bagged trees on tables with a third of their values blanked, beside the complete tables.

The exact errors carry every fraction of every row, as WEKA does and as trees on few rows do.
"Whole rows" is the bag's error with blank_pieces=1.
Times are CPU times of fitting, on one thread.
"""

import time
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import click
import numpy as np

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from bagwise.learners.tree import fractions
from benchmarks.peers.measure import alternate, duration, print_table, spread
from benchmarks.reference import load_table

TEST_ROWS = 8_000


def fit(learner, table, members, seed=0):
    return Trainer(Recipe(learner), table, seed).fit(range(members))


def errors(members, test):
    """The mean error of one member, and the error of all together."""
    proba = members.proba(test)
    return [f"{np.mean(p.argmax(axis=-1) != test.y):.2%}" for p in (proba, proba.sum(axis=0))]


def measure(learner, name, n_rows, members, exact):
    rng, whole = np.random.default_rng(0), load_table(name)
    n_rows = min(n_rows, whole.n_rows - TEST_ROWS)
    whole = whole.take(rng.permutation(whole.n_rows)[: n_rows + TEST_ROWS])
    blanked = replace(
        whole, values=np.where(rng.random(whole.values.shape) < 1 / 3, np.nan, whole.values)
    )
    complete, train, test = (
        whole.take(slice(n_rows)),
        blanked.take(slice(n_rows)),
        blanked.take(slice(n_rows, None)),
    )
    fit(learner, train.take(slice(100)), 1)
    jobs = {table: partial(fit, learner, table, 5) for table in (complete, train)}
    without, with_blanks = alternate(jobs, 3, time.process_time).values()
    row = [
        name,
        f"{n_rows:,}",
        duration(without.seconds / 5),
        spread(with_blanks.seconds / without.seconds),
    ]
    row += errors(fit(learner, train, members), test)
    row += errors(fit(replace(learner, blank_pieces=1), train, members), test)[1:]
    if exact:
        with patch.object(fractions, "MOST_EXACT_WEIGHT", np.inf):
            start, fitted = time.process_time(), fit(learner, train, members)
        seconds = (time.process_time() - start) / members
        row += [f"{5 * seconds / np.median(without.seconds):.0f}", *errors(fitted, test)]
    return row


@click.command(help=__doc__)
@click.option("--learner", type=click.Choice(["tree", "forest-tree"]), default="tree")
@click.option("--sets", default="letter,adult,shuttle,covertype", show_default=True)
@click.option("--rows", default=12_000, show_default=True)
@click.option("--members", default=25, show_default=True)
@click.option("--exact/--no-exact", default=True, help="Also fit the slow, exact trees.")
def main(learner, sets, rows, members, exact):
    header = ["Data", "Rows", "A complete tree", "With blanks", "Member's error", "Bag's error"]
    header += ["Whole rows"]
    header += ["Exact: time", "Member's", "Bag's"] * exact
    measured = (
        measure(native_learner(learner), name, rows, members, exact) for name in sets.split(",")
    )
    print_table(f"{members} members of {learner}", header, measured)


if __name__ == "__main__":
    main()
