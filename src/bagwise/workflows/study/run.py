"""From tables and entries to a plan, its jobs, and their results in a folder."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from bagwise import __version__
from bagwise.errors import InputError, quoted, warn
from bagwise.files import PathLike
from bagwise.learners.compiling.ahead import compile_ahead
from bagwise.learners.protocol import Learner
from bagwise.table.folds import assign_folds
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress, thread_count
from bagwise.workflows.study.cell import cached_fold, compact
from bagwise.workflows.study.fits import Fit, entry_key, is_method, model_keys, plan_fits
from bagwise.workflows.study.folder import open_predictions, open_store
from bagwise.workflows.study.keys import digest
from bagwise.workflows.study.lacking import Lacking
from bagwise.workflows.study.metrics import StudyMetric, named_metrics, table_metrics
from bagwise.workflows.study.plan import MOST_CELLS, Dataset, Plan, Settings
from bagwise.workflows.study.provenance import library_versions, provenance
from bagwise.workflows.study.runner import Tally, Workload, run_workload
from bagwise.workflows.study.sources import naming_dataset
from bagwise.workflows.study.store import Outcome, Store, pack


def compute_study(
    tables: Mapping[str, Table],
    entries: Mapping[str, Learner],
    settings: Settings,
    repeats: Mapping[str, int],
    out: PathLike,
    *,
    sizes: Sequence[int] = (),
    metrics: Mapping[str, Mapping[str, StudyMetric]] | None = None,
    inputs: Iterable[PathLike] = (),
    tests: Mapping[str, str | None] | None = None,
    save_predictions: bool = False,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Tally:
    """Make this the folder's study, and compute the cells that it lacks.

    `repeats` and `metrics` are by data set. All data sets finish a repeat before the next begins.
    Without `sizes` and `metrics`, the study has the one of each that the settings give.
    """
    if not tables:
        raise InputError("A study needs at least one data set.")
    for name, table in tables.items():
        with naming_dataset(name):
            check_learnable(table)
            assign_folds(table, settings.folds, settings.seed)
    threads, sizes = thread_count(n_jobs), list(sizes or [settings.members])
    metrics = metrics or {
        name: table_metrics(named_metrics(settings.metric), table) for name, table in tables.items()
    }
    named = next(iter(metrics.values()))
    scorers = [name for name, metric in named.items() if metric.scorer]
    methods = [name for name, entry in entries.items() if is_method(entry)]
    learners = [name for name in entries if name not in methods]
    origin = replace(provenance(entries, bool(scorers), inputs, out), tests=tests or {})
    plan = Plan(settings, learners, [], __version__, methods, sizes, list(named), scorers, origin)
    if (cells := sum(repeats.values()) * plan.cells_per_repeat) > MOST_CELLS:
        raise InputError(
            f"The study has {cells:,} cells, past the limit of {MOST_CELLS:,}. Use fewer repeats."
        )
    keys = {name: entry_key(entry) for name, entry in entries.items()}
    fits = {
        name: plan_fits(table, entries, keys, settings, sizes, [*metrics[name].values()])
        for name, table in tables.items()
    }
    with ExitStack() as stack:
        stack.callback(cached_fold.cache_clear)
        store = stack.enter_context(open_store(out, write=True))
        datasets = [
            _register(store, name, table, repeats[name], fits[name], metrics[name], settings)
            for name, table in tables.items()
        ]
        plan = replace(plan, datasets=datasets)
        is_changed = _save_plan(plan, store)
        lacking = Lacking(plan, fits, store)
        saves = save_predictions and lacking.cells
        predictions = stack.enter_context(open_predictions(out)) if saves else None
        libraries = library_versions(entries, bool(scorers))
        work = Workload(lacking.jobs(predictions), lacking.cells, lacking.seconds, libraries)
        if lacking.cells and scheduler is None:
            compile_ahead(entries.values(), [t.schema for t in tables.values()], threads, progress)
        tally = run_workload(store, work, threads, scheduler, progress, predictions)
        tally.reused = plan.cells - lacking.cells
    if (is_changed or tally.computed) and (Path(out) / "report.html").exists():
        warn(f"The report and scores.csv in '{out}' are now out of date. Run `bagwise report`.")
    return tally


def _register(
    store: Store,
    name: str,
    table: Table,
    repeats: int,
    fits: Sequence[Fit],
    metrics: Mapping[str, StudyMetric],
    settings: Settings,
) -> Dataset:
    """Save the classes and folds that a data set's analysis will need, and describe it."""
    labels = {"y": compact(table.y)} | ({} if table.weights is None else {"weights": table.weights})
    shared = [labels] + [
        {"folds": compact(assign_folds(table, settings.folds, settings.seed, repeat))}
        for repeat in range(repeats)
    ]
    keys = [digest(place, arrays) for place, arrays in enumerate(shared)]
    found = zip(keys, shared, store.has(keys), strict=True)
    store.add([Outcome(key, pack(arrays)) for key, arrays, is_saved in found if not is_saved])

    options = {key: e.metric.named_options(table.schema.classes) for key, e in metrics.items()}
    facts: dict[str, Any] = {
        "weighted": table.weights is not None,
        "grouped": table.groups is not None,
        "from_file": table.source is None,
        "options": options,
    }
    shape = table.n_rows, table.schema.n_columns, int((table.class_totals() > 0).sum())
    return Dataset(name, *shape, keys[0], keys[1:], model_keys(fits), facts)


def _save_plan(plan: Plan, store: Store) -> bool:
    """Warn of surprises, and return whether the folder held another study."""
    first_named: dict[str, str] = {}
    for dataset in plan.datasets:
        first = first_named.setdefault(dataset.models[plan.entries[0]][0], dataset.name)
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
    store.set_note(
        "plan", replace(plan, provenance=replace(plan.provenance, inputs=inputs)).to_json()
    )
    return earlier != plan
