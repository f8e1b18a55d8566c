"""Saving, loading and exporting fitted models."""

from typing import Any

from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.estimators.base import EnsembleClassifier
from bagwise.estimators.wrap import as_estimator
from bagwise.export.exportable import check_exportable
from bagwise.export.exporting import Export, export_ensemble
from bagwise.files import PathLike
from bagwise.model_file.file import read_model, write_model
from bagwise.table.align import align_rows


def save_model(model: Any, path: PathLike) -> None:
    """Write a fitted model to a file that every later release of bagwise can load.

    The file holds arrays and names, and no code. It replaces `path` in one step, so a failure
    leaves the old file in place. What describes the training run, such as the `oob_` attributes
    and the members' samples, is not kept.

    Parameters
    ----------
    model : One of bagwise's learners, or a `BaggingClassifier` of one. For a bag of any other
        classifier, use pickle or skops.
    path : Any file name; the usual suffix is `.bagwise`.

    Examples
    --------
    >>> import bagwise, pathlib, tempfile
    >>> X, y = bagwise.read_data("iris")
    >>> bag = bagwise.BaggingClassifier("c45", 5, random_state=0).fit(X, y)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     bagwise.save_model(bag, pathlib.Path(folder, "iris.bagwise"))
    ...     loaded = bagwise.load_model(pathlib.Path(folder, "iris.bagwise"))
    >>> bool((loaded.predict_proba(X) == bag.predict_proba(X)).all())
    True
    """
    write_model(_ensemble_of(model), path)


def load_model(path: PathLike) -> EnsembleClassifier:
    """Read a file from `save_model`, `bagwise fit` or `bagwise advise --save`.

    The result is a fitted scikit-learn classifier: the learner's own class for a single model, and
    otherwise a `BaggingClassifier`. Loading runs no code from the file and checks every array. A
    damaged file, or one in a newer format, raises `InputError`. `save_model` has an example.
    """
    return as_estimator(read_model(path))


def export_model(
    model: Any, path: PathLike, *, to: str | None = None, verify: Any = None
) -> Export:
    """Write a fitted model of trees as one C99 file or as an ONNX model.

    Both take float64 rows and give the model's own labels, with or without blanks. Their
    probabilities follow the class names stored in the file, which are in declared order.

    Parameters
    ----------
    model : A `tree`, `c45`, `reptree`, `random-tree` or `stump`, single or bagged.
    path : The file to write. In C, its name is the prefix of every identifier.
    to : "c" or "onnx"; by default, what the suffix says. ONNX needs the `onnx` extra.
    verify : Rows, as `predict` takes them, on which to run the written file and compare it with
        the model. This uses the C compiler or onnxruntime.

    Returns
    -------
    A record with `format` and `bytes`. After verifying it also has `rows`, `changed_labels`,
    `largest_difference` in a probability, `seconds_per_row` and, for C, `compiled_bytes`.

    Examples
    --------
    >>> import bagwise, pathlib, tempfile
    >>> X, y = bagwise.read_data("iris")
    >>> bag = bagwise.BaggingClassifier("c45", 5, random_state=0).fit(X, y)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     bagwise.export_model(bag, pathlib.Path(folder, "iris.c")).format
    'c'
    """
    ensemble = _ensemble_of(model)
    check_exportable(ensemble.recipe.learner)
    rows = None if verify is None else align_rows(ensemble.schema, verify)
    return export_ensemble(ensemble, path, to, rows)


def _ensemble_of(model: Any) -> Ensemble:
    kind = type(model).__name__
    if not isinstance(model, EnsembleClassifier):
        remedy = (
            f"Pass its `.model`, not the {kind} itself."
            if kind == "Advice"
            else "Save other classifiers and pipelines with pickle or skops."
        )
        raise InputError(f"Expected one of bagwise's fitted classifiers, not {kind}. {remedy}")
    if not hasattr(model, "ensemble_"):
        raise InputError(f"This {kind} is not fitted yet. Call fit first.")
    return model.ensemble_
