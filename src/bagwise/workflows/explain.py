"""`explain`: what each column contributes to each row's prediction, and the reasons in words."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bagwise.analysis.combine import decide
from bagwise.arrays import Array, Floats
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.shapley import effects_against_training, shapley_values
from bagwise.errors import check_whole
from bagwise.files import PathLike
from bagwise.records import Result
from bagwise.table.schema import Schema
from bagwise.table.summary import in_words
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROUNDING = 1e-9  # A contribution below this share of the row's largest is no reason.
_NO_REASON = "predicted by default"  # No value of the row speaks for its prediction.


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """The result of `explain`.

    A row's `contributions` add up to the probability of its `label`, less `base`.
    For a numeric target, `label` is None and they add up to the prediction less `base`.
    """

    contributions: pd.DataFrame
    base: pd.Series
    label: pd.Series | None
    prediction: pd.Series
    schema: Schema = field(repr=False)
    cells: Array = field(repr=False)  # (rows, columns): encoded, or the caller's own
    support: Floats = field(repr=False)  # (rows, columns): above 0 for a reason

    def reasons(self, n: int = 3) -> pd.DataFrame:
        """The columns `reason_1` to `reason_n`: what most supports each row's prediction, in words.

        A row with fewer reasons in its favour has "" for the rest.
        """
        check_whole("The number of reasons", n)
        texts = np.full((len(self.support), n), "", dtype=object)
        texts[:, 0] = _NO_REASON
        for row, own in enumerate(self.support):
            for place, column in enumerate(np.argsort(-own, kind="stable")[:n]):
                if own[column] > 0:
                    texts[row, place] = self._words(row, column)
        return pd.DataFrame(texts, self.base.index, [f"reason_{k + 1}" for k in range(n)])

    def plot(self, path: PathLike | None = None, *, row: int | None = None) -> "Figure":
        """Draw the contributions of the row at position `row`, or else their mean sizes.

        It is saved to `path` (.png, .svg or .pdf) if there is one.
        """
        shown = self if row is None else self._rows([row])
        return shown._plot("row" if len(shown.base) == 1 else "columns", path)

    def to_frame(self) -> pd.DataFrame:
        return self.contributions.copy()

    def to_dict(self) -> dict[str, Any]:
        """Lists of plain values, with one entry a row."""
        rest = {"base": self.base, "label": self.label, "prediction": self.prediction}
        lists = {name: None if each is None else each.tolist() for name, each in rest.items()}
        return {"contributions": self.contributions.to_dict("records"), **lists}

    def _rows(self, rows: Any) -> "Explanation":
        label = None if self.label is None else self.label.iloc[rows]
        own = self.contributions.iloc[rows], self.base.iloc[rows], label, self.prediction.iloc[rows]
        return Explanation(*own, self.schema, self.cells[rows], self.support[rows])

    def _words(self, row: int, place: int) -> str:
        column, value = self.schema.columns[place], self.cells[row, place]
        if pd.isna(value):
            return f"{column.name} is blank{' or new' * bool(column.categories)}"
        if self.cells.dtype == np.float64:
            return f"{column.name} = {in_words(column, value)}"
        return f"{column.name} = {value:{'.12g' * isinstance(value, float)}}"


def explain_rows(
    model: Ensemble,
    table: Table,
    n_jobs: int | None,
    progress: Progress = no_progress,
    index: pd.Index | None = None,
) -> Explanation:
    schema, proba = model.schema, model.proba(table, n_jobs)
    index = pd.RangeIndex(table.n_rows) if index is None else index
    outputs = predicted = decide(proba, model.class_weights)  # 0 for a numeric target
    if (positive := model.positive) is not None:
        outputs = np.full(table.n_rows, positive)
    cells, values, base = shapley_values(model, table, outputs.astype(np.intp), n_jobs, progress)
    classes = pd.Index(schema.classes)
    signs = np.where(outputs == predicted if len(classes) else values.sum(axis=1) >= 0, 1, -1)
    is_neutral = abs(values) <= _ROUNDING * abs(values).max(axis=1, keepdims=True)
    support = np.where(is_neutral, 0, values * signs[:, None])
    # A typical value contributes nothing, yet it may be all that decides a typical row.
    if len(rows := np.flatnonzero(support.max(axis=1) <= 0)):
        effects = effects_against_training(model, table.take(rows), outputs[rows])
        turn = signs[rows] if len(classes) else np.sign(effects.sum(axis=1))
        support[rows] = effects * is_neutral[rows] * turn[:, None]
    return Explanation(
        pd.DataFrame(values, index, list(schema.names)),
        pd.Series(base, index, name="base"),
        pd.Series(classes[outputs], index, name="label") if len(classes) else None,
        pd.Series(classes[predicted] if len(classes) else proba[:, 0], index, name="prediction"),
        schema,
        cells,
        support,
    )
