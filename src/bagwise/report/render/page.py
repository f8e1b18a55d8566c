"""Self-contained HTML pages: one file, with no script and nothing to fetch.

A report's template extends base.html and takes its tables and figures from parts.html. Every value
is escaped, so users' text stays text.
"""

import platform
from functools import cache, partial
from typing import Any

from markupsafe import Markup

from bagwise import __version__
from bagwise.report.document import Document, blocks
from bagwise.report.render.figure import to_svg
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import escape_controls, listed, p_phrase, p_value

_LIBRARIES = ("NumPy", "SciPy", "pandas", "Numba", "scikit-learn", "matplotlib")
_CHARACTERS_ON_A_PHONE = 46


def render(document: Document) -> str:
    title = document.title
    if document.subject:
        title = f"{document.subject}: {title[0].lower()}{title[1:]}"
    shown = partial(blocks, medium="page", grouped=True)
    return render_page("page.html", title=title, document=document, blocks=shown)


def render_page(template: str, /, **context: Any) -> str:
    """Fill one of the files in templates/."""
    return _environment().get_template(template).render(context)


def embedded(page: str, *, height: int = 640) -> str:
    """A page in a frame, for `_repr_html_`: its styles then leave the notebook's alone."""
    frame = '<iframe sandbox srcdoc="{}" style="width:100%;height:{}px;border:0"></iframe>'
    return str(Markup(frame).format(page, height))


@cache
def _environment() -> Any:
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
    environment.filters.update(svg=_inline_svg, listed=listed, p_value=p_value, p_phrase=p_phrase)
    environment.globals["is_wide"] = _is_wide
    environment.globals["versions"] = {
        "bagwise": __version__,
        "Python": platform.python_version(),
        **{name: version(name) for name in _LIBRARIES},
    }
    return environment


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
