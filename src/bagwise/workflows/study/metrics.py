"""From the metrics and scorers that a user names to a Metric for each data set."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import ALL_METRICS, COST, Metric
from bagwise.ensemble.scoring import check_costs, choose_metric
from bagwise.errors import InputError, quoted, suggestion
from bagwise.learners.names import split_names
from bagwise.learners.resolve import load_named
from bagwise.table.table import Table
from bagwise.workflows.study.predictions import class_labels
from bagwise.workflows.study.scorers import Scorer

Wanted = str | Callable[..., float]

# scikit-learn's scorers that take the class labelled 1 for the positive one.
_OF_ONE_CLASS = (
    "precision",
    "recall",
    "jaccard",
    "average_precision",
    "neg_brier_score",
    "d2_brier_score",
    "positive_likelihood_ratio",
    "neg_negative_likelihood_ratio",
)


def named_metrics(wanted: Any, has_costs: bool = False) -> dict[str, Wanted]:
    """Take "a,b", a list of names and scorers, or a mapping from the caller's own names."""
    if isinstance(wanted, Mapping):
        named = {str(name): _resolved(each) for name, each in wanted.items()}
        for name, each in named.items():
            if each in ALL_METRICS and name != each:
                raise InputError(
                    f"The metric {each!r} keeps its name: write {{{each!r}: {each!r}}}."
                )
    else:
        named = {}
        for part in wanted if isinstance(wanted, list | tuple) else [wanted]:
            for each in split_names(part) if isinstance(part, str) else [part]:
                found = _resolved(each)
                name = found if isinstance(found, str) else _scorer_name(each)
                if named.setdefault(name, found) != found:
                    raise InputError(
                        f"Two scorers are called {name!r}. Use metric={{'a': ..., 'b': ...}}."
                    )
    if not named:
        raise InputError(f"No metric was named. Choose from {quoted(ALL_METRICS)}.")
    if has_costs and list(named.values()) == [defaults.METRIC]:
        return {COST.name: COST.name}
    if has_costs and COST.name not in named.values():
        raise InputError(f"--cost is for the metric 'cost': --metric {','.join(named)},cost.")
    if COST.name in named.values() and not has_costs:
        check_costs(COST.name, None)
    return named


def table_metrics(
    wanted: Mapping[str, Wanted], table: Table, costs: Any = None, positive: Any = None
) -> list[Metric]:
    """Settle each metric's costs and positive class. Each gets only what it takes."""
    schema, totals = table.schema, table.class_totals()
    ours = {name: ALL_METRICS[name] for name, each in wanted.items() if each in ALL_METRICS}
    of_one_class = [name for name, each in wanted.items() if each in _OF_ONE_CLASS]
    takers = of_one_class + [name for name, each in ours.items() if each.takes_positive]
    if positive is not None and not takers:
        raise InputError(f"--positive has no effect on {quoted(wanted)}. Try --metric f1.")
    has_two = bool(schema.classes) and np.count_nonzero(totals) == 2
    # All metrics then take scikit-learn's positive class, so that they are about the same one.
    default = 1 if of_one_class and has_two and 1 in schema.classes else None
    metrics = []
    for name, each in wanted.items():
        label = positive if name in takers else None
        if label is None and (name in of_one_class or (name in ours and ours[name].needs_positive)):
            label = default
        if name in ours:
            own_costs = costs if name == COST.name else None
            metrics.append(choose_metric(name, schema, totals, own_costs, label))
            continue
        code, labels = None, class_labels(schema)
        if schema.classes and not callable(each) and labels.dtype.kind != "i":
            labels = np.argsort(schema.sorted_classes)  # Codes are quicker to score than text.
        if name in takers and has_two:
            code = choose_metric("f1", schema, totals, None, label).positive
            labels = 1 * (np.arange(schema.n_classes) == code)
        elif label is not None:
            raise InputError(f"--positive needs two classes for the scorer {name!r}.")
        metrics.append(Scorer.named(name, positive=code, function=_get_scorer(each), labels=labels))
    return metrics


def _resolved(wanted: Any) -> Wanted:
    """Our names come first. scikit-learn is imported only for another."""
    if isinstance(wanted, str) and ":" in wanted:
        wanted = load_named(wanted)
    if callable(wanted):
        _get_scorer(wanted)
        return wanted
    name = str(wanted).casefold()
    if name not in ALL_METRICS:
        from sklearn.metrics import get_scorer_names

        if name not in get_scorer_names():
            hint = suggestion(name, [*ALL_METRICS, *get_scorer_names()])
            raise InputError(f"There is no metric {wanted!r}. {hint}")
    return name


def _get_scorer(wanted: Wanted) -> Callable[..., float]:
    from sklearn.metrics import check_scoring

    try:
        return check_scoring(scoring=wanted)
    except ValueError as error:  # Such as a metric's function in place of its scorer.
        raise InputError(str(error)) from error


def _scorer_name(scorer: Any) -> str:
    if isinstance(scorer, str):
        return scorer.rpartition(":")[2]
    function = getattr(scorer, "_score_func", scorer)
    return getattr(function, "__name__", type(function).__name__).strip("<>")
