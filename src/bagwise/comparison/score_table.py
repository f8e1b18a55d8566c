"""From the tables in which people keep scores to one number for each data set and method."""

import re
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError, counted, quoted, warn

_STUDY_COLUMNS = ["dataset", "learner", "method", "repeat", "fold", "score"]
_SUMMARY = re.compile(
    r"((average|avg\.?|mean|median|overall|total)([ _](rank|score|accuracy|error)s?)?|ranks?):?",
    re.IGNORECASE,
)
_PERHAPS_SUMMARY = re.compile(
    r"(average|avg|mean|median|overall|total|ranks?|wins?|std|stdev|sd|p.value)([\W_].*)?",
    re.IGNORECASE,
)
_SCORE = r"[-+]?(\d*[.,]\d+([eE][-+]?\d+)? ?%?|\d+ ?%)"  # Whole numbers may be the sets' IDs.
_LAYOUT = "Give one row a data set, with its name first, and one column a method."


def score_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Take a study's scores, or a wide table that is named by its index or its first column."""
    if _is_study(frame):
        return _fold_means(frame)
    while frame.size and _starts_with_names(frame):  # Names may follow a saved index.
        frame = named_by_first_column(frame)
    frame = frame.set_axis([str(name) for name in frame.index])
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    frame = _without_summaries(frame)
    for what, names in (("data set", frame.index), ("method", frame.columns)):
        if names.has_duplicates:
            repeated = quoted(names[names.duplicated()].unique())
            raise InputError(f"More than one {what} is named {repeated}. {_LAYOUT}")
    return _numbers(frame)


def named_by_first_column(frame: pd.DataFrame) -> pd.DataFrame:
    """Make the first column the index, unless the frame is a study's."""
    if _is_study(frame) or frame.empty:
        return frame
    names = frame.iloc[:, 0]
    if names.isna().any():
        place = f"{frame.index.name or 'row'} {frame.index[names.isna()][0]}"
        raise InputError(f"The data set in {place} has no name. {_LAYOUT}")
    if names.astype(str).str.fullmatch(_SCORE).mean() > 0.5:
        raise InputError(f"The first column, {names.name!r}, holds scores, not names. {_LAYOUT}")
    if not _holds_names(names):
        warn(f"Taking the numbers in the first column, {names.name!r}, for the data sets' names.")
    return frame.iloc[:, 1:].set_axis(pd.Index(names))


def _is_study(frame: pd.DataFrame) -> bool:
    return set(_STUDY_COLUMNS) <= set(frame.columns)


def _starts_with_names(frame: pd.DataFrame) -> bool:
    """Whole numbers before columns of fractions are IDs, or an index that was saved."""
    first, *others = frame.dtypes
    is_numbered = first.kind in "iu" and {each.kind for each in others} in ({"f"}, {"f", "O"})
    is_numbered &= frame.index.name is None and frame.iloc[:, 0].is_unique
    has_names = is_numbered or _holds_names(frame.iloc[:, 0])
    return has_names and not _holds_names(frame.index.to_series())


def _holds_names(cells: "pd.Series[Any]") -> bool:
    """Text with a few numbers in it is names; numbers with a stray word in them are scores."""
    return bool(
        (cells.notna() & pd.to_numeric(cells.astype(object), errors="coerce").isna()).mean() > 0.5
    )


def _without_summaries(frame: pd.DataFrame) -> pd.DataFrame:
    """Papers end a table with a row of means or mean ranks, which is no data set."""
    kept = len(frame)
    while kept and _SUMMARY.fullmatch(frame.index[kept - 1].strip()):
        kept -= 1
    if kept < len(frame):
        warn(f"Left out {quoted(frame.index[kept:])}: it looks like a summary, not a data set.")
    # The rest stay, because a data set or a method may well be called "mean shift".
    for what, names in (("data set", frame.index[:kept]), ("method", frame.columns)):
        if doubtful := [name for name in names if _PERHAPS_SUMMARY.fullmatch(name.strip())]:
            warn(f"Counted as a {what}: {quoted(doubtful)}. Remove what only sums up the others.")
    return frame.iloc[:kept]


def _numbers(frame: pd.DataFrame) -> pd.DataFrame:
    numbers = frame.astype(object).apply(pd.to_numeric, errors="coerce").astype(np.float64)
    faults = np.argwhere(~np.isfinite(numbers.to_numpy()))
    if len(faults) == 0:
        return numbers
    row, column = faults[0]
    cell = frame.iat[row, column]
    fault = "is empty" if pd.isna(cell) else f"is {str(cell)!r}, which is not a finite number"
    more = f" ({counted(len(faults), 'cell')} in all)" if len(faults) > 1 else ""
    raise InputError(
        f"The score of {frame.columns[column]!r} on {frame.index[row]!r} {fault}{more}. "
        "Every method needs a score on every data set: fill it in, or remove its row or column."
    )


def _fold_means(study: pd.DataFrame) -> pd.DataFrame:
    keys = study[_STUDY_COLUMNS[:-1]]
    for fault, rows in (
        ("is blank in part", keys.isna().any(axis=1)),
        ("is repeated", keys.duplicated()),
    ):
        if rows.any():
            raise InputError(
                f"The cell {quoted(keys[rows].iloc[0])} {fault}. Write scores.csv anew."
            )
    named = study.assign(
        dataset=study["dataset"].astype(str),
        name=study["learner"].astype(str) + " (" + study["method"].astype(str) + ")",
    )
    folds = named.pivot(index=["dataset", "repeat", "fold"], columns="name", values="score")
    places = [f"{name}, repeat {repeat}, fold {fold}" for name, repeat, fold in folds.index]
    try:
        numbers = _numbers(folds.set_axis(places))
    except InputError as error:
        raise InputError(f"{error} If the study is unfinished, run it again to resume.") from None
    by_set = numbers.groupby(folds.index.get_level_values("dataset").to_numpy())
    counts = by_set.size()
    if counts.min() < counts.max():
        fewer = quoted(counts.index[counts < counts.max()])
        warn(f"There are fewer folds for {fewer} than for other data sets. Is the study finished?")
    return by_set.mean()
