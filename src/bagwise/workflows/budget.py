"""Limits on a model's file, flash and time for one row, and measuring a model against them."""

import math
import pickle
import time
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from bagwise.ensemble.model import Ensemble
from bagwise.export import compact_c
from bagwise.model_file.file import can_save, model_bytes
from bagwise.quantities import parse_bytes, parse_seconds
from bagwise.table.table import Table

_ROWS_TIMED = 7
_TIMINGS = 3
_FLASH_OF_CODE, _FLASH_A_LEAF = 1_000, 6


class Footprint(NamedTuple):
    """The bytes of a model's file, its seconds for one encoded row, and its flash if measured."""

    size: float
    latency: float
    flash: float = 0.0

    def toward(self, other: Self, part: float) -> "Footprint":
        """Extrapolate linearly, but never downward: more members cannot cost less."""
        return Footprint(*(a + part * max(0.0, b - a) for a, b in zip(self, other, strict=True)))

    def times(self, factors: Iterable[float]) -> "Footprint":
        return Footprint(*(own * factor for own, factor in zip(self, factors, strict=True)))


class Budget(NamedTuple):
    max_size: float = math.inf
    max_latency: float = math.inf
    max_flash: float = math.inf

    @property
    def limits_flash(self) -> bool:
        return math.isfinite(self.max_flash)

    def usage(self, footprint: Footprint) -> float:
        """The largest share of a limit that is used."""
        return max(used / limit for used, limit in zip(footprint, self, strict=True))

    def allows(self, footprint: Footprint) -> bool:
        return self.usage(footprint) <= 1


NO_BUDGET: Budget = Budget()


def parse_budget(max_size: Any, max_latency: Any, max_flash: Any = None) -> Budget:
    """Take bytes and seconds as numbers, or as text with a unit."""
    return Budget(
        parse_bytes("size", max_size),
        parse_seconds("latency", max_latency),
        parse_bytes("flash", max_flash),
    )


def shallow_tree(max_flash: float, members: int) -> str:
    """The name of a regression tree of which about so many members fit in the flash."""
    leaves = max(2, (max_flash - _FLASH_OF_CODE) / (members * _FLASH_A_LEAF))
    return f"tree(max_depth={int(math.log2(leaves))})"


def measure(ensemble: Ensemble, table: Table, with_flash: bool) -> Footprint:
    """The latency is the median of a few rows' best times, which a busy machine barely moves."""
    step = max(1, table.n_rows // _ROWS_TIMED)
    rows = [table.take(slice(row, row + 1)) for row in range(0, step * _ROWS_TIMED, step)]
    times = sorted(min(_timed(ensemble, row) for _ in range(_TIMINGS)) for row in rows)
    flash = compact_c.footprint(ensemble).flash if with_flash else 0
    return Footprint(_bytes(ensemble), times[len(times) // 2], flash)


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
