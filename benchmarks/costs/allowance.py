"""Each learner's CPU time in `advise` as a multiple of its allowance, on tables that blow up.

A learner runs its whole plan here. The race would stop most of them sooner.
"""

import time
import warnings

import click
import numpy as np

from bagwise.learners.compiling.ahead import exercise
from bagwise.learners.registry import native_learner
from bagwise.validation.pool import score_pool
from bagwise.workflows.options import Options
from bagwise.workflows.plan import allowance
from bagwise.workflows.setup import prepare, set_up
from benchmarks.costs.tables import LEARNERS, class_by_category, random_table
from benchmarks.peers.measure import print_table

CATEGORIES = [2_000] * 3 + [0] * 7
SHAPES = {
    "1,000 classes": (random_table, [0] * 10, 1_000),
    "2,000 categories": (class_by_category, CATEGORIES, 2),
    "both": (class_by_category, CATEGORIES, 1_000),
}


def multiples(table, wanted, effort):
    learners = {name: native_learner(name) for name in LEARNERS}
    options = Options(effort=effort, validation="shuffled").for_table(table)
    cv, schedule, _ = set_up(prepare(table, options), learners, options)
    found = dict.fromkeys(wanted, "left out")
    for plan in (each for each in schedule.plans if each.name in wanted):
        exercise(plan.learner.scaled_down(table.schema))
        started = time.process_time()
        score_pool(cv, plan, 1)
        found[plan.name] = f"{(time.process_time() - started) / allowance(effort, learners):.2f}"
    return found.values()


@click.command(help=__doc__)
@click.argument("learners", default=",".join(LEARNERS))
@click.option("--effort", default="normal")
@click.option("--rows", default=5_000)
@click.option("--seed", default=0)
def main(learners, effort, rows, seed):
    warnings.simplefilter("ignore")
    wanted = learners.split(",")
    tables = {
        name: make(np.random.default_rng(seed), rows, *shape)
        for name, (make, *shape) in SHAPES.items()
    }
    lines = ((name, *multiples(table, wanted, effort)) for name, table in tables.items())
    print_table("CPU time over allowance", [f"{rows:,} rows", *wanted], lines)


if __name__ == "__main__":
    main()
