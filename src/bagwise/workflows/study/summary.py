"""From a study's scores to its result: the methods' table, their ranks, and bagging's gains."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bagwise import defaults
from bagwise.analysis.paired_tests import fewest_datasets
from bagwise.errors import check_choice, quoted
from bagwise.workflows.compare.compare import (
    MAX_METHODS,
    POST_HOC_TESTS,
    Comparison,
    compare_scores,
    pairwise_wilcoxon,
)
from bagwise.workflows.study import gains
from bagwise.workflows.study.fold_scores import FoldScores, score_methods, summarize_methods
from bagwise.workflows.study.plan import T_TESTS, Plan
from bagwise.workflows.study.results import Results
from bagwise.workflows.study.study import Ranks, Study

ALPHA = 0.05


def summarize(
    results: Results,
    t_test: str = defaults.T_TEST,
    *,
    control: str | None = None,
    post_hoc: str = defaults.POST_HOC,
) -> Study:
    """Compare on the folds that all have finished. The control is by default the first method."""
    plan = results.plan
    check_tests(plan, t_test, control, post_hoc)
    control = next(iter(plan.as_is), None) if control is None else control
    first, *others = (_by_metric(results, each, t_test, control, post_hoc) for each in plan.metrics)
    return replace(first, other_metrics={each.metric: each for each in others})


def check_tests(plan: Plan, t_test: str, control: str | None, post_hoc: str) -> None:
    check_choice("t-test", t_test, T_TESTS)
    check_choice("post-hoc test", post_hoc, POST_HOC_TESTS)
    if control is not None:
        check_choice("method", control, plan.tabulated())


def _by_metric(
    results: Results, metric: str, t_test: str, control: str | None, post_hoc: str
) -> Study:
    plan, scores = results.plan, FoldScores(results, metric, t_test)
    present = set(scores.methods if scores.datasets else ())
    names = [each for each in plan.tabulated() if each in present]
    learners = [each for each in plan.learners if present.issuperset(plan.names_of(each))]
    control = control if control in names and len(names) > 1 else None
    means, pairings = scores.means(names), gains.pair_learners(scores, learners)
    losses = {name: -scores.sign * means[name].to_numpy() for name in names}

    def compared(frame: pd.DataFrame, control: str | None = None) -> Comparison:
        higher = scores.metric.higher_is_better
        return compare_scores(frame, higher_is_better=higher, post_hoc=post_hoc, control=control)

    ranks = comparison = None
    if len(means) > 1 and len(learners) > 1:
        sides = ([plan.names_of(each)[side] for each in learners] for side in (0, -1))
        ranks = Ranks(*(compared(means[each].set_axis(learners, axis=1)) for each in sides))
    if len(means) > 1 and 1 < len(names) <= MAX_METHODS and (plan.as_is or control):
        comparison = compared(means, control)
    study = Study(
        datasets=scores.datasets,
        methods=summarize_methods(scores, means),
        method_scores=score_methods(scores, names, control),
        control=control,
        against_control=pairwise_wilcoxon(
            losses, [(control, n) for n in names if control and n != control]
        ),
        comparison=comparison,
        learners=gains.summarize_learners(scores, pairings, learners),
        pairings=pairings,
        ranks=ranks,
        size_curves=gains.gain_curves(scores, learners),
        warnings=[],
        results=results,
        metric=metric,
        t_test=t_test,
    )
    return replace(study, warnings=list(_warnings(study, scores.methods)))


def _warnings(study: Study, compared: Sequence[str]) -> Iterator[str]:
    results, plan, n_sets = study.results, study.results.plan, len(study.datasets)
    by_metric = f" for {study.metric}" if len(plan.metrics) > 1 else ""
    if results.partial:
        yield (
            f"This study is partial: {results.finished:,} of {plan.cells:,} cells are finished. "
            "Only folds that every compared learner has finished count, and the rest can "
            "overturn any conclusion."
        )
    yield from plan.provenance.warnings
    if study.dependence:
        yield (
            f"Rows depend on each other in {quoted(study.dependence)}. Shuffled folds then flatter "
            "the methods that memorise. To allow for it, give --group, --time or --in-order."
        )
    left_out = []
    for entry in plan.entries:
        absent = [name for name in plan.names_of(entry) if name not in compared]
        left_out += [entry] if absent == plan.names_of(entry) else absent
    if left_out := left_out + [e.name for e in plan.datasets if e.name not in study.datasets]:
        yield f"Left out for lack of scores{by_metric}: {quoted(left_out)}."
    index = plan.metrics.index(study.metric)
    if undefined := [
        e.dataset.name for e in results.datasets if (np.isnan(e.scores) & e.finished)[index].any()
    ]:
        yield (
            f"Some folds of {quoted(undefined)} have no score{by_metric}, because they lack a "
            "class or test only rows of weight 0. They are left out; fewer folds would avoid it."
        )
    if study.learners and 1 < n_sets < (needed := fewest_datasets(len(study.learners), ALPHA)):
        yield (
            f"Across {n_sets} data sets, no gain can be significant by the signed-ranks "
            f"test with Holm's correction. That takes {needed}, so go by the tests on each one."
        )
    if n_sets > 1 and results.metric(study.metric).in_target_units:
        yield (
            f"Each data set's {study.metric} is in its target's units, so large units dominate the "
            "means across them. Go by the ranks and the wins, or use --metric r2."
        )
    yield from study.ranked.warnings if study.ranked else ()
