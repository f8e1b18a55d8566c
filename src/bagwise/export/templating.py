"""The templates of C and ONNX source. Nothing is escaped, so users' text must come as literals."""

from functools import cache
from typing import Any


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Any:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.PackageLoader("bagwise.export"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
