"""Where the table lies among the rows that a person saved: its header, first row and last."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

import numpy as np

from bagwise.errors import InputError, note, quoted, warn
from bagwise.readers import orange
from bagwise.readers.header import Row, guess_header
from bagwise.readers.source import Block, OpenedFile
from bagwise.table.column_types import is_value
from bagwise.table.numbers import is_number
from bagwise.table.spelling import as_text, tidy

SAMPLE_ROWS = 200
MAX_COLUMNS = 200_000
_MOST_ROWS_SEARCHED = 100_000
_SAMPLE_FIELDS = 20_000
_FEWEST_SAMPLE_ROWS = 12
_FRACTION = re.compile(r"-?[0-9]*[.,]0*+[0-9]+")
_UNTIDY = re.compile("[^!-~]")
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean)( rank)?:?", re.IGNORECASE)


@dataclass
class Layout:
    """`start` is the number of the first `unit`, line or row, that can hold data.

    `header` holds the header's words, unless a row of data could be made of the same.
    `roles` are what the header says of the columns, as fields of an OpenedFile.
    """

    names: list[str]
    start: int
    unit: str
    header: list[str]
    roles: dict[str, Any]
    _has_repeated: bool = False

    def source(
        self, blocks: Callable[[Collection[str]], Iterator[Block]], **more: Any
    ) -> OpenedFile:
        return OpenedFile(
            self.names, lambda as_typed: _without_total(blocks(as_typed)), **self.roles, **more
        )

    def is_header(self, number: int, fields: Iterable[object]) -> bool:
        """Whether a row repeats the header, as where files were joined. It is then reported."""
        words = _words(fields)
        if number < self.start or not words or sorted(words) != sorted(self.header):
            return False
        where = f"{self.unit.title()} {number} repeats the header"
        if words != self.header:
            raise InputError(
                f"{where} in another order. Give both parts the same order of columns."
            )
        if not self._has_repeated:
            note(f"{where}, so skipped it and any others like it.")
        self._has_repeated = True
        return True


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The table is past the limit of {MAX_COLUMNS:,} columns.")


def take_sample(rows: Iterator[Row], header: int | None) -> list[Row]:
    """The first rows that are not empty, tidied, from the header on if that is known."""
    sample: list[Row] = []
    for number, fields in islice(rows, (header or 0) + _MOST_ROWS_SEARCHED):
        check_width(len(fields))
        tidied = list(map(tidy, fields)) if _UNTIDY.search("".join(fields)) else fields
        if any(tidied) and number >= (header or 0):
            sample.append(Row(number, tidied))
        enough = len(sample) * len(fields) >= _SAMPLE_FIELDS and len(sample) >= _FEWEST_SAMPLE_ROWS
        if enough or len(sample) == SAMPLE_ROWS:
            break
    return sample


def find_layout(sample: list[Row], header: int | None, unit: str) -> Layout:
    """`header` is the header's number if the user gave it, and `unit` is "line" or "row"."""
    declarations = [] if header == 0 else orange.find_header(sample)
    names: list[str] | None
    if declarations and header in (None, declarations[0].number):
        names, start = declarations[0].fields, declarations[-1].number + 1
    elif header is None:
        names, start = guess_header(sample, unit)
    elif header == 0:
        names, start = None, sample[0].number
    elif sample[0].number == header:
        names, start = sample[0].fields, header + 1
    else:
        raise InputError(f"--header names {unit} {header}, which is empty.")
    body = [row.fields for row in sample if row.number >= start]
    if names is None:
        names = [""] * Counter(map(len, body)).most_common(1)[0][0]
    words = _words(names) if _is_unlike_data(names, body) else []
    has_row_names = _has_row_names(names, list(takewhile(lambda fields: fields != names, body)))
    names = [""] * has_row_names + names
    rows = [names, *(fields[: len(names)] for fields in body)]
    width = max(at + 1 for fields in rows for at, field in enumerate(fields) if field)
    unnamed = {at: f"column_{at + 1}" for at in range(width) if not names[at]}
    named = unique_names([name or unnamed[at] for at, name in enumerate(names[:width])])
    roles = {"unnamed": {named[at] for at in unnamed}, "ignored": (named[0],) * has_row_names}
    if declarations and start > declarations[-1].number:
        roles |= orange.read_roles(named, *(row.fields for row in declarations[1:]))
    elif prefixes := orange.find_prefixes(named):
        roles |= orange.read_roles(named, *prefixes)
    return Layout(named, start, unit, words, roles)


def unique_names(names: list[str]) -> list[str]:
    taken, seen, unique = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        new = name
        while seen[name] > 1 and (new := f"{name}_{seen[name]}") in taken:
            seen[name] += 1
        taken.add(new)
        unique.append(new)
    renamed = [new for name, new in zip(names, unique, strict=True) if new != name]
    if renamed:
        note(f"Some columns have the same name. The later ones are now called {quoted(renamed)}.")
    return unique


def _without_total(blocks: Iterator[Block]) -> Iterator[Block]:
    """Drop a last row that sums up the others."""
    last = next(blocks, None)
    if last is None:
        return
    for block in blocks:
        yield last
        last = block
    filled = [(tidy(as_text(values[-1])), values) for values in last.columns.values()]
    (label, values), *others = [each for each in filled if each[0]] or filled
    is_total = _TOTAL.fullmatch(label) and np.count_nonzero(values == values[-1]) == 1
    if is_total and all(is_number(text) for text, _ in others):
        note(f"Left out {last.index.name} {last.index[-1]}, which begins with {label!r}.")
        last = last.take(slice(-1))
    if len(last.index):
        yield last


def _words(fields: Iterable[object]) -> list[str]:
    return [word for each in fields if (word := tidy(as_text(each)).lower())]


def _is_unlike_data(names: list[str], body: list[list[str]]) -> bool:
    """Whether a repeat of the header can be told from data: some name is not in its column."""
    others = [fields for fields in body if fields != names]
    numbered = len(names) > 2 and names == [str(at) for at in range(len(names))]
    return any(
        name
        and (numbered or not is_value(name))
        and all(fields[at : at + 1] != [name] for fields in others)
        for at, name in enumerate(names)
    )


def _has_row_names(names: list[str], body: list[list[str]]) -> bool:
    """Whether each row starts with a name of its own that has no header, as R writes them."""
    firsts = {fields[0] for fields in body if fields[0] and not _FRACTION.fullmatch(fields[0])}
    n_names = max((at + 1 for at, name in enumerate(names) if name), default=0)
    longer = [len(fields) for fields in body if any(fields[n_names : n_names + 1])]
    if not (n_names and names[0]) or len(firsts) < len(body) or 2 * len(longer) <= len(body):
        return False
    if min(longer) == len(names) + 1:
        note("The header is one cell short, so took the first cell of each row as the row's name.")
    elif min(longer) == len(names):  # A spreadsheet pads the header, and so hides the difference.
        warn(
            f"Column {n_names + 1} has no name. If the names are shifted because each row starts "
            "with its own name, as R writes them, put an empty cell at the start of the header."
        )
    return min(longer) == len(names) + 1
