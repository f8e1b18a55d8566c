"""LightGBM and emlearn, each tuned to every budget on a quarter of the training rows.

The winning settings are then fitted on all training rows. Both give the test error by budget.
"""

import copy
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import emlearn
import lightgbm
import numpy as np
from sklearn.ensemble import RandomForestClassifier

from bagwise.table.folds import assign_folds
from benchmarks.flash.chip import link
from benchmarks.flash.data import BUDGETS, one_hot, remembered, split

CODE, SPLIT, LEAF = 300, 5, 1  # The bytes charged to LightGBM, whose real export is far larger.


def tuning_split(train, seed):
    held = assign_folds(train, 4, seed) == 0
    return np.flatnonzero(~held), np.flatnonzero(held)


@remembered
def lightgbm_errors(name, seed):
    """The leaves, the learning rate, the ridge and the rounds are chosen by the Brier score."""
    train, test = split(name, seed)
    inner, held = map(train.take, tuning_split(train, seed))
    truth = np.eye(train.schema.n_classes)[held.y]
    best = dict.fromkeys(BUDGETS, (np.inf,))
    for settings in product((2, 4, 8, 16, 32, 64), (0.05, 0.15, 0.4, 1.0), (0.1, 3.0)):
        booster, sizes = boost(inner, *settings, BUDGETS[-1])
        limits = np.searchsorted(sizes, BUDGETS, side="right")
        tried = {*limits, *np.geomspace(1, max(1, len(sizes)), 12).astype(int)} - {0}
        scores, done = 0, 0
        for rounds in sorted(tried):
            scores += booster.predict(held.values.T, done, rounds - done, raw_score=True)
            done = rounds
            brier = ((softmax(scores) - truth) ** 2).sum()
            for budget, limit in zip(BUDGETS, limits, strict=True):
                if rounds <= limit and brier < best[budget][0]:
                    best[budget] = (brier, settings, rounds)
    errors = {}
    for budget, (_, settings, rounds) in best.items():
        booster, sizes = boost(train, *settings, budget)
        scores = booster.predict(test.values.T, 0, min(rounds, len(sizes)), raw_score=True)
        errors[budget] = float((softmax(scores).argmax(axis=1) != test.y).mean())
    return errors


def boost(table, leaves, rate, ridge, budget):
    """A booster, and its bytes after each round that is within the budget."""
    n_classes = table.schema.n_classes
    settings = {"num_leaves": leaves, "learning_rate": rate, "lambda_l2": ridge}
    settings |= {"min_data_in_leaf": 5, "max_delta_step": 4, "num_threads": 1, "verbose": -1}
    settings |= {"objective": "binary"} if n_classes == 2 else {"objective": "multiclass"}
    settings |= {"num_class": 1 if n_classes == 2 else n_classes, "force_col_wise": True}
    nominal = np.flatnonzero(table.schema.arities > 2).tolist()
    rows = lightgbm.Dataset(table.values.T, table.y, categorical_feature=nominal, params=settings)
    booster, sizes = lightgbm.Booster(settings, rows), [CODE]
    while sizes[-1] <= budget and len(sizes) <= 1000 and not booster.update():
        text = booster.model_to_string(1, len(sizes) - 1)
        counts = [int(part.split()[0]) for part in text.split("\nnum_leaves=")[1:]]
        sizes.append(sizes[-1] + sum(SPLIT * (n - 1) + LEAF * n for n in counts if n > 1))
    return booster, [size for size in sizes[1:] if size <= budget]


def softmax(scores):
    scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


@remembered
def emlearn_errors(name, seed):
    """Its default form: inline trees that vote, on int16. Scaling the row to that is not charged.

    The leaves and the columns a node are chosen by the error, with as many trees as link in budget.
    """
    train, test = split(name, seed)
    X, X_test = as_int16(one_hot(train), one_hot(test))
    inner, held = tuning_split(train, seed)
    best = dict.fromkeys(BUDGETS, (np.inf,))
    for leaves in (8, 16, 32, 64, 128, 256, 512, 1024):
        for features in ("sqrt", 0.5):
            forest = grow(X[inner], train.y[inner], leaves, features, seed)
            for budget, n_trees in zip(BUDGETS, trees_within(forest, BUDGETS), strict=True):
                if n_trees:
                    error = (vote(forest, n_trees, X[held]) != train.y[held]).mean()
                    best[budget] = min(best[budget], (error, leaves, str(features), features))
    errors = {}
    for budget, (_, leaves, _, features) in best.items():
        n_trees = 0
        while not n_trees:  # On more rows, one tree may have outgrown the budget.
            forest, leaves = grow(X, train.y, leaves, features, seed), leaves * 3 // 4
            (n_trees,) = trees_within(forest, [budget])
            while n_trees and linked_bytes(forest, n_trees) > budget:
                n_trees -= 1
        errors[budget] = float((vote(forest, n_trees, X_test) != test.y).mean())
    return errors


def as_int16(train, test):
    """Whole numbers that fit stay as they are, which gives the shortest code."""
    fills = np.nan_to_num(np.nanmedian(train, axis=0))
    train, test = (np.where(np.isnan(X), fills, X) for X in (train, test))
    largest = np.abs(train).max(axis=0)
    stays = (train == train.round()).all(axis=0) & (largest < 32_000)
    scale = np.where(stays, 1, 32_000 / largest.clip(1e-30))
    return ((X * scale).round().clip(-32_767, 32_767) for X in (train, test))


def grow(X, y, leaves, features, seed):
    settings = {"max_leaf_nodes": leaves, "max_features": features, "random_state": seed}
    forest = RandomForestClassifier(1, criterion="entropy", warm_start=True, **settings).fit(X, y)
    n_trees = min(200, BUDGETS[-1] // (6 * forest[0].get_n_leaves()) + 1)
    return forest.set_params(n_estimators=max(2, n_trees)).fit(X, y)


def vote(forest, n_trees, X):
    votes = np.zeros((len(X), forest.n_classes_))
    for tree in forest[:n_trees]:
        votes[np.arange(len(X)), tree.predict(X).astype(int)] += 1
    return forest.classes_[votes.argmax(axis=1)]


def trees_within(forest, budgets):
    """Estimated from the links of one tree and of a few."""
    nodes = np.cumsum([tree.tree_.node_count for tree in forest])
    few = int(np.clip(np.searchsorted(nodes, 800), 2, len(nodes)))
    one, more = linked_bytes(forest, 1), linked_bytes(forest, few)
    sizes = one + (nodes - nodes[0]) * (more - one) / (nodes[few - 1] - nodes[0])
    return np.searchsorted(sizes, budgets, side="right").tolist()


def linked_bytes(forest, n_trees):
    part = copy.copy(forest)
    part.estimators_ = forest[:n_trees]
    with TemporaryDirectory() as folder:
        source = Path(folder, "m.c")
        emlearn.convert(part, method="inline").save(file=source, name="m")
        return link(source).flash
