"""`bagwise.export_model`."""

import os
from dataclasses import dataclass, field
from typing import Any

from bagwise.api.models import ensemble_of
from bagwise.export.exporting import Export, export_ensemble, plan_export, read_rows
from bagwise.files import PathLike, check_outputs
from bagwise.readers.data_file import DataFile
from bagwise.records import Record
from bagwise.report.model.text import export_text
from bagwise.table.align import align_rows


@dataclass(frozen=True, repr=False)
class ExportedFile(Export, Record):
    """The result of `export_model`. Its attributes are the keys of `bagwise export --json`."""

    path: str = field(default="", repr=False)

    def __repr__(self) -> str:
        return export_text(self, self.path)


def export_model(
    model: Any, path: PathLike, *, to: str | None = None, verify: Any = None
) -> ExportedFile:
    """Write a fitted model of trees as one C99 file or as an ONNX model.

    Both take float64 rows and give the model's own labels, with or without blanks. Their
    probabilities follow the class names stored in the file, which are in declared order.

    Parameters
    ----------
    model : classifier or path
        A `tree`, `c45`, `reptree`, `random-tree` or `stump`, single or bagged, or its file.
    path : path
        The file to write. In C, its name is the prefix of every identifier.
    to : {"c", "onnx"}, optional
        By default, what the suffix says. ONNX needs the `onnx` extra.
    verify : DataFrame or array-like, optional
        Rows on which to run the written file, with the C compiler or onnxruntime.

    Returns
    -------
    ExportedFile
        With `format` and `bytes`. After verifying it also has `rows`, `changed_labels`,
        `largest_difference` in a probability, `seconds_per_row` and, for C, `compiled_bytes`.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> bag = bagwise.BaggingClassifier("c45", 5, random_state=0).fit(X, y)
    >>> bagwise.export_model(bag, "iris.c").format
    'c'
    """
    inputs = [model] if isinstance(model, str | os.PathLike) else []
    check_outputs([path], [*inputs, verify.source if isinstance(verify, DataFile) else None])
    ensemble, rows = ensemble_of(model), None
    plan_export(ensemble, path, to, verify is not None)
    if isinstance(verify, DataFile):
        rows = read_rows(verify.source, ensemble.schema, **verify.options)
    elif verify is not None:
        rows = align_rows(ensemble.schema, verify)
    return ExportedFile(**vars(export_ensemble(ensemble, path, to, rows)), path=str(path))
