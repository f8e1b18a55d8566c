"""Timing one member's fit and one row's prediction, as a cross-validation would meet them."""

import time
from dataclasses import replace
from functools import cache, partial

from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.registry import native_learner
from benchmarks.costs.tables import table_named

LONGEST_FIT = 0.7  # estimated seconds. `advise` allows a learner about 0.45 for one member.
FEWEST_ROWS = 300
TEST_ROWS = 300


def cpu_seconds(job):
    """The result, and the least time of up to five runs."""
    times = []
    while not times or (sum(times) < 0.02 and len(times) < 5):
        start, result = time.process_time(), job()
        times.append(time.process_time() - start)
    return result, min(times)


@cache
def _yardstick():
    trainer = Trainer(Recipe(native_learner("tree")), table_named("vehicle"), 0)
    trainer.fit(range(1))
    return partial(trainer.fit, range(2))


def measure(name, table):
    """Rows are left out, as `advise` would, until the learner's cost is affordable."""
    learner, n_rows = native_learner(name), table.n_rows
    while learner.cost(table.schema, n_rows).fit > LONGEST_FIT:
        n_rows //= 2
        if n_rows < FEWEST_ROWS:
            return None
    train, test = table.take(slice(n_rows)), table.take(slice(-TEST_ROWS, None))
    settings = {"epochs": 50} if name == "mlp" else {}  # Its time is in proportion to them.
    learner = replace(learner, **settings)
    affordable = max(1, int(0.1 / learner.cost(table.schema, n_rows).fit))
    size = min(10, learner.batch_size(train), 10 if settings else affordable)
    trainer = Trainer(Recipe(learner), train, 0)
    members, fit = cpu_seconds(lambda: trainer.fit(range(size)))
    return {
        "rows": n_rows,
        "settings": settings,
        "fit": fit / size,
        "predict": cpu_seconds(lambda: members.proba(test))[1] / size / test.n_rows,
        "bytes": (members.nbytes - sum(getattr(members, each).nbytes for each in members.shared))
        / size,
        "yardstick": cpu_seconds(_yardstick())[1],
    }
