"""Naming options in the caller's terms: flags on the command line, and keywords in Python.

Messages are written with flags. Whatever stands in quotes is users' text and is left alone, as is a
whole command such as `bagwise fit --select 3`.
"""

import inspect
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import bagwise

_KEYWORDS = {"seed": "random_state", "jobs": "n_jobs", "cost": "costs", "group": "groups"}
_SWITCHES = {"in-order", "quick", "partial", "compact", "names", "latex", "allow-seen"}
_OTHERWISE = {
    "json": "to_dict()",
    "details": "to_text(details=True)",
    "lenient": "strict=False",
    "higher-is-better": "higher_is_better=True",
    "lower-is-better": "higher_is_better=False",
}
_CHOICES = "metric|effort|validation|task|post-hoc|scheme|combine"

_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^'\\]|'(?=\w))*'|"(?:\\.|[^"\\])*")"""
_FLAG = r"(?<![\w/-])--[a-z][a-z-]*[a-z]"
_VALUE = rf"{_QUOTED}|\d(?:[\w.]*\w)?|[A-Z][A-Z=,]*\b"
_OPTION = re.compile(
    rf"{_QUOTED}|`bagwise [^`]*`"
    rf"|`({_FLAG})(?: ({_QUOTED}|[^`]+))?`"
    rf"|(--(?:{_CHOICES})) (?!(?:and|or|is|has|must|needs|apply)\b)([a-z][\w,-]*\w)"
    rf"|({_FLAG})(?: ({_VALUE}))?"
)
_SENTENCE = re.compile(rf"(?:{_QUOTED}|`[^`]*`|.)+?(?:[.?](?=\s+[A-Z-])|$)", re.DOTALL)

_commands: list[Collection[str]] = []  # Not a context variable, which worker threads would lack.


@contextmanager
def command_line(flags: Collection[str]) -> Iterator[None]:
    """While a command with these flags runs."""
    _commands.append(flags)
    try:
        yield
    finally:
        _commands.pop()


def on_command_line() -> bool:
    return bool(_commands)


def worded(message: str) -> str:
    """Name options as the caller does. Drop any later sentence that names one the caller lacks."""
    if "--" not in message:
        return message
    first, *others = _SENTENCE.findall(message)
    message = "".join([first, *filter(_can_follow, others)])
    return message if _commands else _OPTION.sub(_as_keyword, message)


def _can_follow(sentence: str) -> bool:
    flags = [found[1] or found[3] or found[5] for found in _OPTION.finditer(sentence)]
    if _commands:
        return all(flag in _commands[-1] for flag in flags if flag)
    known = _callers_keywords()
    wanted = [_keyword(flag[2:]) for flag in flags if flag and flag[2:] not in _OTHERWISE]
    return known is None or all(keyword in known for keyword in wanted)


def _callers_keywords() -> Collection[str] | None:
    """Those of the public function that is running, if it lists them all. Estimators have none."""
    frame, found = inspect.currentframe(), None
    while frame := frame and frame.f_back:
        module, code = frame.f_globals.get("__name__", ""), frame.f_code
        if module.startswith("bagwise.") and code.co_name in bagwise.__all__:
            arguments = inspect.getargs(code)
            found = None if arguments.varkw else arguments.args
        elif module.startswith("bagwise.estimators."):
            found = []
    return found


def _keyword(name: str) -> str:
    return _KEYWORDS.get(name, name.replace("-", "_"))


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = (*filter(None, found.groups()), "", "")[:2]
    name, keyword = flag[2:], _keyword(flag[2:])
    if not flag:
        return found[0]
    if name in _SWITCHES or name in _OTHERWISE:
        return f"{_OTHERWISE.get(name, f'{keyword}=True')} {value}".strip()
    if name == "cost" and value:
        label, _, cost = value.rpartition("=")
        quote = value[0] * (value[0] in "'\"")
        value = f"{{{label}{quote}: {cost.removesuffix(quote)}}}"
    elif value and not re.fullmatch(rf"{_QUOTED}|[\d.]*\d|[A-Z][A-Z,]*", value):
        value = repr(value)
    return f"{keyword}={value}" if value else f"`{keyword}`"
