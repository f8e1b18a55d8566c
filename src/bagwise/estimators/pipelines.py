"""A user's fitted scikit-learn Pipeline: taken apart at its last step, or wrapped whole."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from bagwise.analysis.metrics import default_metric
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.schemes import single_recipe
from bagwise.errors import InputError
from bagwise.estimators.base import EnsembleEstimator
from bagwise.learners.foreign import ForeignLearner, ForeignMembers, Relabelled
from bagwise.learners.foreign_input import InputForm
from bagwise.table.align import align_rows
from bagwise.table.convert import as_rows
from bagwise.table.schema import Column, Schema
from bagwise.table.sparse import is_sparse
from bagwise.table.table import Table

_ROWS_CHECKED = 2_000


def last_step(model: Any) -> Any:
    return last_step(model.steps[-1][1]) if isinstance(model, Pipeline) else model


def rows_of_last_step(model: Any, X: Any) -> Any:
    """X as the last step gets it. imbalanced-learn's samplers act only in training."""
    if not isinstance(model, Pipeline):
        return X
    for _, step in model.steps[:-1]:
        if hasattr(step, "transform") and not hasattr(step, "fit_resample"):
            X = step.transform(X)
    return rows_of_last_step(model.steps[-1][1], X)


def with_last_step(model: Any, estimator: Any) -> Any:
    """A pipeline with a copy of the earlier steps, or the estimator alone if there are none."""
    if not isinstance(model, Pipeline):
        return estimator
    pipeline, (name, last) = copy.copy(model), model.steps[-1]
    pipeline.steps = [*copy.deepcopy(model.steps[:-1]), (name, with_last_step(last, estimator))]
    return pipeline


def check_fitted(model: Any) -> None:
    try:
        check_is_fitted(last_step(model))
    except NotFittedError:
        kind = type(model).__name__
        raise InputError(f"This {kind} is not fitted yet. Call fit first.") from None


def schema_of(model: Any, n_columns: int) -> Schema:
    """The columns and classes that a fitted estimator says that it has."""
    names, last = getattr(model, "feature_names_in_", None), last_step(model)
    columns = (f"x{i}" for i in range(n_columns)) if names is None else map(str, names)
    classes = (
        tuple(np.asarray(each).item() for each in last.classes_) if is_classifier(last) else ()
    )
    target = "class" if classes else "target"
    return Schema(tuple(map(Column, columns)), classes, target, names is not None)


def as_one_member(model: Any, X: Any, typical: bool = False) -> Ensemble:
    """Any fitted estimator as an ensemble on the caller's own columns, which are those of X.

    With `typical`, it takes its typical row from X.
    """
    learner, last, X = ForeignLearner(estimator=model), last_step(model), as_rows(X)
    check_fitted(model)
    schema = schema_of(model, getattr(model, "n_features_in_", X.shape[1]))
    labels = schema.classes
    # Our own estimator keeps its order of classes for ties, its decision rule and its metric.
    if own := isinstance(last, EnsembleEstimator) and last._fitted():
        schema = replace(schema, classes=own.schema.classes, target=own.schema.target)
    rank_of = {schema.classes[code]: rank for rank, code in enumerate(schema.sorted_classes)}
    estimators = np.empty(1, dtype=object)
    estimators[0] = Relabelled(model, np.array([rank_of[each] for each in labels], dtype=np.intp))
    every = np.arange(schema.n_columns, dtype=np.int32)[None]
    members = ForeignMembers(estimators, every, np.zeros(every.shape), np.array(InputForm.SOURCE))
    if typical:
        members = members.with_typical_row(align_rows(schema, X, encode=False))
    scoring = own.scoring if own else default_metric(schema.task).scoring
    whole = Ensemble(schema, single_recipe(learner), members, scoring=scoring)
    if not own:
        return whole
    return replace(whole, class_weights=own.class_weights, class_totals=own.class_totals)


def sparse_singles(matrix: Any) -> Any:
    """A copy with the 32-bit values and indices that scikit-learn's trees demand."""
    rows = matrix.astype(np.float32)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return rows


def check_agreement(model: Any, ensemble: Ensemble, table: Table) -> None:
    """Refuse an ensemble that does not predict as the fitted estimator that it was made from."""
    schema, some = table.schema, table.take(slice(None, None, 1 + table.n_rows // _ROWS_CHECKED))
    if len(some.values):
        if not model.__sklearn_tags__().input_tags.allow_nan:
            some = some.take(np.flatnonzero(~np.isnan(some.values).any(axis=0)))
        X = pd.DataFrame(some.values.T, columns=schema.names) if schema.named else some.values.T
    else:
        is_tree = is_sparse(some) and hasattr(model, "estimators_")
        X = sparse_singles(some.source) if is_tree else some.source
    if not some.n_rows:
        raise InputError(f"Every row has a blank, which this {type(model).__name__} does not take.")
    theirs, ours = np.ravel(model.predict(X)), ensemble.proba(some)
    if schema.is_regression:
        agrees = np.isclose(ours[:, 0], theirs, rtol=1e-4, atol=1e-4 * abs(theirs).max())
    else:  # Rounding may break a tie either way.
        scores = ours * (1 if ensemble.class_weights is None else ensemble.class_weights)
        codes = pd.Index(schema.classes).get_indexer(pd.Index(theirs))
        own = scores[np.arange(len(codes)), codes]
        agrees = (codes >= 0) & (own >= scores.max(axis=1) * (1 - 1e-6))
    if not agrees.all():
        raise InputError(
            f"bagwise cannot reproduce this {type(model).__name__}: its own predict differs "
            f"for {np.count_nonzero(~agrees):,} of {len(agrees):,} rows."
        )
