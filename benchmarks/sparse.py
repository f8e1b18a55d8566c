"""Bags on a wide sparse matrix, beside scikit-learn's: `python -m benchmarks.sparse`."""

import argparse
import time
from functools import partial

import numpy as np
from scipy import sparse
from sklearn import ensemble
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

import bagwise
from benchmarks.peers.measure import alternate, duration, print_table, spread

N_COLUMNS, WORDS_A_ROW, N_CLASSES = 60_000, 120, 4
MEMBERS = {
    "tree": ("tree", DecisionTreeClassifier(criterion="entropy")),
    "forest": (
        bagwise.RandomTree(max_features="sqrt"),
        DecisionTreeClassifier(criterion="entropy", max_features="sqrt"),
    ),
    "MultinomialNB": (MultinomialNB(), MultinomialNB()),
}


def word_counts(n_rows, seed):
    """Words by Zipf's law. A sixth of a row's follow its class's own order of the words."""
    rng, chances = np.random.default_rng(seed), 1 / np.arange(10, N_COLUMNS + 10)
    y = rng.integers(N_CLASSES, size=n_rows)
    words = rng.choice(N_COLUMNS, (n_rows, WORDS_A_ROW), p=chances / chances.sum())
    words[:, ::6] = (words[:, ::6] + 300 * (1 + y[:, None])) % N_COLUMNS
    at = np.repeat(np.arange(n_rows, dtype=np.int32), WORDS_A_ROW), words.ravel().astype(np.int32)
    return sparse.csr_array((np.ones(words.size), at), (n_rows, N_COLUMNS)), y


def rows(sizes, rounds):
    X_test, y_test = word_counts(5_000, 1)
    for n_rows, n_members in sizes:
        X, y = word_counts(n_rows, 0)
        for name, members in MEMBERS.items():
            kinds = bagwise.BaggingClassifier, ensemble.BaggingClassifier
            bagwise.BaggingClassifier(members[0], 1).fit(X[:200], y[:200]).predict(X[:200])

            def fit(kind, member, seed, X=X, y=y, n_members=n_members):
                return kind(member, n_members, random_state=seed).fit(X, y)

            jobs = {
                kind: partial(fit, kind, each) for kind, each in zip(kinds, members, strict=True)
            }
            ours, theirs = alternate(jobs, rounds, time.process_time, weigh=True).values()
            jobs = {
                index: lambda round_, runs=runs: runs.results[round_].predict(X_test)
                for index, runs in enumerate((ours, theirs))
            }
            labels = list(alternate(jobs, rounds, time.process_time).values())
            yield [
                f"{n_rows:,}",
                f"{n_members} × {name}",
                duration(ours.seconds),
                spread(theirs.seconds / ours.seconds),
                f"{ours.megabytes:.0f}, {theirs.megabytes:.0f}",
                duration(labels[0].seconds),
                spread(labels[1].seconds / labels[0].seconds),
                ", ".join(f"{100 * np.mean(each.results != y_test):.1f}" for each in labels),
            ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--members", type=int, nargs="+", default=[10, 2], help="for each --rows")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    header = ["Rows", "Members", "Fit", "Ratio", "Peak MB", "Predict", "Ratio", "Errors (%)"]
    title = f"Bags on {N_COLUMNS:,} sparse columns: bagwise, scikit-learn"
    print_table(
        title, header, rows(zip(options.rows, options.members, strict=True), options.rounds)
    )


if __name__ == "__main__":
    main()
