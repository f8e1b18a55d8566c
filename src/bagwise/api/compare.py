"""`compare`: the rank tests on anyone's table of scores."""

import os
from typing import TYPE_CHECKING, Any

import pandas as pd

from bagwise.comparison import compare as workflow
from bagwise.comparison.score_table import named_by_first_column, score_table
from bagwise.errors import InputError, check_choice, warn
from bagwise.files import PathLike, write_text
from bagwise.report.compare import text as report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
            scope=report.comparison_scope(self),
            verdict=report.rank_summary(self),
            warnings=self.warnings,
            diagram=self.plot(),
            bars=self.plot(kind="bars"),
            ranks=report.rank_grid(self),
            pair_summary=report.pair_summary(self),
            pairs=report.pair_grid(self),
        )
        if path is not None:
            write_text(path, page)
        return page

    def __repr__(self) -> str:
        return report.comparison_text(self)

    def _repr_html_(self) -> str:
        from bagwise.report.render.page import embedded

        return embedded(self.to_html())


def compare(scores: Any, *, higher_is_better: bool, alpha: float = 0.05) -> Comparison:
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

    Examples
    --------
    >>> errors = {"bag": [0.10, 0.21, 0.05, 0.30] * 4, "tree": [0.14, 0.25, 0.06, 0.33] * 4}
    >>> result = compare(errors, higher_is_better=False)
    >>> result.mean_ranks, result.differ("bag", "tree")
    ({'bag': 1.0, 'tree': 2.0}, True)
    """
    frame = read_scores(scores) if isinstance(scores, str | os.PathLike) else _as_frame(scores)
    result = workflow.compare_scores(
        score_table(frame), higher_is_better=higher_is_better, alpha=alpha
    )
    for doubt in result.warnings:
        warn(doubt)
    return Comparison(**vars(result))


def _as_frame(scores: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(scores)
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores are not a table of data sets by methods: {error}") from error


def read_scores(path: PathLike, **options: Any) -> pd.DataFrame:
    """Read a file of scores as any DATA is read, with the data sets' names in its first column."""
    from bagwise.readers.read import read_frame

    return named_by_first_column(read_frame(path, names_first=True, **options))
