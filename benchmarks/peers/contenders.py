"""Each library's unpruned, bootstrapped trees: on all columns, or on the square root of them.

A contender takes (data, is_forest, members, threads, seed) and returns a fitted `predict_proba`.
"""

import math
from importlib.util import find_spec

import numpy as np
from sklearn import ensemble, tree

import bagwise


def ours(data, is_forest, members, threads, seed):
    scheme = "forest" if is_forest else "bagging"
    bag = bagwise.BaggingClassifier(
        "tree", members, scheme=scheme, n_jobs=threads, random_state=seed
    )
    return bag.fit(data.X, data.y).predict_proba


def scikit_learn(data, is_forest, members, threads, seed):
    shared = {"n_estimators": members, "n_jobs": threads, "random_state": seed}
    if is_forest:
        model = ensemble.RandomForestClassifier(criterion="entropy", **shared)
    else:
        model = ensemble.BaggingClassifier(
            tree.DecisionTreeClassifier(criterion="entropy"), **shared
        )
    return model.fit(data.X, data.y).predict_proba


def intelex(data, is_forest, members, threads, seed):
    """Gini on 256 bins, its default. Asked for entropy, it hands the work to scikit-learn."""
    from sklearnex.ensemble import RandomForestClassifier

    model = RandomForestClassifier(
        members, max_features="sqrt" if is_forest else None, n_jobs=threads, random_state=seed
    )
    return model.fit(data.X, data.y).predict_proba


def yggdrasil(data, is_forest, members, threads, seed):
    import ydf

    def named(X):
        return {f"x{column}": values for column, values in enumerate(X.T)}

    ydf.verbose(0)
    model = ydf.RandomForestLearner(
        label="y",
        num_trees=members,
        num_candidate_attributes=math.isqrt(data.X.shape[1]) if is_forest else -1,
        max_depth=-1,
        min_examples=1,
        winner_take_all=False,
        compute_oob_performances=False,
        num_threads=threads,
        random_seed=seed,
    ).train(named(data.X) | {"y": data.y})
    order = np.argsort([int(label) for label in model.label_classes()])

    def predict_proba(X):
        proba = model.predict(named(X), num_threads=threads)
        return (np.column_stack([1 - proba, proba]) if proba.ndim == 1 else proba)[:, order]

    return predict_proba


def installed():
    """The contenders by name, ours first."""
    known = {
        "bagwise": ("bagwise", ours),
        "scikit-learn": ("sklearn", scikit_learn),
        "intelex": ("sklearnex", intelex),
        "YDF": ("ydf", yggdrasil),
    }
    return {name: fit for name, (package, fit) in known.items() if find_spec(package)}
