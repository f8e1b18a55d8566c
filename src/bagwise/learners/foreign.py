"""Any scikit-learn classifier, regressor or pipeline as a learner."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from bagwise.arrays import Array, Floats, Indices, Ints
from bagwise.errors import InputError
from bagwise.learners.foreign_input import (
    InputForm,
    input_form,
    member_input,
    numeric_means,
    picks_columns,
    typical_source,
)
from bagwise.learners.members import Members, require
from bagwise.learners.protocol import BOTH_TASKS, Cost, Draws, Fit, Learner
from bagwise.table.schema import Schema
from bagwise.table.table import Table

_TASKS = {None: BOTH_TASKS, "classifier": ("classification",), "regressor": ("regression",)}


class Relabelled:
    """A fitted estimator whose own classes stand for the label indices `classes_`.

    If it is `unnamed`, it takes a frame's columns by position.
    """

    def __init__(self, estimator: Any, classes: Indices, unnamed: bool = False) -> None:
        self.estimator, self.classes_, self.unnamed = estimator, classes, unnamed

    def inputs(self, X: Any) -> Any:
        return X.set_axis(range(X.shape[1]), axis=1) if self.unnamed else X

    def predict(self, X: Any, **metadata: Any) -> Array:
        found = np.ravel(self.estimator.predict(self.inputs(X), **metadata))
        if not len(self.classes_):
            return found
        return self.classes_[pd.Index(self.estimator.classes_).get_indexer(pd.Index(found))]

    def __getattr__(self, name: str) -> Any:
        if name not in ("predict_proba", "decision_function"):
            raise AttributeError(name)
        method = getattr(self.estimator, name)
        return lambda X, **metadata: method(self.inputs(X), **metadata)

    def __repr__(self) -> str:
        return repr(self.estimator)


def _no_row(stored: object = None) -> Array:
    return np.array([None])


@dataclass(frozen=True, eq=False)
class ForeignMembers(Members):
    """Fitted estimators. As in scikit-learn's bags, they see classes as sorted label indices."""

    shared: ClassVar[tuple[str, ...]] = ("form", "typical")

    estimators: Array  # (members,) of objects
    columns: Ints  # (members, drawn columns)
    means: Floats  # (members, drawn columns), to fill blanks in the one-hot form
    form: Array  # one InputForm
    typical: Array = field(default_factory=_no_row, metadata={"before": _no_row})  # for `explain`

    @property
    def takes_source(self) -> bool:
        return bool(self.form == InputForm.SOURCE)

    def with_typical_row(self, table: Table) -> Self:
        return replace(self, typical=typical_source(table)) if self.takes_source else self

    def inputs(self, member: int, table: Table) -> Any:
        return member_input(
            InputForm(int(self.form)), table, self.columns[member], self.means[member]
        )

    def proba(self, table: Table, **metadata: Any) -> Floats:
        proba = np.zeros((len(self), table.n_rows, table.schema.n_outputs))
        for member, estimator in enumerate(self.estimators):
            X = self.inputs(member, table)
            given = {} if type(estimator) is DummyClassifier else metadata  # It takes none.
            if table.schema.is_regression:
                proba[member, :, 0] = np.ravel(estimator.predict(X, **given))
            elif hasattr(estimator, "predict_proba"):
                codes = self.codes(table.schema, estimator.classes_)
                proba[member][:, codes] = estimator.predict_proba(X, **given)
            else:
                codes = self.codes(table.schema, estimator.predict(X, **given))
                proba[member, np.arange(table.n_rows), codes] = 1
        return proba

    def codes(self, schema: Schema, labels: Any) -> Any:
        return schema.sorted_classes[np.asarray(labels, dtype=np.intp)]

    def check(self, schema: Schema) -> None:
        require(False, "foreign members cannot be rebuilt from arrays")

    def describe(self, member: int, schema: Schema) -> str:
        return repr(self.estimators[member])


