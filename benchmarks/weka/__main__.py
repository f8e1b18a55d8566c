"""Our twelve learners beside WEKA's: bags of ten, fitted on nine tenths and predicting the rest.

Times are the best CPU time on one thread, with both sides warm. WEKA starts from its Instances.
We start from a Table, and again from a pandas frame through BaggingClassifier.
"""

import time
from functools import partial

import click
import numpy as np

import bagwise
from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.resolve import named_learners
from benchmarks.reference import cached, data_path, load_table
from benchmarks.weka.runner import running_weka

SETS = "vote,diabetes,ionosphere,yeast,credit-g,colic,vehicle,tic-tac-toe"
WARM_UP = "heart-c"  # Small, with numbers, categories and blanks.
SLOW = "mlp", "nbtree"
MEMBERS = 10


def first_fold(n_rows):
    rows = np.arange(n_rows)
    return rows[rows % 10 != 0], rows[rows % 10 == 0]


def from_table(learner, train, test):
    fit_ensemble(Recipe(learner), train, MEMBERS, seed=0).proba(test)


def from_frame(name, X, y, X_test):
    bag = bagwise.BaggingClassifier(bagwise.make_learner(name), MEMBERS, random_state=0)
    bag.fit(X, y).predict_proba(X_test)


def best_time(job, seconds):
    """Repeat a job for about this long, as the Java runner does."""
    times = []
    while not times or sum(times) < seconds:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def measure(weka, name, learner, data, seconds, kept):
    """The seconds of WEKA, of ours from a Table, and of ours from a frame."""
    table, (X, y) = load_table(data), bagwise.read_data(data_path(data))
    train, test = first_fold(table.n_rows)
    tables = table.take(train), table.take(test)
    frames = X.iloc[train], y.iloc[train], X.iloc[test]

    def theirs():
        return weka(name, *tables, MEMBERS, seconds).seconds

    return (
        cached(kept, f"{name}.{data}", theirs) if kept and name in SLOW else theirs(),
        best_time(partial(from_table, learner, *tables), seconds / 3),
        best_time(partial(from_frame, name, *frames), seconds / 3),
    )


def print_row(name, theirs, ours, framed):
    times = (f"{1000 * seconds:,.2f}" for seconds in (theirs, ours, framed))
    ratios = f"{theirs / ours:.1f}", f"{theirs / framed:.1f}"
    print("|", " | ".join([name, *times, *ratios]), "|", flush=True)


def print_summary(title, cells):
    print(f"| **{title}** | | | |", " | ".join(cells), "|")


@click.command(help=__doc__)
@click.argument("learners", default="all")
@click.option("--sets", default=SETS, help="Data sets, with commas between them.")
@click.option("--seconds", default=0.4, help="For how long WEKA repeats each job.")
@click.option("--each", is_flag=True, help="Also print a row for each data set.")
@click.option("--keep", help=f"A folder that keeps WEKA's times of {' and '.join(SLOW)}.")
def main(learners, sets, seconds, each, keep):
    print("| Learner | WEKA (ms) | Table (ms) | Frame (ms) | Ratio, Table | Ratio, frame |")
    print("|---|--:|--:|--:|--:|--:|")
    totals, pairs, names = [], {}, sets.split(",")
    with running_weka() as weka:
        for name, learner in named_learners(learners).items():
            measure(weka, name, learner, WARM_UP, 4 * seconds, None)  # Both sides compile.
            times = {data: measure(weka, name, learner, data, seconds, keep) for data in names}
            totals.append(np.sum(list(times.values()), axis=0))
            print_row(name, *totals[-1])
            for data, own in times.items():
                pairs[f"{name} on {data}"] = own
                if each:
                    print_row(f"- {data}", *own)
    print_row("**sum**", *np.sum(totals, axis=0))
    by_learner, by_pair = (
        np.array([theirs / np.array(ours) for theirs, *ours in times]).T
        for times in (totals, pairs.values())
    )
    print_summary("geometric mean", (f"{np.exp(np.log(r).mean()):.1f}" for r in by_learner))
    print_summary("lowest", (f"{r.min():.1f} ({list(pairs)[r.argmin()]})" for r in by_pair))
    print_summary("slower than WEKA", (f"{np.sum(r < 1)} of {len(r)}" for r in by_pair))


if __name__ == "__main__":
    main()
