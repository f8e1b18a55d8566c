"""Bagged regression trees and forests beside scikit-learn's, which get one-hot columns.

A random third of the rows is tested on. Times are CPU times of fitting, on one thread. Above 1, we
are faster or scikit-learn errs more. The last column is our time over the learner's `cost`.
"""

import time
import warnings
from functools import partial

import click
import numpy as np
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor

import bagwise
from bagwise.learners.registry import native_learner
from bagwise.table.encode import make_table
from benchmarks.categories import one_hot
from benchmarks.peers.measure import alternate, print_table
from benchmarks.reference import reference_folder

PEERS = {
    "tree": BaggingRegressor,
    "forest-tree": partial(RandomForestRegressor, max_features="sqrt"),
}


def measure(name, path, members, rounds):
    with warnings.catch_warnings(action="ignore"):
        X, y = bagwise.read_data(path, task="regression")
    table = make_table(X, y, task="regression")
    X, matrix, y = X.reset_index(drop=True), one_hot(table), table.y

    def rows(seed):
        return np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 3])

    def fit(kind, data, seed):
        train = rows(seed)[1]
        return kind(n_estimators=members, random_state=seed).fit(data.take(train, axis=0), y[train])

    def rmse(models, data):
        tests = (rows(seed)[0] for seed in range(len(models)))
        errors = [
            m.predict(data.take(t, axis=0)) - y[t] for m, t in zip(models, tests, strict=True)
        ]
        return np.sqrt(np.mean(np.square(errors)))

    jobs = {
        "ours": partial(fit, partial(bagwise.BaggingRegressor, name), X),
        "theirs": partial(fit, PEERS[name], matrix),
    }
    jobs["ours"](0)  # Loads the kernels.
    ours, theirs = alternate(
        jobs, rounds if len(y) > 1000 else 4 * rounds, time.process_time
    ).values()
    cost = members * native_learner(name).cost(table.schema, len(rows(0)[1])).fit
    speed = np.median(theirs.seconds / ours.seconds)
    return (
        speed,
        rmse(theirs.results, matrix) / rmse(ours.results, X),
        np.median(ours.seconds) / cost,
    )


@click.command(help=__doc__)
@click.option("--members", default=25, show_default=True)
@click.option("--rounds", default=3, show_default=True, help="Small sets get four times as many.")
def main(members, rounds):
    paths = sorted((reference_folder() / "data/regression").glob("*.arff.gz"))
    for name in PEERS:
        found = {
            path.name.partition(".")[0]: measure(name, path, members, rounds) for path in paths
        }
        found["**Geometric mean**"] = np.exp(np.log(list(found.values())).mean(axis=0))
        lines = ([key, *(f"{each:.3g}" for each in ratios)] for key, ratios in found.items())
        print_table(f"{members} members of {name}", ["Data", "Time", "RMSE", "Over cost"], lines)


if __name__ == "__main__":
    main()
