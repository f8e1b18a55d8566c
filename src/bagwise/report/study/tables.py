"""A study's tables for one metric. What the study is too small for is absent."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from bagwise.analysis.metrics import ERROR
from bagwise.ensemble.schemes import TREE_SETTINGS
from bagwise.report.compare.grids import control_row, is_best, record_text
from bagwise.report.render.grid import Grid, Styled
from bagwise.report.render.text import p_value
from bagwise.report.render.units import Scale
from bagwise.report.study.sentences import (
    SCALED,
    has_terms,
    marked,
    scale_of,
    scope,
)
from bagwise.workflows.study.fold_scores import MethodScore, fitting_seconds
from bagwise.workflows.study.gains import LearnerSummary, Pairing
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import ALPHA

_BETTER, _WORSE = "◦", "•"
_DEPENDENT = " † marks rows that depend on each other, so that shuffled folds may flatter a score."
_SIZES_SHOWN = 6  # A table has room for no more. The figure has them all.
_GAIN_HEADER = ["Learner", "Single", "Bagged", "Gain", "95% interval"]


def study_tables(study: Study) -> dict[str, Grid]:
    """By the stems of their files. Each may go into a paper by itself, so each says "Partial"."""
    found = [*_of_methods(study), *_of_learners(study), *_of_run(study)]
    mark = "Partial study. " * study.partial
    return {each.name: each._replace(caption=mark + each.caption) for each in found}


def overview_table(study: Study) -> Grid:
    """A row a method, best first, in the width of a terminal."""
    scale, several = scale_of(study), len(study.datasets) > 1
    header = ["Method", "Mean", "Mean rank" if several else "Deviation"]
    caption = f"Mean {scale.label}; {scale.direction}."
    if study.control is not None:
        header += ["W/T/L", "Holm p"] if several else ["p"]
        caption += several * (
            f" W/T/L counts the wins, ties and losses of {study.control}; p is from Wilcoxon's "
            "test against it."
        )
    pairs = {pair.b: [record_text(pair), p_value(pair.holm_p)] for pair in study.against_control}
    on_first, rows = {each.method: each for each in study.method_scores}, []
    for each in sorted(study.methods, key=lambda each: each.mean_rank):
        spread = f"{each.mean_rank:.2f}" if several else scale.number(on_first[each.name].deviation)
        tests = pairs.get(each.name, ["control", ""])
        tests = tests if several or each.name == study.control else [p_value(on_first[each.name].p)]
        rows.append([each.name, scale.number(each.score), spread, *tests][: len(header)])
    return Grid(header, rows, caption=caption)


def pairing_table(study: Study, dataset: str) -> Grid:
    """A data set's gains. Rows that stay significant after Holm's correction are strong."""
    pairings = [each for each in study.pairings if each.dataset == dataset]
    rows = [
        [e.learner, *_gain_cells(study, e), p_value(e.p), p_value(e.holm_p), str(e.folds)]
        for e in pairings
    ]
    strong = [row for row, each in enumerate(pairings) if each.holm_p < ALPHA]
    return Grid([*_GAIN_HEADER, "p", "Holm p", "Folds"], rows, strong=strong)


def _of_methods(study: Study) -> Iterator[Grid]:
    if study.methods:
        yield _scores(study)
    if has_terms(study):
        number = Scale(ERROR).number
        yield Grid(
            ["Method", "Error", "Bias", "Variance"],
            [
                [e.name, *map(number, (e.error, e.corrected_bias, e.corrected_variance))]
                for e in study.methods
            ],
            caption="The error (%) and the Kohavi-Wolpert terms that add up to it, corrected for "
            "the number of repeats. Rows are pooled over the folds, and data sets are averaged.",
            name="bias-variance-of-methods" if study.results.plan.as_is else "bias-variance",
        )


def _scores(study: Study) -> Grid:
    """Data sets by methods. Then mean scores and ranks, and the control's wins, ties and losses."""
    scale, names, control = scale_of(study), [each.name for each in study.methods], study.control

    def number(value: float) -> str:  # One digit fewer than elsewhere, so that twelve columns fit.
        digits = 1 if scale.is_rate else 3
        if scale.metric.in_target_units and value:  # Each data set has its own units.
            digits = max(0, 3 - math.floor(math.log10(abs(value))))
        return f"{value * scale.factor:z.{digits}f}".replace("-", "−")

    def entries(scores: Sequence[MethodScore]) -> Iterator[Styled]:
        best = is_best(np.array([each.mean for each in scores]), scale.metric.higher_is_better)
        for each, bold in zip(scores, best, strict=True):
            deviation = "" if math.isnan(each.deviation) else number(each.deviation)
            mark = (_BETTER if each.gain > 0 else _WORSE) if each.p < ALPHA else ""
            yield Styled(number(each.mean), deviation=deviation, bold=bold, mark=mark)

    by_dataset = groupby(study.method_scores, lambda each: each.dataset)
    rows = [[marked(study, dataset), *entries(list(scores))] for dataset, scores in by_dataset]
    caption = (
        f"{scale.heading}: the mean and standard deviation over the folds, with each data set's "
        f"best mean in bold; {scale.direction}."
    )
    if control is not None:
        caption += (
            f" {_BETTER} is better and {_WORSE} worse than {control} by the {study.t_test} t-test "
            f"at {ALPHA}, with no correction for multiple comparisons."
        )
    if len(study.datasets) > 1:
        rows.append(["Mean", *(number(each.score) for each in study.methods)])
        rows.append(["Mean rank", *(f"{each.mean_rank:.2f}" for each in study.methods)])
    if len(study.datasets) > 1 and control is not None:
        row, note = control_row(study.against_control, names, ALPHA)
        rows, caption = [*rows, row], caption + note
    caption += _DEPENDENT * bool(study.dependence)
    below = len(rows) - len(study.datasets)
    return Grid(["Data set", *names], rows, summary_rows=below, caption=caption, name="scores")


