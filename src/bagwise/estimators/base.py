"""What the scikit-learn estimators share: taking X and y in, and giving predictions out."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Real
from traceback import walk_stack
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d

from bagwise import __version__, defaults
from bagwise.analysis.combine import decide
from bagwise.analysis.metrics import BALANCED_ERROR, ERROR
from bagwise.arrays import Array, Floats
from bagwise.ensemble.info import ModelInfo
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.tables import rows_for, table_for
from bagwise.errors import InputError, counted, escape_controls, quoted, warn
from bagwise.learners.foreign import ForeignLearner
from bagwise.learners.protocol import Learner
from bagwise.table.align import align_rows
from bagwise.table.convert import as_rows, is_matrix
from bagwise.table.encode import check_same_order, labelled_rows, make_table
from bagwise.table.labels import match
from bagwise.table.schema import Label, Schema, label_order
from bagwise.table.table import Table


class EnsembleEstimator(BaseEstimator):
    """An estimator whose fitted state is an Ensemble, kept in `ensemble_`."""

    _task: ClassVar[str | None] = None  # As `make_table` takes it.
    ensemble_: Ensemble
    strict: bool = False

    @property
    def info(self) -> ModelInfo:
        """What the model is, the columns that it needs, and the score that was promised."""
        return ModelInfo.of(self._fitted())

    def describe(self, member: int = 0) -> str:
        """Write the fitted model, or one member of a bag, as text with the data's own names."""
        ensemble = self._fitted()
        return ensemble.members.describe(range(len(ensemble))[member], _printable(ensemble.schema))

    @property
    def feature_importances_(self) -> Floats:
        """Of trees and their bags: each column's share of the impurity that the splits remove.

        Like scikit-learn's, it comes from the training rows and favours columns of many values.
        """
        ensemble = self._fitted()
        if not hasattr(ensemble.members, "importances"):
            raise AttributeError("Only bagwise's trees and their bags have feature_importances_.")
        shares = ensemble.weights @ ensemble.members.importances(ensemble.schema)
        shares = shares[getattr(self, "columns_", slice(None))]  # A member has its drawn columns.
        return shares / (shares.sum() or 1)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_bagwise_version": __version__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        is_older = state.pop("_bagwise_version", None) != __version__
        ensemble = state.get("ensemble_")
        if is_older and self._task is None:  # Any other new parameter has its class's default.
            state.setdefault("decision_weights", ensemble and decision_weights_of(ensemble))
            state.setdefault("_weights_in_use", copy(state["decision_weights"]))
        super().__setstate__(state)
        if is_older and ensemble:
            self._upgrade()

    def _upgrade(self) -> None:
        """Make the parameters from an older release's pickle describe the fitted model."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "ensemble_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _adopt(self, ensemble: Ensemble, y: Any = None) -> Self:
        """Replace the whole fitted state. `y` is the target, if this estimator fitted it."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.ensemble_, schema = ensemble, ensemble.schema
        self.n_features_in_ = schema.n_columns
        if schema.named:
            self.feature_names_in_ = np.array(schema.names, dtype=object)
        return self

    def _decision(self, table: Table) -> dict[str, Any]:
        """The arguments with which the final fit attaches a decision rule."""
        return {}

    def _scored_rows(self, X: Any, y: Any, weights: Any) -> tuple[Any, Array, Any]:
        """The targets, predictions and weights of the rows that have a target."""
        check_same_order("y", y, X)
        predicted, rows = self.predict(X), labelled_rows(y)
        if n_blank := np.size(y) - len(rows):
            check_consistent_length(predicted, np.ravel(y), weights)
            if not len(rows):
                raise InputError("y is blank in every row.")
            what = "class" if self.ensemble_.schema.classes else "value"
            warn(f"Left {counted(n_blank, 'row')} with no {what} out of the score.")
            y, predicted = np.asarray(y, dtype=object).ravel()[rows].tolist(), predicted[rows]
            weights = None if weights is None else np.asarray(weights)[rows]
        return y, predicted, weights

    def _fitted(self) -> Ensemble:
        if not hasattr(self, "ensemble_"):  # check_is_fitted would double the time for one row.
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.ensemble_

    def _rows(self, X: Any) -> Table:
        ensemble = self._fitted()
        return rows_for(ensemble, X, partial(align_rows, ensemble.schema, X, strict=self.strict))

    def _declared_proba(self, X: Any, method: str, params: dict[str, Any]) -> Floats:
        for name in params:  # Only a bag of scikit-learn members has a use for them.
            raise TypeError(f"{method} got an unexpected argument {name!r}.")
        return self._fitted().proba(self._rows(X), getattr(self, "n_jobs", None))


