"""Fitted members as plain arrays, which makes slicing, joining and saving them generic."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from bagwise.analysis.combine import add_members
from bagwise.arrays import Array, Floats, Indices
from bagwise.errors import InputError
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.tasks import stop_if_abandoned
from bagwise.upgrade import upgraded

if os.environ.get("NUMBA_DISABLE_JIT", "").strip("0 "):  # Every learner imports this module.
    raise InputError("bagwise's kernels only run compiled. Unset the variable NUMBA_DISABLE_JIT.")

_MAX_PROBABILITIES = 2_000_000  # Held at once, whatever the number of members.


class Ragged(NamedTuple):
    """One array per member, of varying length: member i has values[starts[i]:starts[i + 1]]."""

    values: Array
    starts: Indices

    @staticmethod
    def of(parts: Sequence[Array]) -> "Ragged":
        starts = np.cumsum([0, *map(len, parts)], dtype=np.intp)
        return Ragged(np.concatenate(parts), starts)

    @staticmethod
    def concat(parts: Sequence["Ragged"]) -> "Ragged":
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        return Ragged(np.concatenate([part.values for part in parts]), np.cumsum(lengths))

    def part(self, member: int) -> Array:
        return self.values[self.starts[member] : self.starts[member + 1]]


@dataclass(frozen=True, eq=False)
class Members(ABC):
    """A batch of fitted models that predicts without its learner.

    A subclass declares its arrays as fields. Each has one entry per member, along its first axis
    or as a Ragged, unless it is named in `shared`. Indices in them are local to the member.
    """

    shared: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def proba(self, table: Table) -> Floats:
        """Class probabilities or predicted numbers, shaped (members, rows, outputs)."""

    @abstractmethod
    def check(self, schema: Schema) -> None:
        """Raise ValueError unless every dtype, shape and index is safe to hand to a kernel."""

    @abstractmethod
    def describe(self, member: int, schema: Schema) -> str:
        """One member as readable text, in the user's column and value names."""

    def __len__(self) -> int:
        return _length(next(iter(self._own().values())))

    def __getstate__(self) -> dict[str, Any]:
        return self._fields()  # Without the caches that a prediction leaves.

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = upgraded(type(self), state)
        # joblib can unpickle arrays as read-only, for which every kernel would compile again.
        for name in (declared.name for declared in fields(self)):
            each = state[name]
            vars(self)[name] = (
                Ragged(*map(_writable, each)) if isinstance(each, Ragged) else _writable(each)
            )

    def proba_blocks(self, table: Table) -> Iterator[tuple[slice, Floats]]:
        """Yield `proba` in blocks of rows, so that memory does not grow with the members."""
        step = max(1, _MAX_PROBABILITIES // (len(self) * table.schema.n_outputs))
        for start in range(0, table.n_rows, step):
            stop_if_abandoned()
            rows = slice(start, min(start + step, table.n_rows))
            yield rows, self.proba(table if step >= table.n_rows else table.take(rows))

    def total(self, table: Table, weights: Floats, vote: bool) -> Floats:
        """The weighted sum of the members' probabilities or votes, shaped (rows, classes).

        A subclass may fuse this into one kernel, provided that it adds in member order.
        """
        total = np.zeros((table.n_rows, table.schema.n_outputs))
        for rows, proba in self.proba_blocks(table):
            add_members(total[rows], proba, weights, vote)
        return total

    def take(self, index: Sequence[int] | Array) -> Self:
        """The members at these positions, in this order."""
        chosen = np.asarray(index, dtype=np.intp)
        own = {
            name: Ragged.of([each.part(i) for i in chosen])
            if isinstance(each, Ragged)
            else each[chosen]
            for name, each in self._own().items()
        }
        return type(self)(**(self._fields() | own))

    @classmethod
    def stacked(cls, members: Iterable[Sequence[Any]]) -> Self:
        """Join single members, each given as its part of every field, in the fields' order."""
        parts = zip(fields(cls), zip(*members, strict=True), strict=True)
        return cls(*(Ragged.of(p) if f.type is Ragged else np.array(p) for f, p in parts))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        """Join batches that were fitted on the same table."""
        if len(parts) == 1:
            return parts[0]
        own = {
            name: (Ragged.concat if isinstance(each, Ragged) else np.concatenate)(
                [getattr(part, name) for part in parts]
            )
            for name, each in parts[0]._own().items()
        }
        return cls(**(parts[0]._fields() | own))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.to_arrays().values())

    def to_arrays(self) -> dict[str, Array]:
        arrays = {}
        for name, each in self._fields().items():
            if isinstance(each, Ragged):
                arrays[name], arrays[f"{name}.starts"] = each
            else:
                arrays[name] = each
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], schema: Schema) -> Self:
        """Rebuild members from untrusted arrays, or raise ValueError."""
        found: dict[str, Any] = {}
        for declared in fields(cls):
            name = declared.name
            if name not in arrays:
                require("before" in declared.metadata, f"the array {name!r} is absent")
                continue
            found[name] = _writable(arrays[name])
            require(name in cls.shared or found[name].ndim > 0, f"{name!r} has no member axis")
            if declared.type in (Ragged, "Ragged"):
                found[name] = _checked_ragged(name, found[name], arrays.get(f"{name}.starts"))
        members = cls(**upgraded(cls, found))
        lengths = {_length(each) for each in members._own().values()}
        require(len(lengths) == 1 and len(members) > 0, "the arrays disagree on the members")
        members.check(schema)
        return members

    def _parts(self, member: int) -> tuple[Any, ...]:
        """One member's part of each Ragged field."""
        return tuple(each.part(member) for each in self._own().values() if isinstance(each, Ragged))

    def _fields(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _own(self) -> dict[str, Any]:
        return {name: each for name, each in self._fields().items() if name not in self.shared}


def require(condition: object, fault: str) -> None:
    """Raise ValueError unless the condition holds. For use in `Members.check`."""
    if not condition:
        raise ValueError(fault)


def require_array(name: str, array: Array, dtype: type, shape: tuple[int | None, ...]) -> None:
    """Require a dtype and a shape, in which None stands for any length."""
    fits = array.ndim == len(shape) and all(
        expected in (None, length) for expected, length in zip(shape, array.shape, strict=True)
    )
    require(array.dtype == dtype and fits, f"{name!r} has the wrong type or shape")


def require_below(name: str, indices: Array, limit: Array | int) -> None:
    require(((indices >= 0) & (indices < limit)).all(), f"{name!r} holds an index out of range")


def require_logs(name: str, logs: Array) -> None:
    """Require logarithms of probabilities, whose sums can then never overflow."""
    require(((logs > -1e4) & (logs <= 0)).all(), f"{name!r} holds an impossible probability")


def _writable(array: Array) -> Array:
    return np.require(np.asarray(array), requirements=["C", "W", "A"])


def _length(each: Array | Ragged) -> int:
    return len(each.starts) - 1 if isinstance(each, Ragged) else len(each)


def _checked_ragged(name: str, values: Array, starts: Array | None) -> Ragged:
    if starts is None:
        raise ValueError(f"the starts of {name!r} are absent")
    require_array(f"{name}.starts", starts, np.intp, (None,))
    in_order = len(starts) > 1 and starts[0] == 0 and (starts[1:] >= starts[:-1]).all()
    require(in_order and starts[-1] == len(values), f"the starts of {name!r} are out of range")
    return Ragged(values, _writable(starts))
