"""Saving and loading an ensemble. Loading runs no code of the file's, and checks every array."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from bagwise.arrays import Array, Floats
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.files import PathLike, replacing
from bagwise.learners.members import require, require_array
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.learners.resolve import learner_name
from bagwise.model_file.container import pack, unpack
from bagwise.model_file.manifest import (
    format_version,
    make_manifest,
    read_recipe,
    read_schema,
    read_scoring,
    scoring_entry,
)

_MEMBERS = "members/"
# What JSON of the wrong form, or arrays of the wrong shape, can raise on their way to a check.
_FAULTS = (ValueError, LookupError, TypeError, ArithmeticError, RecursionError, zlib.error)


def can_save(learner: Learner) -> bool:
    return registered_name(learner) is not None


def check_savable(learner: Learner) -> None:
    if not can_save(learner):
        raise InputError(
            f"{learner_name(None, learner)} is not one of bagwise's own learners, and a model file "
            "holds arrays only, never code. Fit it in Python with bagwise.BaggingClassifier, and "
            "save that with pickle or skops."
        )


def write_model(ensemble: Ensemble, path: PathLike) -> None:
    pieces = _packed(ensemble)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(pieces)


def model_bytes(ensemble: Ensemble) -> int:
    """The size of the file that `write_model` would write."""
    return sum(map(len, _packed(ensemble)))


def read_model(path: PathLike) -> Ensemble:
    try:
        manifest, arrays = unpack(path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model '{path}': {error.strerror}.") from error
    except _FAULTS as fault:
        raise _invalid(path, fault) from fault
    try:
        return _rebuild(manifest, arrays)
    except _FAULTS as fault:
        raise _invalid(path, fault) from fault


def _packed(ensemble: Ensemble) -> Iterator[bytes]:
    check_savable(ensemble.recipe.learner)
    arrays = {_MEMBERS + name: each for name, each in ensemble.members.to_arrays().items()}
    weights = {"member_weights": ensemble.member_weights, "class_weights": ensemble.class_weights}
    arrays |= {name: each for name, each in weights.items() if each is not None}
    return pack(
        make_manifest(ensemble.schema, ensemble.recipe) | scoring_entry(ensemble),
        arrays,
        format_version(ensemble.recipe),
    )


def _rebuild(manifest: dict[str, Any], arrays: dict[str, Array]) -> Ensemble:
    schema, recipe = read_schema(manifest), read_recipe(manifest)
    own = {str(name).removeprefix(_MEMBERS): each for name, each in arrays.items()}
    members = recipe.learner.members_type.from_arrays(own, schema)
    return Ensemble(
        schema,
        recipe,
        members,
        member_weights=_weights(arrays, "member_weights", len(members)),
        class_weights=_weights(arrays, "class_weights", schema.n_classes),
        scoring=read_scoring(manifest, schema.n_classes),
    )


def _weights(arrays: dict[str, Array], name: str, length: int) -> Floats | None:
    weights = arrays.get(name)
    if weights is not None:
        require_array(name, weights, np.float64, (length,))
        require((weights >= 0).all() and 0 < weights.sum() < np.inf, f"{name!r} are not weights")
    return weights


def _invalid(path: PathLike, fault: Exception) -> InputError:
    cause = f"{fault} is absent or unknown" if isinstance(fault, KeyError) else str(fault)
    return InputError(
        f"'{path}' is not a valid model ({cause.rstrip('.')}). If a newer bagwise wrote it, "
        "upgrade; otherwise save the model anew."
    )
