"""How a study was run: in a line, and as the methods paragraph of a paper."""

from collections.abc import Callable, Iterator, Sequence

from bagwise.analysis.metrics import COST
from bagwise.errors import counted
from bagwise.report.render.text import listed
from bagwise.workflows.study.plan import Dataset, Plan
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import ALPHA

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


def protocol(study: Study) -> str:
    plan = study.results.plan
    settings = plan.settings
    counts = [(len(plan.as_is), "method"), (len(plan.learners), "learner")]
    entries = listed(counted(*each) for each in counts if each[0])
    scheme = "" if settings.scheme == "bagging" else f", scheme {settings.scheme}"
    combine = "" if settings.combine == "average" else f", combined by the rule {settings.combine}"
    bags = f", single against {_counts(plan.sizes, 'member')}{scheme}{combine}"
    return (
        f"{'PARTIAL. ' if study.results.partial else ''}"
        f"{entries} on {counted(len(plan.datasets), 'data set')}{bags if plan.learners else ''}: "
        f"{_cross_validation(plan)}, seed {settings.seed}."
    )


def methods_paragraph(study: Study) -> str:
    """Every sentence is conditional on what ran. What the plan does not record is not claimed."""
    return " ".join([*_design(study), *_scoring(study), *_tests(study)])


def findings(study: Study) -> Iterator[str]:
    """What the checks of the data sets found."""
    if study.ignored:
        parts = (f"{listed(columns)} in {name}" for name, columns in study.ignored.items())
        with_ids = study.results.plan.provenance.with_ids
        but = f", except for {listed(with_ids)}" * bool(with_ids)
        yield f"Row numbers, IDs and free text were left out{but}: {'; '.join(parts)}."
    if study.copies:
        yield f"On {_named(study.results.plan, study.copies)}, copies of a row stayed in one fold."
    for name, found in study.dependence.items():
        yield f"On {name}, {found[0].lower()}{found[1:]}, which the folds did not allow for."


def _design(study: Study) -> Iterator[str]:
    results, plan = study.results, study.results.plan
    settings = plan.settings
    if results.partial:
        yield f"PARTIAL: only {results.finished:,} of {plan.cells:,} cells are finished."
    kinds = [(plan.as_is, "method"), (plan.learners, "base learner")]
    parts = (f"{counted(len(names), noun)} ({listed(names)})" for names, noun in kinds if names)
    yield (
        f"We evaluated {listed(parts)} on {counted(len(plan.datasets), 'data set')} by "
        f"{_cross_validation(plan)}, with the same folds for all (seed {settings.seed})."
    )
    if in_order := _where(plan, lambda each: each.in_order):
        yield (
            f"On {in_order}, the folds were consecutive periods after the first third of the rows. "
            "Each was tested once, trained on the earlier rows, and the test of a difference "
            "allowed for the correlation of the periods."
        )
    yield from findings(study)
    if grouped := _where(plan, lambda each: each.facts.get("grouped") and not each.has_copies):
        yield f"On {grouped}, the rows of a group stayed in one fold."
    if weighted := _where(plan, lambda each: each.facts.get("weighted")):
        yield f"On {weighted}, the rows' weights entered the fits and the scores."
    if plan.as_is:
        yield (
            f"{'Each method' if len(plan.as_is) > 1 else plan.as_is[0]} was fitted once on "
            "each training set, and any random state that was left unset was seeded by the fold."
        )
    if plan.learners:
        rule = "averaging their predictions" if plan.is_regression else _COMBINING[settings.combine]
        smaller = " The smaller ensembles are the first members of the largest."
        yield (
            "Each base learner was run as a single model and in ensembles of "
            f"{_counts(plan.sizes, 'member')}, {_SCHEMES[settings.scheme]}, which were combined "
            f"by {rule}.{smaller * (len(plan.sizes) > 1)}"
        )
    files = _where(plan, lambda each: each.facts.get("from_file"))
    if files and (encoded := plan.provenance.one_hot):
        is_everywhere = all(each.facts.get("from_file") for each in plan.datasets)
        yield (
            f"For {listed(encoded)}, {'' if is_everywhere else f'on {files}, '}"
            "nominal columns were one-hot encoded and missing numbers replaced by their mean in "
            "the training rows."
        )


