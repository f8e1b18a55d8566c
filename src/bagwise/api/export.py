"""`bagwise.export_model`."""

from typing import Any

from bagwise.api.models import ensemble_of
from bagwise.export.exporting import ExportedFile, export_ensemble, plan_export, read_rows
from bagwise.files import PathLike, check_outputs
from bagwise.readers.data_file import DataFile
from bagwise.table.align import align_rows


def export_model(
    model: Any,
    path: PathLike,
    *,
    to: str | None = None,
    verify: Any = None,
    compact: bool = False,
    names: bool = False,
) -> ExportedFile:
    """Write a fitted model as one C99 file or as an ONNX model.

    Both take float64 rows and give the model's own labels, with or without blanks. Compact C takes
    floats and rounds. Probabilities follow the file's classes, which are in declared order.

    Parameters
    ----------
    model : classifier or path
        A `tree`, `c45`, `reptree`, `random-tree`, `stump`, `logistic`, `linear`, `svm`,
        `naive-bayes` or `mlp`, single or bagged, or a `refined-forest`; or the file of one.
    path : path
        The file to write. In C, its name is the prefix of every identifier.
    to : {"c", "onnx"}, optional
        By default, what the suffix says. ONNX needs the `onnx` extra.
    verify : DataFrame or array-like, optional
        Rows on which to run the written file, with the C compiler or onnxruntime.
    compact : bool, default=False
        Write C for a microcontroller: bit-packed, with no double, library call or heap.
    names : bool, default=False
        Put the names of the columns, categories and classes in compact C too.

    Returns
    -------
    ExportedFile
        With `format` and `bytes`, and for compact C the most `flash` and `stack` on a Cortex-M4F,
        and the `offsets` that its caller must subtract from columns such as time stamps.
        After verifying it also has `rows`, `changed_labels`, the `allowed_changes` that rounding
        explains, `largest_difference` in a probability, `seconds_per_row` and `compiled_bytes`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> bag = bagwise.BaggingClassifier("c45", 5, random_state=0).fit(X, y)
    >>> bagwise.export_model(bag, "iris.c").format
    'c'
    """
    check_outputs([path], [model, verify.source if isinstance(verify, DataFile) else None])
    ensemble, rows = ensemble_of(model), None
    plan_export(ensemble, path, to, verify is not None, compact)
    if isinstance(verify, DataFile):
        rows = read_rows(verify.source, ensemble.schema, **verify.options)
    elif verify is not None:
        rows = align_rows(ensemble.schema, verify)
    return export_ensemble(ensemble, path, to, rows, compact, names)
