"""`compare`: the rank tests on anyone's table of scores."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from bagwise.errors import InputError, quoted, warn
from bagwise.files import PathLike, check_outputs
from bagwise.learners.registry import REGISTRY
from bagwise.readers.options import FileOptions, find_all
from bagwise.readers.read import read_frame
from bagwise.table.convert import as_frame
from bagwise.workflows.compare.compare import Comparison, compare_scores
from bagwise.workflows.compare.score_table import score_table

_FILE_OPTIONS = ("missing", "sheet", "header", "separator", "decimal", "date_format", "encoding")
_LATEX_FILES = (
    *(f"{name}.tex" for name in ("scores", "ranks", "pairs", "control", "differences", "bayesian")),
    "critical-difference.pdf",
)


def compare(
    scores: Any,
    *,
    higher_is_better: bool,
    alpha: float = 0.05,
    post_hoc: str = "nemenyi",
    control: str | None = None,
    rope: float | None = None,
    score: str | None = None,
    dataset: str | None = None,
    method: str | None = None,
    plot: PathLike | None = None,
    report: PathLike | None = None,
    latex: PathLike | None = None,
    ignore: str | Sequence[str] = (),
    **file_options: Any,
) -> Comparison:
    """Test which methods differ over several data sets.

    Friedman's test asks whether the mean ranks differ at all, Nemenyi's which of them do, and
    Wilcoxon's signed ranks compare each pair, with Holm's correction.

    Parameters
    ----------
    scores : DataFrame, mapping, 2-D array or path
        Wide, with a row a data set and a column a method, or long, with columns for the data set,
        the method and the score, as in a study's `scores.csv`. Runs and folds are averaged, and
        "68.4(7.1)" or "68.4 ± 7.1" is read as its mean.
    higher_is_better : bool
        True for accuracy or AUC, False for an error. There is no default to get wrong.
    alpha : float
        The level of significance.
    post_hoc : {"nemenyi", "holm"}
        The test that decides `groups` and the diagram.
    control : str, optional
        A method to test against each of the others.
    rope : float, optional
        Also run the Bayesian signed-rank test, in which methods whose scores differ by less than
        this are practically equivalent.
    score : str, optional
        In a long table with several scores, the column or the metric to compare.
    dataset, method : str, optional
        The columns that name the data sets and the methods, where their names do not say so.
    plot, report, latex : path, optional
        Where to save the diagram (.png, .svg or .pdf), the page, and a folder of LaTeX tables.
    ignore : str or list of str
        Columns to leave out.
    **file_options
        For a path, those of `read_data` that say how the file is written: `missing`, `sheet`,
        `header`, `separator`, `decimal`, `date_format` and `encoding`.

    Returns
    -------
    Comparison
        With `mean_ranks`, `groups`, `pairs`, `plot()`, `to_frame()`, `to_html()` and `to_latex()`.

    Examples
    --------
    >>> errors = {"bag": [0.10, 0.21, 0.05, 0.30] * 4, "tree": [0.14, 0.25, 0.06, 0.33] * 4}
    >>> result = compare(errors, higher_is_better=False)
    >>> result.mean_ranks, result.differ("bag", "tree")
    ({'bag': 1.0, 'tree': 2.0}, True)
    >>> result = compare(errors, higher_is_better=False, control="bag", rope=0.005)
    >>> round(result.differences[0].gain, 2), result.bayesian[0].better > 0.95
    (0.03, True)

    References
    ----------
    Demšar (2006). Statistical comparisons of classifiers over multiple data sets.

    Benavoli, Corani and Mangili (2016). Should we really use post-hoc tests based on mean-ranks?

    Benavoli, Corani, Demšar and Zaffalon (2017). Time for a change: a tutorial for comparing
    multiple classifiers through Bayesian analysis.
    """
    is_file = isinstance(scores, str | os.PathLike)
    check_outputs([plot, report, *_latex_paths(latex)], [scores])
    if unknown := [name for name in file_options if not is_file or name not in _FILE_OPTIONS]:
        raise TypeError(f"compare() takes no argument {quoted(unknown)} for these scores.")
    if is_file:
        frame = read_frame(scores, names_first=True, ignore=ignore, **file_options)
    else:
        frame = _as_frame(scores, ignore)
    table = score_table(
        frame,
        higher_is_better=higher_is_better,
        score=score,
        dataset=dataset,
        method=method,
        decimal=file_options.get("decimal"),
        from_file=is_file,
        learners=REGISTRY,
    )
    result = compare_scores(
        table,
        higher_is_better=higher_is_better,
        alpha=alpha,
        post_hoc=post_hoc,
        control=None if control is None else str(control),
        rope=rope,
    )
    for message in result.warnings:
        warn(message)
    if plot is not None:
        result.plot(plot)
    if report is not None:
        result.to_html(report)
    if latex is not None:
        result.to_latex(latex)
    return result


def _as_frame(scores: Any, ignore: str | Sequence[str]) -> pd.DataFrame:
    try:
        frame = pd.DataFrame(as_frame(scores))
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores are not a table of data sets by methods: {error}") from error
    names = pd.Index([str(name) for name in frame.columns])
    return frame.loc[:, ~names.isin(find_all(FileOptions.of(ignore=ignore).ignore, list(names)))]


def _latex_paths(folder: PathLike | None) -> list[Path]:
    """The files that could be replaced. A folder that is yet to be made holds none."""
    if folder is None or not Path(folder).exists():
        return []
    return [Path(folder, name) for name in _LATEX_FILES]
