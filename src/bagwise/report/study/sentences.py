"""A study's verdicts, and the phrases that its tables and figures share."""

import math
from collections import defaultdict

from bagwise.analysis.paired_tests import fewest_datasets
from bagwise.errors import counted
from bagwise.report.compare.document import rank_summary
from bagwise.report.render.text import listed
from bagwise.report.render.units import Scale
from bagwise.workflows.study.results import Failure
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import ALPHA

SCALED = "0 is first on every data set and 1 is last on every one"
_FAILURES_LISTED = 10


def scale_of(study: Study) -> Scale:
    return Scale(study.results.metric(study.metric))


def has_terms(study: Study) -> bool:
    return any(not math.isnan(each.error) for each in study.methods)


def scope(study: Study) -> str:
    """The data sets and, of several sizes, the one that "bagged" means."""
    size = f", with {counted(study.sizes[-1], 'member')}" * (len(study.sizes) > 1)
    return counted(len(study.datasets), "data set") + size


def marked(study: Study, dataset: str) -> str:
    return dataset + "†" * (dataset in study.dependence)


def all_warnings(study: Study) -> list[str]:
    by_metric = (study, *study.other_metrics.values())
    return list(dict.fromkeys(warning for each in by_metric for warning in each.warnings))


def methods_verdict(study: Study) -> str:
    if study.comparison is not None:
        return rank_summary(study.comparison)
    if len(study.methods) == 1:
        return "There is no other method to compare it with."
    if study.control is None or len(study.datasets) > 1:
        return ""
    differing = [each for each in study.method_scores if each.p < ALPHA]
    sides = [
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} {side}"
        for side, is_better in [("better", True), ("worse", False)]
        if (names := [each.method for each in differing if (each.gain > 0) == is_better])
    ]
    return (
        f"Against {study.control}, by the {study.t_test} t-test without a correction for the "
        f"number of methods, {' and '.join(sides) or 'no difference is significant'}."
    )


def bagging_verdict(study: Study) -> str:
    """The findings in a few sentences, from the test that suits the number of data sets."""
    if len(study.datasets) >= fewest_datasets(len(study.learners), ALPHA):
        basis = "Across the data sets"
        significant = [(e.name, e.bagging_leads) for e in study.learners if e.holm_p < ALPHA]
    else:
        basis = f"By the {study.t_test} t-test on each data set"
        datasets = defaultdict(list)
        for each in study.pairings:
            if each.holm_p < ALPHA:
                datasets[each.learner, each.gain > 0].append(each.dataset)
        significant = [
            (f"{name} ({', '.join(sets)})", leads) for (name, leads), sets in datasets.items()
        ]
    effects = [
        f"{verb} {listed(names)}"
        for verb, side in [("helps", True), ("harms", False)]
        if (names := [name for name, leads in significant if leads == side])
    ]
    finding = f"bagging {'; it '.join(effects)}" if effects else "no gain or loss is significant"
    sentence = f"{basis}, with Holm's correction, {finding}."
    if study.ranks is None:
        return sentence
    ranks = study.ranks.bagged.mean_ranks
    best = min(ranks.values())
    leaders = listed(name for name, rank in ranks.items() if rank == best)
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
