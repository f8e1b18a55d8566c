"""Saving and loading an ensemble. Loading runs no code of the file's, and checks every array."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from bagwise.arrays import Array
from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.files import PathLike, replacing
from bagwise.learners.members import require, require_array
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.learners.resolve import learner_name
from bagwise.model_file.container import pack, unpack
from bagwise.model_file.manifest import make_manifest, read_manifest
from bagwise.upgrade import upgraded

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
        try:
            return _rebuild(manifest, arrays)
        except InputError as fault:  # A setting's own check, whose message does not name the file.
            raise ValueError(fault) from fault
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the model '{path}': {error.strerror}.") from error
    except _FAULTS as fault:
        cause = f"{fault} is absent or unknown" if isinstance(fault, KeyError) else str(fault)
        raise InputError(
            f"'{path}' is not a valid model ({cause.rstrip('.')}). If a newer bagwise wrote it, "
            "upgrade; otherwise save the model anew."
        ) from fault


def _packed(ensemble: Ensemble) -> Iterator[bytes]:
    check_savable(ensemble.recipe.learner)
    arrays = {_MEMBERS + name: each for name, each in ensemble.members.to_arrays().items()}
    weights = {"member_weights": ensemble.member_weights, "class_weights": ensemble.class_weights}
    arrays |= {name: each for name, each in weights.items() if each is not None}
    return pack(make_manifest(ensemble), arrays)


def _rebuild(manifest: dict[str, Any], arrays: dict[str, Array]) -> Ensemble:
    found = read_manifest(manifest)
    schema = found["schema"]
    own = {str(name).removeprefix(_MEMBERS): each for name, each in arrays.items()}
    members = found["members"] = found["recipe"].learner.members_type.from_arrays(own, schema)
    for name, length in ("member_weights", len(members)), ("class_weights", schema.n_classes):
        if (weights := arrays.get(name)) is not None:
            require_array(name, weights, np.float64, (length,))
            require(weights.min() >= 0 and 0 < weights.sum() < np.inf, f"{name!r} are not weights")
            found[name] = weights
    ensemble = Ensemble(**upgraded(Ensemble, found))
    require(ensemble.metric.task == schema.task, "its metric is for another kind of target")
    return ensemble
