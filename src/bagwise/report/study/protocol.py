"""How a study was run: in a line, and as the methods paragraph of a paper."""

from collections.abc import Callable, Iterator, Sequence

from bagwise.errors import counted
from bagwise.report.render.text import listed
from bagwise.workflows.study.metrics import has_rule
from bagwise.workflows.study.plan import Dataset, Plan
from bagwise.workflows.study.summary import ALPHA, Summary

_LIBRARY_NAMES = {"sklearn": "scikit-learn", "numpy": "NumPy", "scipy": "SciPy"}
_SCHEMES = {
    "bagging": "each fitted on a bootstrap sample",
    "subspace": "each fitted on a random half of the columns",
    "randomized-tree": "each choosing its splits at random among the 20 best",
    "forest": "each fitted on a bootstrap sample with a random subset of the columns at each split",
}
_COMBINING = {
    "average": "averaging their probabilities",
    "vote": "majority vote",
    "weighted": "averaging their probabilities with weights from their out-of-bag errors",
}


def protocol(summary: Summary) -> str:
    plan = summary.results.plan
    settings = plan.settings
    counts = [(len(plan.methods), "method"), (len(plan.learners), "learner")]
    entries = listed(counted(*each) for each in counts if each[0])
    scheme = "" if settings.scheme == "bagging" else f", scheme {settings.scheme}"
    combine = "" if settings.combine == "average" else f", combined by the rule {settings.combine}"
    bags = f", single against {_counts(plan.sizes, 'member')}{scheme}{combine}"
    return (
        f"{'PARTIAL. ' if summary.results.partial else ''}"
        f"{entries} on {counted(len(plan.datasets), 'data set')}{bags if plan.learners else ''}: "
        f"{_cross_validation(plan)}, seed {settings.seed}."
    )


def methods_paragraph(summaries: Sequence[Summary]) -> str:
    """Every sentence is conditional on what ran. What a plan of format 1 lacks is not claimed."""
    return " ".join([*_design(summaries[0]), *_scoring(summaries), *_tests(summaries)])


def _design(summary: Summary) -> Iterator[str]:
    results, plan = summary.results, summary.results.plan
    settings = plan.settings
    if results.partial:
        yield f"PARTIAL: only {results.finished:,} of {plan.cells:,} cells are finished."
    kinds = [(plan.methods, "method"), (plan.learners, "base learner")]
    parts = (f"{counted(len(names), noun)} ({listed(names)})" for names, noun in kinds if names)
    yield (
        f"We evaluated {listed(parts)} on {counted(len(plan.datasets), 'data set')} by "
        f"{_cross_validation(plan)}, with the same folds for all (seed {settings.seed})."
    )
    if grouped := _where(plan, lambda each: each.facts.get("grouped")):
        yield f"On {grouped}, the rows of a group stayed in one fold."
    if weighted := _where(plan, lambda each: each.facts.get("weighted")):
        yield f"On {weighted}, the rows' weights entered the fits and the scores."
    if plan.methods:
        yield (
            f"{'Each method' if len(plan.methods) > 1 else plan.methods[0]} was fitted once on "
            "each training set, and any random state that was left unset was seeded by the fold."
        )
    if plan.learners:
        smaller = " The smaller ensembles are the first members of the largest."
        yield (
            "Each base learner was run as a single model and in ensembles of "
            f"{_counts(plan.sizes, 'member')}, {_SCHEMES[settings.scheme]}, which were combined "
            f"by {_COMBINING[settings.combine]}.{smaller * (len(plan.sizes) > 1)}"
        )
    files = _where(plan, lambda each: each.facts.get("from_file"))
    if files and (encoded := plan.provenance.one_hot):
        is_everywhere = all(each.facts.get("from_file") for each in plan.datasets)
        yield (
            f"For {listed(encoded)}, {'' if is_everywhere else f'on {files}, '}"
            "nominal columns were one-hot encoded and missing numbers replaced by their mean in "
            "the training rows."
        )


