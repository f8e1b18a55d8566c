"""`compare`: the rank tests on anyone's table of scores."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bagwise.errors import InputError, check_choice, quoted, warn
from bagwise.files import PathLike, check_outputs, write_text
from bagwise.learners.registry import REGISTRY
from bagwise.readers.options import Options, find_all
from bagwise.readers.read import read_frame
from bagwise.report.compare import text
from bagwise.workflows.compare import compare as workflow
from bagwise.workflows.compare.score_table import score_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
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
        Two or more methods that do not differ by the test `post_hoc`. Groups may overlap.
    pairs : list of named tuples
        `a`, `b`, `wilcoxon_t`, `wilcoxon_p`, `holm_p`, and the `wins`, `ties` and `losses` of `a`.
    against_control : list of named tuples
        The same with the control as `a`, and Holm's correction over these pairs alone.
    differences : list of named tuples
        `a`, `b`, the mean `gain` of `a` and its `gain_interval`, which is infinite if the gain is
        the same on every data set. With a control, only its pairs.
    bayesian : list of named tuples
        With a rope: `a`, `b`, and the probabilities that `a` is `better`, `equivalent` or `worse`.
    notes : list of str
        The pairs on which Nemenyi's test and Holm's correction disagree.
    scores : DataFrame
        Data sets by methods, as they were compared.
    """

    def plot(
        self, path: PathLike | None = None, *, kind: str = "diagram", ax: "Axes | None" = None
    ) -> "Figure":
        """Draw Demšar's "diagram" or the mean ranks as "bars", and save to `path` if given.

        With `ax`, it draws on those matplotlib axes and returns their figure.
        """
        from bagwise.report.compare.figures import demsar_diagram, rank_bars
        from bagwise.report.render.figure import save_figure

        kinds = {"diagram": demsar_diagram, "bars": rank_bars}
        check_choice("kind of plot", kind, kinds)
        figure = kinds[kind](self, ax)
        if path is not None:
            save_figure(figure, path)
        return figure

    def to_html(self, path: PathLike | None = None) -> str:
        """A self-contained page with both figures and all the tables, saved to `path` if given."""
        from bagwise.report.compare.page import comparison_page

        page = comparison_page(self)
        if path is not None:
            write_text(path, page)
        return page

    def to_latex(self, folder: PathLike) -> list[Path]:
        """Write each table as a .tex file and the diagram as a PDF, and return their paths."""
        from bagwise.report.compare.page import write_latex

        return write_latex(self, Path(folder))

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
    post_hoc: str = "nemenyi",
    control: str | None = None,
    rope: float | None = None,
    score: str | None = None,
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
    check_outputs([plot, report, *_latex_paths(latex)], [scores] if is_file else [])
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
        decimal=file_options.get("decimal"),
        from_file=is_file,
        learners=REGISTRY,
    )
    found = workflow.compare_scores(
        table,
        higher_is_better=higher_is_better,
        alpha=alpha,
        post_hoc=post_hoc,
        control=None if control is None else str(control),
        rope=rope,
    )
    result = Comparison(**vars(found))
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
        frame = pd.DataFrame(scores)
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores are not a table of data sets by methods: {error}") from error
    names = pd.Index([str(name) for name in frame.columns])
    return frame.loc[:, ~names.isin(find_all(Options.of(ignore=ignore).ignore, list(names)))]


def _latex_paths(folder: PathLike | None) -> list[Path]:
    """The files that could be replaced. A folder that is yet to be made holds none."""
    if folder is None or not Path(folder).exists():
        return []
    from bagwise.report.compare.page import LATEX_FILES

    return [Path(folder, name) for name in LATEX_FILES]
