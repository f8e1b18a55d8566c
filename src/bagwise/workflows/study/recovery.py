"""Verifying a study's database, and copying what is intact of a damaged or an older one."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from bagwise.errors import InputError
from bagwise.workflows.study import format_1
from bagwise.workflows.study.pages import rows_in_pages
from bagwise.workflows.study.store import (
    APPLICATION,
    FORMAT,
    TABLES,
    Row,
    Store,
    batches,
    checksum,
    error_code,
    table_sql,
)

# Faults of the machine or of another program, which say nothing about the file's content.
_NOT_DAMAGE = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "LOCKED", "CANTOPEN", "PERM", "READONLY", "IOERR", "FULL")
}


def sound_format(store: Store, path: Path) -> int | None:
    """The format of a database that passes every check: 0 if it is empty, and None if it fails."""
    try:
        return store.transact(lambda connection: _sound_format(connection, path))
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        if error_code(error) in _NOT_DAMAGE:
            raise
        return None


def migrated(old: Store) -> Store:
    """A temporary copy, in the present format, of a database of format 1 that SQLite can read."""
    copy = _temporary(damaged=False)

    def read(connection: sqlite3.Connection) -> None:
        rows = (row for table in TABLES for row in connection.execute(f"SELECT * FROM {table}"))
        _copy_format_1(rows, copy)

    old.transact(read)
    return copy


def salvaged(path: Path) -> Store:
    """A temporary database with every row of a damaged file that passes its checks."""
    copy = _temporary(damaged=True)
    if not _copy(_verified(rows_in_pages(path)), copy):
        _copy_format_1(rows_in_pages(path), copy)
    return copy


def is_empty(store: Store) -> bool:
    return not any(store.query(f"SELECT 1 FROM {table} LIMIT 1") for table in TABLES)


def _sound_format(connection: sqlite3.Connection, path: Path) -> int | None:
    connection.execute("BEGIN")
    [(application,)] = connection.execute("PRAGMA application_id")
    [(version,)] = connection.execute("PRAGMA user_version")
    if application == APPLICATION and version > FORMAT:
        raise InputError(
            f"'{path}' has format {version}, and this bagwise reads up to format {FORMAT}. Upgrade "
            "bagwise. If no later one wrote it, that number is damaged: reset it in SQLite with "
            f"`PRAGMA user_version = {FORMAT}`."
        )
    schema = connection.execute("SELECT type, name, tbl_name, sql FROM sqlite_master").fetchall()
    if not schema and not application:
        return 0
    expected: set[Row] = {("table", name, name, table_sql(name, version)) for name in TABLES}
    expected |= {("index", f"sqlite_autoindex_{name}_1", name, None) for name in TABLES}
    if application != APPLICATION or version < 1 or not expected <= set(schema):
        return None
    if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        return None
    for table in TABLES:
        for row in connection.execute(f"SELECT * FROM {table}"):
            if version > 1 and not (_is_typed(table, row[:-1]) and _matches(table, row)):
                return None
    return version


def _is_typed(table: str, values: Row) -> bool:
    """A checksum does not tell text from the same bytes."""
    return tuple(map(type, values)) == ((str, bytes, float) if table == "results" else (str, str))


def _matches(table: str, row: Row) -> bool:
    return checksum(table, row[:-1]) == row[-1]


def _verified(rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    for row in rows:
        if len(row) == 4 and isinstance(row[2], int):  # SQLite stores 2.0 as 2.
            row = (*row[:2], float(row[2]), row[3])
        for table in TABLES:
            if _is_typed(table, row[:-1]) and _matches(table, row):
                yield table, row[:-1]


def _copy_format_1(rows: Iterable[Row], copy: Store) -> None:
    def readable() -> Iterator[tuple[str, Row]]:
        for row in rows:
            if found := format_1.parsed(row):
                yield found
            else:
                copy.damaged = True

    _copy(readable(), copy)
    copy.damaged |= format_1.drop_inconsistent(copy)


def _copy(rows: Iterable[tuple[str, Row]], copy: Store) -> bool:
    """Whether there were any."""
    for some in batches(rows):
        copy.write(**{table: [row for name, row in some if name == table] for table in TABLES})
    return not is_empty(copy)


def _temporary(*, damaged: bool) -> Store:
    store = Store("", damaged=damaged)  # SQLite keeps it in memory, or past a size in a file.
    store.create_tables()
    return store
