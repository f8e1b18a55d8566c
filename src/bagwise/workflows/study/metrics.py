"""A study's metrics: ours, and scikit-learn's scorers. Both score a fit's saved predictions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bagwise import defaults
from bagwise.analysis.metrics import COST, ERROR, METRICS, Metric
from bagwise.arrays import Array, Floats
from bagwise.ensemble.scoring import check_costs, choose_metric
from bagwise.errors import InputError, quoted, suggestion
from bagwise.learners.names import split_names
from bagwise.learners.resolve import load_named
from bagwise.table.table import Table
from bagwise.validation.splitters import Fold
from bagwise.workflows.study.keys import digest
from bagwise.workflows.study.own_labels import class_labels
from bagwise.workflows.study.plan import Plan
from bagwise.workflows.study.predictions import Prediction
from bagwise.workflows.study.quick_scorers import quick_score
from bagwise.workflows.study.scorers import apply_scorer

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


@dataclass(frozen=True, eq=False)
class StudyMetric:
    """One metric on one data set. For a scorer, `metric` holds only its name and positive class."""

    metric: Metric
    scorer: Callable[..., float] | None = None
    classes: Array | None = None  # What the scorer sees of each class.
    scorer_name: str = ""  # scikit-learn's, if it was given by name.

    @cached_property
    def identity(self) -> Any:
        """What goes into a cell's key. A plain metric has only its name there, as in format 1."""
        metric = self.metric
        if self.scorer is not None:
            return digest(self.scorer, metric.positive)
        is_plain = metric.costs is None and metric.positive is None
        return metric.name if is_plain else [metric.name, metric.costs, metric.positive]

    def score(
        self, prediction: Prediction, labels: Array, fold: Fold, rule: Floats | None
    ) -> float:
        metric, test = self.metric, fold.test
        if self.scorer is not None:
            assert self.classes is not None
            labelled = prediction._replace(labels=labels)
            quick = quick_score(self.scorer_name, labelled, test) if self.scorer_name else None
            return (
                apply_scorer(self.scorer, labelled, fold, self.classes) if quick is None else quick
            )
        values = prediction.proba
        if metric.of_labels and prediction.labels is not None:
            values, rule = 1.0 * (labels[:, None] == np.arange(test.schema.n_classes)), None
        elif metric.ranking_score is not None and values is None:
            values = prediction.decision
        if values is None:
            raise ValueError(f"The estimator has no predict_proba, which {metric.name} needs.")
        if prediction.labels is not None and not np.isfinite(values).all():
            raise ValueError("The estimator predicted a probability that is not a finite number.")
        return metric.score(values, test.y, test.weights, rule)


def named_metrics(wanted: Any, has_costs: bool = False) -> dict[str, Wanted]:
    """Take "a,b", a list of names and scorers, or a mapping from the caller's own names."""
    if isinstance(wanted, Mapping):
        named = {str(name): _resolved(each) for name, each in wanted.items()}
        for name, each in named.items():
            if each in METRICS and name != each:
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
        raise InputError(f"No metric was named. Choose from {quoted(METRICS)}.")
    if has_costs and list(named.values()) == [defaults.METRIC]:
        return {COST.name: COST.name}
    if has_costs and COST.name not in named.values():
        raise InputError(f"--cost is for the metric 'cost': --metric {','.join(named)},cost.")
    if COST.name in named.values() and not has_costs:
        check_costs(COST.name, None)
    return named


def table_metrics(
    wanted: Mapping[str, Wanted], table: Table, costs: Any = None, positive: Any = None
) -> dict[str, StudyMetric]:
    """Settle each metric's costs and positive class. Each gets only what it takes."""
    schema, totals = table.schema, table.class_totals()
    takers = [
        name
        for name, each in wanted.items()
        if each in _OF_ONE_CLASS or (each in METRICS and METRICS[str(each)].takes_positive)
    ]
    if positive is not None and not takers:
        raise InputError(f"--positive has no effect on {quoted(wanted)}. Try --metric f1.")
    has_two = np.count_nonzero(totals) == 2
    has_scorer = any(each in _OF_ONE_CLASS for each in wanted.values())
    # All metrics then take scikit-learn's positive class, so that they are about the same one.
    default = 1 if has_scorer and has_two and 1 in schema.classes else None
    metrics = {}
    for name, each in wanted.items():
        label = positive if name in takers else None
        if label is None and (each in _OF_ONE_CLASS or _needs_positive(each)):
            label = default
        if isinstance(each, str) and each in METRICS:
            own_costs = costs if each == COST.name else None
            metrics[name] = StudyMetric(choose_metric(each, schema, totals, own_costs, label))
            continue
        code = None
        classes = class_labels(schema)
        if not callable(each) and classes.dtype.kind != "i":  # Codes are quicker than text.
            classes = np.argsort(schema.sorted_classes)
        if name in takers and has_two:
            code = choose_metric("f1", schema, totals, None, label).positive
            classes = 1 * (np.arange(schema.n_classes) == code)
        elif label is not None:
            raise InputError(f"--positive needs two classes for the scorer {name!r}.")
        shown = replace(_of_scorer(name), positive=code)
        metrics[name] = StudyMetric(
            shown, _get_scorer(each), classes, "" if callable(each) else each
        )
    return metrics


def shown_metric(plan: Plan, name: str) -> Metric:
    """A planned metric's title, direction and unit."""
    return _of_scorer(name) if name in plan.scorers else METRICS[name]


def has_rule(metric: Metric) -> bool:
    """Whether bagwise's learners predict another class than the most probable one for it."""
    return metric.of_labels and (metric.balanced or metric.name == COST.name)


def _needs_positive(wanted: Wanted) -> bool:
    return wanted in METRICS and METRICS[str(wanted)].needs_positive


def _of_scorer(name: str) -> Metric:
    return Metric(name, name, ERROR.loss, higher_is_better=True, largest_loss=np.inf)


def _resolved(wanted: Any) -> Wanted:
    """Our names come first. scikit-learn is imported only for another."""
    if isinstance(wanted, str) and ":" in wanted:
        wanted = load_named(wanted)
    if callable(wanted):
        _get_scorer(wanted)
        return wanted
    name = str(wanted).casefold()
    if name not in METRICS:
        from sklearn.metrics import get_scorer_names

        if name not in get_scorer_names():
            hint = suggestion(name, [*METRICS, *get_scorer_names()])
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
