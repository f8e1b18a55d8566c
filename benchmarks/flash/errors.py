"""The test error at each budget, in percent: of `advise --max-flash`, LightGBM and emlearn.

Ours is that of the compact file, compiled and run here, after a link has shown that it fits.
"""

import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import bagwise
from bagwise.export import compact_c
from bagwise.export.exporting import export_ensemble
from bagwise.table.labelled import align_labelled
from benchmarks.flash.chip import link
from benchmarks.flash.data import (
    BUDGETS,
    REPORTED,
    VERSION,
    frames,
    print_head,
    print_row,
    remembered,
    split_rows,
)


@remembered
def fitted(name, budget, seed, alone, version=VERSION):
    """The model that `advise` recommends or, `alone`, a refined forest."""
    (X, y, groups), (train, _) = frames(name), split_rows(name, seed)
    rows = X.iloc[train], y.iloc[train]
    options = {"groups": None if groups is None else groups.iloc[train], "random_state": seed}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if alone:
            forest = bagwise.RefinedForest(max_flash=budget)
            return bagwise.fit_model(forest, *rows, members=1, **options).ensemble_
        return bagwise.advise(*rows, max_flash=budget, **options).model.ensemble_


def test_rows(model, name, seed):
    (X, y, _), (_, test) = frames(name), split_rows(name, seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return align_labelled(model.schema, X.iloc[test], y.iloc[test])


def as_exported(model, test, budget):
    """The compact file's error, and by how much its confidence exceeds its accuracy."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "m.c")
        export_ensemble(model, source, compact=True)
        if link(source).flash > budget:
            raise SystemExit(f"A model is over its budget of {budget:,} bytes.")
        labels, proba = compact_c.load(source, model.schema)[0](test.values.T)
    error = (labels != test.y).mean()
    return error, proba.max(axis=1).mean() - (1 - error)


@click.command("errors", help=__doc__)
@click.option("--splits", default=1)
@click.option("--alone", is_flag=True, help="Fit only the refined forest, which is far quicker.")
def command(splits, alone):
    from benchmarks.flash.peers import emlearn_errors, lightgbm_errors

    np.seterr(all="warn", under="ignore")  # Importing emlearn makes NumPy raise.
    kinds, chosen = ("ours", "LightGBM", "emlearn"), Counter()
    print_head("Set", *(f"{budget // 1000} kB {kind}" for budget in BUDGETS for kind in kinds))
    errors = np.empty((len(REPORTED), splits, len(BUDGETS), len(kinds)))
    excess = np.empty(errors.shape[:3])
    for index, name in enumerate(REPORTED):
        for seed in range(splits):
            peers = lightgbm_errors(name, seed), emlearn_errors(name, seed)
            for at, budget in enumerate(BUDGETS):
                model = fitted(name, budget, seed, alone)
                chosen[type(model.recipe.learner).__name__] += 1
                test = test_rows(model, name, seed)
                ours, excess[index, seed, at] = as_exported(model, test, budget)
                errors[index, seed, at] = ours, *(peer[budget] for peer in peers)
        print_row(name, *100 * errors[index].mean(axis=0).ravel())
    by_set = 100 * errors.mean(axis=1)
    print_row("Mean", *by_set.mean(axis=0).ravel())
    print("Median lead over LightGBM:", np.median(by_set[..., 1] - by_set[..., 0], axis=0).round(2))
    print("Confidence less accuracy, by set:", (100 * excess.mean(axis=(1, 2))).round(1))
    print("Chosen:", dict(chosen))
