"""The look of every figure, and the ways to save one.

Figures are plain matplotlib objects outside pyplot's registry. The same figure gives the same
bytes. Pass users' text through `label` before drawing it. matplotlib takes half a second to
import, so that waits for the first figure: a report can name its figures and still print quickly.
"""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from bagwise.errors import InputError
from bagwise.files import PathLike, check_writable, replacing
from bagwise.report.render.text import clip

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure as Figure
else:
    Axes = Figure = Any  # For the annotations of every module that draws.

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#1F2933", "#6B7785", "#E4E8EC"
PALETTE = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK)
FONT_SIZE = 9

_UNDATED: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}
# matplotlib takes these from its global settings only, so they are set for the length of a save.
_SAVING: Any = {"svg.hashsalt": "bagwise", "svg.fonttype": "none", "pdf.fonttype": 42}
_saving_lock = threading.Lock()


def new_figure(width: float = 7.0, height: float = 4.0) -> Figure:
    """An empty figure that lays itself out. Sizes are in inches."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), layout="constrained", facecolor="white")
    vars(figure)["_repr_svg_"] = partial(to_svg, figure)  # A notebook shows it without pyplot.
    FigureCanvasAgg(figure)
    return figure


def new_axes(figure: Figure, *position: Any, **style: str) -> Axes:
    """Add axes, placed as by `add_subplot` and styled by `style_axes`."""
    return style_axes(figure.add_subplot(*position), **style)


def axes_or_new(ax: Axes | None, width: float, height: float, **style: str) -> Axes:
    """The caller's axes, styled, or else the only axes of a new figure of this size."""
    from matplotlib.axes import Axes

    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    return style_axes(new_figure(width, height).add_subplot() if ax is None else ax, **style)


def row_axes(
    names: Sequence[str], width: float, x: str, margin: float = 0.9, ax: Axes | None = None
) -> Axes:
    """Axes with a row for each name, from the top down. `margin` is the height besides them."""
    axes = axes_or_new(ax, width, margin + 0.25 * len(names), x=x, grid="x")
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    return axes


def log_x(axes: Axes, shown: Callable[[float], str] = "{:g}".format) -> None:
    """A logarithmic x axis, with its ticks at round numbers."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low, max(high, 3 * low))  # Wide enough for a round number.
    axes.locator_params("x", subs=(1, 2, 5) if high < 300 * low else (1,))
    axes.xaxis.set_major_formatter(lambda value, _: shown(value))
    axes.minorticks_off()


def with_legend(axes: Axes, columns: int) -> Figure:
    figure = figure_of(axes)
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=FONT_SIZE)
    return figure


def figure_of(axes: Axes) -> Figure:
    """The whole figure, even of axes in a subfigure."""
    return axes.figure.canvas.figure


def style_axes(axes: Axes, *, x: str = "", y: str = "", title: str = "", grid: str = "y") -> Axes:
    """`x` and `y` label the axes. `grid` is "x", "y", "both" or ""."""
    axes.set_prop_cycle(color=PALETTE)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(which="both", color=GREY, labelcolor=INK, labelsize=FONT_SIZE)
    axes.set_axisbelow(True)
    if grid:
        axes.grid(axis=grid, color=FAINT, linewidth=0.8)  # type: ignore[arg-type]
    axes.set_xlabel(label(x, 120), fontsize=FONT_SIZE, color=INK)
    axes.set_ylabel(label(y, 120), fontsize=FONT_SIZE, color=INK)
    axes.set_title(label(title, 80), loc="left", fontsize=FONT_SIZE + 1, color=INK, weight="bold")
    return axes


def label(text: object, width: int = 36) -> str:
    """Users' text, clipped and escaped, in which dollar signs do not start a formula."""
    return clip(text, width).replace("$", r"\$")


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """The inches that a label takes."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    known = "".join(each if each < "\u0500" else "W" for each in text)  # The font may lack others.
    font = FontProperties(size=size)
    return text_to_path.get_text_width_height_descent(known, font, ismath=False)[0] / 72


def lay_out(figure: Figure) -> Any:
    """Place the axes now, and return the layout engine that did."""
    if (engine := figure.get_layout_engine()) is not None and figure.axes:
        engine.execute(figure)
    return engine


def to_svg(figure: Figure) -> str:
    drawing = io.BytesIO()
    _save(figure, drawing, "svg")
    return drawing.getvalue().decode()


def check_figure_path(path: PathLike) -> None:
    """Refuse a path before the long work that would fill it."""
    if _format(path) not in _UNDATED:
        raise InputError(f"Cannot draw '{path}': a figure's name must end in .png, .svg or .pdf.")
    check_writable(path)


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write PNG, SVG or PDF, as the suffix says."""
    check_figure_path(path)
    with replacing(path) as scratch, scratch.open("wb") as file:
        _save(figure, file, _format(path))


def _format(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def _save(figure: Figure, file: IO[bytes], kind: str) -> None:
    import matplotlib

    with _saving_lock, matplotlib.rc_context(_SAVING), warnings.catch_warnings():
        if kind == "svg":  # Its text stays text, which the viewer's own fonts draw.
            warnings.filterwarnings("ignore", "Glyph .* missing")
        engine = lay_out(figure)
        figure.set_layout_engine(None)  # Saving would lay it out twice more.
        try:
            figure.savefig(file, format=kind, dpi=160, metadata=_UNDATED[kind])
        finally:
            figure.set_layout_engine(engine)
