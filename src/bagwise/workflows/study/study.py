"""The result of a study."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from bagwise.errors import InputError, check_choice
from bagwise.files import PathLike
from bagwise.records import Record, Result
from bagwise.workflows.compare.compare import Comparison, Pair
from bagwise.workflows.study.fold_scores import MethodScore, MethodSummary, fitting_seconds
from bagwise.workflows.study.folder import check_inputs_are_kept
from bagwise.workflows.study.gains import GainCurve, LearnerSummary, Pairing, as_frame
from bagwise.workflows.study.results import Failure, Results


class Ranks(NamedTuple):
    single: Comparison
    bagged: Comparison


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """The result of `run_study`. Printing it gives the summary that the command prints.

    The attributes are those of the first metric, and "bagged" is the largest size. `for_metric`
    gives the same record for another metric. A number that the study is too small to give is NaN.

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

    datasets: list[str]
    methods: list[MethodSummary]
    method_scores: list[MethodScore]
    control: str | None
    against_control: list[Pair]
    comparison: Comparison | None
    learners: list[LearnerSummary]
    pairings: list[Pairing]
    ranks: Ranks | None
    size_curves: list[GainCurve]
    warnings: list[str]
    results: Results = field(repr=False)
    metric: str = field(repr=False)
    t_test: str = field(repr=False)
    other_metrics: dict[str, "Study"] = field(repr=False, default_factory=dict)
    folder: Path = field(repr=False, default=Path())
    computed: int = field(repr=False, default=0)
    reused: int = field(repr=False, default=0)
    files: tuple[Path, ...] = field(repr=False, default=())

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
        return [self.metric, *self.other_metrics]

    @property
    def sizes(self) -> list[int]:
        """The bags' numbers of members, in rising order."""
        return self.results.plan.sizes

    @property
    def versions(self) -> dict[str, str]:
        """Those of Python and of the libraries, in the latest run."""
        return dict(self.results.plan.provenance.versions)

    @property
    def ignored(self) -> dict[str, dict[str, str]]:
        """For the data sets that had any, the columns that were left out, with the reasons."""
        return {e.name: dict(e.ignored) for e in self.results.plan.datasets if e.ignored}

    @property
    def copies(self) -> list[str]:
        """The data sets in which copies of a row were kept in one fold."""
        return [each.name for each in self.results.plan.datasets if each.has_copies]

    @property
    def dependence(self) -> dict[str, str]:
        """For the data sets whose shuffled folds may flatter the scores, what was measured."""
        return {e.name: e.dependence for e in self.results.plan.datasets if e.dependence}

    @property
    def ranked(self) -> Comparison | None:
        """The comparison that the diagram shows: of all the methods, or else of the bags."""
        return self.comparison or (self.ranks.bagged if self.ranks else None)

    def for_metric(self, metric: str) -> "Study":
        """The study by one of its metrics alone."""
        check_choice("metric in this study called", metric, self.metrics)
        run = {name: getattr(self, name) for name in ("folder", "computed", "reused", "files")}
        return replace(self.other_metrics.get(metric, self), other_metrics={}, **run)

    def methods_paragraph(self) -> str:
        """The protocol, the tests and the versions of this run, in words for a paper."""
        return self._paragraph("methods")

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values: what `--json` prints."""
        plan, run = self.results.plan, {"computed": self.computed, "reused": self.reused}
        named: tuple[str, ...] = ("metric", "metrics", "sizes", "versions", "t_test", "partial")
        named += ("ignored", "copies", "dependence")
        return {
            **asdict(plan.settings),
            **{name: getattr(self, name) for name in named},
            "cells": plan.cells,
            "finished": self.results.finished,
            "failures": [each._asdict() for each in self.failures],
            **super().to_dict(),
            "other_metrics": {k: Record.to_dict(each) for k, each in self.other_metrics.items()},
            **({"files": list(map(str, self.files))} if self.files else run),
        }

    def to_frame(self, by: str = "cell") -> pd.DataFrame:
        """A row for each "cell" (as in scores.csv), "learner", "dataset" and learner, or "method".

        The methods' rows also hold the seconds that a fold took to fit, and to fit and test.
        """
        check_choice("kind of row", by, ("cell", "learner", "dataset", "method"))
        if by == "cell":
            return self.results.to_frame(self.metrics)
        if by == "method":
            frame = pd.DataFrame(self.methods)
            return frame.join(fitting_seconds(self.results), on="name") if self.methods else frame
        return as_frame(self.learners if by == "learner" else self.pairings)

    def plot(self, path: PathLike | None = None, *, kind: str | None = None, ax: Any = None) -> Any:
        """Draw one of the report's figures, and save it to `path` if one is given.

        `kind` is "critical-difference", "ranks", "gains", "sizes", "bias-variance",
        "robustness-by-bias" or "robustness-by-error"; by default the first of these that the study
        has. With `ax`, it draws on those matplotlib axes and returns their figure.
        """
        if not (self.ranked or self.learners):
            raise InputError("The study has no figure: that takes a learner, or two data sets.")
        self._check_output(path)
        return self._plot(kind or ("critical-difference" if self.ranked else "gains"), path, ax)

    def to_html(self, path: PathLike | None = None, *, title: str = "") -> str:
        """The self-contained report, which is also written to `path` if one is given."""
        self._check_output(path)
        return super().to_html(path, title=title)

    def _check_output(self, path: PathLike | None) -> None:
        if path is not None:
            check_inputs_are_kept([path], self.results.plan.provenance.inputs, self.folder)
