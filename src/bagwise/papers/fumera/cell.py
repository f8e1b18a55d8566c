"""One cell of Fumera et al.'s experiment: several ensembles on one training set."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bagwise.arrays import Floats
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import assemble
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.out_of_bag import predict_out_of_bag
from bagwise.ensemble.sampling import Sampling, derived_seed
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.learners.mlp import MlpLearner
from bagwise.learners.protocol import Learner
from bagwise.learners.tree.settings import TreeLearner
from bagwise.table.table import Table
from bagwise.validation.fits import combined_parts
from bagwise.workflows.study.store import Arrays

VERSION = 2  # Raise it when a cell's result changes, so that old ones are not reused.
MEMBERS = 50
HIDDEN_UNITS = (2, 4, 8, 16)
SCHEMES = ("bagging", "subspace", "randomized-tree", "forest")

_SPLIT, _TRIAL, _ENSEMBLES = range(3)


class Cell(NamedTuple):
    """What to measure. With `train_rows`, the rows after them are the test set."""

    learner: Learner
    scheme: str
    rules: tuple[str, ...]
    ensembles: int
    trials: int  # Networks of each width that are fitted to choose among the widths.
    train_share: float
    train_rows: int
    seed: int


def measure(table: Table, cell: Cell) -> Arrays:
    """Test errors: (ensembles, sizes) for each combining rule, and that of the single model."""
    train, test = split(table, cell)
    learner, seed = cell.learner, derived_seed(cell.seed, _ENSEMBLES)
    result = {}
    if isinstance(learner, MlpLearner):
        learner = _with_best_width(learner, train, cell)
        result["hidden_units"] = np.array(learner.hidden_units)
    trainer = Trainer(single_recipe(learner), train, seed)
    result["single"] = np.mean(assemble(trainer, trainer.fit(range(1))).predict(test) != test.y)

    trainer = Trainer(_recipe(learner, cell, train.schema.n_columns), train, seed)
    curves = []
    for first in range(0, cell.ensembles * MEMBERS, MEMBERS):
        numbers = range(first, first + MEMBERS)
        model = assemble(trainer, trainer.fit(numbers), numbers)
        curves.append(errors_by_size(model, test, cell.rules))
    return result | dict(zip(cell.rules, np.stack(curves, axis=1), strict=True))


def split(table: Table, cell: Cell) -> tuple[Table, Table]:
    """Draw the training set at random, without stratifying, as the paper does."""
    pool = cell.train_rows or table.n_rows
    order = np.random.default_rng(derived_seed(cell.seed, _SPLIT)).permutation(pool)
    train, rest = np.split(order, [round(cell.train_share * pool)])
    test = np.arange(pool, table.n_rows) if cell.train_rows else np.sort(rest)
    return table.take(np.sort(train)), table.take(test)


def errors_by_size(model: Ensemble, test: Table, rules: tuple[str, ...]) -> Floats:
    """The error of the first 1, 2, ... members, as (rules, members). Each row is predicted once.

    The rule "brier" is the average, with the Brier score in place of the error rate.
    """
    mistakes = np.zeros((len(rules), len(model)))
    for rows, proba in model.members.proba_blocks(test):
        for counts, rule in zip(mistakes, rules, strict=True):
            weights = model.member_weights if rule == "weighted" else None
            totals = combined_parts(proba, rule == "vote", weights).copy()
            for member in range(1, len(totals)):  # Several times quicker than cumsum.
                totals[member] += totals[member - 1]
            if rule == "brier":
                totals /= np.arange(1, len(totals) + 1)[:, None, None]
                totals[:, np.arange(totals.shape[1]), test.y[rows]] -= 1
                counts += np.einsum("mrk,mrk->m", totals, totals)
            else:
                counts += (totals.argmax(axis=2) != test.y[rows]).sum(axis=1)
    return mistakes / test.n_rows


def _recipe(learner: Learner, cell: Cell, n_columns: int) -> Recipe:
    """The published schemes, defined here so that a change to bagwise's own cannot alter them."""
    scheme, combine = cell.scheme, "weighted" if "weighted" in cell.rules else "average"
    sampling = Sampling(bootstrap=scheme in ("bagging", "forest"))
    if scheme == "subspace":  # Ho (1998)
        sampling = replace(sampling, max_features=(n_columns + 1) // 2)
    elif scheme == "randomized-tree" and isinstance(learner, TreeLearner):  # Dietterich (2000)
        learner = replace(learner, n_best_splits=20)
    elif scheme == "forest" and isinstance(learner, TreeLearner):  # Breiman (2001)
        learner = replace(learner, max_features="sqrt")
    return Recipe(learner, sampling, combine=combine)


def _with_best_width(network: MlpLearner, train: Table, cell: Cell) -> MlpLearner:
    """Choose the number of hidden units by the out-of-bag error of a few trial networks."""

    def error(candidate: MlpLearner) -> float:
        trainer = Trainer(Recipe(candidate), train, derived_seed(cell.seed, _TRIAL))
        predictions = predict_out_of_bag(trainer, trainer.fit(range(cell.trials)))
        return float(np.concatenate([each.wrong for each in predictions]).mean())

    return min((replace(network, hidden_units=units) for units in HIDDEN_UNITS), key=error)
