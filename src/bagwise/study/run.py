"""From tables and learners to a plan, its jobs, and their results in a folder."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from bagwise import __version__
from bagwise.analysis.metrics import METRICS
from bagwise.ensemble.schemes import Recipe, make_recipe, single_recipe
from bagwise.errors import InputError, check_choice, check_whole, quoted, warn
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.study.cell import CELL_VERSION, cached_fold, compact, run_cell
from bagwise.study.jobs import Job
from bagwise.study.keys import digest, learner_key, table_key
from bagwise.study.plan import METHODS, MOST_CELLS, Dataset, Plan, Settings
from bagwise.study.runner import Tally, run_jobs
from bagwise.study.store import Outcome, Store, open_store, pack
from bagwise.table.folds import assign_folds
from bagwise.table.limits import check_learnable
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress, thread_count

_SECONDS_PER_CELL = 5e-4  # Drawing and scoring, which a learner's own estimate leaves out.


class _Model(NamedTuple):
    """A learner and method on one data set."""

    learner: str
    method: int
    table: Table
    recipe: Recipe
    members: int
    seconds: float


def compute_study(
    tables: Mapping[str, Table],
    learners: Mapping[str, Learner],
    settings: Settings,
    repeats: Mapping[str, int],
    out: PathLike,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Tally:
    """Make this the folder's study, and compute the cells that it lacks.

    `repeats` gives each data set's number. All data sets finish a repeat before the next begins.
    """
    _check(tables, learners, settings, repeats)
    threads = thread_count(n_jobs)
    learner_keys = {name: learner_key(learner) for name, learner in learners.items()}
    models = {name: _models(table, learners, settings) for name, table in tables.items()}
    with open_store(out, write=True) as store:
        datasets = [
            _register(store, name, table, repeats[name], models[name], learner_keys, settings)
            for name, table in tables.items()
        ]
        plan = Plan(settings, list(learners), datasets, __version__)
        is_changed = store.note("plan") != plan.to_json()
        _warn_of_surprises(plan, store)
        store.set_note("plan", plan.to_json())
        try:
            tally = run_jobs(
                store,
                lambda: _jobs(plan, models),
                n_jobs=threads,
                scheduler=scheduler,
                progress=progress,
            )
        finally:
            cached_fold.cache_clear()
    if (is_changed or tally.computed) and (Path(out) / "scores.csv").exists():
        warn(f"The report and scores.csv in '{out}' are now out of date. Run `bagwise report`.")
    return tally


def _check(
    tables: Mapping[str, Table],
    learners: Mapping[str, Learner],
    settings: Settings,
    repeats: Mapping[str, int],
) -> None:
    check_whole("members", settings.members)
    check_choice("metric", settings.metric, METRICS)
    if not tables:
        raise InputError("A study needs at least one data set.")
    cells = sum(repeats.values()) * settings.folds * len(learners) * len(METHODS)
    if cells > MOST_CELLS:
        raise InputError(
            f"The study has {cells:,} cells, past the limit of {MOST_CELLS:,}. Use fewer repeats."
        )
    for name, table in tables.items():
        try:
            check_learnable(table)
            assign_folds(table, settings.folds, settings.seed)
        except InputError as error:
            raise InputError(f"Data set {name!r}: {error}") from error


def _models(table: Table, learners: Mapping[str, Learner], settings: Settings) -> list[_Model]:
    """The costly ones come first, so that cheap ones fill the threads' last moments."""
    encoded = table if table.source is None else replace(table, source=None)
    tested = table.n_rows // settings.folds
    models = []
    for name, learner in learners.items():
        cost = learner.cost(table.schema, table.n_rows - tested)
        bag = make_recipe(learner, table.schema, settings.scheme, settings.combine)
        seen = encoded if registered_name(learner) else table
        for method, (recipe, size) in enumerate(
            [(single_recipe(learner), 1), (bag, settings.members)]
        ):
            seconds = _SECONDS_PER_CELL + size * (cost.fit + tested * cost.predict)
            models.append(_Model(name, method, seen, recipe, size, seconds))
    return sorted(models, key=lambda model: -model.seconds)


def _register(
    store: Store,
    name: str,
    table: Table,
    repeats: int,
    models: list[_Model],
    learner_keys: Mapping[str, str],
    settings: Settings,
) -> Dataset:
    """Work out a data set's keys, and save the classes and folds that its analysis will need."""
    labels = {"y": compact(table.y)} | ({} if table.weights is None else {"weights": table.weights})
    shared = [labels] + [
        {"folds": compact(assign_folds(table, settings.folds, settings.seed, repeat))}
        for repeat in range(repeats)
    ]
    keys = [digest(place, arrays) for place, arrays in enumerate(shared)]
    pairs = zip(keys, shared, strict=True)
    store.add([Outcome(key, pack(arrays)) for key, arrays in pairs if key not in store])

    table_keys = {each: table_key(each) for each in {model.table for model in models}}
    model_keys = {learner: [""] * len(METHODS) for learner in learner_keys}
    for model in models:
        model_keys[model.learner][model.method] = digest(
            CELL_VERSION,
            table_keys[model.table],
            learner_keys[model.learner],
            [METHODS[model.method], model.members, model.recipe.scheme, model.recipe.combine],
            [settings.metric, settings.seed],
        )
    classes = int((table.class_totals() > 0).sum())
    shape = table.n_rows, table.schema.n_columns, classes
    return Dataset(name, *shape, keys[0], keys[1:], model_keys)


def _jobs(plan: Plan, models: Mapping[str, list[_Model]]) -> Iterator[Job]:
    for repeat in range(max(dataset.repeats for dataset in plan.datasets)):
        datasets = [dataset for dataset in plan.datasets if repeat < dataset.repeats]
        for dataset, fold in product(datasets, range(plan.settings.folds)):
            for model in models[dataset.name]:
                key = dataset.cell_key(model.learner, model.method, repeat, fold)
                arguments = (model.recipe, model.members, plan.settings, repeat, fold)
                yield Job(key, model.table, run_cell, arguments, model.seconds)


def _warn_of_surprises(plan: Plan, store: Store) -> None:
    first_named: dict[str, str] = {}
    for dataset in plan.datasets:
        first = first_named.setdefault(dataset.models[plan.learners[0]][0], dataset.name)
        if first != dataset.name:
            warn(f"{first!r} and {dataset.name!r} hold the same data, which will count twice.")
    if (saved := store.note("plan")) is None:
        return
    earlier = Plan.from_json(saved)
    dropped = [name for name in earlier.learners if name not in plan.learners]
    dropped += sorted(
        {each.name for each in earlier.datasets} - {each.name for each in plan.datasets}
    )
    if dropped:
        warn(
            f"The folder's study no longer includes {quoted(dropped)}. "
            "The cells are kept, and come back when they are named again."
        )
