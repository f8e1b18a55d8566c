"""The declarations at the top of an ARFF file, and its way of quoting."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from bagwise.errors import InputError, quoted

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_DECLARATION = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUES = re.compile(rf"\{{((?:{QUOTED}|[^}}])*+)\}}")
WORD = re.compile(rf"{QUOTED}|[^\s,]+")
_FIELD = re.compile(rf"\s*+(?:{QUOTED})\s*(?=,|$)|[^,]+")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_WHOLE = re.compile(r"0|[1-9][0-9]{0,8}")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": "numeric", "real": "numeric", "integer": "numeric", "string": "string"}
_JAVA_DATE_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_JAVA_DATE_CODES = dict(
    zip(
        "yy MMM MMMM EEEE y  M  d  H  h  m  s  S  a  E  D  Z  X  z  %".split(),  # noqa: SIM905
        "%y %b  %B   %A   %Y %m %d %H %I %M %S %f %p %a %j %z %z %Z %%".split(),  # noqa: SIM905
        strict=True,
    )
)


@dataclass(frozen=True)
class Attribute:
    """A column. `kind` is "numeric", "nominal", "string" or "date"."""

    name: str
    kind: str
    values: tuple[str, ...] = ()
    date_format: str = "ISO8601"

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.values))

    @cached_property
    def code_of(self) -> dict[object, int]:
        """The code of each declared value, and also of the number that it spells, if all do."""
        codes: dict[object, int] = {value: code for code, value in enumerate(self.values)}
        if self.is_numbered:
            codes |= {int(value): code for code, value in enumerate(self.values)}
        return codes

    @cached_property
    def is_numbered(self) -> bool:
        """Whether the values are plain whole numbers, which parse faster as such."""
        return self.kind == "nominal" and all(map(_WHOLE.fullmatch, self.values))


def read_header(lines: Iterable[str]) -> tuple[list[Attribute], int]:
    """The attributes, and the number of the line that says @data."""
    attributes: dict[str, Attribute] = {}
    numbered = enumerate(map(str.strip, lines), 1)
    for number, line in numbered:
        if not line or line.startswith("%") or line.lower().startswith("@relation"):
            continue
        if line.lower().startswith("@data") and attributes:
            return list(attributes.values()), number
        declaration = _DECLARATION.match(line)
        if declaration is None:
            raise InputError(f"Line {number}: expected @attribute or @data, not {line[:60]!r}.")
        name, rest = unquote(declaration[1]), declaration[2]
        while rest.startswith("{") and not _VALUES.match(rest):
            more = next(numbered, (0, "@"))[1]
            if more.startswith("@"):
                raise InputError(f"Line {number}: the values of {name!r} have no closing brace.")
            rest += " " + more
        if name in attributes:
            raise InputError(f"Line {number}: the attribute {name!r} is declared twice.")
        attributes[name] = _attribute(name, rest, number)
    raise InputError("The file ends before its @data line. Is it empty, or cut short?")


def unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return _ESCAPE.sub(_unescape, token[1:-1])


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def _attribute(name: str, declared: str, number: int) -> Attribute:
    if listed := _VALUES.match(declared):
        tokens = (_FIELD if "," in re.sub(QUOTED, "", listed[1]) else WORD).findall(listed[1])
        values = [unquote(token.strip()) for token in tokens if token.strip()]
        return Attribute(name, "nominal", tuple(dict.fromkeys(values)))
    kind, rest = re.findall(r"([A-Za-z]*)\s*(.*)", declared)[0]
    kind = kind.lower()
    if kind in _KINDS:
        return Attribute(name, _KINDS[kind])
    if kind == "date":
        pattern = re.match(rf"{QUOTED}|[^%]*", rest)
        assert pattern is not None
        return Attribute(name, "date", date_format=_strptime(unquote(pattern[0].strip()), number))
    if kind == "relational":
        raise InputError(
            f"Line {number}: {name!r} is a relational attribute, which holds a table in each "
            "cell. bagwise needs one value a cell: flatten the data first."
        )
    raise InputError(
        f"Line {number}: the attribute {name!r} has the unknown type {declared[:40]!r}. "
        f"Use {quoted([*_KINDS, 'date'])} or a list in braces."
    )


def _strptime(pattern: str, number: int) -> str:
    """Translate a pattern of Java's SimpleDateFormat."""

    def translate(part: re.Match[str]) -> str:
        if part[1] is not None:
            return part[1].replace("%", "%%") or "'"
        code = _JAVA_DATE_CODES.get(part[0], _JAVA_DATE_CODES.get(part[0][0]))
        if code is None:
            raise InputError(f"Line {number}: cannot read {part[0]!r} in the date format.")
        return code

    return _JAVA_DATE_PART.sub(translate, pattern) or "ISO8601"
