"""The tables about all the methods of a study, among them a paper's main one."""

import math
from collections.abc import Sequence

import numpy as np

from bagwise.analysis.metrics import ERROR
from bagwise.analysis.paired_tests import tied_ranks
from bagwise.report.render.grid import Entry, Grid
from bagwise.report.render.text import p_value
from bagwise.report.render.units import Scale
from bagwise.workflows.compare.compare import Pair
from bagwise.workflows.study.method_scores import MethodScore, fitting_seconds
from bagwise.workflows.study.summary import ALPHA, Summary

BETTER, WORSE = "◦", "•"


def score_grid(summary: Summary) -> Grid:
    """Data sets by methods. Then mean scores and ranks, and the control's wins, ties and losses."""
    scale, names = Scale(summary.results.metric), [each.name for each in summary.methods]
    sign = -1 if scale.metric.higher_is_better else 1

    def best(scores: Sequence[float]) -> list[bool]:
        ranks = tied_ranks(sign * np.array(scores), np.abs(scores))
        return (ranks == ranks.min()).tolist()

    def entry(score: MethodScore, is_best: bool) -> Entry:
        deviation = "" if math.isnan(score.deviation) else _number(scale, score.deviation)
        mark = (BETTER if score.gain > 0 else WORSE) if score.p < ALPHA else ""
        return Entry(_number(scale, score.mean), deviation=deviation, bold=is_best, mark=mark)

    rows: list[list[str]] = []
    for start in range(0, len(summary.method_scores), len(names)):
        scores = summary.method_scores[start : start + len(names)]
        rows.append([scores[0].dataset, *map(entry, scores, best([each.mean for each in scores]))])
    if len(summary.datasets) > 1:
        rows.append(["Mean", *(_number(scale, each.score) for each in summary.methods)])
        rows.append(["Mean rank", *(f"{each.mean_rank:.2f}" for each in summary.methods)])
        if summary.control is not None:
            records = {
                pair.b: Entry(_record(pair), mark="*" * (pair.holm_p < ALPHA))
                for pair in summary.against_control
            }
            rows.append(["W/T/L", *(records.get(name, "control") for name in names)])
    return Grid(["Data set", *names], rows, summary_rows=len(rows) - len(summary.datasets))


def overview_grid(summary: Summary) -> Grid:
    """A row a method, best first, in the width of a terminal."""
    scale, several = Scale(summary.results.metric), len(summary.datasets) > 1
    header = ["Method", "Mean", "Mean rank" if several else "Deviation"]
    if summary.control is not None:
        header += ["W/T/L", "Holm p"] if several else ["p"]
    pairs = {pair.b: [_record(pair), p_value(pair.holm_p)] for pair in summary.against_control}
    rows = []
    for each, first in zip(summary.methods, summary.method_scores, strict=False):
        spread = f"{each.mean_rank:.2f}" if several else scale.number(first.deviation)
        tests = pairs.get(each.name, ["control", ""])
        tests = tests if several or each.name == summary.control else [p_value(first.p)]
        rows.append((each.mean_rank, [each.name, scale.number(each.score), spread, *tests]))
    return Grid(header, [row[: len(header)] for _, row in sorted(rows, key=lambda each: each[0])])


def terms_grid(summary: Summary) -> Grid:
    number = Scale(ERROR).number
    rows = [
        [each.name, *map(number, (each.error, each.corrected_bias, each.corrected_variance))]
        for each in sorted(summary.methods, key=lambda each: each.error)
    ]
    return Grid(["Method", "Error", "Bias", "Variance"], rows)


def time_grid(summary: Summary) -> Grid:
    rows = [
        [str(name), *(_milliseconds(each) for each in seconds)]
        for name, seconds in fitting_seconds(summary.results).iterrows()
    ]
    return Grid(["Method", "Fit", "Fit and test"], rows)


def parameter_grid(summary: Summary) -> Grid:
    plan = summary.results.plan
    parameters = plan.provenance.parameters
    rows = [[name, parameters[name]] for name in (*plan.methods, *plan.learners)]
    return Grid(["Name", "Parameters"], rows, "ll")


def _number(scale: Scale, value: float) -> str:
    """One digit fewer than elsewhere, so that twelve columns fit a page."""
    return f"{value * scale.factor:z.{1 if scale.is_rate else 3}f}".replace("-", "−")


def _milliseconds(seconds: float) -> str:
    return "n/a" if math.isnan(seconds) else f"{1000 * seconds:,.1f}"


def _record(pair: Pair) -> str:
    return f"{pair.wins}/{pair.ties}/{pair.losses}"
