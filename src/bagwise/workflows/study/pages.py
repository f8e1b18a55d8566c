"""Reading rows straight from the pages of an SQLite file that SQLite itself cannot read.

One wrong byte in the file's header or in an index makes SQLite give up on rows that are intact, and
Python's sqlite3 lacks its recovery extension. So this trusts nothing above a page: it takes each
one for a leaf of a table, and yields whatever parses as a row. The caller verifies them.

A leaf has 8 bytes of header, and then a 2-byte pointer to each row. A row is its length, its number
and its record, whose end may continue in a chain of pages. https://www.sqlite.org/fileformat.html
"""

import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

from bagwise.workflows.study.store import PAGE_SIZE, Row

_TABLE_LEAF = 13
_MOST_LOCAL = PAGE_SIZE - 35
_LEAST_LOCAL = (PAGE_SIZE - 12) * 32 // 255 - 23
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_REAL, _ZERO, _ONE, _FIRST_BLOB = 7, 8, 9, 12


def rows_in_pages(path: Path) -> Iterator[Row]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for start in range(PAGE_SIZE, len(content), PAGE_SIZE):  # The first page lists the tables.
            yield from _rows_in_page(content, content[start : start + PAGE_SIZE])


def _rows_in_page(content: mmap.mmap, page: bytes) -> Iterator[Row]:
    """The page's type or count may be wrong, so go on until two pointers in a row lead nowhere."""
    counted = int.from_bytes(page[3:5]) if page[0] == _TABLE_LEAF else 0
    misses = 0
    for number, at in enumerate(range(8, len(page), 2)):
        try:
            row = _values(_record(content, page, int.from_bytes(page[at : at + 2])))
        except (ValueError, IndexError, struct.error):
            misses += 1
            if misses >= 2 and number >= counted:
                return
        else:
            misses = 0
            yield row


def _record(content: mmap.mmap, page: bytes, at: int) -> bytes:
    length, at = _varint(page, at)
    _, at = _varint(page, at)
    if length <= _MOST_LOCAL:
        return page[at : at + length]
    if length > len(content):
        raise ValueError
    local = _LEAST_LOCAL + (length - _LEAST_LOCAL) % (PAGE_SIZE - 4)
    local = local if local <= _MOST_LOCAL else _LEAST_LOCAL
    record, link = bytearray(page[at : at + local]), page[at + local : at + local + 4]
    while len(record) < length:
        start = (int.from_bytes(link) - 1) * PAGE_SIZE
        if not 0 < start < len(content) - 4:
            raise ValueError
        link = content[start : start + 4]
        record += content[start + 4 : start + PAGE_SIZE]
    return bytes(record[:length])


def _values(record: bytes) -> Row:
    """A record starts with the length of its header, and a type for each value."""
    header, at = _varint(record, 0)
    start, values = header, list[object]()
    while at < header:
        kind, at = _varint(record, at)
        size = 8 if kind == _REAL else _INTEGER_BYTES.get(kind, max(0, (kind - _FIRST_BLOB) // 2))
        raw, start = record[start : start + size], start + size
        if kind >= _FIRST_BLOB:
            values.append(raw.decode() if kind % 2 else raw)
        elif kind == _REAL:
            values.append(struct.unpack(">d", raw)[0])
        elif kind in (_ZERO, _ONE) or kind in _INTEGER_BYTES:
            values.append(int.from_bytes(raw, signed=True) + (kind == _ONE))
        else:
            raise ValueError
    if start != len(record) or not values:
        raise ValueError
    return tuple(values)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, while the eighth is set. Returns the number and where the next starts."""
    number = 0
    for end in range(at, at + 8):
        number = number << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return number, end + 1
    raise ValueError
