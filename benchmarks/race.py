"""What the race loses against `--effort full`, on the 48 public sets.

Each set is advised on both ways, with the same seed. Where the two choices differ, both are scored
on the same fresh folds.
"""

import time
import warnings
from itertools import product

import click
import numpy as np
import pandas as pd

import bagwise
from bagwise.analysis.metrics import ERROR
from bagwise.table.folds import assign_folds
from bagwise.validation.fits import cross_validate
from bagwise.validation.splitters import splitter_for
from benchmarks.reference import cached, load_frame, public_names

FRESH_SEED, FOLDS = 1_000, 10


def fresh_error(advice):
    final = advice.final_fit
    table = final.cv.table

    def error(fitted):
        return ERROR.score(fitted.model.proba(fitted.fold.test), fitted.fold.test.y)

    folds = (
        splitter_for(table).split(
            table, assign_folds(table, FOLDS, FRESH_SEED, repeat), FRESH_SEED, repeat, fold
        )
        for repeat, fold in product(range(3 if table.n_rows <= 2_000 else 1), range(FOLDS))
    )
    wanted = [(final.plan.recipe_for(final.members), range(final.members))]
    return np.mean(list(cross_validate((each.of(table) for each in folds), wanted, error)))


def measure(name):
    found, seconds = [], []
    for effort in ("normal", "full"):
        started = time.process_time()
        found.append(bagwise.advise(*load_frame(name), effort=effort, n_jobs=1))
        seconds.append(time.process_time() - started)
    raced, full = found
    same = (raced.learner, raced.members) == (full.learner, full.members)
    whole = {each.name: each for each in full.learners}
    stopped = [
        (each, whole[each.name]) for each in raced.learners if each.gain != whole[each.name].gain
    ]
    return {
        "choices": [str(each.choice) for each in found],
        "lost": 0 if same else 100 * (fresh_error(raced) - fresh_error(full)),
        "same": same,
        "promises": 100 * (raced.score - full.score),
        "seconds": seconds,
        "stopped": [
            (a.helps, b.helps, a.chance, b.chance, a.bagged - b.bagged) for a, b in stopped
        ],
    }


@click.command(help=__doc__)
@click.option("--cache", required=True, help="A folder for finished sets.")
@click.argument("names", nargs=-1)
def main(cache, names):
    warnings.simplefilter("ignore")
    sets = pd.DataFrame(cached(cache, n, lambda: measure(n)) for n in names or public_names())  # noqa: B023
    raced, full = np.sum(sets.seconds.tolist(), axis=0)
    print(f"Same choice: {sets.same.sum()} of {len(sets)}; CPU {raced:.0f} s against {full:.0f} s")
    print(f"Lost: {sets.lost.mean():.3f} ± {sets.lost.sem():.3f}, most {sets.lost.max():.2f}")
    print(f"The promised error is {sets.promises.mean():+.2f} points against that of full effort")
    rows = pd.DataFrame(
        sets.stopped.sum(), columns=["helps", "full", "chance", "full_chance", "gap"]
    )
    print(pd.crosstab(rows.helps, rows.full))
    print(
        f"Stopped learners' bags are {100 * rows.gap.abs().median():.2f} points off at the median"
    )
    print(f"and their chances {(rows.chance - rows.full_chance).abs().mean():.2f} on average")


if __name__ == "__main__":
    main()
