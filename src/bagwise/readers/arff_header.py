"""The declarations at the top of an ARFF or KEEL file, and its way of quoting."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from bagwise.errors import InputError, quoted, suggestion
from bagwise.readers.arff_dates import DatePattern
from bagwise.table.labels import MISSING

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_DECLARATION = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUES = re.compile(rf"\{{((?:{QUOTED}|[^}}])*+)\}}")
WORD = re.compile(rf"{QUOTED}|[^\s,]+")
_FIELD = re.compile(rf"\s*+(?:{QUOTED})\s*(?=,|$)|[^,]+")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_WHOLE = re.compile(r"0|[1-9][0-9]{0,8}")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "string"}
_KEEL_ROLES = re.compile(r"@(input|output)s?\b\s*(.*)", re.IGNORECASE)
KEEL_MISSING = "<null>"


@dataclass(frozen=True)
class Attribute:
    """A column. `kind` is "numeric", "nominal", "string" or "date"."""

    name: str
    kind: str
    values: tuple[str, ...] = ()
    dates: DatePattern | None = None  # By default they are in ISO 8601.

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.values))

    @cached_property
    def code_of(self) -> dict[object, int]:
        """The code of each declared value, and also of the number that it spells, if all do."""
        codes: dict[object, int] = {value: code for code, value in enumerate(self.values)}
        codes.setdefault(KEEL_MISSING, MISSING)
        if self.is_numbered:
            codes |= {int(value): code for code, value in enumerate(self.values)}
        return codes

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the values are plain whole numbers, which parse faster as such."""
        return self.kind == "nominal" and all(map(_WHOLE.fullmatch, self.values))


def read_header(lines: Iterable[str]) -> tuple[list[Attribute], dict[str, list[str]], int]:
    """The attributes, those that KEEL lists as "input" and "output", and the line of @data."""
    attributes: dict[str, Attribute] = {}
    roles: dict[str, list[str]] = {}
    numbered = enumerate(map(str.strip, lines), 1)
    for number, line in numbered:
        if not line or line.startswith("%") or line.lower().startswith("@relation"):
            continue
        if line.lower().startswith("@data") and attributes:
            return list(attributes.values()), roles, number
        if listed := _KEEL_ROLES.match(line):
            names = roles[listed[1].lower()] = _split(listed[2])
            if unknown := [name for name in names if name not in attributes]:
                hint = suggestion(unknown[0], attributes)
                raise InputError(f"Line {number}: there is no attribute {unknown[0]!r}. {hint}")
            continue
        declaration = _DECLARATION.match(line)
        if declaration is None:
            raise InputError(f"Line {number}: expected @attribute or @data, not {line[:60]!r}.")
        name, parts = unquote(declaration[1]), [declaration[2]]
        while parts[0].startswith("{") and not _VALUES.match("{" + parts[-1]):
            parts.append(next(numbered, (0, "@"))[1])
            if parts[-1].startswith("@"):
                raise InputError(f"Line {number}: the values of {name!r} have no closing brace.")
        if name in attributes:
            raise InputError(f"Line {number}: the attribute {name!r} is declared twice.")
        attributes[name] = _attribute(name, " ".join(parts), number)
    raise InputError("The file ends before its @data line. Is it empty, or cut short?")


def unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    if "\\" not in token:
        return token[1:-1]
    text = _ESCAPE.sub(_unescape, token[1:-1])  # Java escapes an emoji as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(escape: re.Match[str]) -> str:
    unicode, octal, other = escape.groups()
    return _ESCAPED.get(other, other) or chr(int(unicode, 16) if unicode else int(octal, 8))


def _split(listed: str) -> list[str]:
    tokens = (_FIELD if "," in re.sub(QUOTED, "", listed) else WORD).findall(listed)
    return [unquote(token.strip()) for token in tokens if token.strip()]


def _attribute(name: str, declared: str, number: int) -> Attribute:
    if listed := _VALUES.match(declared):
        return Attribute(name, "nominal", tuple(dict.fromkeys(_split(listed[1]))))
    kind, rest = re.findall(r"([A-Za-z]*)\s*(.*)", declared)[0]
    kind = kind.lower()
    if kind in _KINDS:
        return Attribute(name, _KINDS[kind])
    if kind == "date":
        pattern = unquote(re.findall(rf"^(?:{QUOTED}|[^%]*)", rest)[0].strip())
        try:
            return Attribute(name, "date", dates=DatePattern(pattern) if pattern else None)
        except ValueError as error:
            hint = " A calendar year is yyyy." * ("Y" in str(error))
            raise InputError(
                f"Line {number}: cannot read '{error}' in the date format {pattern[:60]!r}.{hint}"
            ) from None
    if kind == "relational":
        raise InputError(
            f"Line {number}: {name!r} is a relational attribute, which holds a table in each "
            "cell. bagwise needs one value a cell: flatten the data first."
        )
    raise InputError(
        f"Line {number}: the attribute {name!r} has the unknown type {declared[:40]!r}. "
        f"Use {quoted([*_KINDS, 'date'])} or a list in braces."
    )