@dataclass(frozen=True, kw_only=True)
class ForeignLearner(Learner):
    """Fits clones of an estimator on rows that are really repeated.

    Passing counts as weights would be quicker, but some estimators accept weights and ignore them.
    """

    members_type = ForeignMembers
    takes_sparse = True

    estimator: Any
    fit_params: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        usable = all(hasattr(self.estimator, name) for name in ("fit", "predict", "get_params"))
        if not usable or isinstance(self.estimator, type):
            raise InputError(
                f"{self.estimator!r} is no scikit-learn estimator: a member must be an instance "
                "with the methods fit, predict and get_params."
            )
        if self._kind not in _TASKS:
            raise InputError(
                f"{type(self.estimator).__name__} is no classifier or regressor: scikit-learn "
                f"calls it {self._kind!r}."
            )

    @property
    def tasks(self) -> tuple[str, ...]:  # type: ignore[override]
        return _TASKS[self._kind]

    @property
    def _kind(self) -> str | None:
        tagged = hasattr(self.estimator, "__sklearn_tags__")
        return get_tags(self.estimator).estimator_type if tagged else None

    @property
    def is_ensemble(self) -> bool:  # type: ignore[override]
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        return hasattr(last, "n_estimators") or type(last).__module__.startswith("sklearn.ensemble")

    @property
    def picks_columns(self) -> bool:  # type: ignore[override]
        return picks_columns(self.estimator)

    def prepare(self, table: Table) -> Fit:
        return partial(self._fit, table, input_form(self.estimator, table))

    def cost(self, schema: Schema, n_rows: int) -> Cost:
        """Nothing is known about the estimator, so assume a decision tree's cost."""
        return Cost(2e-3 + 1e-8 * n_rows * np.log2(n_rows + 1) * schema.n_columns, 1e-6)

    def batch_size(self, table: Table) -> int:
        return 1

    def _fit(self, table: Table, form: InputForm, draws: Draws) -> ForeignMembers:
        estimators = np.empty(len(draws.seeds), dtype=object)
        means = np.zeros(draws.columns.shape)
        rank_of_code = np.argsort(table.schema.sorted_classes)
        for member, columns in enumerate(draws.columns):
            rows = draws.rows(member)
            sample = table.take(rows)
            if form == InputForm.ONE_HOT:
                means[member] = numeric_means(sample, columns)
            X = member_input(form, sample, columns, means[member])
            y = sample.y if table.schema.is_regression else rank_of_code[sample.y]
            if table.schema.classes and (y == y[0]).all():  # Many refuse a sample of one class.
                estimators[member] = DummyClassifier().fit(X, y)
                continue
            make = partial(self._clone, int(draws.seeds[member]), table.schema)
            arguments = self._fit_arguments(table, rows)
            estimators[member] = _fitted(make, X, y, arguments, table.schema.is_regression)
        return ForeignMembers(estimators, draws.columns, means, np.array(form))

    def _clone(self, seed: int, schema: Schema) -> Any:
        estimator = clone(self.estimator)
        rng = np.random.default_rng(seed)
        rank_of = {schema.classes[code]: rank for rank, code in enumerate(schema.sorted_classes)}
        changes: dict[str, Any] = {}
        for name, value in sorted(estimator.get_params(deep=True).items()):
            own_name = name.rpartition("__")[2]
            if own_name == "random_state":
                changes[name] = int(rng.integers(2**31))
            elif (
                own_name == "class_weight"
                and isinstance(value, dict)
                and value.keys() <= {*rank_of}
            ):
                changes[name] = {rank_of[label]: weight for label, weight in value.items()}
        if changes:
            estimator.set_params(**changes)
        return estimator

    def _fit_arguments(self, table: Table, rows: Indices) -> dict[str, Any]:
        arguments = of_rows(self.fit_params, rows, table.n_rows)
        if table.weights is not None:
            prefix, last = "", self.estimator
            while isinstance(last, Pipeline):
                prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
            if not has_fit_parameter(last, "sample_weight"):
                raise InputError(
                    f"{type(last).__name__} takes no row weights, so it can use them only as a "
                    "member of a bootstrapped bag."
                )
            prefix = "" if get_config()["enable_metadata_routing"] else prefix
            arguments[f"{prefix}sample_weight"] = table.weights[rows]
        return arguments


def _fitted(
    make: Callable[[], Any], X: Any, y: Array, arguments: dict[str, Any], is_regression: bool
) -> Any:
    """Fit a new estimator. If it refuses, try the plainer forms that some libraries need.

    XGBoost wants classes that are numbered without a gap, and it and LightGBM refuse some names.
    """
    estimator = make()
    try:
        estimator.fit(X, y, **arguments)
    except Exception:
        classes = np.empty(0, np.intp)
        if not is_regression:
            classes, y = np.unique(y, return_inverse=True)
        has_gap = bool((classes != np.arange(len(classes))).any())
        for unnamed in [False] * has_gap + [True] * isinstance(X, pd.DataFrame):
            with suppress(Exception):  # The first error is the one that the user can act on.
                plain = Relabelled(make(), classes, unnamed)
                plain.estimator.fit(plain.inputs(X), y, **arguments)
                return plain
        raise
    return estimator


def of_rows(fit_params: Mapping[str, Any], rows: Indices, n_rows: int) -> dict[str, Any]:
    """Select some rows from each argument that has one value per row."""
    return {
        name: np.asarray(value)[rows] if _is_per_row(value, n_rows) else value
        for name, value in fit_params.items()
    }


def _is_per_row(value: Any, n_rows: int) -> bool:
    return (hasattr(value, "shape") or isinstance(value, list)) and np.shape(value)[:1] == (n_rows,)
