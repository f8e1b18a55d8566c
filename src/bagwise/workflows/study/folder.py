"""Opening a study's folder: one writer at a time, and never a database that has not been verified.

A database that is damaged, or of an older format, is copied row by row. A reader works on the copy
and leaves the folder as it is. A writer puts the copy in the file's place.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bagwise.errors import InputError, warn
from bagwise.files import PathLike, replacing
from bagwise.workflows.study.recovery import is_empty, migrated, salvaged, sound_format
from bagwise.workflows.study.store import FORMAT, Store, error_code

DATABASE = "study.sqlite"
PREDICTIONS = "predictions.sqlite"

_SQLITE_HEADER = b"SQLite format 3\0"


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
            warn(f"'{path}' was damaged. What was intact is kept, and the rest is computed again.")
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


def _opened(path: Path, write: bool) -> Store:
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store(path)))
        version = sound_format(store, path)
        if version == 0:
            if not write:
                raise _no_study(path)
            store.create_tables()
        if version in (0, FORMAT) and not (write and _is_marked_read_only(store, path)):
            stack.pop_all()
            return store
        copy = migrated(store) if version == 1 else salvaged(path)
    with ExitStack() as stack:
        stack.enter_context(closing(copy))
        if copy.damaged and is_empty(copy) and path.name == DATABASE:
            raise _not_ours(path)
        if not write:
            stack.pop_all()
            return copy
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as connection:
            copy.connection.backup(connection)
    return Store(path, damaged=copy.damaged)


def _is_marked_read_only(store: Store, path: Path) -> bool:
    """By a byte of its header, which the integrity check leaves out. This also finds any lock."""
    try:
        store.transact(
            lambda each: each.executescript("BEGIN EXCLUSIVE; DELETE FROM notes WHERE 0")
        )
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_READONLY or not os.access(path, os.W_OK):
            raise
        return True
    return False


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


def _not_ours(path: Path) -> InputError:
    with path.open("rb") as file:
        is_database = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    what = (
        "is another program's database, or damaged"
        if is_database
        else "is damaged, or is not a study"
    )
    return InputError(f"'{path}' {what}: no result was found in it. Choose another folder.")


def _no_study(path: Path) -> InputError:
    return InputError(
        f"There is no study in '{path.parent}'. Start one with `bagwise study DATA --out FOLDER`."
    )
