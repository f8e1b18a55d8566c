"""Plain bags as compact C: the labels that change on new rows, and flash against the exact file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from bagwise.ensemble.grow import fit_ensemble
from bagwise.ensemble.schemes import Recipe
from bagwise.export.exportable import EXPORTABLE
from bagwise.export.exporting import export_ensemble
from bagwise.learners.registry import native_learner
from benchmarks.flash.chip import link
from benchmarks.flash.data import REPORTED, VERSION, print_head, print_row, remembered, split

WITH_BLANKS = ("colic", "soybean", "vote")
ROWS = 3_000


@remembered
def measure(learner, name, members, version=VERSION):
    train, test = split(name)
    made = native_learner(learner, **{"epochs": 20} if learner == "mlp" else {})
    model = fit_ensemble(Recipe(made), train.take(slice(ROWS)), members, 0)
    with TemporaryDirectory() as folder:
        source = Path(folder, "m.c")
        exact = export_ensemble(model, source, verify=test.take(slice(ROWS)))
        before = link(source, "-lm", "--specs=nosys.specs").flash
        export = export_ensemble(model, source, verify=test, compact=True)
        passes = export.changed_labels <= export.allowed_changes
        share = link(source).flash / before
    return export.changed_labels, test.n_rows, share, passes, exact.changed_labels


@click.command("compact", help=__doc__)
@click.option("--members", default=25)
def command(members):
    names = (*REPORTED, *WITH_BLANKS)
    print_head(
        *("Learner", "Changed labels, %", "On the worst set", "Sets that pass --verify"),
        *("Share of the exact file's flash", "On the worst set", "Changed by the exact file"),
    )
    for learner in (each for each in EXPORTABLE if each != "refined-forest"):
        results = [measure(learner, name, members) for name in names]
        changed, rows, shares, passes, exact = np.transpose(results)
        worst = (changed / rows).argmax()
        print_row(
            learner,
            f"{100 * changed.sum() / rows.sum():.3f}",
            f"{changed[worst]:.0f} of {rows[worst]:,.0f}"
            + f", {names[worst]}" * int(changed[worst] > 0),
            f"{passes.sum():.0f} of {len(names)}",
            shares.mean(),
            shares.max(),
            int(exact.sum()),
        )