def _scoring(study: Study) -> Iterator[str]:
    plan, metrics = study.results.plan, list(map(study.results.metric, study.metrics))
    yield f"We report {listed(each.title for each in metrics)}, averaged over the folds."
    folds = {each.name: each.repeats * plan.settings.folds for each in plan.datasets}
    for metric in metrics:
        yield from _class_options(plan, metric.name, metric.title)
        if any(e.folds < folds[e.dataset] for e in study.for_metric(metric.name).method_scores):
            yield f"Folds on which any method has no {metric.title} are left out for all."
    tuned = [each for each in metrics if each.tunes_rule and plan.provenance.tunes_rules]
    fixed = [
        e for e in metrics if e not in tuned and e.of_labels and (e.balanced or e.name == COST.name)
    ]
    ours = [each for each in plan.learners if each not in plan.provenance.estimators]
    if ours and fixed:
        yield (
            f"For {listed(each.title for each in fixed)}, {listed(ours)} predicted the class that "
            "minimises it under the predicted probabilities."
        )
    if ours and tuned:
        earlier = " (in time order, the earlier ones)" * any(e.in_order for e in plan.datasets)
        yield (
            f"For {listed(each.title for each in tuned)}, the decision rule of {listed(ours)} was "
            f"tuned for each fold on the predictions for the repeat's other folds{earlier}."
        )
    if ours and (fixed or tuned) and len(ours) < len(plan.entries):
        yield "The others were scored on their own labels."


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


def _tests(study: Study) -> Iterator[str]:
    plan = study.results.plan
    test = "the paired t-test"
    if study.t_test == "corrected":
        test = "the corrected resampled t-test (Nadeau and Bengio, 2003)"
    wilcoxon = "Wilcoxon's signed-ranks test with Holm's correction"
    across = f", and across the data sets by {wilcoxon}" * (len(study.datasets) > 1)
    if study.control is not None:
        yield (
            f"Each method was compared with {study.control} on each data set by {test}, without a "
            f"correction for multiple comparisons{across}."
        )
    if study.learners:
        which = "The largest" if len(plan.sizes) > 1 else "Each"
        yield (
            f"{which} ensemble was compared with its single model on each data set by {test} with "
            f"Holm's correction{across}."
        )
    by_row = {metric for each in study.results.datasets for metric, _ in each.row_losses}
    if by_row and study.t_test == "corrected" and (study.control or study.learners):
        titles = listed(study.results.metric(plan.metrics[each]).title for each in sorted(by_row))
        which = f" of {titles}" * (len(by_row) < len(plan.metrics))
        yield (
            f"Where a t-test{which} was significant, p is the larger of its value and that of a "
            "sign test on the rows, each of which counted once over all repeats."
        )
    if ranked := study.ranked:
        post_hoc = "Nemenyi's test (Demšar, 2006)"
        if ranked.post_hoc == "holm":
            post_hoc = f"{wilcoxon} over all pairs (Benavoli, Corani and Mangili, 2016)"
        yield (
            "Mean ranks were compared by Friedman's test with Iman and Davenport's F, followed by "
            f"{post_hoc}."
        )
    if study.control is not None or study.learners:
        each_metric = ", for each metric separately" * bool(study.other_metrics)
        yield f"All tests are at the {ALPHA} level{each_metric}."
    yield f"We used {listed(f'{_LIBRARY_NAMES.get(k, k)} {v}' for k, v in study.versions.items())}."


def _cross_validation(plan: Plan) -> str:
    repeats = sorted({each.repeats for each in plan.datasets if not each.in_order})
    if not repeats:
        return f"{plan.settings.folds} folds in time order"
    times = " or ".join([*map(str, repeats[:-1]), counted(repeats[-1], "repeat")])
    ordered = _where(plan, lambda each: each.in_order)
    but = f" (in time order on {ordered})" if ordered else ""
    stratified = "" if plan.is_regression else "stratified "
    return f"{times} of {stratified}{plan.settings.folds}-fold cross-validation{but}"


def _counts(numbers: Sequence[int], noun: str) -> str:
    return listed([*map(str, numbers[:-1]), counted(numbers[-1], noun)])


def _where(plan: Plan, holds: Callable[[Dataset], object]) -> str:
    names = [each.name for each in plan.datasets if holds(each)]
    return _named(plan, names) if names else ""


def _named(plan: Plan, names: Sequence[str]) -> str:
    return "every data set" if len(names) == len(plan.datasets) > 1 else listed(names)
