"""All of a model but its arrays, as JSON, and back from untrusted JSON.

The keys are the fields of Ensemble and of the records in it, and their annotations are the checks.
So a new field is saved and loaded with no change here, and `upgraded` fills it for an older file.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from bagwise import __version__
from bagwise.ensemble.model import Ensemble
from bagwise.ensemble.sampling import Sampling
from bagwise.ensemble.schemes import Recipe
from bagwise.learners.members import require
from bagwise.learners.registry import learner_type, native_learner, registered_name
from bagwise.table.limits import MAX_CATEGORIES, MAX_CLASSES
from bagwise.table.scale import LEVELS
from bagwise.table.schema import Schema
from bagwise.upgrade import upgraded

_STORED_APART = {"schema", "recipe", "members", "member_weights", "class_weights"}
_annotations = cache(get_type_hints)


def make_manifest(ensemble: Ensemble) -> dict[str, Any]:
    learner = ensemble.recipe.learner
    rest = {name: getattr(ensemble, name) for name in _other_fields()}
    return {
        "written_by": f"bagwise {__version__}",
        **_as_json(ensemble.schema),
        **_as_json(ensemble.recipe),
        "learner": registered_name(learner),
        "settings": _as_json(learner),
        **_as_json(rest),
    }


def read_manifest(manifest: dict[str, Any]) -> dict[str, Any]:
    """The fields of Ensemble that a manifest holds."""
    schema = _read(Schema, {k: v for k, v in manifest.items() if k in _annotations(Schema)})
    require(0 < schema.n_columns == len(set(schema.names)), "its columns are not distinct")
    require(schema.n_classes <= MAX_CLASSES, "there are too many classes")
    widths = (len(each.categories) for each in schema.columns if each.categories is not None)
    require(all(0 < n <= MAX_CATEGORIES for n in widths), "there are no categories or too many")
    for each in schema.columns:
        sizes = (0, len(each.categories)) if each.categories else (len(LEVELS), 0)
        fits = not each.summary or tuple(map(len, each.summary[1:])) == sizes
        require(fits, "a column's summary does not fit it")

    name = _read(str, manifest["learner"])
    settings = _read(dict[str, Any], manifest["settings"])
    settings = {key: tuple(v) if isinstance(v, list) else v for key, v in settings.items()}
    learner = native_learner(name, **upgraded(learner_type(name), settings))
    sampling = _read(Sampling, manifest["sampling"])
    recipe = Recipe(learner, sampling, manifest["scheme"], manifest["combine"])
    recipe.check(schema)

    rest = {k: _read(kind, manifest[k], k) for k, kind in _other_fields().items() if k in manifest}
    if scoring := rest.get("scoring"):
        costs = [1.0] * schema.n_classes if scoring.costs is None else scoring.costs
        possible = len(costs) == schema.n_classes and all(0 < c < math.inf for c in costs)
        require(possible, "'costs' are impossible")
        require(scoring.positive in (None, *range(schema.n_classes)), "'positive' is no class")
    totals = rest.get("class_totals") or (1.0,) * schema.n_classes
    possible = len(totals) == schema.n_classes and all(0 <= n < math.inf for n in totals)
    require(possible, "'class_totals' are impossible")
    return {"schema": schema, "recipe": recipe, **rest}


def _other_fields() -> dict[str, Any]:
    return {
        name: kind for name, kind in _annotations(Ensemble).items() if name not in _STORED_APART
    }


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _as_json(each) for key, each in value.items()}
    return [_as_json(each) for each in value] if isinstance(value, tuple) else value


def _read(kind: Any, value: Any, key: str = "an entry") -> Any:
    """Turn JSON into the annotated type, or raise ValueError."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any or type(value) is kind or (origin is UnionType and type(value) in parts):
        return value
    if (kind is float and type(value) is int) or (kind is bool and value in (0, 1)):
        return value
    if origin is UnionType:
        for part in parts:
            with suppress(ValueError):
                return _read(part, value, key)
    elif origin is tuple and isinstance(value, list):
        parts = parts[:1] * len(value) if parts[-1] is ... else parts
        return tuple(_read(part, each, key) for part, each in zip(parts, value, strict=True))
    elif origin in (dict, Mapping) and isinstance(value, dict):
        return {name: _read(parts[1], each, name) for name, each in value.items()}
    elif (is_dataclass(kind) or hasattr(kind, "_fields")) and isinstance(value, dict):
        found = {name: _read(_annotations(kind)[name], each, name) for name, each in value.items()}
        record: Any = kind
        return record(**upgraded(kind, found) if is_dataclass(kind) else found)
    raise ValueError(f"{key!r} has the wrong type")
