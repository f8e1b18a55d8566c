"""Four real jobs, done with default options and scored on rows that bagwise never saw."""

import warnings

import click
import numpy as np
from scipy.signal import lfilter
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

import bagwise
from bagwise.validation.checks.leaks import find_leaks
from benchmarks.baselines import baselines
from benchmarks.reference import data_path, load_frame, load_table, public_names

SPLITS = 5
SERIES, SERIES_ROWS, PERIOD_ROWS = 100, 1_500, 100


def beside_the_peers(name, options, ours, theirs):
    found = []
    for seed in range(SPLITS):
        X, y = load_frame(name)
        X, new, y, truth = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
        advice = bagwise.advise(X, y, random_state=seed, **options)
        peers = {name: each.fit(X, y).predict_proba(new) for name, each in baselines(seed).items()}
        found.append([advice.score, ours(advice.model, new, truth)])
        found[-1] += [theirs(proba[:, 1], truth) for proba in peers.values()]
        print(f"  {advice.choice}:", *(f"{each:.4f}" for each in found[-1]), flush=True)
    means = zip(["promised", "bagwise", *peers], np.mean(found, axis=0), strict=True)
    print(name, *(f"{label} {mean:.4f}" for label, mean in means), sep="; ")


def telco():
    def cost(says_yes, truth):
        return np.mean(np.where(truth == "Yes", 5 * ~says_yes, says_yes))

    beside_the_peers(
        "telco",
        {"costs": {"Yes": 5}},
        lambda model, new, truth: cost(model.predict(new) == "Yes", truth),
        lambda proba, truth: cost(proba > 1 / 6, truth),
    )


def mammography():
    beside_the_peers(
        "mammography",
        {"metric": "average-precision"},
        lambda model, new, truth: average_precision_score(truth, model.predict_proba(new)[:, 1]),
        lambda proba, truth: average_precision_score(truth, proba),
    )


def on_later_files(name, option, column, files):
    X, y = bagwise.read_data(data_path(name))
    advice = bagwise.advise(X.drop(columns=column), y, **{option: X[column]})
    later = (bagwise.read_data(data_path(name).with_name(each)) for each in files)
    print(
        f"{name}: {advice.choice}; promised {advice.score:.2%}",
        "({:.2%} to {:.2%});".format(*advice.score_interval),
        *(f"{1 - advice.model.score(*each):.2%}" for each in later),
    )


def occupancy():
    on_later_files("occupancy", "time", "date", ["datatest.txt", "datatest2.txt"])


def activity():
    on_later_files("activity", "groups", "user", ["test.csv"])


def drifting(kind, rng):
    """Columns with a memory, and a class that follows them by weights that change."""
    n = SERIES_ROWS + PERIOD_ROWS
    X = lfilter([0.44], [1, -0.9], rng.normal(size=(n, 5)), axis=0)
    noise = lfilter([0.22], [1, -0.9], rng.normal(size=n))
    change = {
        "none": np.zeros((n, 5)),
        "random walk": 0.03 * rng.normal(size=(n, 5)).cumsum(axis=0),
        "trend": np.linspace(0, 1.5, n)[:, None] * rng.normal(size=5),
        "jumps": ((rng.random((n, 1)) < 0.003) * 0.6 * rng.normal(size=(n, 5))).cumsum(axis=0),
    }[kind]
    return X, 1 * ((X * (rng.normal(size=5) + change)).sum(axis=1) + noise > 0)


def drift():
    print("| Drift | Covers, in order | Median width | Covers, shuffled |\n|---|--:|--:|--:|")
    for kind in ("none", "random walk", "trend", "jumps"):
        rng, found = np.random.default_rng(0), []
        for _ in range(SERIES):
            X, y = drifting(kind, rng)
            past, options = (X[:SERIES_ROWS], y[:SERIES_ROWS]), {"pool": 10, "n_jobs": 1}
            for in_order in (True, False):
                advice = bagwise.advise(
                    *past, learners="logistic,reptree", in_order=in_order, **options
                )
                error = 1 - advice.model.score(X[SERIES_ROWS:], y[SERIES_ROWS:])
                low, high = advice.score_interval
                found.append((low <= error <= high, high - low))
        (covers, width), (shuffled, _) = np.transpose(np.reshape(found, (-1, 2, 2)), (1, 2, 0))
        middle = f"{100 * np.median(width):.0f} points"
        print(f"| {kind} | {covers.mean():.0%} | {middle} | {shuffled.mean():.0%} |")


def warned():
    rng = np.random.default_rng(0)
    tables = {name: load_table(name) for name in [*public_names(), "occupancy", "activity"]}
    as_given = {name: str(find_leaks(table)) for name, table in tables.items()}
    for option in ("--in-order", "--group"):
        print(f"{option}:", *(name for name, text in as_given.items() if option in text))
    shuffled = [
        each.take(rng.permutation(each.n_rows)) for each in tables.values() for _ in range(5)
    ]
    count = sum("--in-order" in str(find_leaks(each)) for each in shuffled)
    print(f"--in-order on {count} of {len(shuffled)} shuffled tables")


PARTS = {each.__name__: each for each in (telco, mammography, occupancy, activity, drift, warned)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    warnings.simplefilter("ignore")
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main()
