"""What one metric's scores say: bagged against single, and the ranks of learners and methods."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.errors import check_choice, quoted
from bagwise.learners.registry import REGISTRY
from bagwise.workflows.compare.compare import (
    MAX_METHODS,
    POST_HOC_TESTS,
    Comparison,
    Pair,
    compare_scores,
    pairwise_wilcoxon,
)
from bagwise.workflows.study import gains, method_scores
from bagwise.workflows.study.gains import LearnerSummary, Pairing, Scores, SizeCurve, Terms
from bagwise.workflows.study.method_scores import MethodScore, MethodSummary
from bagwise.workflows.study.metrics import has_rule
from bagwise.workflows.study.plan import T_TESTS
from bagwise.workflows.study.results import Results

ALPHA = 0.05


class Ranks(NamedTuple):
    single: Comparison
    bagged: Comparison


@dataclass(frozen=True, eq=False)
class Summary:
    """A number that the study is too small to give is NaN, and a comparison is then None.

    `comparison` is that of all the `methods`. It is made if the study has methods or a control.
    """

    results: Results
    t_test: str
    datasets: list[str]
    learners: list[LearnerSummary]
    pairings: list[Pairing]
    ranks: Ranks | None
    size_curves: list[SizeCurve]
    methods: list[MethodSummary]
    method_scores: list[MethodScore]
    control: str | None
    against_control: list[Pair]
    comparison: Comparison | None
    warnings: list[str]

    def findings(self) -> dict[str, Any]:
        """What depends on the metric, as plain values."""
        return {
            "datasets": self.datasets,
            "learners": [_named_first(each) for each in self.learners],
            "pairings": [_named_first(each) for each in self.pairings],
            "ranks": self.ranks and {k: each.to_dict() for k, each in self.ranks._asdict().items()},
            "size_curves": list(map(asdict, self.size_curves)),
            "methods": list(map(asdict, self.methods)),
            "method_scores": list(map(asdict, self.method_scores)),
            "control": self.control,
            "against_control": [each._asdict() for each in self.against_control],
            "comparison": self.comparison and self.comparison.to_dict(),
            "warnings": self.warnings,
        }

    def to_dict(self) -> dict[str, Any]:
        results, plan = self.results, self.results.plan
        return asdict(plan.settings) | {
            "metric": results.metric.name,
            "metrics": plan.metrics,
            "sizes": plan.sizes,
            "versions": plan.provenance.versions,
            "t_test": self.t_test,
            "cells": plan.cells,
            "finished": results.finished,
            "partial": results.partial,
            "failures": [each._asdict() for each in results.failures],
            **self.findings(),
        }


def summarize(
    results: Results,
    t_test: str = defaults.T_TEST,
    *,
    control: str | None = None,
    post_hoc: str = defaults.POST_HOC,
) -> Summary:
    """Compare on the folds that all have finished. The control is by default the first method."""
    plan, higher = results.plan, results.metric.higher_is_better
    check_tests([each.name for each in method_scores.columns_of(plan)], t_test, control, post_hoc)
    test_to_train = 1 / (plan.settings.folds - 1) if t_test == "corrected" else 0.0
    scores = _common_scores(results)
    positions = [entry for entry in results.compared if entry < len(plan.learners)]
    names = [plan.learners[learner] for learner in positions]
    pairings = gains.pair_learners(results, scores, positions, test_to_train)

    def compared(frame: pd.DataFrame, control: str | None = None) -> Comparison:
        return compare_scores(frame, higher_is_better=higher, post_hoc=post_hoc, control=control)

    ranks = None
    if len(scores) > 1 and len(names) > 1:
        sides = (gains.field_of(pairings, method, len(names)) for method in Ranks._fields)
        ranks = Ranks(*(compared(pd.DataFrame(each, list(scores), names)) for each in sides))

    control = next(iter(plan.methods), None) if control is None else control
    present = [each.name for each in method_scores.columns_of(plan, results.compared)]
    control = control if scores and control in present and len(present) > 1 else None
    by_method = method_scores.score_methods(results, scores, control, test_to_train)
    means = method_scores.mean_scores(by_method)
    losses = {str(name): (-1 if higher else 1) * means[name].to_numpy() for name in means}
    pairs = [(control, name) for name in present if control not in (None, name)]
    is_wanted = plan.methods or control is not None
    can_rank = len(scores) > 1 and 1 < len(present) <= MAX_METHODS
    comparison = compared(means, control) if is_wanted and can_rank else None

    warnings = _warnings(results, list(scores), names)
    if main := comparison or (ranks and ranks.bagged):
        warnings += main.warnings
    return Summary(
        results=results,
        t_test=t_test,
        datasets=list(scores),
        learners=gains.summarize_learners(pairings, names) if pairings else [],
        pairings=pairings,
        ranks=ranks,
        size_curves=gains.size_curves(results, scores, positions),
        methods=method_scores.summarize_methods(results, means),
        method_scores=by_method,
        control=control,
        against_control=pairwise_wilcoxon(losses, pairs),
        comparison=comparison,
        warnings=warnings,
    )


def check_tests(methods: Sequence[str], t_test: str, control: str | None, post_hoc: str) -> None:
    check_choice("t-test", t_test, T_TESTS)
    check_choice("post-hoc test", post_hoc, POST_HOC_TESTS)
    if control is not None:
        check_choice("method", control, methods)


def fewest_datasets(n_learners: int) -> int:
    """How many the signed-ranks test needs to pass Holm's correction: N wins give p = 2 / 2^N."""
    return math.floor(math.log2(2 * n_learners / ALPHA)) + 1


