"""Opening a study's folder: one writer at a time, and never a database that has not been verified.

The intact rows of a damaged or an older database are copied, and upgraded on the way. A reader
works on the copy and leaves the folder as it is. A writer puts the copy in the file's place.
"""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bagwise.errors import InputError, warn
from bagwise.files import PathLike, check_outputs, replacing
from bagwise.workflows.study.store import (
    APPLICATION,
    FORMAT,
    TABLES,
    Row,
    Store,
    batches,
    checksum,
    error_code,
)
from bagwise.workflows.study.upgrade import upgraded_row

DATABASE = "study.sqlite"
PREDICTIONS = "predictions.sqlite"
SET_ASIDE = "study.sqlite.damaged"

# Faults of the machine or of another program, which say nothing about the file's content.
_NOT_DAMAGE = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "LOCKED", "CANTOPEN", "PERM", "READONLY", "IOERR", "FULL")
}


@contextmanager
def open_store(folder: PathLike, *, write: bool = False) -> Iterator[Store]:
    """Open a folder's database. With `write`, create it if need be and shut out other writers."""
    path = Path(folder) / DATABASE
    if write and path.parent.is_file():
        raise InputError(f"'{folder}' is a file. A study needs a folder.")
    if not write and not path.is_file():
        raise _no_study(path)
    with _explaining_errors(path, write), ExitStack() as stack:
        if write:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_sole_writer(path.parent))
            for unfinished in path.parent.glob(".bagwise-*.sqlite*"):  # From a killed repair.
                unfinished.unlink()
        store = stack.enter_context(closing(_opened(path, write)))
        if store.damaged and write:
            warn(
                f"'{path}' was damaged, and is set aside as {SET_ASIDE}. "
                "Its intact cells are kept, and the rest are computed again."
            )
        elif store.damaged:
            warn(
                f"'{path}' is damaged, and only what is intact has been read. "
                "The command that made the study repairs it."
            )
        yield store


@contextmanager
def open_predictions(folder: PathLike) -> Iterator[Store]:
    """For the folder's writer. Nothing else depends on this database, so it may lose any row."""
    path = Path(folder) / PREDICTIONS
    with _explaining_errors(path, write=True):
        store = _opened(path, write=True)
        store.query("PRAGMA synchronous = OFF")
    with closing(store):
        yield store


def check_inputs_are_kept(outputs: Sequence[PathLike], inputs: Sequence[str], folder: Path) -> None:
    """`inputs` are relative to the folder."""
    kept = [folder.resolve() / each for each in (*inputs, DATABASE, PREDICTIONS)]
    for output in filter(lambda each: Path(each).is_file(), outputs):
        if any(each.exists() and each.samefile(output) for each in kept):
            raise InputError(
                f"Writing '{output}' would replace an input of the study. Move that file first."
            )
    check_outputs(outputs, [])


def _opened(path: Path, write: bool) -> Store:
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(path)))
        store.connection.text_factory = lambda text: text.decode(errors="replace")
        version = FORMAT
        with _noting_damage(store):
            version = _format_of(store, path)
            if not version and not write:
                raise _no_study(path)
            if not version:
                store.create_tables()
                version = FORMAT
            begin = "BEGIN EXCLUSIVE" if write else "BEGIN"  # A writer finds any lock at once.
            store.damaged = not store.transact(lambda each: _is_sound(each, begin, version))
        if version == FORMAT and not store.damaged:
            stack.pop_all()
            store.connection.text_factory = str
            return store
        copy = _intact_copy(store, version)
    if not write:
        return copy
    if copy.damaged and path.name == DATABASE:
        shutil.copyfile(path, path.with_name(SET_ASIDE))
    with closing(copy), replacing(path) as scratch, closing(sqlite3.connect(scratch)) as target:
        copy.connection.backup(target)
    return Store(path, damaged=copy.damaged)


def _format_of(store: Store, path: Path) -> int:
    """0 for an empty database."""
    [(application,)] = store.query("PRAGMA application_id")
    [(version,)] = store.query("PRAGMA user_version")
    if application != APPLICATION and store.query("SELECT 1 FROM sqlite_master"):
        raise InputError(f"'{path}' is another program's database. Choose another folder.")
    if version > FORMAT:
        raise InputError(
            f"'{path}' has format {version}, and this bagwise reads up to format {FORMAT}. "
            "Upgrade bagwise."
        )
    return version


def _is_sound(connection: sqlite3.Connection, begin: str, version: int) -> bool:
    connection.execute(begin)
    is_consistent = connection.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)]
    return is_consistent and all(all(_rows(connection, table, version)) for table in TABLES)


def _rows(connection: sqlite3.Connection, table: str, version: int) -> Iterator[Row | None]:
    """Each row's values, or None where they fail their checksum. Format 1 has no checksums."""
    columns = [each.split()[0] for each in TABLES[table].split(",")]
    columns.append("checksum" if version > 1 else "NULL")
    types = (str, bytes, float) if table == "results" else (str, str)
    for row in connection.execute(f"SELECT {', '.join(columns)} FROM {table}"):
        values = row[:-1]
        is_typed = tuple(map(type, values)) == types
        yield values if is_typed and (version == 1 or checksum(table, values) == row[-1]) else None


def _intact_copy(store: Store, version: int) -> Store:
    copy = Store("", damaged=store.damaged)  # SQLite keeps it in memory, or past a size in a file.
    copy.create_tables()
    for table in TABLES:
        with _noting_damage(copy):
            for rows in batches(_rows(store.connection, table, version)):
                if version < FORMAT:
                    rows = [row and upgraded_row(table, row) for row in rows]
                copy.damaged |= not all(rows)
                copy.write(**{table: [row for row in rows if row]})
    return copy


@contextmanager
def _noting_damage(store: Store) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        if error_code(error) in _NOT_DAMAGE:
            raise
        store.damaged = True


@contextmanager
def _explaining_errors(path: Path, write: bool) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error_code(error) == sqlite3.SQLITE_BUSY:
            cause = "another program has it locked. Close that, such as a database viewer."
        elif isinstance(error, sqlite3.OperationalError):
            cause = f"{error}. Is the disk full or read-only?"
        else:
            cause = f"it was damaged while in use ({error})."
        safe = " What was saved is safe, and the same command resumes from there." * write
        raise InputError(
            f"Cannot {'write' if write else 'read'} '{path}': {cause}{safe}"
        ) from error


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    """Hold SQLite's lock on an empty file, which the system lifts however the process ends."""
    with closing(sqlite3.connect(folder / ".lock", timeout=0.2)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error_code(error) != sqlite3.SQLITE_BUSY:
                raise
            raise InputError(
                f"Another run is writing to '{folder}'. Wait for it, or choose another folder."
            ) from error
        yield


def _no_study(path: Path) -> InputError:
    return InputError(
        f"There is no study in '{path.parent}'. Start one with `bagwise study DATA --out FOLDER`."
    )
