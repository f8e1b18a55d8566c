"""From the tables in which people keep scores to one number for each data set and method."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError, as_argument, counted, note, quoted, warn
from bagwise.readers.options import find_column
from bagwise.workflows.compare.long_table import (
    Runs,
    is_long,
    pivoted,
    run_columns,
    run_labels,
    with_role,
)
from bagwise.workflows.compare.not_scores import check_scales, without_derived, without_named_extras
from bagwise.workflows.compare.score_values import as_names, as_numbers, holds_ids, holds_names

_LOSSES = {"err", "error", "loss", "logloss", "brier", "cost", "mae", "mse", "rmse"}
_MERITS = {"acc", "accuracy", "auc", "f1", "kappa", "mcc", "precision", "recall", "r2"}
_REVERSING = {"neg", "negative", "minus", "1", "gain", "reduction", "skill", "rank", "d2"}
_LAYOUT = "Give one row a data set, with its name first, and one column a method."


def score_table(
    frame: pd.DataFrame,
    *,
    higher_is_better: bool,
    score: str | None = None,
    dataset: str | None = None,
    method: str | None = None,
    decimal: str | None = None,
    from_file: bool = False,
    learners: Collection[str] = (),
) -> pd.DataFrame:
    """Take a long or a wide table. A file's index holds its line numbers, and never names."""
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    _check_unique("method", frame.columns)
    if frame.empty:
        return frame
    levels = frame.index.names
    has_keys = len(levels) > 1 and (with_role("method", levels) or with_role("run", levels))
    if (has_keys or frame.index.has_duplicates) and set(levels).isdisjoint([None, *frame]):
        frame = frame.reset_index()  # The index holds the keys of a long table, or of runs.
    dataset, method = (
        each and find_column(each, list(frame.columns)) for each in (dataset, method)
    )
    if method and not dataset and frame[method].is_unique:  # A row a method.
        frame = frame.set_axis(as_names(_filled(frame[method]))).drop(columns=method).T
        frame, method, from_file = frame.infer_objects(), None, False
    if method or is_long(frame):
        found = pivoted(frame, score, learners, dataset, method)
        means = _averaged(found, decimal)
        scores = means if found.is_study else without_named_extras(means, is_wide=False)
        _check_direction([found.metric], scores, higher_is_better)
        return scores if found.is_study else check_scales(scores)
    if score is not None:
        raise InputError(
            "--score is for a table with a row for each data set and method, but this one seems "
            f"to have a column a method: {quoted(frame.columns)}."
        )
    scores = without_derived(_wide(frame, dataset, decimal, from_file))
    _check_direction(list(scores.columns), scores, higher_is_better)
    return scores


def _wide(
    frame: pd.DataFrame, dataset: str | None, decimal: str | None, from_file: bool
) -> pd.DataFrame:
    runs = run_columns(frame)
    others = (name for name in frame.columns if name not in runs)
    first = frame[dataset or next(others, frame.columns[0])]
    if runs and first.duplicated().any() and (dataset or _holds_datasets(first)):
        keys = pd.MultiIndex.from_arrays([as_names(_filled(first)), run_labels(frame[runs])])
        table = frame.drop(columns=[first.name, *runs]).set_axis(keys)
        _check_unique("data set", keys.map("".join))
        return without_named_extras(_averaged(Runs(table), decimal), is_wide=True)
    if runs:
        warn(f"{quoted(runs)} may number runs, but each row is taken for a separate data set.")
    if dataset:
        table = frame.drop(columns=dataset).set_axis(as_names(_filled(first)))
    else:
        table = _named(frame, from_file)
    table = without_named_extras(table, is_wide=True)
    _check_unique("data set", table.index)
    keys = pd.MultiIndex.from_arrays([table.index, [""] * len(table)])
    return _averaged(Runs(table.set_axis(keys)), decimal)


def _check_direction(names: list[str], scores: pd.DataFrame, higher_is_better: bool) -> None:
    """Refuse a direction that contradicts the named metric, unless the scores are negated."""
    words = [set(re.findall("[a-z0-9]+", each.lower())) for each in names]
    wanted, opposite = (_MERITS, _LOSSES) if higher_is_better else (_LOSSES, _MERITS)
    if len(names) > 1:  # Methods may well be called "hinge loss" and "focal loss".
        opposite = opposite - {"loss", "cost"}
    is_opposed = all(each & opposite and not each & (wanted | _REVERSING) for each in words)
    if names and is_opposed and (scores > 0).to_numpy().any():
        usual, given = ("lower", "higher") if higher_is_better else ("higher", "lower")
        raise InputError(
            f"For {names[0]!r}, {usual} scores are better, and not {given} ones. "
            f"Pass --{usual}-is-better. If the name misleads, rename it."
        )


