"""Whether the promise of `advise` holds on dependent rows, and shuffled folds stay on others."""

import time
import warnings
from collections import Counter
from functools import partial

import click
import numpy as np
from sklearn.metrics import accuracy_score, balanced_accuracy_score

import bagwise
from bagwise.validation.checks.table import check_table
from benchmarks.dependent_tables import FIELD, UNTOUCHED, generated
from benchmarks.reference import cached, load_table, public_names

SEEDS = range(100, 102)  # The constants were chosen on seeds 0 to 3.
WITH_PEOPLE = ("tae", "vowel")
LISTINGS = ("balance-scale", "car", "kr-vs-kp", "tic-tac-toe")


def promised(case):
    X, y, new_X, new_y = case()
    advice = bagwise.advise(X, y, n_jobs=1)
    accuracy = {"error": accuracy_score, "balanced-error": balanced_accuracy_score}[advice.metric]
    return {
        "kind": advice.validation.kind,
        "model": str(advice.choice),
        "shuffled": advice.validation.shuffled_score or advice.score,
        "score": advice.score,
        "interval": advice.score_interval,
        "metric": advice.metric,
        "unseen": 1 - accuracy(new_y, advice.model.predict(new_X)),
    }


def summary(name, results):
    low, high = np.transpose([each["interval"] for each in results])
    unseen = np.array([each["unseen"] for each in results])
    inside, kinds = (low <= unseen) & (unseen <= high), Counter(each["kind"] for each in results)
    print(
        f"{name}: under the top {np.sum(unseen <= high)} of {len(results)}, inside {inside.sum()},",
        f"median width {100 * np.median(high - low):.0f}, mean unseen {100 * unseen.mean():.1f},",
        dict(kinds),
    )


def real(cache):
    print("| Table | Folds | Shuffled | Promised | Interval | Unseen |\n|---|---|--:|--:|--:|--:|")
    for title, cases in {"field": FIELD, "untouched": UNTOUCHED}.items():
        results = {name: cached(cache, name, partial(promised, cases[name])) for name in cases}
        for name, each in results.items():
            numbers = each["shuffled"], each["score"], *each["interval"], each["unseen"]
            cells = "{:.1f} | {:.1f} | {:.1f} to {:.1f} | {:.1f}".format(*100 * np.array(numbers))
            print(
                f"| {name} | {each['kind']} | {cells} |",
                "" if each["metric"] == "error" else each["metric"],
            )
        summary(title, list(results.values()))


def simulated(cache):
    results = {n: cached(cache, n, partial(promised, c)) for n, c in generated(SEEDS).items()}
    for family in ("series", "dated series", "people"):
        summary(family, [each for name, each in results.items() if name.startswith(family)])


def independent(_):
    """The constants were chosen on every other public set. These are the rest."""
    rng, alarms, tried = np.random.default_rng(1), [], Counter()
    for name in sorted(set(public_names()[1::2]) - set(WITH_PEOPLE)):
        for _ in range(3):
            table = load_table(name)
            table = table.take(rng.permutation(table.n_rows))
            column = table.values[rng.integers(table.schema.n_columns)]
            orders = {"shuffled": [0 * table.y], "by class": [table.y], "by a column": [column]}
            orders |= {"by both": [column, table.y], "by all columns": table.values[::-1]}
            for order, keys in orders.items():
                tried[order] += 1
                checked = check_table(table.take(np.lexsort(keys)))
                if checked.validation.is_found or checked.ignored:
                    alarms.append((order, name, checked.validation.kind, *checked.ignored))
    print(dict(tried), "false alarms:", *alarms, sep="\n")
    as_given = {name: check_table(load_table(name)).validation for name in public_names()}
    print("as published:", *(f"{n} ({v.kind})" for n, v in as_given.items() if v.is_found))
    print("listings:", *(f"{name} ({as_given[name].kind})" for name in LISTINGS))


def speed(_):
    for name in ("adult", "covertype"):
        for rows in (10_000, 40_000, 160_000, 580_000):
            if rows <= (table := load_table(name)).n_rows:
                table, start = table.take(slice(rows)), time.process_time()
                check_table(table)
                print(f"{name}, {rows:,} rows: {time.process_time() - start:.2f} s of CPU time")


PARTS = {each.__name__: each for each in (real, simulated, independent, speed)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--cache", default="dependence", help="The folder that keeps finished cases.")
def main(parts, cache):
    warnings.simplefilter("ignore")
    for part in parts or PARTS:
        PARTS[part](cache)


if __name__ == "__main__":
    main()
