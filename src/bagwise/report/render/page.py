"""Self-contained HTML pages: one file, with no script and nothing to fetch.

The template escapes every value, so users' text stays text.
"""

import platform
from functools import cache, partial
from typing import Any

from markupsafe import Markup

from bagwise import __version__
from bagwise.report.document import Document, blocks
from bagwise.report.render.figure import to_svg
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import escape_controls

_LIBRARIES = ("NumPy", "SciPy", "pandas", "Numba", "scikit-learn", "matplotlib")
_CHARACTERS_ON_A_PHONE = 46


def render(document: Document) -> str:
    title = document.title
    if document.subject:
        title = f"{document.subject}: {title[0].lower()}{title[1:]}"
    return _template().render(title=title, document=document)


def embedded(page: str, *, height: int = 640) -> str:
    """A page in a frame, for `_repr_html_`: its styles then leave the notebook's alone."""
    frame = '<iframe sandbox srcdoc="{}" style="width:100%;height:{}px;border:0"></iframe>'
    return str(Markup(frame).format(page, height))


@cache
def _template() -> Any:
    from importlib.metadata import version

    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bagwise.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: escape_controls(value) if _is_text(value) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    versions = [f"bagwise {__version__}", f"Python {platform.python_version()}"]
    versions += [f"{name} {version(name)}" for name in _LIBRARIES]
    shown = partial(blocks, medium="page", grouped=True)
    environment.globals.update(blocks=shown, is_wide=_is_wide, svg=_inline_svg, versions=versions)
    return environment.get_template("page.html")


def _is_wide(grid: Grid) -> bool:
    """Whether it overflows a phone, where names and headings wrap and numbers do not."""
    widths = (
        max(map(len, [*name.split(), *(cells if side == "r" else ["x" * 13]), ""])) + 1.5
        for side, name, *cells in zip(grid.sides, grid.header, *grid.rows, strict=True)
    )
    return sum(widths) > _CHARACTERS_ON_A_PHONE


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, Markup)


def _inline_svg(figure: Any) -> Markup:
    drawing = to_svg(figure)
    return Markup(drawing[drawing.index("<svg") :])