def _scoring(summaries: Sequence[Summary]) -> Iterator[str]:
    plan = summaries[0].results.plan
    metrics = [each.results.metric for each in summaries]
    yield f"We report {listed(each.title for each in metrics)}, averaged over the folds."
    for summary, metric in zip(summaries, metrics, strict=True):
        yield from _class_options(plan, metric.name, metric.title)
        if any(each.folds < _folds(plan, each.dataset) for each in summary.method_scores):
            yield f"Folds on which any method has no {metric.title} are left out for all."
    ruled = [each.title for each in metrics if has_rule(each)]
    if ruled and (ours := [e for e in plan.learners if e not in plan.provenance.estimators]):
        whose = listed(ours) if plan.provenance.versions else "the learners"
        others = " The others were scored on their own labels." * (len(ours) < len(plan.entries))
        yield (
            f"For {listed(ruled)}, {whose} predicted the class that minimises it under the "
            f"predicted probabilities.{others}"
        )


def _class_options(plan: Plan, metric: str, title: str) -> Iterator[str]:
    by_text: dict[str, list[str]] = {}
    for dataset in plan.datasets:
        options = dataset.facts.get("options", {}).get(metric, {})
        if costs := options.get("costs"):
            text = "a missed row cost " + listed(f"{n:g} in class {c}" for c, n in costs.items())
        elif options.get("positive") is not None:
            text = f"the positive class was {options['positive']}"
        else:
            continue
        by_text.setdefault(text, []).append(dataset.name)
    if by_text:
        parts = (f"{text} on {_named(plan, names)}" for text, names in by_text.items())
        yield f"For {title}, {'; '.join(parts)}."


def _tests(summaries: Sequence[Summary]) -> Iterator[str]:
    first, plan = summaries[0], summaries[0].results.plan
    test = "the paired t-test"
    if first.t_test == "corrected":
        test = "the corrected resampled t-test (Nadeau and Bengio, 2003)"
    wilcoxon = "Wilcoxon's signed-ranks test with Holm's correction"
    across = f", and across the data sets by {wilcoxon}" * (len(first.datasets) > 1)
    if first.control is not None:
        yield (
            f"Each method was compared with {first.control} on each data set by {test}, without a "
            f"correction for multiple comparisons{across}."
        )
    if first.learners:
        which = "The largest" if len(plan.sizes) > 1 else "Each"
        yield (
            f"{which} ensemble was compared with its single model on each data set by {test} with "
            f"Holm's correction{across}."
        )
    if ranked := first.comparison or (first.ranks and first.ranks.bagged):
        post_hoc = "Nemenyi's test (Demšar, 2006)"
        if ranked.post_hoc == "holm":
            post_hoc = f"{wilcoxon} over all pairs (Benavoli, Corani and Mangili, 2016)"
        yield (
            "Mean ranks were compared by Friedman's test with Iman and Davenport's F, followed by "
            f"{post_hoc}."
        )
    if first.control is not None or first.learners:
        each_metric = ", for each metric separately" * (len(summaries) > 1)
        yield f"All tests are at the {ALPHA} level{each_metric}."
    versions = plan.provenance.versions or {"bagwise": plan.version}
    yield f"We used {listed(f'{_LIBRARY_NAMES.get(k, k)} {v}' for k, v in versions.items())}."


def _cross_validation(plan: Plan) -> str:
    repeats = sorted({dataset.repeats for dataset in plan.datasets})
    times = " or ".join([*map(str, repeats[:-1]), counted(repeats[-1], "repeat")])
    return f"{times} of stratified {plan.settings.folds}-fold cross-validation"


def _counts(numbers: Sequence[int], noun: str) -> str:
    return listed([*map(str, numbers[:-1]), counted(numbers[-1], noun)])


def _folds(plan: Plan, dataset: str) -> int:
    return (
        next(each.repeats for each in plan.datasets if each.name == dataset) * plan.settings.folds
    )


def _where(plan: Plan, holds: Callable[[Dataset], object]) -> str:
    names = [each.name for each in plan.datasets if holds(each)]
    return _named(plan, names) if names else ""


def _named(plan: Plan, names: Sequence[str]) -> str:
    return "every data set" if len(names) == len(plan.datasets) > 1 else listed(names)