def _of_learners(study: Study) -> Iterator[Grid]:
    if not study.learners:
        return
    yield _gains(study)
    if len(study.datasets) > 1:
        yield Grid(
            ["Learner", "Wins", "Ties", "Losses", "p", "Holm p", "Better"],
            list(map(_wilcoxon_row, study.learners)),
            "lrrrrrl",
            caption=f"Bagged against single by {scale_of(study).name} on {scope(study)}: "
            "Wilcoxon's two-sided signed-ranks test. Holm's p allows for testing every learner; a "
            f"question mark means p < {ALPHA} only without it.",
            name="wilcoxon",
        )
    if study.size_curves:
        yield _sizes(study)
    if study.ranks is not None:
        single, bagged = (comparison.mean_ranks for comparison in study.ranks)
        critical = f" Nemenyi's critical difference is {study.ranks[1].critical_difference:.2f}."
        yield Grid(
            ["Learner", "Among the bags", "Among the single models"],
            [[name, f"{rank:.2f}", f"{single[name]:.2f}"] for name, rank in bagged.items()],
            caption=f"The learners' mean ranks by {scale_of(study).name}; 1 is best."
            + critical * (study.ranks.bagged.post_hoc == "nemenyi"),
            name="ranks",
        )
    if has_terms(study) and len(study.learners) > 1:
        ranks = attrgetter("robustness_by_error", "robustness_by_bias", "stability")
        ordered = sorted(study.learners, key=lambda each: each.robustness_by_error)
        yield Grid(
            ["Learner", "Robustness by error", "Robustness by bias", "Stability"],
            [[each.name, *map("{:.2f}".format, ranks(each))] for each in ordered],
            caption="The single models' mean ranks by error, by bias and by variance (stability): "
            f"{SCALED}.",
            name="robustness",
        )


