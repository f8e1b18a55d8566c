"""A numeric target on twelve public sets: the recommended model, its intervals, and the size.

    python -m benchmarks.regression recommended --cache FOLDER
    python -m benchmarks.regression size --cache FOLDER

A run on a small set is a 3-fold cross-validation. On a large one it trains on 1,000 random rows and
tests on 3,000 others. The constants of `mlp` and the default learners were chosen on TUNED_ON.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestRegressor

import bagwise
from bagwise.analysis.forecast import fit_law
from bagwise.analysis.metrics import RMSE
from benchmarks.reference import cached, reference_folder

TUNED_ON = ("autompg", "bodyfat", "cal-housing", "delta-ailerons", "kin8nm", "pol")
OTHERS = ("abalone", "autoprice", "cholesterol", "cpu-act", "puma8NH", "servo")
COVERAGE, LARGE_BAG, POOL = 0.9, 400, 50


def splits(name, seed):
    path = reference_folder() / "data" / "regression" / f"{name}.arff.gz"
    X, y = bagwise.read_data(path, task="regression")
    order, y = np.random.default_rng(seed).permutation(len(y)), y.to_numpy()
    parts = [(order[:1000], order[1000:4000])]
    if len(y) < 1500:
        parts = [(np.delete(order, np.s_[k::3]), order[k::3]) for k in range(3)]
    return [(X.iloc[train], y[train], X.iloc[test], y[test]) for train, test in parts]


def conformal_half_width(residuals):
    return np.sort(np.abs(residuals))[int(np.ceil(COVERAGE * (len(residuals) + 1))) - 1]


def recommended(name, seed):
    from lightgbm import LGBMRegressor

    folds, chosen = [], []
    for X, y, new_X, new_y in splits(name, seed):
        advice = bagwise.advise(X, y, task="regression", random_state=seed, n_jobs=1)
        chosen.append(f"{advice.members} {advice.learner}")
        predicted = advice.model.predict(new_X)
        low, high = advice.model.predict_interval(new_X, COVERAGE)
        forest = RandomForestRegressor(random_state=seed).fit(pd.get_dummies(X), y)
        boosted = LGBMRegressor(random_state=seed, n_jobs=1, verbose=-1).fit(X, y)
        # Split conformal: the same model on three quarters of the rows, tested on the rest.
        cut = 3 * len(y) // 4
        split = clone(advice.model).set_params(random_state=seed).fit(X[:cut], y[:cut])
        half = conformal_half_width(split.predict(X[cut:]) - y[cut:])
        by_row = {
            "promised": advice.score**2,
            "bagwise": (predicted - new_y) ** 2,
            "forest": (forest.predict(pd.get_dummies(new_X)) - new_y) ** 2,
            "lightgbm": (boosted.predict(new_X) - new_y) ** 2,
            "coverage": (low <= new_y) & (new_y <= high),
            "width": high - low,
            "split coverage": np.abs(split.predict(new_X) - new_y) <= half,
            "split width": 2 * half,
        }
        folds.append(pd.DataFrame(by_row))
    return [pd.concat(folds).mean().to_dict() | {"chosen": chosen}]


def size(name, seed):
    found = []
    for learner in ("tree", "forest-tree"):
        automatic, expected, large, sizes, curves = [], [], [], [], []
        for X, y, new_X, new_y in splits(name, seed):
            bag = bagwise.BaggingRegressor(learner, "auto", random_state=seed).fit(X, y)
            automatic.append(bag.predict(new_X) - new_y)
            sizes.append(len(bag))
            bag.set_params(n_estimators=LARGE_BAG).fit(X, y)
            sums = np.arange(1, LARGE_BAG + 1)[:, None] * (list(bag.staged_predict(new_X)) - new_y)
            sums = np.vstack([np.zeros(len(new_y)), sums])
            large.append(sums[-1] / LARGE_BAG)
            members, rng = np.diff(sums, axis=0), np.random.default_rng(seed)
            others = (rng.permutation(LARGE_BAG)[: sizes[-1]] for _ in range(30))
            expected.append(np.mean([members[each].mean(axis=0) ** 2 for each in others], axis=0))
            # The squared error of each size, from the disjoint bags of consecutive members.
            curves.append([np.mean(np.diff(sums[::m], axis=0) ** 2) / m**2 for m in range(1, 101)])
        measured = np.sqrt(np.mean(curves, axis=0))
        law = fit_law(RMSE, measured[:POOL])(np.arange(1, len(measured) + 1))
        squares = np.mean([np.hstack(automatic) ** 2, np.hstack(expected)], axis=1)
        excess, usual = np.sqrt(squares / np.mean(np.hstack(large) ** 2)) - 1
        deviation = np.abs(law / measured - 1)
        row = {"learner": learner, "members": np.mean(sizes), "excess": excess, "expected": usual}
        found.append(row | {"mean deviation": deviation.mean(), "largest": deviation.max()})
    return found


def geometric(ratios):
    return float(np.exp(np.log(ratios).mean()))


def show_recommended(runs):
    sets = runs.drop(columns="chosen").groupby("set").mean()
    scores = ["promised", "bagwise", "forest", "lightgbm"]
    sets[scores] **= 0.5
    sets["to the better"] = sets["bagwise"] / sets[["forest", "lightgbm"]].min(axis=1)
    sets["to the promise"] = sets["bagwise"] / sets["promised"]
    sets["to split width"] = sets["width"] / sets["split width"]
    print(sets.drop(columns=["width", "split width"]).to_string(float_format="%.4g"))
    print(runs.groupby("set")["chosen"].sum().str.join(", ").to_string())
    for title, part in ("All twelve", sets), ("Not tuned on", sets.loc[list(OTHERS)]):
        means = {name: geometric(part[name]) for name in part if name.startswith("to ")}
        means |= {f"to {peer}": geometric(part["bagwise"] / part[peer]) for peer in scores[2:]}
        means |= part[["coverage", "split coverage"]].mean().to_dict()
        print(f"{title}:", ", ".join(f"{name} {value:.3f}" for name, value in means.items()))


def show_size(runs):
    # "expected" is of random bags of the automatic size, and "excess" of the very bag.
    runs["within 2%"], runs["expected within"] = runs["excess"] <= 0.02, runs["expected"] <= 0.02
    for key in ("set", "learner"):
        print(runs.groupby(key).mean(numeric_only=True).to_string(float_format="%.4f"))
    print(f"{len(runs)} runs:", runs.mean(numeric_only=True).round(4).to_dict())
    print(f"Not tuned on: {runs[runs['set'].isin(OTHERS)]['within 2%'].mean():.3f} within 2%")
    print(f"The law's largest deviation: {runs['largest'].max():.4f}")


# The margin of the automatic size was chosen on the seeds 0 to 4.
PARTS = {
    "recommended": (recommended, show_recommended, range(2)),
    "size": (size, show_size, range(5, 10)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--cache", required=True, help="Keep each run here, and reuse it.")
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore", bagwise.BagwiseWarning)
    (run, show, seeds), rows = PARTS[options.part], []
    for seed in seeds[: options.seeds]:
        for name in TUNED_ON + OTHERS:
            found = cached(options.cache, f"{options.part}-{name}-{seed}", partial(run, name, seed))
            rows += [{"set": name} | each for each in found]
    show(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
