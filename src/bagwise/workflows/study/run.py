"""From tables and entries to a plan, its jobs, and their results in a folder."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from bagwise.analysis.metrics import ALL_METRICS, Metric
from bagwise.errors import InputError, counted, quoted, warn
from bagwise.files import PathLike
from bagwise.learners.compiling.ahead import compile_ahead
from bagwise.learners.protocol import Learner
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress, thread_count
from bagwise.validation.checks.table import Checked
from bagwise.validation.splitters import splitter_for
from bagwise.workflows.study.cell import cached_fold, compact
from bagwise.workflows.study.fits import PendingCells, PlannedFit, entry_key, is_as_is, plan_fits
from bagwise.workflows.study.folder import open_predictions, open_store
from bagwise.workflows.study.keys import digest
from bagwise.workflows.study.metrics import Wanted, table_metrics
from bagwise.workflows.study.plan import (
    MOST_CELLS,
    Dataset,
    Method,
    Plan,
    Settings,
    methods_of_learner,
)
from bagwise.workflows.study.provenance import library_versions, provenance
from bagwise.workflows.study.runner import CellCounts, Workload, run_workload
from bagwise.workflows.study.sources import CheckedDataset, naming_dataset
from bagwise.workflows.study.store import Outcome, Store, pack


def make_plan(
    entries: Mapping[str, Learner],
    settings: Settings,
    sizes: Sequence[int] = (),
    metrics: Mapping[str, Wanted] | None = None,
) -> Plan:
    """A plan without data sets. By default it has the one size and metric of the settings."""
    sizes = list(sizes or [settings.members])
    metrics = metrics or {settings.metric: settings.metric}
    learners = [name for name, entry in entries.items() if not is_as_is(entry)]
    methods = [
        Method(name, name, *each.shape) for name, each in entries.items() if hasattr(each, "shape")
    ]
    methods += [each for name in learners for each in methods_of_learner(name, sizes)]
    scorers = [name for name, each in metrics.items() if each not in ALL_METRICS]
    origin = provenance(entries, bool(scorers))
    return Plan(settings, methods, learners, sizes, list(metrics), scorers, [], origin)


def compute_study(
    plan: Plan,
    tables: Mapping[str, Table],
    entries: Mapping[str, Learner],
    repeats: Mapping[str, int],
    out: PathLike,
    *,
    metrics: Mapping[str, Sequence[Metric]] | None = None,
    findings: Mapping[str, CheckedDataset] | None = None,
    save_predictions: bool = False,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> CellCounts:
    """Make this the folder's study, and compute the cells that it lacks.

    `repeats`, `metrics` and `findings` are by data set. The tables are taken as they are. All data
    sets finish a repeat before the next begins.
    """
    if not tables:
        raise InputError("A study needs at least one data set.")
    threads, keys = thread_count(n_jobs), {name: entry_key(e) for name, e in entries.items()}
    repeats = {name: 1 if splitter_for(t).in_order else repeats[name] for name, t in tables.items()}
    if (cells := sum(repeats.values()) * plan.cells_per_repeat) > MOST_CELLS:
        raise InputError(
            f"The study has {cells:,} cells, past the limit of {MOST_CELLS:,}. Use fewer repeats."
        )
    fits = {}
    for name, table in tables.items():
        with naming_dataset(name):
            _check_folds(table, plan.settings)
            own = metrics[name] if metrics else table_metrics({m: m for m in plan.metrics}, table)
            whole = findings[name].whole if findings else table
            fits[name] = plan_fits(table, whole, entries, keys, plan, own)
    with ExitStack() as stack:
        stack.callback(cached_fold.cache_clear)
        store = stack.enter_context(open_store(out, write=True))
        datasets = [
            _register(store, name, table, repeats[name], fits[name], plan.settings)
            for name, table in tables.items()
        ]
        if findings:
            datasets = [_with_findings(each, findings[each.name].checked) for each in datasets]
        plan = replace(plan, datasets=datasets)
        is_changed = _save_plan(plan, store)
        pending = PendingCells(plan, fits, store)
        saves = save_predictions and pending.cells
        predictions = stack.enter_context(open_predictions(out)) if saves else None
        libraries = library_versions(entries, bool(plan.scorers))
        work = Workload(pending.jobs(predictions), pending.cells, pending.seconds, libraries)
        if pending.cells and scheduler is None:
            compile_ahead(entries.values(), [t.schema for t in tables.values()], threads, progress)
        tally = run_workload(store, work, threads, scheduler, progress, predictions)
        tally.reused = plan.cells - pending.cells
    if (is_changed or tally.computed) and (Path(out) / "report.html").exists():
        warn(f"The report and scores.csv in '{out}' are now out of date. Run `bagwise report`.")
    return tally


def _check_folds(table: Table, settings: Settings) -> None:
    check_learnable(table)
    splitter = splitter_for(table)
    folds = splitter.assign(table, settings.folds, settings.seed)
    if (found := int(folds.max()) + 1) < settings.folds:
        raise InputError(
            f"Its times give only {counted(found, 'period')} to test on, and not {settings.folds}. "
            "Use fewer folds, or --in-order if the rows are sorted."
        )
    if not all(splitter.trains(table, folds, fold).any() for fold in range(found)):
        raise InputError("A fold has no rows to train on. Use either --group or the order of time.")


def _register(
    store: Store,
    name: str,
    table: Table,
    repeats: int,
    fits: Sequence[PlannedFit],
    settings: Settings,
) -> Dataset:
    """Save the classes and folds that a data set's analysis will need, and describe it."""
    splitter = splitter_for(table)
    labels = {"y": compact(table.y)} | ({} if table.weights is None else {"weights": table.weights})
    shared = [labels] + [
        {"folds": compact(splitter.assign(table, settings.folds, settings.seed, repeat))}
        for repeat in range(repeats)
    ]
    keys = [digest(place, type(splitter).__name__, arrays) for place, arrays in enumerate(shared)]
    found = zip(keys, shared, store.has(keys), strict=True)
    store.add([Outcome(key, pack(arrays)) for key, arrays, is_saved in found if not is_saved])

    models: dict[str, list[str]] = {}
    for cell in (cell for fit in fits for cell in fit.cells):
        models.setdefault(cell.metric.name, []).append(cell.key)
    classes = table.schema.classes
    facts: dict[str, Any] = {
        "weighted": table.weights is not None,
        "grouped": table.groups is not None,
        "from_file": table.source is None,
        "options": {cell.metric.name: cell.metric.named_options(classes) for cell in fits[0].cells},
    }
    n_classes = int((table.class_totals() > 0).sum()) if classes else 0
    shape = table.n_rows, table.schema.n_columns, n_classes
    return Dataset(name, *shape, keys[0], keys[1:], models, splitter.in_order, facts)


def _with_findings(dataset: Dataset, checked: Checked) -> Dataset:
    _, ignored, used, found = checked
    dependence = found.finding if found != used else ""
    return replace(
        dataset, ignored=ignored, has_copies=used.kind == "copies", dependence=dependence
    )


def _save_plan(plan: Plan, store: Store) -> bool:
    """Warn of surprises, and return whether the folder held another study."""
    first_named: dict[str, str] = {}
    for dataset in plan.datasets:
        first = first_named.setdefault(dataset.models[plan.metrics[0]][0], dataset.name)
        if first != dataset.name:
            warn(f"{first!r} and {dataset.name!r} hold the same data, which will count twice.")
    saved = store.note("plan")
    earlier = plan if saved is None else Plan.from_json(saved)
    dropped = [name for name in earlier.entries if name not in plan.entries]
    dropped += sorted({e.name for e in earlier.datasets} - {e.name for e in plan.datasets})
    if dropped:
        warn(
            f"The folder's study no longer includes {quoted(dropped)}. "
            "The cells are kept, and come back when they are named again."
        )
    inputs = sorted({*earlier.provenance.inputs, *plan.provenance.inputs})
    store.set_note("plan", asdict(plan.with_provenance(inputs=inputs)))
    return earlier != plan