def _holds_datasets(values: "pd.Series[Any]") -> bool:
    return holds_names(values) or (bool(with_role("dataset", [values.name])) and holds_ids(values))


def _filled(names: "pd.Series[Any]") -> "pd.Series[Any]":
    if names.isna().any():
        where = f"{names.index.name or 'row'} {names.index[names.isna()][0]}"
        raise InputError(f"The data set in {where} has no name. {_LAYOUT}")
    return names


def _named(frame: pd.DataFrame, from_file: bool) -> pd.DataFrame:
    """Make the data sets' names the index. They may follow IDs, or stand in a later column."""
    has_index = not from_file
    while frame.size and _starts_with_names(frame, has_index):
        names = _filled(frame.iloc[:, 0])
        if with_role("method", [names.name]):
            column = as_argument(str(names.name))
            raise InputError(
                f"The rows seem to be methods, since their column is called {names.name!r}. "
                f"If so, pass --method {column}. If they are data sets, pass --dataset {column}."
            )
        if not holds_names(names):
            note(
                f"Taking the numbers in the first column, {names.name!r}, for the data sets' names."
            )
        frame, has_index = frame.iloc[:, 1:].set_axis(pd.Index(names)), True
    texts = [name for name in frame.columns if holds_names(frame[name])]
    if len(texts) == 1 and frame[texts[0]].is_unique and not holds_names(frame.index.to_series()):
        frame, has_index = (
            frame.set_axis(pd.Index(_filled(frame[texts[0]]))).drop(columns=texts),
            True,
        )
    elif texts:
        example = frame[texts[0]].dropna().iloc[0]
        raise InputError(
            f"Column {texts[0]!r} holds text, such as {str(example)[:60]!r}, and not scores. "
            "If it is no method, leave it out with --ignore."
        )
    if not has_index:
        note("Found no names, so each row is taken for a data set and each column for a method.")
        return frame.set_axis([f"{frame.index.name} {number}" for number in frame.index])
    return frame.set_axis(as_names(frame.index))


def _starts_with_names(frame: pd.DataFrame, has_index: bool) -> bool:
    column = frame.iloc[:, 0]
    if has_index and holds_names(frame.index.to_series()):
        return False
    if _holds_datasets(column):
        return True
    if not has_index:  # A file's whole numbers may be IDs.
        return holds_ids(column)
    # In a frame, whole numbers are IDs only before columns of fractions.
    first, *others = frame.dtypes
    is_numbered = first.kind in "iu" and {each.kind for each in others} in ({"f"}, {"f", "O"})
    return is_numbered and frame.index.name is None and column.is_unique


def _check_unique(what: str, names: "pd.Index[str]") -> None:
    if names.has_duplicates:
        repeated = quoted(names[names.duplicated()].unique())
        runs = " Runs are averaged if a column is called 'run' or 'fold'." * (what == "data set")
        raise InputError(f"More than one {what} is named {repeated}. {_LAYOUT}{runs}")


def _averaged(runs: Runs, decimal: str | None) -> pd.DataFrame:
    """Each data set's mean over its runs. In a study, every method must have every fold."""
    given = runs.scores
    numbers = as_numbers(given, decimal)
    by_set = numbers.groupby(level=0, sort=False)
    counts = by_set.count()
    bad = ~np.isfinite(numbers)
    if not runs.is_study:  # Elsewhere methods may have had different numbers of runs.
        bad &= given.notna() | (by_set.transform("count") == 0)
    if len(faults := np.argwhere(bad)):
        row, column = faults[0]
        value = given.iat[row, column]
        fault = "is empty" if pd.isna(value) else f"is {str(value)!r}, which is not a finite number"
        more = f" ({counted(len(faults), 'cell')} in all)" if len(faults) > 1 else ""
        resume = " If the study is unfinished, run it again to resume." * runs.is_study
        raise InputError(
            f"The score of {given.columns[column]!r} on {''.join(given.index[row])!r} {fault}"
            f"{more}. Every method needs a score on every data set: fill it in, or remove its row "
            f"or column.{resume}"
        )
    least, most = int(counts.to_numpy().min()), int(counts.to_numpy().max())
    fewer = quoted(counts.index[counts.min(axis=1) < most])
    if runs.is_study and fewer:
        warn(f"There are fewer folds for {fewer} than for other data sets. Is the study finished?")
    elif not runs.is_study and len(numbers) > len(counts):
        number, some = (
            (f"{least} to {most}", f" Some have fewer on {fewer}.") if fewer else (most, "")
        )
        warn(f"Averaged the {number} runs of each method on each data set.{some}")
    return by_set.mean().rename_axis(index=None, columns=None)
