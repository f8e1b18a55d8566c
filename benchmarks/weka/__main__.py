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
from benchmarks.reference import data_path, load_table
from benchmarks.weka.runner import running_weka

SETS = "vote,diabetes,ionosphere,yeast,credit-g,colic,vehicle,tic-tac-toe"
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


def measure(weka, name, learner, data, seconds):
    """The seconds of WEKA, of ours from a Table, and of ours from a frame."""
    table, (X, y) = load_table(data), bagwise.read_data(data_path(data))
    train, test = first_fold(table.n_rows)
    tables = table.take(train), table.take(test)
    frames = X.iloc[train], y.iloc[train], X.iloc[test]
    return (
        weka(name, *tables, MEMBERS, seconds).seconds,
        best_time(partial(from_table, learner, *tables), seconds / 3),
        best_time(partial(from_frame, name, *frames), seconds / 3),
    )


def print_row(name, theirs, ours, framed):
    times = (f"{1000 * seconds:,.1f}" for seconds in (theirs, ours, framed))
    ratios = f"{theirs / ours:.1f}", f"{theirs / framed:.1f}"
    print("|", " | ".join([name, *times, *ratios]), "|", flush=True)


@click.command(help=__doc__)
@click.argument("learners", default="all")
@click.option("--sets", default=SETS, help="Data sets, with commas between them.")
@click.option("--seconds", default=0.4, help="For how long WEKA repeats each job.")
@click.option("--each", is_flag=True, help="Also print a row for each data set.")
def main(learners, sets, seconds, each):
    print("| Learner | WEKA (ms) | Table (ms) | Frame (ms) | Ratio, Table | Ratio, frame |")
    print("|---|--:|--:|--:|--:|--:|")
    totals, names = {}, sets.split(",")
    with running_weka() as weka:
        for name, learner in named_learners(learners).items():
            measure(weka, name, learner, names[0], 4 * seconds)  # Both sides compile.
            times = [measure(weka, name, learner, data, seconds) for data in names]
            totals[name] = np.sum(times, axis=0)
            print_row(name, *totals[name])
            for data, own in zip(names, times, strict=True) if each else ():
                print_row(f"- {data}", *own)
    print_row("**sum**", *np.sum(list(totals.values()), axis=0))
    ratios = np.array([theirs / np.array(ours) for theirs, *ours in totals.values()]).T
    means = (f"{np.exp(np.log(column).mean()):.1f}" for column in ratios)
    worst = (f"{column.min():.1f} ({list(totals)[column.argmin()]})" for column in ratios)
    print("| **geometric mean** | | | |", " | ".join(means), "|")
    print("| **worst** | | | |", " | ".join(worst), "|")


if __name__ == "__main__":
    main()
