"""A comparison as a page, and as files for a paper."""

from pathlib import Path

from bagwise.files import write_text
from bagwise.report.compare import text
from bagwise.report.compare.figures import demsar_diagram, rank_bars
from bagwise.report.compare.grids import score_grid
from bagwise.report.render import latex
from bagwise.report.render.figure import save_figure
from bagwise.report.render.grid import Grid
from bagwise.report.render.page import render_page
from bagwise.workflows.compare.compare import Comparison

DIAGRAM = "critical-difference.pdf"
LATEX_FILES = (
    *(f"{name}.tex" for name in ("scores", "ranks", "pairs", "control", "differences", "bayesian")),
    DIAGRAM,
)


def comparison_page(comparison: Comparison) -> str:
    return render_page(
        "compare.html",
        comparison=comparison,
        scope=text.comparison_scope(comparison),
        verdict=text.rank_summary(comparison),
        notes=text.comparison_notes(comparison),
        diagram=demsar_diagram(comparison),
        bars=rank_bars(comparison),
        tables=_tables(comparison),
    )


def write_latex(comparison: Comparison, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    for name, (grid, caption) in _tables(comparison).items():
        written.append(folder / f"{name}.tex")
        write_text(written[-1], latex.table(grid, caption=caption, label=f"tab:compare-{name}"))
    save_figure(demsar_diagram(comparison), folder / DIAGRAM)
    return [*written, folder / DIAGRAM]


def _tables(comparison: Comparison) -> dict[str, tuple[Grid, str]]:
    direction = "Higher" if comparison.higher_is_better else "Lower"
    caption = f"The scores, with each data set's best in bold. {direction} is better."
    if comparison.control is not None:
        caption += (
            f" W/T/L counts the wins, ties and losses of {comparison.control}, and * marks a "
            f"difference by Wilcoxon's test with Holm's correction at {comparison.alpha:g}."
        )
    return {"scores": (score_grid(comparison), caption)} | text.comparison_tables(comparison)