class EnsembleClassifier(ClassifierMixin, EnsembleEstimator):
    decision_weights: Any
    _weights_in_use: Any

    def predict_proba(self, X: Any, **params: Any) -> Floats:
        """Give each row's class probabilities, in the order of `classes_`."""
        return self._in_class_order(self._declared_proba(X, "predict_proba", params))

    def predict_log_proba(self, X: Any, **params: Any) -> Floats:
        """Give the logarithms of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X, **params))

    def predict(self, X: Any, **params: Any) -> Array:
        """Give each row's class. A tie goes to the class declared first.

        X is a frame or a list of dicts, matched by name, or an array or a sparse matrix.
        """
        return self._labels_of(self._declared_proba(X, "predict", params))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy. As in `fit`, rows with no class are left out, with a warning."""
        y, predicted, weights = self._scored_rows(X, y, sample_weight)
        check_consistent_length(y, predicted, weights)
        # As elsewhere, True is the class "True" that was read from a file, and 1 is "1".
        classes = self.classes_.tolist()
        codes = [match(np.asarray(each).ravel(), "y", classes, ()) for each in (y, predicted)]
        if (codes[0] < 0).all():
            return accuracy_score(y, predicted, sample_weight=weights)  # It names a wrong type.
        return float(np.average(codes[0] == codes[1], weights=weights))

    def __sklearn_clone__(self) -> Self:
        """A clone is fitted without the calibration, so it gets the rule that suits that."""
        clone = super().__sklearn_clone__()
        if self.__sklearn_is_fitted__() and self.ensemble_.calibration:
            clone.decision_weights = decision_weights_of(self._fitted().with_calibration(None))
        return clone

    def _decision(self, table: Table) -> dict[str, Any]:
        """The arguments with which the final fit attaches `decision_weights`."""
        wanted = self.decision_weights
        if isinstance(wanted, str) and wanted == "balanced":
            return {"metric": BALANCED_ERROR}
        if wanted is None:
            return {}
        classes = table.schema.classes
        rule = _decision_rule(wanted, classes)
        if len(wanted) < len(classes) and _may_be_renumbered(classes):
            raise InputError(
                f"decision_weights names only {quoted(wanted)}, and scikit-learn's ensembles "
                "renumber the classes from 0, so give a weight for every class."
            )
        return {"rule": rule}

    def _fitted(self) -> Ensemble:
        """The ensemble, with the rule of any `decision_weights` that were set since the fit."""
        ensemble, wanted = super()._fitted(), self.decision_weights
        if isinstance(wanted, str | Mapping | None) and wanted == self._weights_in_use:
            return ensemble
        metric = ERROR if ensemble.metric.balanced else ensemble.metric
        if not isinstance(wanted, str) or wanted != "balanced":
            rule = _decision_rule({} if wanted is None else wanted, ensemble.schema.classes)
            if metric.costs:  # A weight says what a miss costs, so it replaces the earlier cost.
                metric = replace(metric, costs=tuple(rule.tolist()))
        elif ensemble.class_totals:
            metric = BALANCED_ERROR
            rule = np.asarray(metric.decision_rule(np.array(ensemble.class_totals)))
        else:
            raise InputError(
                "This model does not know its classes' frequencies, so it cannot be balanced. "
                "Give decision_weights as a dict."
            )
        rule = rule * np.isin(np.arange(len(rule)), self._class_order)
        self.ensemble_ = ensemble.with_rule(rule, metric)
        self._weights_in_use = copy(wanted)
        return self.ensemble_

    def _adopt(self, ensemble: Ensemble, y: Any = None) -> Self:
        super()._adopt(ensemble)
        schema, rule = ensemble.schema, ensemble.class_weights
        mixed = len({type(label) for label in schema.classes}) > 1
        as_objects = mixed or isinstance(schema.classes[0], str)
        self._labels = np.array(schema.classes, dtype=object if as_objects else None)
        dtype = y.dtype if hasattr(y, "dtype") else np.asarray(y).dtype
        if isinstance(dtype, np.dtype) and dtype.kind in "biufU":  # As scikit-learn's classes_.
            self._labels = self._labels.astype(dtype)
        order = schema.sorted_classes
        self._class_order = order if rule is None else order[rule[order] > 0]
        self.classes_ = self._labels[self._class_order]
        self.n_classes_, self._weights_in_use = len(self.classes_), copy(self.decision_weights)
        return self

    def _labels_of(self, declared_proba: Floats) -> Array:
        return self._labels[decide(declared_proba, self.ensemble_.class_weights)]

    def _in_class_order(self, declared_proba: Floats) -> Floats:
        proba = declared_proba.take(self._class_order, axis=1)
        if proba.shape != declared_proba.shape:
            proba[proba.sum(axis=1) == 0] = 1
            proba /= proba.sum(axis=1, keepdims=True)
        return proba


