"""The recommended model beside CatBoost, LightGBM and scikit-learn's forest at their defaults.

Each gets the same random sample of a set, and is tested on up to 4,000 other rows of it. The
default learners and the rule of choice were chosen on the sets in CHOSEN_ON, and on no other.
"""

import pickle
import timeit
import warnings
from functools import partial
from itertools import product

import click
import pandas as pd
from catboost import CatBoostClassifier

import bagwise
from benchmarks.baselines import baselines
from benchmarks.reference import cached, sample

CHOSEN_ON = "cmc credit-g kr-vs-kp letter segment shuttle sick tic-tac-toe waveform"
LARGE = """activity adult covertype hypothyroid mammography occupancy optdigits page-blocks spambase
telco"""
SETS = {600: f"{LARGE} car dna yeast", 3_000: LARGE}


def measured(model, new, truth):
    one_row = min(timeit.repeat(lambda: model.predict(new[:1]), number=1, repeat=5))
    error = 100 * (model.predict(new).ravel() != truth.to_numpy()).mean()
    return {"error": error, "kB": len(pickle.dumps(model)) / 1e3, "ms a row": 1e3 * one_row}


def as_text(X):
    """CatBoost takes categories as text, without blanks."""
    return X.apply(lambda each: each if each.dtype.kind in "iuf" else each.astype(object).map(str))


def peers(name, rows, seed):
    X, y, new, truth = sample(name, rows, seed)
    y, truth, models = y.astype(str), truth.astype(str), baselines(seed)
    found = {peer: measured(models[peer].fit(X, y), new, truth) for peer in ("forest", "LightGBM")}
    nominal = list(X.select_dtypes(exclude="number"))
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    catboost = CatBoostClassifier(random_seed=seed, cat_features=nominal, **quiet)
    return found | {"CatBoost": measured(catboost.fit(as_text(X), y), as_text(new), truth)}


def ours(name, rows, seed):
    X, y, new, truth = sample(name, rows, seed)
    found = {}
    for label, options in (("bagwise", {}), ("within 0", {"within": 0})):
        advice = bagwise.advise(X, y, metric="error", random_state=seed, n_jobs=1, **options)
        model = advice.model.set_params(strict=False)
        confidence = 100 * model.predict_proba(new).max(axis=1).mean()
        found[label] = measured(model, new, truth) | {"promised": 100 * advice.score}
        found[label]["overconfidence"] = confidence - 100 + found[label]["error"]
    return found


@click.command(help=__doc__)
@click.option("--cache", required=True, help="A folder for finished samples.")
@click.option("--samples", default=2)
@click.option("--rows", type=click.Choice(list(map(str, SETS))), multiple=True)
@click.option("--peers-only", is_flag=True)
def main(cache, samples, rows, peers_only):
    warnings.simplefilter("ignore")
    for n_rows in map(int, rows or SETS):
        found = {}
        for seed, name in product(range(10, 10 + samples), SETS[n_rows].split()):
            for part in (peers,) if peers_only else (peers, ours):
                key = f"{part.__name__}.{name}.{n_rows}.{seed}"
                each = cached(cache, key, partial(part, name, n_rows, seed))
                found |= {(model, name, seed): values for model, values in each.items()}
        by_set = pd.DataFrame(found).T.groupby(level=[0, 1]).mean()
        print(f"{n_rows:,} rows:\n{by_set['error'].unstack(0).round(2).to_string()}")
        summary = by_set.groupby(level=0).agg("mean")
        summary[["kB", "ms a row"]] = by_set.groupby(level=0).median()[["kB", "ms a row"]]
        print(f"Means, and the medians of size and time:\n{summary.round(2).to_string()}")
        if not peers_only:
            gaps = by_set.loc["bagwise", "overconfidence"].abs()
            print(
                f"Confidence within 3 points of accuracy: {(gaps <= 3).sum()} of {len(gaps)} sets"
            )


if __name__ == "__main__":
    main()
