"""Limits on a model's bytes and on its time for one row, and measuring a model against them."""

import math
import pickle
import re
import time
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple, Self

from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.model_file.file import can_save, model_bytes
from bagwise.table.table import Table

_BYTES = {"": 1, "b": 1, "k": 1e3, "kb": 1e3, "mb": 1e6, "gb": 1e9}
_BYTES |= {"kib": 2**10, "mib": 2**20, "gib": 2**30}
_SECONDS = {"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0}
_QUANTITY = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\S*)\s*")
_ROWS_TIMED = 7
_TIMINGS = 3


class Footprint(NamedTuple):
    """The bytes of a model's file, and its seconds for one encoded row."""

    size: float
    latency: float

    def toward(self, other: Self, part: float) -> "Footprint":
        """Go on in a straight line, never downward: more members cannot cost less."""
        return Footprint(*(a + part * max(0.0, b - a) for a, b in zip(self, other, strict=True)))

    def times(self, size: float, latency: float) -> "Footprint":
        return Footprint(self.size * size, self.latency * latency)


class Budget(NamedTuple):
    max_size: float = math.inf
    max_latency: float = math.inf

    def usage(self, footprint: Footprint) -> float:
        """The largest share of a limit that is used."""
        return max(footprint.size / self.max_size, footprint.latency / self.max_latency)

    def allows(self, footprint: Footprint) -> bool:
        return self.usage(footprint) <= 1


def parse_budget(max_size: Any, max_latency: Any) -> Budget:
    """Take bytes and seconds as numbers, or as text with a unit."""
    return Budget(
        _quantity("size", max_size, _BYTES, "200kB or 1.5MB"),
        _quantity("latency", max_latency, _SECONDS, "50us or 2ms"),
    )


def measure(ensemble: Ensemble, table: Table) -> Footprint:
    """The latency is the median of a few rows' best times, which a busy machine barely moves."""
    step = max(1, table.n_rows // _ROWS_TIMED)
    rows = [table.take(slice(row, row + 1)) for row in range(0, step * _ROWS_TIMED, step)]
    times = sorted(min(_timed(ensemble, row) for _ in range(_TIMINGS)) for row in rows)
    return Footprint(_bytes(ensemble), times[len(times) // 2])


def _timed(ensemble: Ensemble, row: Table) -> float:
    started = time.perf_counter()
    ensemble.predict(row)
    return time.perf_counter() - started


def _bytes(ensemble: Ensemble) -> int:
    if can_save(ensemble.recipe.learner):
        return model_bytes(ensemble)
    sink = _ByteCounter()
    _CodelessPickler(sink).dump(ensemble.members)
    return sink.size


class _ByteCounter:
    size = 0

    def write(self, data: bytes) -> None:
        self.size += memoryview(data).nbytes


class _CodelessPickler(pickle.Pickler):
    """Pickles an estimator without its code, so that lambdas and local classes do no harm."""

    def persistent_id(self, obj: Any) -> str | None:
        return getattr(obj, "__qualname__", None) if callable(obj) else None


def _quantity(what: str, wanted: Any, units: Mapping[str, float], example: str) -> float:
    if wanted is None:
        return math.inf
    amount = float(wanted) if isinstance(wanted, Real) else math.nan
    if isinstance(wanted, str) and (found := _QUANTITY.fullmatch(wanted.casefold())):
        amount = float(found[1]) * units.get(found[2], math.nan)
    if not amount > 0:
        raise InputError(
            f"The largest {what} must be a positive number with a unit, such as {example}, "
            f"not {wanted!r}."
        )
    return amount
