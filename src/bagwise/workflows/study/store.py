"""A study's database: results by key, failures, and notes such as the plan.

Every later release must read its formats, which docs/study-folder.md describes. It uses SQLite's
rollback journal, which leaves one file and, unlike the write-ahead log, needs no shared memory.
"""

import json
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from xxhash import xxh3_64_intdigest

from bagwise.arrays import Array
from bagwise.files import PathLike

FORMAT = 3
APPLICATION = int.from_bytes(b"BagW")
# Each table also has a last column, the row's checksum.
TABLES = {
    "results": "key TEXT PRIMARY KEY, arrays BLOB NOT NULL, seconds REAL NOT NULL",
    "failures": "key TEXT PRIMARY KEY, error TEXT NOT NULL",
    "notes": "name TEXT PRIMARY KEY, json TEXT NOT NULL",
}

_SECONDS_TO_OPEN = 10
_SECONDS_TO_SAVE = 120  # A report holds a large study still while it verifies it.
_SECONDS_PER_ATTEMPT = 0.1  # Ctrl-C cannot interrupt SQLite's own wait.
_ROWS_PER_STATEMENT = 240

Arrays = dict[str, Array]
Row = tuple[Any, ...]
Value = TypeVar("Value")


class Outcome(NamedTuple):
    """What became of a cell: its packed arrays, or else its error."""

    key: str
    arrays: bytes | None
    error: str = ""
    seconds: float = 0.0
    is_prediction: bool = False  # It belongs in the database of predictions.


class Store:
    """An open database. `damaged` says that it holds what could be saved of a damaged file."""

    def __init__(self, path: PathLike, *, damaged: bool = False) -> None:
        self.damaged = damaged
        self.connection = sqlite3.connect(
            path, _SECONDS_PER_ATTEMPT, check_same_thread=False, cached_statements=8
        )
        self._lock = threading.Lock()

    def create_tables(self) -> None:
        tables = "".join(
            f"CREATE TABLE {name} ({columns}, checksum INTEGER NOT NULL);"
            for name, columns in TABLES.items()
        )
        script = (
            f"BEGIN; {tables}"
            f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; COMMIT"
        )
        self.transact(lambda connection: connection.executescript(script))

    def close(self) -> None:
        with self._lock:
            self.connection.close()

    def has(self, keys: Sequence[str]) -> list[bool]:
        found = self._select("key FROM results", keys)
        return [key in found for key in keys]

    def get(self, key: str) -> Arrays | None:
        """A finished job's arrays, which are read-only."""
        found = self.packed([key])
        return unpack(found[key][0]) if found else None

    def packed(self, keys: Sequence[str]) -> dict[str, Row]:
        """The packed arrays and the seconds of those keys that have a result."""
        return self._select("key, arrays, seconds FROM results", keys)

    def errors(self, keys: Sequence[str]) -> dict[str, str]:
        """Why jobs without a result failed when they were last tried."""
        return {key: row[0] for key, row in self._select("key, error FROM failures", keys).items()}

    def add(self, outcomes: Sequence[Outcome]) -> None:
        """Write all of the outcomes, or none."""
        results = [(e.key, e.arrays, float(e.seconds)) for e in outcomes if e.arrays]
        failures = [(e.key, e.error) for e in outcomes if not e.arrays]
        self.write(results=results, failures=failures)

    def note(self, name: str) -> Any:
        rows = self.query("SELECT json FROM notes WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else None

    def set_note(self, name: str, value: Any) -> None:
        self.write(notes=[(name, json.dumps(value, default=np.generic.item))])

    def write(self, **rows_by_table: Sequence[Row]) -> None:
        """Add or replace rows, each with its checksum, in one transaction."""

        def replace(connection: sqlite3.Connection) -> None:
            for table, rows in rows_by_table.items():
                # Many rows a statement: each statement gives up the GIL, and queues to get it back.
                for some in batches(rows):
                    values = [value for row in some for value in (*row, checksum(table, row))]
                    places = ", ".join([f"({_places(len(some[0]) + 1)})"] * len(some))
                    connection.execute(f"REPLACE INTO {table} VALUES {places}", values)

        self.transact(replace, _SECONDS_TO_SAVE)

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        return self.transact(lambda connection: connection.execute(sql, values).fetchall())

    def transact(
        self, work: Callable[[sqlite3.Connection], Value], seconds: float | None = None
    ) -> Value:
        """Do the work and commit it, trying again while another program has the file locked."""
        deadline = time.monotonic() + (seconds or _SECONDS_TO_OPEN)
        while True:
            try:
                with self._lock, self.connection:
                    return work(self.connection)
            except sqlite3.OperationalError as error:
                if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(_SECONDS_PER_ATTEMPT / 10)

    def _select(self, columns: str, keys: Sequence[str]) -> dict[str, Row]:
        return {
            row[0]: row[1:]
            for some in batches(keys)
            for row in self.query(f"SELECT {columns} WHERE key IN ({_places(len(some))})", some)
        }


def checksum(table: str, row: Row) -> int:
    parts = (each if isinstance(each, bytes) else str(each).encode() for each in (table, *row))
    return xxh3_64_intdigest(b"\0".join(parts)) >> 1  # SQLite's integers have a sign.


def error_code(error: Exception) -> int:
    """SQLite's primary result code, or 0 for an error that is not SQLite's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def pack(arrays: Arrays) -> bytes:
    """A line of JSON with each array's type and shape, then their bytes in that order."""
    plain = {name: np.asarray(each) for name, each in arrays.items()}
    header = _header(tuple((name, each.dtype, each.shape) for name, each in plain.items()))
    return b"".join([header, *(each.tobytes() for each in plain.values())])


def unpack(packed: bytes) -> Arrays:
    layout, length = _layout(packed[: packed.index(b"\n") + 1])
    if length != len(packed):
        raise ValueError("The arrays do not have the length that their header gives.")
    return {name: np.ndarray(shape, dtype, packed, start) for name, dtype, shape, start in layout}


def batches(items: Iterable[Value]) -> Iterable[list[Value]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, _ROWS_PER_STATEMENT)), [])


@lru_cache(maxsize=256)  # The cells of a data set have only a few layouts.
def _header(layout: tuple[Row, ...]) -> bytes:
    header = {name: (dtype.str, shape) for name, dtype, shape in layout}
    return json.dumps(header, separators=(",", ":")).encode() + b"\n"


@lru_cache(maxsize=256)
def _layout(header: bytes) -> tuple[list[Row], int]:
    layout, start = [], len(header)
    for name, (code, shape) in json.loads(header).items():
        if (dtype := np.dtype(code)).kind not in "biuf" or dtype.str != code:
            raise ValueError(f"{code!r} is no type of number.")
        layout.append((name, dtype, shape, start))
        start += dtype.itemsize * math.prod(shape)
    return layout, start


def _places(count: int) -> str:
    return ", ".join("?" * count)
