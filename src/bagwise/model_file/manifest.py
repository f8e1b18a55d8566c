"""A model's schema and recipe as JSON, and back from untrusted JSON.

Every key is spelled out here, so that renaming a field elsewhere cannot change the format.
"""

import math
from dataclasses import fields, replace
from types import NoneType
from typing import Any

from bagwise import __version__
from bagwise.analysis.metrics import Scoring, metric_named
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import Sampling
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.members import require
from bagwise.learners.registry import TWELVE, native_learner, registered_name
from bagwise.learners.resolve import stored_settings
from bagwise.table.limits import MAX_CATEGORIES, MAX_CLASSES
from bagwise.table.schema import Column, Label, Schema

_FORMAT_1_LEARNERS = (*TWELVE, "tree")


def format_version(recipe: Recipe) -> int:
    """The oldest format that holds the model, so that older releases open what they can."""
    learner = recipe.learner
    since = [
        each.metadata.get("since", 1)
        for each in fields(learner)
        if each.name in stored_settings(learner)
    ]
    return max([1 if registered_name(learner) in _FORMAT_1_LEARNERS else 2, *since])


def make_manifest(schema: Schema, recipe: Recipe) -> dict[str, Any]:
    learner, sampling = recipe.learner, recipe.sampling
    return {
        "written_by": f"bagwise {__version__}",
        "columns": [
            {
                "name": column.name,
                "categories": column.categories,
                "is_date": column.is_date,
                "always_blank": column.always_blank,
            }
            for column in schema.columns
        ],
        "named": schema.named,
        "missing": schema.missing,
        "target": schema.target,
        "classes": schema.classes,
        "learner": registered_name(learner),
        "settings": stored_settings(learner),
        "sampling": {
            "max_samples": sampling.max_samples,
            "bootstrap": bool(sampling.bootstrap),
            "max_features": sampling.max_features,
            "bootstrap_features": bool(sampling.bootstrap_features),
        },
        "scheme": recipe.scheme,
        "combine": recipe.combine,
    }


def scoring_entry(ensemble: Ensemble) -> dict[str, Any]:
    """Optional in every format, and absent where the decision rule already tells the metric."""
    metric, costs, positive = ensemble.metric.scoring
    if ensemble.metric == replace(ensemble, scoring=None).metric:
        return {}
    return {"scoring": {"metric": metric, "costs": costs, "positive": positive}}


def read_scoring(manifest: dict[str, Any], n_classes: int) -> Scoring | None:
    if "scoring" not in manifest:
        return None
    entry = _entry(manifest, "scoring", dict)
    costs, positive = (
        _entry(entry, "costs", list, NoneType),
        _entry(entry, "positive", int, NoneType),
    )
    if costs is not None:
        costs = tuple(map(float, costs))
        require(
            len(costs) == n_classes and all(0 < c < math.inf for c in costs),
            "'costs' are impossible",
        )
    require(positive is None or 0 <= positive < n_classes, "'positive' is no class")
    return metric_named(entry["metric"], costs, positive).scoring


def read_schema(manifest: dict[str, Any]) -> Schema:
    columns = tuple(
        Column(
            _entry(column, "name", str),
            None if column["categories"] is None else _labels(column, "categories", MAX_CATEGORIES),
            is_date=_entry(column, "is_date", bool),
            always_blank=_entry(column, "always_blank", bool),
        )
        for column in _entry(manifest, "columns", list)
    )
    require(
        0 < len(columns) == len({each.name for each in columns}), "its columns are not distinct"
    )
    return Schema(
        columns,
        _labels(manifest, "classes", MAX_CLASSES),
        target=_entry(manifest, "target", str),
        named=_entry(manifest, "named", bool),
        missing=tuple(map(str, _entry(manifest, "missing", list))),
    )


def read_recipe(manifest: dict[str, Any]) -> Recipe:
    settings = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in _entry(manifest, "settings", dict).items()
    }
    sampling = _entry(manifest, "sampling", dict)
    return Recipe(
        native_learner(_entry(manifest, "learner", str), **settings),
        Sampling(
            max_samples=_entry(sampling, "max_samples", int, float, NoneType),
            bootstrap=_entry(sampling, "bootstrap", bool),
            max_features=_entry(sampling, "max_features", int, float, NoneType),
            bootstrap_features=_entry(sampling, "bootstrap_features", bool),
        ),
        scheme=manifest["scheme"],
        combine=manifest["combine"],
    )


def _entry(record: dict[str, Any], key: str, *types: type) -> Any:
    require(isinstance(record[key], types), f"{key!r} has the wrong type")
    return record[key]


def _labels(record: dict[str, Any], key: str, limit: int) -> tuple[Label, ...]:
    labels = tuple(_entry(record, key, list))
    require(all(isinstance(each, Label) for each in labels), f"{key!r} are not text or numbers")
    require(0 < len(labels) <= limit, f"there are no {key} or too many")
    return labels
