"""The record that `run_study` and `report_study` return."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from bagwise.errors import InputError, as_argument, check_choice, counted, suggestion
from bagwise.files import PathLike, write_text
from bagwise.report.render.text import listed
from bagwise.report.study.protocol import methods_paragraph
from bagwise.report.study.text import study_text
from bagwise.workflows.study.method_scores import fitting_seconds
from bagwise.workflows.study.results import Failure, scores_frame
from bagwise.workflows.study.summary import Summary, as_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FILES_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False)
class Study(Summary):
    """The result of `run_study`. Printing it gives the summary that the command prints.

    The attributes are those of the first metric, and "bagged" is the largest size. `for_metric`
    gives the same record for another metric.

    Attributes
    ----------
    methods : list of records
        For each method, and each learner single and bagged: `name`, the mean `score`, `mean_rank`,
        `error`, `corrected_bias`, `corrected_variance` and `parameters`.
    method_scores : list of records
        For each `dataset` and `method` the `mean` and `deviation` over the folds, and the `gain`
        over the control with the t-test's `p`.
    control : str or None
    against_control : list of records
        The control `a` against each method `b`: `wins`, `ties`, `losses` and `holm_p`.
    comparison : record or None
        The methods compared as by `compare`, if there is a control and more than one data set.
    learners : list of records
        For each learner `name`, the mean scores `single` and `bagged`, `gain` (positive favours
        bagging), `gain_interval`, `wins`, `ties`, `losses`, `wilcoxon_p`, `holm_p`, the terms of
        `bias_variance`, `robustness_by_bias`, `robustness_by_error` and `stability`.
    pairings : list of records
        For each `dataset` and `learner` the same scores and terms, with the t-test's `p`.
    ranks : record or None
        `single` and `bagged`: the learners compared as by `compare`.
    size_curves : list of records
        With several sizes, each `learner`'s mean `gains` at those `members`, and the 1/m `law`.
    computed, reused : int
        The cells that this call scored, and those that it found in the folder.
    files : tuple of paths
        What `report_study` wrote.
    """

    _summaries: list[Summary]
    folder: Path
    computed: int = 0
    reused: int = 0
    files: tuple[Path, ...] = ()

    @property
    def partial(self) -> bool:
        """Whether some cells are unfinished, because they failed."""
        return self.results.partial

    @property
    def failures(self) -> list[Failure]:
        """Records of `learner`, `dataset`, `error` and the number of `cells`."""
        return self.results.failures

    @property
    def metrics(self) -> list[str]:
        """The metrics' names, in the order given."""
        return [each.results.metric.name for each in self._summaries]

    @property
    def sizes(self) -> list[int]:
        """The bags' numbers of members, in rising order."""
        return self.results.plan.sizes

    @property
    def versions(self) -> dict[str, str]:
        """Those of Python and of the libraries, in the latest run."""
        return dict(self.results.plan.provenance.versions)

    def for_metric(self, metric: str) -> Self:
        """The study by one of its metrics alone."""
        check_choice("metric in this study called", metric, self.metrics)
        summary = self._summaries[self.metrics.index(metric)]
        return replace(self, **vars(summary), _summaries=[summary])

    def methods_paragraph(self) -> str:
        """The protocol, the tests and the versions of this run, in words for a paper."""
        return methods_paragraph(self._summaries)

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values: what `--json` prints."""
        others = {each.results.metric.name: each.findings() for each in self._summaries[1:]}
        run = {"computed": self.computed, "reused": self.reused}
        done = {"files": list(map(str, self.files))} if self.files else run
        return super().to_dict() | {"other_metrics": others} | done

    def to_frame(self, by: str = "cell") -> pd.DataFrame:
        """A row for each "cell" (as in scores.csv), "learner", "dataset" and learner, or "method".

        The methods' rows also hold the seconds that a fold took to fit, and to fit and test.
        """
        check_choice("kind of row", by, ("cell", "learner", "dataset", "method"))
        if by == "cell":
            return scores_frame([each.results for each in self._summaries])
        if by == "method":
            frame = pd.DataFrame(self.methods)
            return frame.join(fitting_seconds(self.results), on="name") if self.methods else frame
        return as_frame(self.learners if by == "learner" else self.pairings)

    def plot(
        self, path: PathLike | None = None, *, kind: str | None = None, ax: "Axes | None" = None
    ) -> "Figure":
        """Draw one of the report's figures, and save it to `path` if one is given.

        `kind` is "critical-difference", "ranks", "gains", "sizes", "bias-variance",
        "robustness-by-bias" or "robustness-by-error"; by default the first of these that the study
        has. With `ax`, it draws on those matplotlib axes and returns their figure.
        """
        from bagwise.report.render.figure import save_figure
        from bagwise.report.study.sections import drawings

        if not (found := drawings(self)):
            raise InputError("The study has no figure: that takes a learner, or two data sets.")
        if kind is None:
            kind = "critical-difference" if "critical-difference" in found else "gains"
        if kind not in found:
            raise InputError(f"This study has no figure {kind!r}. {suggestion(kind, found)}")
        self._check_output(path)
        figure = found[kind][0](ax)
        if path is not None:
            save_figure(figure, path)
        return figure

    def to_html(self, path: PathLike | None = None) -> str:
        """The self-contained report, which is also written to `path` if one is given."""
        from bagwise.report.study.page import study_page

        self._check_output(path)
        page = study_page(self._summaries)
        if path is not None:
            write_text(path, page)
        return page

    def __repr__(self) -> str:
        return study_text(self._summaries, self._closing())

    def _check_output(self, path: PathLike | None) -> None:
        from bagwise.report.study.page import check_inputs_are_kept

        check_inputs_are_kept([] if path is None else [path], self.results.plan, self.folder)

    def _closing(self) -> str:
        if self.files:
            names = [path.name for path in self.files]
            if len(names) > _FILES_LISTED:
                kinds = [(".tex", "LaTeX file"), (".pdf", "figure")]
                counts = ((sum(n.endswith(end) for n in names), noun) for end, noun in kinds)
                names = [*names[:2], *(counted(*each) for each in counts)]
            return f"Wrote {listed(names)} in '{self.folder}'."
        command = f"bagwise report {as_argument(str(self.folder))}{' --partial' * self.partial}"
        return (
            f"Computed {counted(self.computed, 'cell')} and reused {self.reused:,}. "
            f"For the full report: {command}"
        )

    def _repr_html_(self) -> str:
        from bagwise.report.render.page import embedded

        return embedded(self.to_html())
