"""The rows of an ARFF or KEEL file.

A batch of plain dense rows goes through pandas' C parser. Any other batch (sparse rows, weights,
escapes, trailing comments), and any in which that parser meets a surprise, is read token by token,
which is also where every fault gets its message.
"""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from bagwise.arrays import Array
from bagwise.errors import InputError, counted, suggestion
from bagwise.readers.arff_dates import DatePattern
from bagwise.readers.arff_header import KEEL_MISSING, QUOTED, WORD, Attribute, read_header, unquote
from bagwise.readers.source import BLOCK_VALUES, EXACT_FLOATS, Block, OpenedFile
from bagwise.readers.text import TextFile
from bagwise.table.convert import Values, column_arrays
from bagwise.table.dates import convert_dates
from bagwise.table.labels import MISSING, UNSEEN
from bagwise.table.raw_column import RawColumn

_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%])*+")
_WEIGHT = re.compile(r"\{([^{}'\"]*)\}$")
_FIELD = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
# A sparse row's value ends at a comma, or before the next attribute number and its value.
_UNQUOTED = r"[^\s,]++(?:\s++(?![0-9]++\s++[^\s,])[^\s,]++)*+"
_ENTRY = re.compile(rf"[\s,]*+(?:([0-9]++)\s++({QUOTED}|{_UNQUOTED})|(.+))")

_Row = list[str | None]


def is_arff(file: TextFile) -> bool:
    lines = (line.lstrip() for line in file.head)
    first = next((line for line in lines if line and line[0] != "%"), "")
    return first.lower().startswith("@relation") or file.path.suffix.lower() == ".arff"


def open_arff(file: TextFile) -> OpenedFile:
    attributes, roles, data_line = read_header(file.lines())
    if any(
        each.kind == "string" or not repr((each.name, each.values)).isascii() for each in attributes
    ):
        file.note_encoding()  # Otherwise only comments depend on it.
    names = [attribute.name for attribute in attributes]
    inputs = roles.get("input") or names
    targets = roles.get("output") or [name for name in names if name not in inputs][::-1]
    used = set(inputs).difference(targets[1:]).union(targets[:1])
    return OpenedFile(
        names,
        lambda as_typed: _blocks(file, attributes, data_line),
        rows=file.n_lines - data_line,
        size=file.size,
        declared=True,
        target=next(iter(targets), None),
        ignored=tuple(name for name in names if name not in used) if targets else (),
    )


def _blocks(file: TextFile, attributes: list[Attribute], data_line: int) -> Iterator[Block]:
    seen, step = 0, max(1, BLOCK_VALUES // len(attributes))  # A sparse row hides many values.
    for batch in file.batches():
        lines = list(map(str.strip, batch))
        first = max(0, data_line - seen)
        rows = [row for row in range(first, len(lines)) if lines[row] and lines[row][0] != "%"]
        for start in range(0, len(rows), step):
            chosen = rows[start : start + step]
            index = pd.Index(np.array(chosen) + seen + 1, name="line")
            texts = [lines[row] for row in chosen]
            yield _read_plain(texts, index, attributes) or _read_tokens(texts, index, attributes)
        seen += len(lines)


def _read_plain(lines: list[str], index: pd.Index, attributes: list[Attribute]) -> Block | None:
    text = "\n".join(lines)
    if any(mark in text for mark in "{%\\") or ("'" in text and '"' in text):
        return None
    if any(attribute.kind == "string" for attribute in attributes):
        return None  # pandas would strip padding from strings, and no check would notice.
    quote = '"' if '"' in text else "'"
    if quote in text and f"{quote}?{quote}" in text:
        return None  # The parser does not tell a quoted ? from a missing value.
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            header=None,
            dtype={at: object for at, each in enumerate(attributes) if _is_text(each)},
            na_values=["?"],
            keep_default_na=False,
            quotechar=quote,
            skipinitialspace=True,
            low_memory=False,
            **EXACT_FLOATS,
        )
        columns = column_arrays(frame)
        if frame.shape != (len(lines), len(attributes)) or any(
            values.dtype.kind not in "if" and not _is_text(attribute)
            for attribute, values in zip(attributes, columns, strict=True)
        ):
            return None
        return Block(index, _typed(columns, index, attributes))
    except ValueError:
        return None


def _is_text(attribute: Attribute) -> bool:
    return attribute.kind != "numeric" and not attribute.is_numbered


