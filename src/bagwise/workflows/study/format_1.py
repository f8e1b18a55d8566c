"""Finding damage in a folder of format 1, which has no checksums.

Its rows can be checked against each other. The keys of the classes and of the folds are digests of
their content. A cell's labels must fit its fold, and with the metric "error" they give its score.
What stays unnoticed: a slightly different score of another metric, one wrong label in place of
another, and a changed name or setting in the plan.
"""

import json
import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from bagwise.analysis.combine import COMBINE_RULES
from bagwise.analysis.metrics import ERROR, METRICS, Metric
from bagwise.ensemble.schemes import SCHEMES
from bagwise.workflows.study.keys import digest
from bagwise.workflows.study.plan import METHODS, Dataset, Plan
from bagwise.workflows.study.store import Arrays, Row, Store, unpack

_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, SyntaxError)


def parsed(row: Row) -> tuple[str, Row] | None:
    """A row's table and values, unless it cannot be read."""
    try:
        if len(row) == 3 and isinstance(row[0], str):
            unpack(row[1])
            return "results", (row[0], row[1], float(row[2]) if 0 <= row[2] < math.inf else 0.0)
        if row[0] == "plan":
            return ("notes", row) if _is_whole(Plan.from_json(json.loads(row[1]))) else None
    except _MALFORMED:
        return None
    return ("failures", row) if tuple(map(type, row)) == (str, str) else None


def drop_inconsistent(store: Store) -> bool:
    """Delete the results that contradict others. Returns whether there were any."""
    if (saved := store.note("plan")) is None:
        return False
    plan = Plan.from_json(saved)
    keys = [key for dataset in plan.datasets for key in _inconsistent(store, plan, dataset)]
    for key in keys:
        store.query("DELETE FROM results WHERE key = ?", [key])
    if is_wrong := not all(_fits_its_folds(store, plan, dataset) for dataset in plan.datasets):
        store.query("DELETE FROM notes")
    return bool(keys) or is_wrong


def _is_whole(plan: Plan) -> bool:
    settings = plan.settings
    numbers = [settings.members, settings.folds, settings.seed]
    for dataset in plan.datasets:
        numbers += [dataset.rows, dataset.columns, dataset.classes]
        if {name: len(keys) for name, keys in dataset.models.items()} != dict.fromkeys(
            plan.learners, len(METHODS)
        ):
            return False
    return (
        all(type(number) is int and number >= 0 for number in numbers)
        and (settings.metric in METRICS and settings.scheme in SCHEMES)
        and settings.combine in COMBINE_RULES
    )


def _fits_its_folds(store: Store, plan: Plan, dataset: Dataset) -> bool:
    splits = (store.get(key) for key in dataset.splits)
    shapes = {(len(each["folds"]), each["folds"].max() + 1) for each in splits if each}
    return shapes <= {(dataset.rows, plan.settings.folds)}


def _inconsistent(store: Store, plan: Plan, dataset: Dataset) -> Iterator[str]:
    shared = {}
    for place, key in enumerate([dataset.labels, *dataset.splits]):
        if (arrays := store.get(key)) is not None and digest(place, arrays) == key:
            shared[key] = arrays
        else:
            yield key
    metric = METRICS[plan.settings.metric]
    classes = int(shared[dataset.labels]["y"].max()) + 1 if dataset.labels in shared else 0
    for repeat, split in enumerate(dataset.splits):
        labels = shared.get(dataset.labels) if split in shared else None
        for fold in range(plan.settings.folds):
            tested = labels and {k: v[shared[split]["folds"] == fold] for k, v in labels.items()}
            models = product(plan.learners, range(len(METHODS)))
            keys = [dataset.cell_key(name, method, repeat, fold) for name, method in models]
            for key, (packed, _) in store.packed(keys).items():
                if not _is_possible(unpack(packed), metric, tested, classes):
                    yield key


def _is_possible(cell: Arrays, metric: Metric, tested: Arrays | None, classes: int) -> bool:
    kinds = {name: (each.dtype.kind, each.ndim) for name, each in cell.items()}
    if kinds != {"score": ("f", 0), "predicted": ("u", 1)} or not cell["score"].dtype.isnative:
        return False
    score = float(cell["score"])
    if tested is None:
        return True
    y, weights = tested["y"], tested.get("weights")
    if len(cell["predicted"]) != len(y) or cell["predicted"].max() >= classes:
        return False
    if metric.name != ERROR.name or (weights is not None and not weights.any()):
        return math.isnan(score) or 0 <= score <= min(metric.largest_loss + 1e-9, 100)
    error = float(np.average(cell["predicted"] != y, weights=weights))
    # Another processor may add weights in another order.
    return score == error if weights is None else math.isclose(score, error, rel_tol=1e-13)
