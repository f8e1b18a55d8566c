"""The test error of the refined forest, LightGBM and emlearn at each budget, in percent.

Ours is that of the compact file, compiled and run here, after a link has shown that it fits.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.export import compact_c
from bagwise.export.exporting import export_ensemble
from bagwise.learners.registry import native_learner
from benchmarks.flash.chip import link
from benchmarks.flash.data import (
    BUDGETS,
    REPORTED,
    VERSION,
    print_head,
    print_row,
    remembered,
    split,
)


@remembered
def refined_forest(name, budget, seed, version=VERSION):
    learner = native_learner("refined-forest", max_flash=budget)
    return fit_ensemble(single_recipe(learner), split(name, seed)[0], 1, seed)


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
@click.option("--splits", default=3)
def command(splits):
    from benchmarks.flash.peers import emlearn_errors, lightgbm_errors

    np.seterr(all="warn", under="ignore")  # Importing emlearn makes NumPy raise.
    kinds = ("ours", "LightGBM", "emlearn")
    print_head("Set", *(f"{budget // 1000} kB {kind}" for budget in BUDGETS for kind in kinds))
    errors = np.empty((len(REPORTED), splits, len(BUDGETS), len(kinds)))
    excess = np.empty(errors.shape[:3])
    for index, name in enumerate(REPORTED):
        for seed in range(splits):
            peers = lightgbm_errors(name, seed), emlearn_errors(name, seed)
            for at, budget in enumerate(BUDGETS):
                model, test = refined_forest(name, budget, seed), split(name, seed)[1]
                ours, excess[index, seed, at] = as_exported(model, test, budget)
                errors[index, seed, at] = ours, *(peer[budget] for peer in peers)
        print_row(name, *100 * errors[index].mean(axis=0).ravel())
    by_set = 100 * errors.mean(axis=1)
    print_row("Mean", *by_set.mean(axis=0).ravel())
    print("Median lead over LightGBM:", np.median(by_set[..., 1] - by_set[..., 0], axis=0).round(2))
    print("Confidence less accuracy:", (100 * excess.mean(axis=(1, 2))).round(1))