def _gains(study: Study) -> Grid:
    if len(study.datasets) > 1:
        header = ["W/T/L", "p"]
        tests = {e.name: [record_text(e), p_value(e.wilcoxon_p)] for e in study.learners}
        source = (
            "The interval is from a t-test across the data sets. W/T/L counts bagging's wins, ties "
            "and losses, and p is Wilcoxon's."
        )
    else:
        header, tests = ["p"], {each.learner: [p_value(each.p)] for each in study.pairings}
        source = f"The interval and p are from the {study.t_test} t-test."
    caption = (
        f"Mean {scale_of(study).label} on {scope(study)}. A positive gain favours bagging. {source}"
    )
    if not all(math.isfinite(each.gain_interval[0]) for each in study.learners):
        caption += " No interval can be given where the gains are all equal."
    ordered = sorted(study.learners, key=lambda each: -each.gain)
    rows = [[each.name, *_gain_cells(study, each), *tests[each.name]] for each in ordered]
    return Grid([*_GAIN_HEADER, *header], rows, caption=caption, name="gains")


def _sizes(study: Study) -> Grid:
    scale, sizes = scale_of(study), study.sizes
    tests_law = len(sizes) > 2  # The law is drawn through two of them.
    shown = np.unique(np.linspace(0, len(sizes) - 1, _SIZES_SHOWN).round()).astype(int).tolist()
    header = ["Learner", *(str(sizes[each]) for each in shown), "Limit", *["Miss"] * tests_law]
    rows = []
    for curve in sorted(study.size_curves, key=lambda each: -each.gains[-1]):
        gains = map(scale.gain, [*(curve.gains[each] for each in shown), curve.limit])
        miss = scale.number(np.abs(np.subtract(curve.gains, curve.law)).max())
        rows.append([curve.learner, *gains, miss][: len(header)])
    caption = (
        f"The mean gain ({scale.gain_unit}) by number of members m. The limit is that of the law "
        "a − b/m through the smallest and the largest size"
        f"{'; the miss is its largest error at a size between them' * tests_law}."
    )
    return Grid(header, rows, caption=caption, name="sizes")


def _of_run(study: Study) -> Iterator[Grid]:
    plan, rows = study.results.plan, []
    header = ["Data set", "Rows", "Columns", "Classes", "Repeats"]
    header += ["Cells finished"] * study.partial
    for dataset, found in zip(plan.datasets, study.results.datasets, strict=True):
        shape = (dataset.rows, dataset.columns, dataset.classes, dataset.repeats)
        cells = f"{found.finished.sum():,} of {found.finished.size:,}"
        counts = (f"{number:,}" if number else "n/a" for number in shape)
        rows.append([marked(study, dataset.name), *counts, cells][: len(header)])
    caption = "The data sets." + _DEPENDENT * bool(study.dependence)
    yield Grid(header, rows, caption=caption, name="datasets")
    if parameters := plan.provenance.parameters:
        caption = "The parameters. Those that are not shown have their library's defaults."
        if plan.learners and (changed := TREE_SETTINGS.get(plan.settings.scheme)):
            settings = ", ".join(f"{name}={value!r}" for name, value in changed.items())
            caption += f" In the base learners' ensembles, the members have {settings}."
        rows = [[name, parameters[name]] for name in plan.entries]
        yield Grid(["Name", "Parameters"], rows, "ll", caption=caption, name="parameters")
    if rows := [
        [str(name), *("n/a" if math.isnan(each) else f"{1000 * each:,.1f}" for each in seconds)]
        for name, seconds in fitting_seconds(study.results).iterrows()
    ]:
        caption = (
            "Milliseconds for one fold: the median over the folds, averaged over the data sets. "
            "These are clock times, which grow when more threads share a machine."
        )
        yield Grid(["Method", "Fit", "Fit and test"], rows, caption=caption, name="times")


def _wilcoxon_row(each: LearnerSummary) -> list[str]:
    better = ("bagged" if each.bagging_leads else "single") + "?" * (each.holm_p >= ALPHA)
    counts, tests = (each.wins, each.ties, each.losses), (each.wilcoxon_p, each.holm_p)
    verdict = better if each.wilcoxon_p < ALPHA else "unclear"
    return [each.name, *map(str, counts), *map(p_value, tests), verdict]


def _gain_cells(study: Study, record: LearnerSummary | Pairing) -> list[str]:
    scale = scale_of(study)
    scores = map(scale.number, (record.single, record.bagged))
    return [*scores, scale.gain(record.gain), scale.interval(record.gain_interval)]
