"""From the tables in which people keep scores to one number for each data set and method."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from bagwise.errors import InputError, counted, quoted, warn
from bagwise.workflows.compare.long_table import (
    Runs,
    is_long,
    pivoted,
    run_columns,
    run_labels,
    with_role,
)
from bagwise.workflows.compare.score_values import as_names, as_numbers, holds_ids, holds_names

_SUMMARY = re.compile(
    r"((average|avg\.?|mean|median|overall|total)([ _](rank|score|accuracy|error)s?)?|ranks?):?",
    re.IGNORECASE,
)
_PERHAPS_SUMMARY = re.compile(
    r"\W*(average|av[eg]|mean|median|overall|total|ranks?|wins?|best|std|stdev|sd|p.value)([\W_].*)?"
    r"|.*[\W_](std|stdev|sd|se|rank|mean|average)\W?|w\W+[td]\W+l|±.*"
    r"|\W*(n|id|size|rows|instances|examples|samples|features|attributes|classes)",
    re.IGNORECASE,
)
_LOSSES = {"err", "error", "loss", "logloss", "brier", "cost", "mae", "mse", "rmse"}
_MERITS = {"acc", "accuracy", "auc", "f1", "kappa", "mcc", "precision", "recall"}
_REVERSING = {"neg", "negative", "minus", "1", "gain", "reduction", "skill", "rank"}
_SCALES_APART = 10
_LAYOUT = "Give one row a data set, with its name first, and one column a method."


def score_table(
    frame: pd.DataFrame,
    *,
    higher_is_better: bool,
    score: str | None = None,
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
    if is_long(frame):
        found = pivoted(frame, score, learners)
        _check_direction(found.metric, higher_is_better)
        return _without_summaries(_averaged(found, decimal))
    if score is not None:
        raise InputError(
            "--score is for a table with a row for each data set and method, but this one seems "
            f"to have a column a method: {quoted(frame.columns)}."
        )
    runs = run_columns(frame)
    first = frame[next((name for name in frame.columns if name not in runs), frame.columns[0])]
    if runs and first.duplicated().any() and _holds_datasets(first):
        keys = pd.MultiIndex.from_arrays([as_names(_filled(first)), run_labels(frame[runs])])
        table = frame.drop(columns=[first.name, *runs]).set_axis(keys)
        _check_unique("data set", keys.map("".join))
        return _without_summaries(_averaged(Runs(table), decimal))
    if runs:
        warn(f"{quoted(runs)} may number runs, but each row is taken for a separate data set.")
    table = _without_summaries(_named(frame, from_file))
    _check_unique("data set", table.index)
    keys = pd.MultiIndex.from_arrays([table.index, [""] * len(table)])
    return _averaged(Runs(table.set_axis(keys)), decimal)


def _check_direction(metric: str, higher_is_better: bool) -> None:
    words = set(re.findall("[a-z0-9]+", metric.lower()))
    wanted, opposite = (_MERITS, _LOSSES) if higher_is_better else (_LOSSES, _MERITS)
    if words & opposite and not words & (wanted | _REVERSING):
        usual, given = ("lower", "higher") if higher_is_better else ("higher", "lower")
        warn(
            f"Taking {given} scores as better, but for {metric!r} {usual} ones usually are. "
            f"If the ranks are reversed, use --{usual}-is-better."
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
            warn(
                f"Taking the rows for data sets, although their column is called {names.name!r}. "
                "If they are methods, transpose the table."
            )
        elif not holds_names(names):
            warn(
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
        warn("Found no names, so each row is taken for a data set and each column for a method.")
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
    means = by_set.mean().rename_axis(index=None, columns=None)
    _warn_of_scales(means)
    return means


def _warn_of_scales(means: pd.DataFrame) -> None:
    """A count of rows, a deviation, or fractions among percentages would be ranked like scores."""
    sizes = means.abs().median()
    usual = sizes.quantile(0.5, interpolation="higher")
    apart = sizes.index[(sizes > _SCALES_APART * usual) | (_SCALES_APART * sizes < usual)]
    if len(apart):
        warn(
            f"The scores of {quoted(apart)} are on another scale than the rest. Give all in one "
            "unit, and leave out what is no method with --ignore."
        )
