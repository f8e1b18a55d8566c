"""Set each learner's `cost` beside its CPU time, on tables that played no part in calibrating it.

With --calibrate, time the other set of tables, and print the rates for each learner's `cost_terms`.
A fixed job is timed beside each measurement, to take out the slow spells of a shared machine.
"""

import json
from itertools import chain
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize

from bagwise.learners.common.cost import TableSize
from bagwise.learners.compiling.ahead import exercise
from bagwise.learners.registry import native_learner
from benchmarks.costs.measure import measure
from benchmarks.costs.tables import LEARNERS, names, table_named
from benchmarks.peers.measure import print_table

PARTS = "fit", "predict"
# A learner's time also depends on the table's content. Costs err on the high side, so that no
# calibration table takes more than this many times as long, or fills memory faster.
MOST_OVERRUN = 2
MOST_BYTES_A_SECOND = 300e6


def measurements(part, learners, kept):
    """For each learner, its records. Those in the file `kept` are not measured again."""
    saved = json.loads(kept.read_text()) if kept and kept.exists() else {}
    found = {name: [] for name in learners}
    for table_name in names(part):
        table = table_named(table_name)
        for name in learners:
            if (key := f"{name} {table_name}") not in saved:
                exercise(native_learner(name).scaled_down(table.schema))
                saved[key] = measure(name, table)
            if saved[key]:
                found[name].append(saved[key] | {"table": table_name, "schema": table.schema})
        if kept:
            kept.write_text(json.dumps(saved))
    quiet = np.quantile([each["yardstick"] for each in saved.values() if each], 0.05)
    for name, records in found.items():
        for each in records:
            each |= {part: each[part] * quiet / each["yardstick"] for part in PARTS}
            each["learner"] = native_learner(name, **each["settings"])
    return found


def fitted_rates(records, part):
    terms = np.array(
        [
            each["learner"].cost_terms(TableSize.of(each["schema"], each["rows"]), each["schema"])[
                PARTS.index(part)
            ]
            for each in records
        ]
    )
    seconds = np.array([each[part] for each in records])

    held = np.array([each["bytes"] for each in records]) * (part == "fit")
    least = np.maximum(seconds / MOST_OVERRUN, held / MOST_BYTES_A_SECOND)

    def loss(log_rates):
        costs = 1e-9 * terms[:, :, 1] @ np.exp(log_rates)
        shortfalls = np.maximum(0, np.log(least / costs))
        return np.mean(np.log(seconds / costs) ** 2 + 100 * shortfalls**2)

    rates = np.exp(minimize(loss, np.log(np.maximum(terms[0, :, 0], 1e-3))).x)
    shares = terms[:, :, 1] * rates / (terms[:, :, 1] @ rates)[:, None]
    return [float(f"{rate:.2g}") for rate in rates * (shares.max(axis=0) > 0.1)]


def checked(name, records):
    """Times as multiples of the cost, for a fit and the predictions of a tenth as many rows."""
    costs = np.array([each["learner"].cost(each["schema"], each["rows"]) for each in records])
    times = np.array([[each[part] for part in PARTS] for each in records])
    uses = np.array([[1, each["rows"] / 9] for each in records])
    costs, times = (costs * uses).sum(axis=1), (times * uses).sum(axis=1)
    ratios, held = times / costs, np.array([each["bytes"] for each in records]) / costs
    return (
        f"`{name}`",
        str(len(records)),
        *(f"{each:.2g}" for each in np.quantile(ratios, [0, 0.5, 1])),
        f"{np.mean(ratios <= 3):.0%}",
        f"{np.mean((ratios <= 3) & (ratios >= 1 / 3)):.0%}",
        f"{held.max() / 1e6:.0f}",
    )


@click.command(help=__doc__)
@click.argument("learners", default=",".join(LEARNERS))
@click.option("--calibrate", is_flag=True)
@click.option("--keep", type=Path, help="A file that keeps the measurements for the next run.")
def main(learners, calibrate, keep):
    found = measurements("calibration" if calibrate else "check", learners.split(","), keep)
    by_class = {}
    for each in chain(*found.values()) if calibrate else ():
        by_subset = getattr(each["learner"], "splits_by_subset", False)
        by_class.setdefault((type(each["learner"]), by_subset), []).append(each)
    for (kind, by_subset), records in by_class.items():
        if hasattr(kind, "cost_terms"):
            print(
                kind.__name__ + " by subset" * by_subset,
                *(fitted_rates(records, part) for part in PARTS),
            )
    header = ["Learner", "Tables", "Lowest", "Median", "Highest", "At most 3", "Within 3 times"]
    rows = (checked(*each) for each in found.items())
    print_table("CPU time over cost", [*header, "Most MB a second"], rows)


if __name__ == "__main__":
    main()
