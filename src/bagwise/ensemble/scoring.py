"""From the user's metric, costs and positive class to a Metric for one table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import COST, Metric, default_metric, metric_named
from bagwise.arrays import Floats
from bagwise.errors import InputError, check_positive, quoted, suggestion, warn
from bagwise.table.labels import match
from bagwise.table.schema import Schema


def check_costs(metric: str | None, costs: Any) -> str:
    """Validate the costs without a table, and return the name of the metric to use."""
    if not costs:
        if metric == COST.name:
            raise InputError("The metric 'cost' needs what a missed row costs: --cost CLASS=N.")
        return metric or defaults.METRIC
    if not isinstance(costs, Mapping):
        raise InputError(f"costs must map classes to numbers, such as {{'yes': 5}}, not {costs!r}.")
    for label, cost in costs.items():
        check_positive(f"The cost of {label!r}", cost)
    if metric not in (None, defaults.METRIC, COST.name):
        raise InputError(f"With --cost the metric is 'cost', so leave out --metric {metric}.")
    return COST.name


def choose_metric(
    name: str | None,
    schema: Schema,
    class_totals: Floats,
    costs: Mapping[Any, float] | None = None,
    positive: Any = None,
) -> Metric:
    """Build the Metric. Of two classes the rarer is positive; a tie goes to the last in order."""
    name = name or (COST.name if costs else default_metric(schema.task).name)
    metric = metric_named(check_costs(name, costs))
    if metric.task != schema.task or (schema.is_regression and positive is not None):
        asked = f"The metric {metric.name!r}" if metric.task != schema.task else "A positive class"
        if schema.is_regression:
            raise InputError(
                f"{asked} is for classes, and the target {schema.target!r} is a number. Use rmse, "
                "mae or r2. If the numbers are classes, say --task classification."
            )
        raise InputError(f"{asked} is for numbers, and the target {schema.target!r} is classes.")
    if schema.is_regression:
        return metric
    if costs:
        codes = [_class_code(schema, label, "--cost") for label in costs]
        if len(set(codes)) < len(codes):
            raise InputError(f"--cost names a class twice: {quoted(costs)}.")
        by_code = dict(zip(codes, map(float, costs.values()), strict=True))
        metric = replace(metric, costs=tuple(by_code.get(k, 1.0) for k in range(schema.n_classes)))
    present = schema.sorted_classes[class_totals[schema.sorted_classes] > 0]
    if positive is not None:
        code = _class_code(schema, positive, "--positive")
        if code not in present:
            raise InputError(f"No row is of the positive class {positive!r}.")
        if metric.takes_positive:
            return replace(metric, positive=code)
        warn(f"--positive has no effect on the metric {metric.name!r}. Try --metric f1.")
    if not metric.needs_positive:
        return metric
    if len(present) > 2:
        raise InputError(
            f"The metric {metric.name!r} is about one class, and {schema.target!r} has "
            f"{len(present):,}. Name it with --positive: "
            f"{quoted(schema.classes[k] for k in present)}."
        )
    return replace(metric, positive=int(present[::-1][np.argmin(class_totals[present[::-1]])]))


def _class_code(schema: Schema, label: Any, option: str) -> int:
    code = int(match(np.array([label], dtype=object), option, schema.classes, ())[0])
    if code < 0:
        raise InputError(
            f"{option}: {schema.target!r} has no class {label!r}. "
            f"{suggestion(label, schema.classes)}"
        )
    return code
