"""`compare`: the rank tests on anyone's table of scores."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from bagwise.comparison import compare as workflow
from bagwise.comparison.score_table import named_by_first_column, score_table
from bagwise.errors import InputError, check_choice, quoted, warn
from bagwise.files import PathLike, check_outputs, write_text
from bagwise.report.compare import text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FILE_OPTIONS = ("missing", "sheet", "header", "separator", "decimal", "date_format", "encoding")


class Comparison(workflow.Comparison):
    """The result of `compare`. Print it for the verdict and the tables.

    Attributes
    ----------
    mean_ranks, mean_scores : dict
        By method, best rank first.
    friedman : named tuple
        `chi2`, Iman and Davenport's `f`, and the `p` of the second.
    critical_difference : float
        Nemenyi's, at the level `alpha`.
    groups : list of lists
        Two or more methods that do not differ. Groups may overlap.
    pairs : list of named tuples
        `a`, `b`, `wilcoxon_t`, `wilcoxon_p`, `holm_p`, and the `wins`, `ties` and `losses` of `a`.
    """

    def plot(self, path: PathLike | None = None, *, kind: str = "diagram") -> "Figure":
        """Draw Demšar's "diagram" or the mean ranks as "bars", and save to `path` if given."""
        from bagwise.report.compare.figures import demsar_diagram, rank_bars
        from bagwise.report.render.figure import save_figure

        kinds = {"diagram": demsar_diagram, "bars": rank_bars}
        check_choice("kind of plot", kind, kinds)
        figure = kinds[kind](self)
        if path is not None:
            save_figure(figure, path)
        return figure

    def to_html(self, path: PathLike | None = None) -> str:
        """A self-contained page with both figures and all the tables, saved to `path` if given."""
        from bagwise.report.render.page import render_page

        page = render_page(
            "compare.html",
            scope=text.comparison_scope(self),
            verdict=text.rank_summary(self),
            warnings=self.warnings,
            diagram=self.plot(),
            bars=self.plot(kind="bars"),
            ranks=text.rank_grid(self),
            pair_summary=text.pair_summary(self),
            pairs=text.pair_grid(self),
        )
        if path is not None:
            write_text(path, page)
        return page

    def __repr__(self) -> str:
        return text.comparison_text(self)

    def _repr_html_(self) -> str:
        from bagwise.report.render.page import embedded

        return embedded(self.to_html())


def compare(
    scores: Any,
    *,
    higher_is_better: bool,
    alpha: float = 0.05,
    plot: PathLike | None = None,
    report: PathLike | None = None,
    ignore: str | Sequence[str] = (),
    **file_options: Any,
) -> Comparison:
    """Test which methods differ over several data sets, as Demšar (2006) recommends.

    Friedman's test asks whether the mean ranks differ at all, Nemenyi's which of them do, and
    Wilcoxon's signed ranks compare each pair, with Holm's correction.

    Parameters
    ----------
    scores : DataFrame, mapping, 2-D array or path
        One row a data set and one column a method. The index or the first column names the data
        sets. A study's `scores.csv` works too: its folds are averaged.
    higher_is_better : bool
        True for accuracy or AUC, False for an error. There is no default to get wrong.
    alpha : float
        The level of significance.
    plot, report : path, optional
        Where to save the diagram (.png, .svg or .pdf) and the page.
    ignore : str or list of str
        Columns to leave out.
    **file_options
        For a path, those of `read_data` that say how the file is written: `missing`, `sheet`,
        `header`, `separator`, `decimal`, `date_format` and `encoding`.

    Returns
    -------
    Comparison
        With `mean_ranks`, `groups`, `pairs`, `plot()`, `to_frame()` and `to_html(path)`.

    Examples
    --------
    >>> errors = {"bag": [0.10, 0.21, 0.05, 0.30] * 4, "tree": [0.14, 0.25, 0.06, 0.33] * 4}
    >>> result = compare(errors, higher_is_better=False)
    >>> result.mean_ranks, result.differ("bag", "tree")
    ({'bag': 1.0, 'tree': 2.0}, True)
    """
    is_file = isinstance(scores, str | os.PathLike)
    check_outputs([plot, report], [scores] if is_file else [])
    if unknown := [name for name in file_options if not is_file or name not in _FILE_OPTIONS]:
        raise TypeError(f"compare() takes no argument {quoted(unknown)} for these scores.")
    frame = _read(scores, ignore=ignore, **file_options) if is_file else _as_frame(scores, ignore)
    found = workflow.compare_scores(
        score_table(frame), higher_is_better=higher_is_better, alpha=alpha
    )
    result = Comparison(**vars(found))
    for message in result.warnings:
        warn(message)
    if plot is not None:
        result.plot(plot)
    if report is not None:
        result.to_html(report)
    return result


def _as_frame(scores: Any, ignore: str | Sequence[str]) -> pd.DataFrame:
    from bagwise.readers.options import Options, find_all

    try:
        frame = pd.DataFrame(scores)
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores are not a table of data sets by methods: {error}") from error
    names = frame.columns.astype(str)
    return frame.loc[:, ~names.isin(find_all(Options.of(ignore=ignore).ignore, list(names)))]


def _read(path: PathLike, **options: Any) -> pd.DataFrame:
    """Read a file of scores as any DATA is read, with the data sets' names in its first column."""
    from bagwise.readers.read import read_frame

    return named_by_first_column(read_frame(path, names_first=True, **options))