def _read_tokens(lines: list[str], index: pd.Index, attributes: list[Attribute]) -> Block:
    omitted = [_omitted(attribute) for attribute in attributes]
    rows, weights = [], np.ones(len(lines))
    for position, (number, line) in enumerate(zip(index, lines, strict=True)):
        if "%" in line:
            line = _BEFORE_COMMENT.findall(line)[0].rstrip()
        if line.endswith("}") and (weight := _WEIGHT.search(line, 1)):
            weights[position] = _weight(weight[1], number)
            line = line[: weight.start()].rstrip().removesuffix(",").rstrip()
        if line.startswith("{"):
            rows.append(_sparse_row(line, number, omitted))
        else:
            rows.append(_dense_row(line, number, len(attributes)))
    return Block(index, _typed(np.array(rows, dtype=object).T, index, attributes), weights)


def _omitted(attribute: Attribute) -> str | None:
    """What a sparse row means by leaving a value out. WEKA stores it as the number 0."""
    if attribute.kind == "nominal":
        return attribute.values[0] if attribute.values else None
    return "0" if attribute.kind == "numeric" else None


def _weight(text: str, number: int) -> float:
    weight = float(pd.to_numeric(text, errors="coerce"))
    if not 0 <= weight < np.inf:
        raise InputError(f"Line {number}: the row weight {text!r} is not a number of 0 or more.")
    return weight


def _dense_row(line: str, number: int, width: int) -> _Row:
    tokens = _FIELD.findall(line) if "'" in line or '"' in line else line.split(",")
    if len(tokens) != width:
        words = WORD.findall(line)  # Spaces and tabs separate values too.
        if len(words) != width:
            raise InputError(
                f"Line {number} has {counted(len(tokens), 'value')}, "
                f"but the header declares {counted(width, 'attribute')}."
            )
        tokens = words
    return list(map(_value, tokens))


def _sparse_row(line: str, number: int, omitted: list[str | None]) -> _Row:
    if not line.endswith("}"):
        raise InputError(f"Line {number}: the sparse row has no closing brace.")
    row, given = omitted.copy(), set[int]()
    for position, token, stray in _ENTRY.findall(line[1:-1].strip(" \t,")):
        if stray or (at := int(position[:12])) >= len(row) or at in given:
            raise InputError(
                f"Line {number}: {(stray or f'{position} {token}')[:60]!r} is not a new attribute "
                f"number from 0 to {len(row) - 1} followed by its value."
            )
        given.add(at)
        row[at] = _value(token)
    return row


def _value(token: str) -> str | None:
    token = token.strip()
    return None if token in ("?", "") else unquote(token)


def _typed(
    columns: Iterable[Any], index: pd.Index, attributes: list[Attribute]
) -> dict[str, Values]:
    pairs = zip(attributes, columns, strict=True)
    return {each.name: _column(values, index, each) for each, values in pairs}


def _column(values: Array, index: pd.Index, attribute: Attribute) -> Values:
    if attribute.kind == "string":
        return values.copy()  # A view would keep every token of the block alive.
    if attribute.kind != "nominal" and values.dtype == object:
        values = np.where(values == KEEL_MISSING, np.array(None), values)
    if attribute.kind == "nominal":
        found, distinct = pd.factorize(values)
        codes = np.array([*(attribute.code_of.get(value, UNSEEN) for value in distinct), MISSING])
        if UNSEEN not in codes:
            small = codes.astype(np.min_scalar_type(-len(attribute.values) - 2))
            return pd.Categorical.from_codes(small[found], dtype=attribute.dtype, validate=False)
        row = int((codes[found] == UNSEEN).argmax())
        complaint = f"is not among the declared values. {suggestion(values[row], attribute.values)}"
    elif attribute.kind == "date":
        dates = _dates(values, attribute.dates)
        if not (lost := np.isnat(dates) & pd.notna(values)).any():
            return dates
        row, pattern = (
            int(lost.argmax()),
            attribute.dates.pattern if attribute.dates else "ISO 8601",
        )
        complaint = f"is not a date in the declared format ({pattern})."
    else:
        try:
            return values.astype(np.float64)
        except ValueError:
            row = int((pd.isna(pd.to_numeric(values, errors="coerce")) & pd.notna(values)).argmax())
            complaint = "is not a number. ARFF writes a missing value as ? with no quotes."
    raise RawColumn(attribute.name, values, index).error(row, complaint)


def _dates(texts: Array, pattern: DatePattern | None) -> Array:
    if pattern is None:
        return convert_dates(texts.tolist(), "ISO8601")
    codes, distinct = pd.factorize(texts)
    return np.array([*map(pattern.parse, distinct), None], "datetime64[us]")[codes]
