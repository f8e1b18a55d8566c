"""A study's tables with their captions."""

import math
from collections.abc import Iterator

from bagwise.ensemble.schemes import TREE_SETTINGS
from bagwise.errors import counted
from bagwise.report.render.grid import Grid
from bagwise.report.study import grids, method_grids
from bagwise.report.study.method_grids import BETTER, WORSE
from bagwise.workflows.compare.compare import Comparison
from bagwise.workflows.study.summary import ALPHA, Summary

SCALED = "0 is first on every data set and 1 is last on every one"


def captioned_tables(summary: Summary) -> dict[str, tuple[Grid, str]]:
    mark = "Partial study. " * summary.results.partial  # Each may go into a paper by itself.
    found = [*_method_tables(summary), *_learner_tables(summary), *_run_tables(summary)]
    return {name: (grid, mark + caption) for name, grid, caption in found}


def critical_difference(ranked: Comparison) -> str:
    distance = f"Nemenyi's critical difference is {ranked.critical_difference:.2f}."
    return distance if ranked.post_hoc == "nemenyi" else ""


def has_terms(summary: Summary) -> bool:
    return not math.isnan(summary.learners[0].bias)


def _method_tables(summary: Summary) -> Iterator[tuple[str, Grid, str]]:
    if not summary.methods:
        return
    scale = grids.scale_of(summary)
    caption = (
        f"{scale.heading}: the mean and standard deviation over the folds, with each data set's "
        f"best mean in bold; {scale.direction}."
    )
    if summary.control is not None:
        caption += (
            f" {BETTER} is better and {WORSE} worse than {summary.control} by the "
            f"{summary.t_test} t-test at {ALPHA}, with no correction for multiple comparisons."
        )
    if summary.control is not None and len(summary.datasets) > 1:
        caption += (
            f" W/T/L counts the data sets on which {summary.control} has the better, the same or "
            "the worse mean, and * marks a difference by Wilcoxon's test with Holm's correction."
        )
    yield "scores", method_grids.score_grid(summary), caption
    if summary.results.plan.methods and not math.isnan(summary.methods[0].error):
        yield (
            "bias-variance-of-methods",
            method_grids.terms_grid(summary),
            "The error (%) and the Kohavi-Wolpert terms that add up to it, corrected for the "
            "number of repeats and averaged over the data sets.",
        )


def _learner_tables(summary: Summary) -> Iterator[tuple[str, Grid, str]]:
    if not summary.learners:
        return
    scale, several = grids.scale_of(summary), len(summary.datasets) > 1
    over = counted(len(summary.datasets), "data set") + grids.with_size(summary)
    source = "a t-test across the data sets" if several else f"the {summary.t_test} t-test"
    yield (
        "gains",
        grids.gain_grid(summary),
        f"Mean {scale.label} on {over}. A positive gain favours bagging; its interval is from "
        f"{source}. None can be given where the gains are all equal.",
    )
    if several:
        yield (
            "wilcoxon",
            grids.wilcoxon_grid(summary),
            f"Bagged against single by {scale.name} on {over}: Wilcoxon's two-sided signed-ranks "
            "test. Holm's p allows for testing every learner; a question mark means "
            f"p < {ALPHA} only without it.",
        )
    if summary.size_curves:
        yield (
            "sizes",
            grids.size_grid(summary),
            f"The mean gain ({scale.gain_unit}) by number of members m. The limit is that of the "
            "law a − b/m through the smallest and the largest size"
            + "; the miss is its largest error at a size between them" * grids.tests_law(summary)
            + ".",
        )
    if summary.ranks is not None:
        caption = (
            f"Mean ranks by {scale.name}; 1 is best. {critical_difference(summary.ranks.bagged)}"
        )
        if summary.results.plan.methods:
            caption += " Only the base learners are ranked here, without the other methods."
        yield "ranks", grids.rank_grid(summary), caption.strip()
    if has_terms(summary):
        yield (
            "bias-variance",
            grids.terms_grid(summary),
            "The error (%) of the single model and of the bag, each followed by the Kohavi-Wolpert "
            "terms that add up to it, corrected for the number of repeats. Rows are pooled over "
            "the folds, and data sets are averaged.",
        )
    if has_terms(summary) and len(summary.learners) > 1:
        ranks = "The single models' mean ranks by error, by bias and by variance (stability)"
        yield "robustness", grids.standing_grid(summary), f"{ranks}: {SCALED}."


def _run_tables(summary: Summary) -> Iterator[tuple[str, Grid, str]]:
    yield "datasets", grids.plan_grid(summary), "The data sets."
    if summary.results.plan.provenance.parameters:
        caption = "The parameters. Those that are not shown have their library's defaults."
        plan = summary.results.plan
        if plan.learners and (changed := TREE_SETTINGS.get(plan.settings.scheme)):
            settings = ", ".join(f"{name}={value!r}" for name, value in changed.items())
            caption += f" In the base learners' ensembles, the members have {settings}."
        yield "parameters", method_grids.parameter_grid(summary), caption
    if (times := method_grids.time_grid(summary)).rows:
        yield (
            "times",
            times,
            "Milliseconds for one fold: the median over the folds, averaged over the data sets. "
            "These are clock times, which grow when more threads share a machine.",
        )
