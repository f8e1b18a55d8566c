"""The predicted flash and stack against the linker's, for every kind of model and many sizes."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe, single_recipe
from bagwise.export.compact_c import footprint
from bagwise.export.exportable import EXPORTABLE
from bagwise.export.exporting import export_ensemble
from bagwise.learners.common.float32 import as_singles
from bagwise.learners.registry import native_learner
from benchmarks.flash.chip import emulate, link
from benchmarks.flash.data import REPORTED, print_head, print_row, split
from benchmarks.flash.errors import fitted, test_rows

BUDGETS = (1_000, 2_000, 8_000, 32_000, 128_000)
ROWS = 1_000  # Plain learners get a sample: only their bytes matter here.


def models(name):
    """Each learner's name, a model, and the budget that it was made for or None."""
    train = split(name)[0].take(slice(ROWS))
    for budget in BUDGETS:
        yield "refined-forest", fitted(name, budget, 0, alone=True), budget
    for learner in sorted(EXPORTABLE.keys() - {"refined-forest"}):
        made = native_learner(learner, **{"epochs": 5} if learner == "mlp" else {})
        single = fit_ensemble(single_recipe(made), train, 1, 0)
        yield learner, single, None
        members = int(np.clip(100_000 // footprint(single).flash, 2, 60))
        bag = fit_ensemble(Recipe(made, combine="weighted"), train, members, 0)
        yield learner, bag, None


@click.command("promise", help=__doc__)
def command():
    found = defaultdict(list)
    with TemporaryDirectory() as folder:
        source = Path(folder, "m.c")
        for name in REPORTED:
            for learner, model, budget in models(name):
                export = export_ensemble(model, source, compact=True)
                flash, stack, foreign = link(source)
                over = flash > (budget or export.flash) or stack > export.stack
                found[learner].append(
                    (flash, export.flash / flash, export.stack / stack, over, len(foreign))
                )
        model = fitted("activity", 8_000, 0, alone=True)
        test = test_rows(model, "activity", 0)
        export_ensemble(model, source, compact=True)
        same = emulate(source, as_singles(test.values.T)) == model.predict(test)
    print_head(
        *("Learner", "Models", "Linked bytes", "Flash, predicted ÷ linked"),
        *("Stack, predicted ÷ linked", "Over", "Library routines"),
    )
    for learner, results in found.items():
        low, high, total = (each(results, axis=0) for each in (np.min, np.max, np.sum))
        ratios = (f"{low[at]:.3f} to {high[at]:.3f}" for at in (1, 2))
        sizes = f"{low[0]:,.0f} to {high[0]:,.0f}"
        print_row(learner, len(results), sizes, *ratios, int(total[3]), int(total[4]))
    print(
        f"On QEMU's Cortex-M4, {same.sum():,} of activity's {len(same):,} labels are the model's."
    )
