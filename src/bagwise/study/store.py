"""The database in a study's folder: results by key, failures, and notes such as the plan.

Every later release must read format 1, which docs/compare-learners.md describes. It uses SQLite's
rollback journal, which leaves one file and, unlike the write-ahead log, needs no shared memory.
"""

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bagwise.arrays import Array
from bagwise.errors import InputError
from bagwise.files import PathLike

FORMAT = 1
DATABASE = "study.sqlite"

_APPLICATION = int.from_bytes(b"BagW")
_SECONDS_TO_WAIT = 60  # For a report that is reading, or a run that is writing.
_ROWS_PER_STATEMENT = 256
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE results (key TEXT PRIMARY KEY, arrays BLOB NOT NULL, seconds REAL NOT NULL);
    CREATE TABLE failures (key TEXT PRIMARY KEY, error TEXT NOT NULL);
    CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""

Arrays = dict[str, Array]


class Outcome(NamedTuple):
    """What became of a job: its packed arrays, or else its error."""

    key: str
    arrays: bytes | None
    error: str = ""
    seconds: float = 0.0


class Store:
    """An open database. Only one thread at a time may use it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def __contains__(self, key: str) -> bool:
        return self._first("SELECT 1 FROM results WHERE key = ?", key) is not None

    def get(self, key: str) -> Arrays | None:
        """A finished job's arrays, which are read-only."""
        packed = self._first("SELECT arrays FROM results WHERE key = ?", key)
        return None if packed is None else unpack(packed)

    def error(self, key: str) -> str | None:
        """Why a job without a result failed when it was last tried."""
        return self._first("SELECT error FROM failures WHERE key = ?", key)

    def add(self, outcomes: Sequence[Outcome]) -> None:
        """Write all of the outcomes, or none."""
        results = [(key, arrays, seconds) for key, arrays, _, seconds in outcomes if arrays]
        failures = [(key, error) for key, arrays, error, _ in outcomes if not arrays]
        with self._connection:
            self._replace("results", results)
            self._replace("failures", failures)

    def note(self, name: str) -> Any:
        text = self._first("SELECT json FROM notes WHERE name = ?", name)
        return None if text is None else json.loads(text)

    def set_note(self, name: str, value: Any) -> None:
        with self._connection:
            self._replace("notes", [(name, json.dumps(value, default=np.generic.item))])

    def _replace(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        # Many rows a statement: each statement gives up the GIL, and must queue to get it back.
        for start in range(0, len(rows), _ROWS_PER_STATEMENT):
            some = rows[start : start + _ROWS_PER_STATEMENT]
            places = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            values = [value for row in some for value in row]
            self._connection.execute(f"REPLACE INTO {table} VALUES {places}", values)

    def _first(self, query: str, parameter: str) -> Any:
        rows = self._connection.execute(query, (parameter,)).fetchall()
        return rows[0][0] if rows else None


@contextmanager
def open_store(folder: PathLike, *, write: bool = False) -> Iterator[Store]:
    """Open a folder's database. With `write`, create it if need be and shut out other writers."""
    path = Path(folder) / DATABASE
    if write and path.parent.is_file():
        raise InputError(f"'{folder}' is a file. A study needs a folder.")
    if not write and not path.is_file():
        raise _no_study(path)
    try:
        with ExitStack() as stack:
            if write:
                path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(_sole_writer(path.parent))
            connection = sqlite3.connect(
                path, _SECONDS_TO_WAIT, check_same_thread=False, cached_statements=8
            )
            stack.enter_context(closing(connection))
            _check_format(connection, path, write)
            yield Store(connection)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot {'write' if write else 'read'} '{path}': {error}. Is the disk full or "
            "read-only? What was saved is safe, and the same command resumes from there."
        ) from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"'{path}' is damaged, or is not a study: {error}.") from error


def pack(arrays: Arrays) -> bytes:
    """A line of JSON with each array's type and shape, then their bytes in that order."""
    plain = {name: np.asarray(each) for name, each in arrays.items()}
    header = {name: (each.dtype.str, each.shape) for name, each in plain.items()}
    line = json.dumps(header, separators=(",", ":")).encode() + b"\n"
    return line + b"".join(each.tobytes() for each in plain.values())


def unpack(packed: bytes) -> Arrays:
    offset = packed.index(b"\n") + 1
    arrays = {}
    for name, (dtype, shape) in json.loads(packed[:offset]).items():
        arrays[name] = np.frombuffer(packed, dtype, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    """Hold SQLite's lock on an empty file, which the system lifts however the process ends."""
    with closing(sqlite3.connect(folder / ".lock", timeout=0.2)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InputError(
                f"Another run is writing to '{folder}'. Wait for it, or choose another folder."
            ) from error
        yield


def _check_format(connection: sqlite3.Connection, path: Path, write: bool) -> None:
    if not connection.execute("SELECT name FROM sqlite_master").fetchall():
        if not write:
            raise _no_study(path)
        connection.executescript(_SCHEMA)
    [(application,)] = connection.execute("PRAGMA application_id")
    [(version,)] = connection.execute("PRAGMA user_version")
    if application != _APPLICATION:
        raise InputError(f"'{path}' is another program's database. Choose another folder.")
    if version > FORMAT:
        raise InputError(
            f"'{path}' has format {version}, and this bagwise reads up to format {FORMAT}. "
            "Upgrade bagwise."
        )


def _no_study(path: Path) -> InputError:
    return InputError(
        f"There is no study in '{path.parent}'. Start one with `bagwise study DATA --out FOLDER`."
    )
