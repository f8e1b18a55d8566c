"""Rows and columns of a published table that hold no results: means, wins, deviations, counts.

They are told by their names, or by numbers that follow from the rest of the table.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bagwise.arrays import Floats
from bagwise.errors import InputError, quoted, warn
from bagwise.workflows.compare.rank_tests import mean_ranks

_SPREADS = "std|stdev|stddev|sd|se|sem|stderr|dev|deviation|var|variance|ci|±"
_SUMMARIES = (
    "average|av[eg]|mean|median|overall|total|sum|min|max|best|rank|ranking|win|won|tie|draw|"
    f"losse|lost|w [td] l|p value|{_SPREADS}"
)
_QUALIFIERS = (
    "geometric|geo|standard|friedman|number|no|of|all|data ?set|score|acc|accuracy|error|auc"
)
_SUMMARY = re.compile(rf"(({_QUALIFIERS})s? )*({_SUMMARIES})s?( ({_SUMMARIES}|{_QUALIFIERS})s?)*")
_DOUBTFUL = re.compile(rf"^({_SUMMARIES})s?\b|\b({_SUMMARIES})s?$")
_SHAPES = "n|id|size|row|instance|example|sample|feature|attribute|class|classe|count"
_NO_METHOD = re.compile(rf"((n|no|num|number|of) )*({_SHAPES}|std|stdev|sd|±|rank)s?( \d+)?|")
_BESIDE = re.compile(rf"{_SPREADS}|rank|time|seconds")
_LAST_ROWS = 6
_SCALES_APART = 10


def without_named_extras(frame: pd.DataFrame, *, is_wide: bool) -> pd.DataFrame:
    """A long table names its methods as such, so there one may be called "size" or "rank"."""
    rows = _named_extras(frame.index, _SUMMARY)
    columns = _named_extras(frame.columns, _NO_METHOD if is_wide else None)
    return _without(frame, rows, columns)


def without_derived(scores: pd.DataFrame) -> pd.DataFrame:
    """Leave out closing rows and columns that sum up the others, whatever they are called."""
    with np.errstate(all="ignore"):  # The largest float may stand for a failed run.
        rows, columns = list(_derived(scores)), list(_derived(scores.T))
    scores = _without(scores, rows, columns)
    # These stay, because a data set or a method may well be called "mean shift".
    for what, names in (("data set", scores.index), ("method", scores.columns)):
        if doubtful := [name for name in names if _DOUBTFUL.search(" ".join(_words(name)))]:
            warn(f"Counted as a {what}: {quoted(doubtful)}. Remove what only sums up the others.")
    return check_scales(scores)


def _without(frame: pd.DataFrame, rows: list[str], columns: list[str]) -> pd.DataFrame:
    for names, what in [
        (rows, "a summary, not a data set"),
        (columns, "a deviation, a count or a summary, not a method"),
    ]:
        if names:
            warn(f"Left out {quoted(names)}: it looks like {what}.")
    return frame.drop(index=rows, columns=columns)


def _words(name: object) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).replace("+/-", "±")
    return re.findall(r"±|[^\W_]+", spaced.casefold())


def _named_extras(names: "pd.Index[str]", pattern: re.Pattern[str] | None) -> list[str]:
    """Those that match the pattern, and those such as "svm std" beside "svm" or "svm mean"."""
    words_of = {name: _words(name) for name in names}
    stems = {tuple(w for w in each if w not in ("mean", "avg")) for each in words_of.values()}

    def is_extra(words: list[str]) -> bool:
        stem = [w for w in words[:-1] if w not in ("std", "stdev", "sd")]
        stem += [w for w in words[-1:] if not _BESIDE.fullmatch(w)]
        is_beside = stem != words and tuple(stem) in stems
        return is_beside or bool(pattern and pattern.fullmatch(" ".join(words)))

    return [name for name, words in words_of.items() if is_extra(words)]


def _derived(scores: pd.DataFrame) -> Iterator[str]:
    """Of the last rows, those that are the means, mean ranks or wins of the rows above."""
    values = scores.to_numpy()
    kept = list(range(max(3, len(values) - _LAST_ROWS)))
    for number in range(len(kept), len(values) if values.shape[1] > 1 else 0):
        row, above = values[number], values[kept]
        digits = next((each for each in range(9) if np.allclose(row.round(each), row, 0, 1e-12)), 9)
        # It must match to its last digit, and so closely that a real row would not by chance.
        are_ranks = row.min() >= 1 > above.max() and abs(row.mean() - (len(row) + 1) / 2) < 0.05
        are_counts = digits == 0 and len(above) >= row.max() > 1 >= above.max()
        is_summary = any(
            (np.abs(row - summary) < np.minimum(0.6 * 10.0**-digits, spread / 30)).all()
            for summary, spread in _summaries(above)
        )
        if are_ranks or are_counts or is_summary:
            yield scores.index[number]
        else:
            kept.append(number)


def _summaries(values: Floats) -> Iterator[tuple[Floats, Floats | float]]:
    yield values.mean(axis=0), values.std(axis=0)
    for losses in (values, -values) if not np.array_equal(values, values.round()) else ():
        yield mean_ranks(losses), 2.0
        yield (losses == losses.min(axis=1, keepdims=True)).sum(axis=0), 1.0


def check_scales(scores: pd.DataFrame) -> pd.DataFrame:
    """A count, or fractions among percentages, would be ranked like scores."""
    sizes, is_whole = scores.abs().median(), (scores == scores.round()).all()
    usual = sizes.quantile(0.5, interpolation="higher")
    is_apart = (sizes > _SCALES_APART * usual) | (_SCALES_APART * sizes < usual)
    is_fraction, least = scores.abs().max() <= 1, scores.abs().min()
    mixes_units = is_fraction.any() and (least > 30 * sizes[is_fraction].max()).any()
    has_counts = (is_whole & sizes.between(2, 1e12)).any() and not is_whole.all() and is_apart.any()
    if is_apart.any():
        message = (
            f"The scores of {quoted(sizes.index[is_apart])} are on another scale than the rest. "
            "Give all in one unit, and leave out what is no method with --ignore."
        )
        if has_counts or (mixes_units and sizes.max() <= 100):
            raise InputError(message)
        warn(message)
    return scores