class EnsembleRegressor(RegressorMixin, EnsembleEstimator):
    _task = "regression"

    def predict(self, X: Any, **params: Any) -> Floats:
        """Give each row's number.

        X is a frame or a list of dicts, matched by name, or an array or a sparse matrix.
        """
        return self._declared_proba(X, "predict", params)[:, 0]

    def predict_interval(
        self, X: Any, coverage: float = defaults.COVERAGE
    ) -> tuple[Floats, Floats]:
        """Give the `low` and `high` ends between which this share of the true values lies.

        The share holds on average over rows like those of the training, not for each kind of row.
        """
        ensemble, rows = self._fitted(), self._rows(X)
        predicted = ensemble.predict(rows, getattr(self, "n_jobs", None))
        return ensemble.interval(rows, predicted, coverage)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give R². As in `fit`, rows with a blank target are left out, with a warning."""
        y, predicted, weights = self._scored_rows(X, y, sample_weight)
        return r2_score(y, predicted, sample_weight=weights)


def _printable(schema: Schema) -> Schema:
    """The schema with no character in its names that could steer a terminal."""

    def shown(labels: Any) -> Any:
        return labels and tuple(map(escape_controls, labels))

    columns = tuple(
        replace(each, name=escape_controls(each.name), categories=shown(each.categories))
        for each in schema.columns
    )
    names = {"classes": shown(schema.classes), "target": escape_controls(schema.target)}
    return replace(schema, columns=columns, **names)


def _decision_rule(wanted: Any, classes: tuple[Label, ...]) -> Floats:
    if not isinstance(wanted, Mapping) or not all(
        isinstance(each, Real) and 0 < float(each) < np.inf for each in wanted.values()
    ):
        raise InputError(
            f"decision_weights must be 'balanced' or map classes to numbers above 0, "
            f"not {wanted!r}."
        )
    # A class may be absent from a fold, but then the others must all have their weights.
    if (unknown := wanted.keys() - classes) and classes - wanted.keys():
        # cross_val_predict and VotingClassifier replace each label by its place in sorted order.
        if not all(type(each) is int and 0 <= each < len(wanted) for each in classes):
            raise InputError(
                f"decision_weights names {quoted(unknown)}, but the classes are {quoted(classes)}. "
                "If scikit-learn has numbered them, give a weight for every class."
            )
        wanted = dict(enumerate(wanted[label] for label in sorted(wanted, key=label_order)))
    return np.array([float(wanted.get(label, 1)) for label in classes])


def _may_be_renumbered(classes: tuple[Label, ...]) -> bool:
    """Whether they are 0, 1, ... and the fit was called by an ensemble such as VotingClassifier.

    The labels cannot tell: after renumbering, 1 and 2 look exactly like a user's own 0 and 1.
    """
    callers = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(None))
    return classes == tuple(range(len(classes))) and any(
        name.startswith(("sklearn.ensemble", "sklearn.multiclass")) for name in callers
    )


def decision_weights_of(ensemble: Ensemble) -> str | dict[Label, float] | None:
    """The parameter that gives a clone the same decision rule."""
    if ensemble.class_weights is None or not ensemble.has_rule:
        return None
    pairs = zip(ensemble.schema.classes, ensemble.class_weights.tolist(), strict=True)
    return "balanced" if ensemble.metric.balanced else {label: w for label, w in pairs if w}


def training_table(
    learner: Learner,
    X: Any,
    y: Any,
    sample_weight: Any,
    groups: Any = None,
    task: str | None = None,
) -> Table:
    """Make the table, refusing what scikit-learn's conventions say that `fit` must refuse."""
    is_csc = is_matrix(X) and X.format == "csc"
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    X = as_rows(X)
    if 0 in X.shape and not isinstance(X, pd.DataFrame):
        check_array(X, accept_sparse=True)
    if not isinstance(y, pd.Series | pd.Categorical) and np.asarray(y).ndim != 1:
        flat = column_or_1d(y, warn=True)
        y = y.ravel() if isinstance(y, np.ma.MaskedArray) else flat  # The mask must stay.
    if np.isscalar(sample_weight):
        sample_weight = np.full(X.shape[0], sample_weight)
    make = partial(make_table, X, y, weights=sample_weight, groups=groups, task=task)
    if not isinstance(learner, ForeignLearner):
        table = table_for([learner], X, make)
        if table.keys:
            warn(
                f"The model will not use {quoted(table.keys)}: text with so many different values "
                "is taken for an ID or free text. If it is nominal, give it the category dtype."
            )
        return table
    table = make(encode=False)
    return replace(table, source=table.source.tocsc()) if is_csc else table
