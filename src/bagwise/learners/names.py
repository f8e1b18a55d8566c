"""Parsing learner names with settings, such as `c45(confidence=0.1),knn(n_neighbors=5)`."""

import ast
import re
from itertools import accumulate
from typing import Any

from bagwise.errors import InputError

_WORDS = {"true": True, "false": False, "none": None}
_WITH_SETTINGS = re.compile(r"(.*?[\w-])\s*(\((?![^()]*\)[^()=]*[/\\:]).*)", re.DOTALL)


def split_names(text: str) -> list[str]:
    """Split at the commas that are outside brackets."""
    depths = accumulate((each in "([{") - (each in ")]}") for each in text)
    marked = "".join("\0" if c == "," and d == 0 else c for c, d in zip(text, depths, strict=True))
    return [name.strip() for name in marked.split("\0") if name.strip()]


def parse_name(text: str) -> tuple[str, dict[str, Any]]:
    """Return the name and its settings, which are Python literals or bare words. No code is run."""
    found = _WITH_SETTINGS.fullmatch(text.strip())
    if found is None:
        return text, {}
    try:
        call = ast.parse(f"f{found[2]}", mode="eval").body
        if not isinstance(call, ast.Call) or call.args or not isinstance(call.func, ast.Name):
            raise ValueError
        settings = {str(each.arg): _value(each.value) for each in call.keywords}
        if len(settings) < len(call.keywords):
            raise ValueError
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"Cannot read the settings in {text!r}. Name each once, as in 'c45(confidence=0.1)'."
        ) from None
    return found[1], settings


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Name):
        return _WORDS.get(node.id.casefold(), node.id)
    return ast.literal_eval(node)