def as_frame(records: list[LearnerSummary] | list[Pairing]) -> pd.DataFrame:
    """A row a record, with the interval in two columns."""
    frame = pd.DataFrame(map(_named_first, records))
    if records:
        index = list(frame).index("gain_interval")
        low, high = np.transpose(frame.pop("gain_interval").tolist())
        frame.insert(index, "gain_high", high)
        frame.insert(index, "gain_low", low)
    return frame


def _common_scores(results: Results) -> Scores:
    plan, common = results.plan, {}
    for each in results.datasets if results.compared else ():
        own = [each.scores[e, : plan.variants(plan.entries[e])] for e in results.compared]
        if (defined := ~np.isnan(np.concatenate(own)).any(axis=0)).any():
            common[each.dataset.name] = each.scores[:, :, defined]
    return common


def _named_first(record: Terms) -> dict[str, Any]:
    values = asdict(record)
    terms = {name: values.pop(name) for name in Terms.__dataclass_fields__}
    return values | terms


def _warnings(results: Results, datasets: list[str], learners: list[str]) -> list[str]:
    plan, warnings = results.plan, []
    by_metric = f" for {results.metric.name}" if len(plan.metrics) > 1 else ""
    if results.partial:
        warnings.append(
            f"This study is partial: {results.finished:,} of {plan.cells:,} cells are finished. "
            "Only folds that every compared learner has finished count, and the rest can "
            "overturn any conclusion."
        )
    is_format_1 = not plan.provenance.versions
    others = [name for name in plan.learners if name not in REGISTRY]
    if is_format_1 and others and has_rule(results.metric):
        warnings.append(
            f"Release {plan.version} put its decision rule on top of users' estimators, which may "
            f"have spoilt the scores of {quoted(others)}. Run the study again to correct them."
        )
    left_out = [name for entry, name in enumerate(plan.entries) if entry not in results.compared]
    left_out += [each.name for each in plan.datasets if each.name not in datasets]
    if left_out:
        warnings.append(f"Left out for lack of scores{by_metric}: {quoted(left_out)}.")
    undefined = [
        each.dataset.name
        for each in results.datasets
        for unscored in [np.isnan(each.scores) & each.finished]
        if unscored[: len(plan.learners)].any() or unscored[:, 0].any()
    ]
    if undefined:
        warnings.append(
            f"Some folds of {quoted(undefined)} have no score{by_metric}, because they lack a "
            "class or test only rows of weight 0. They are left out; fewer folds would avoid it."
        )
    if learners and 1 < len(datasets) < (needed := fewest_datasets(len(learners))):
        warnings.append(
            f"Across {len(datasets)} data sets, no gain can be significant by the signed-ranks "
            f"test with Holm's correction. That takes {needed}, so go by the tests on each one."
        )
    return warnings
