"""Saving and loading fitted models."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np

from bagwise.ensemble.info import ModelInfo
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError, check_choice, check_fraction
from bagwise.files import PathLike
from bagwise.model_file.file import read_model, write_model
from bagwise.table.spelling import as_text

if TYPE_CHECKING:
    from bagwise.estimators.base import EnsembleEstimator


def save_model(model: Any, path: PathLike) -> None:
    """Write a fitted model to a file that every later release of bagwise can load.

    The file holds arrays and names, and no code. It replaces `path` in one step, so a failure
    leaves the old file in place. What describes the training run, such as the `oob_` attributes
    and the members' samples, is not kept.

    Parameters
    ----------
    model : classifier
        One of bagwise's learners, or a `BaggingClassifier` of one. For a bag of any other
        classifier, use pickle or skops.
    path : path
        Any file name; the usual suffix is `.bagwise`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> bagwise.save_model(bagwise.C45().fit(X, y), "iris.bagwise")
    """
    write_model(ensemble_of(model), path)


def load_model(path: PathLike) -> "EnsembleEstimator":
    """Read a file from `save_model`, `bagwise fit` or `bagwise advise --save`.

    Loading runs no code from the file and checks every array.

    Parameters
    ----------
    path : path
        A damaged file, or one in a newer format, raises `InputError`.

    Returns
    -------
    classifier
        The learner's own class for a single model, and otherwise a `BaggingClassifier`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> _ = bagwise.fit_model("c45", X, y, members=1, output="iris.bagwise")
    >>> bagwise.load_model("iris.bagwise").score(X, y)
    0.98
    """
    from bagwise.estimators.wrap import as_estimator

    return as_estimator(read_model(path))


def set_threshold(
    model: Any, label: Any, threshold: float, *, output: PathLike | None = None
) -> Any:
    """Give a model of two classes another decision rule, without training it again.

    Parameters
    ----------
    model : classifier or path
        One of bagwise's fitted classifiers, which stays as it is, or its file.
    label, threshold
        The model will say `label` where its probability is above `threshold`. The reports of
        `advise` and `evaluate` show what each threshold flags.
    output : path, optional
        Where to save the new model.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wdbc")
    >>> model = bagwise.Logistic().fit(X, y)
    >>> bagwise.set_threshold(model, "malignant", 0.2).decision_weights["malignant"]
    4.0
    """
    from bagwise.estimators.wrap import as_estimator

    check_fraction("The threshold", threshold, "0.2")
    changed: Any = as_estimator(ensemble_of(model))
    classes = {as_text(each): each for each in np.array(getattr(changed, "classes_", [])).tolist()}
    if len(classes) != 2:
        raise InputError(f"A threshold needs two classes, and the model has {len(classes):,}.")
    check_choice("class", as_text(label), classes)
    weights = dict.fromkeys(classes.values(), 1.0) | {classes[as_text(label)]: 1 / threshold - 1}
    changed.set_params(decision_weights=weights, strict=getattr(model, "strict", True))
    if output is not None:
        save_model(changed, output)
    return changed


def ensemble_of(model: Any) -> Ensemble:
    """Take one of our fitted classifiers, or the path of its file."""
    if isinstance(model, str | os.PathLike):
        return read_model(model)
    from bagwise.estimators.base import EnsembleEstimator

    kind = type(model).__name__
    if not isinstance(model, EnsembleEstimator):
        remedy = (
            f"Pass its `.model`, not the {kind} itself."
            if kind == "Advice"
            else "Save other classifiers and pipelines with pickle or skops."
        )
        raise InputError(f"Expected one of bagwise's fitted classifiers, not {kind}. {remedy}")
    if not hasattr(model, "ensemble_"):
        raise InputError(f"This {kind} is not fitted yet. Call fit first.")
    return model._fitted()


def is_ours(model: Any) -> bool:
    """Whether it is a model's file or an object of bagwise's, found without scikit-learn."""
    modules = (kind.__module__ for kind in type(model).__mro__)
    return isinstance(model, str | os.PathLike) or any(m.startswith("bagwise.") for m in modules)


def model_info(path: PathLike) -> ModelInfo:
    """`load_model(path).info`, without the import of scikit-learn."""
    return ModelInfo.of(read_model(path))
