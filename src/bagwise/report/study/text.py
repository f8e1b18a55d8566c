"""A study in words: for the terminal, and the sentences that the page shares."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bagwise.errors import counted
from bagwise.report.compare.text import rank_summary
from bagwise.report.render import text
from bagwise.report.study import grids, method_grids
from bagwise.report.study.protocol import protocol
from bagwise.workflows.study.results import Failure
from bagwise.workflows.study.summary import ALPHA, Summary, fewest_datasets

_FAILURES_LISTED = 10


def study_text(summaries: Sequence[Summary], closing: str) -> str:
    parts = [text.paragraph(protocol(summaries[0]))]
    for summary in summaries:
        if len(summary.results.plan.metrics) > 1:
            heading = text.escape_controls(grids.scale_of(summary).heading)
            parts.append(f"{heading}\n{'=' * len(heading)}")
        parts += [*_of_methods(summary), *_of_learners(summary)]
    return text.sections(*parts, text.paragraph(closing))


def shows_methods(summary: Summary) -> bool:
    """Whether the comparison of all the methods leads the report, and not the gains."""
    return bool(summary.methods and (summary.results.plan.methods or summary.control))


def methods_verdict(summary: Summary) -> str:
    if summary.comparison is not None:
        return rank_summary(summary.comparison)
    if len(summary.methods) == 1:
        return "There is no other method to compare it with."
    if summary.control is None or len(summary.datasets) > 1:
        return ""
    differing = [each for each in summary.method_scores if each.p < ALPHA]
    sides = [
        f"{text.listed(names)} {'is' if len(names) == 1 else 'are'} {side}"
        for side, is_better in [("better", True), ("worse", False)]
        if (names := [each.method for each in differing if (each.gain > 0) == is_better])
    ]
    return (
        f"Against {summary.control}, by the {summary.t_test} t-test without a correction for the "
        f"number of methods, {' and '.join(sides) or 'no difference is significant'}."
    )


def _of_methods(summary: Summary) -> Iterator[str]:
    if not shows_methods(summary):
        return
    scale = grids.scale_of(summary)
    legend = f"Mean {scale.label}; {scale.direction}."
    if summary.control is not None and len(summary.datasets) > 1:
        legend += (
            f" W/T/L counts the wins, ties and losses of {summary.control}; p is from Wilcoxon's "
            "test against it."
        )
    yield text.table(method_grids.overview_grid(summary))
    yield text.paragraph(legend)
    if said := methods_verdict(summary):
        yield text.paragraph(said)


def _of_learners(summary: Summary) -> Iterator[str]:
    if not summary.learners:
        return
    if len(summary.datasets) > 1:
        test = "W/T/L counts bagging's wins, ties and losses; p is Wilcoxon's."
    else:
        test = f"p is from the {summary.t_test} t-test."
    legend = f"Mean {grids.scale_of(summary).label}{grids.with_size(summary)}."
    legend += f" A positive gain favours bagging. {test}"
    if not all(math.isfinite(each.gain_interval[0]) for each in summary.learners):
        legend += " No interval can be given where the gains are all equal."
    yield text.table(grids.overview_grid(summary))
    yield text.paragraph(legend)
    if summary.size_curves:
        yield text.table(grids.size_grid(summary))
        yield text.paragraph("The mean gain by number of members, and its limit by the 1/m law.")
    yield text.paragraph(verdict(summary))


def verdict(summary: Summary) -> str:
    """The findings in a few sentences, from the test that suits the number of data sets."""
    if len(summary.datasets) >= fewest_datasets(len(summary.learners)):
        basis = "Across the data sets"
        significant = [(e.name, e.bagging_leads) for e in summary.learners if e.holm_p < ALPHA]
    else:
        basis = f"By the {summary.t_test} t-test on each data set"
        datasets = defaultdict(list)
        for each in summary.pairings:
            if each.holm_p < ALPHA:
                datasets[each.learner, each.gain > 0].append(each.dataset)
        significant = [
            (f"{name} ({', '.join(sets)})", leads) for (name, leads), sets in datasets.items()
        ]
    effects = [
        f"{verb} {text.listed(names)}"
        for verb, side in [("helps", True), ("harms", False)]
        if (names := [name for name, leads in significant if leads == side])
    ]
    finding = f"bagging {'; it '.join(effects)}" if effects else "no gain or loss is significant"
    sentence = f"{basis}, with Holm's correction, {finding}."
    if summary.ranks is None:
        return sentence
    ranks = summary.ranks.bagged.mean_ranks
    best = min(ranks.values())
    leaders = text.listed(name for name, rank in ranks.items() if rank == best)
    return f"{sentence} The best mean rank among the bags, {best:.2f}, goes to {leaders}."


def failure_text(failures: list[Failure]) -> str:
    failed = counted(sum(each.cells for each in failures), "cell")
    lines = [f"{line.rstrip('.')}." for line in failure_lines(failures)]
    return f"{failed} failed, and the same command will try again. {' '.join(lines)}"


def failure_lines(failures: list[Failure]) -> list[str]:
    lines = [
        f"{each.learner} on {each.dataset}, {counted(each.cells, 'cell')}: {each.error}"
        for each in failures[:_FAILURES_LISTED]
    ]
    rest = sum(each.cells for each in failures[_FAILURES_LISTED:])
    return lines + ([f"And {counted(rest, 'cell')} more: --json lists them."] if rest else [])
