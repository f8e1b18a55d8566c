"""A study's report: as a page, and as files for a paper."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bagwise.errors import InputError
from bagwise.files import PathLike, check_outputs, write_text
from bagwise.report.compare.grids import pair_grid
from bagwise.report.compare.text import comparison_notes, rank_summary
from bagwise.report.render import latex
from bagwise.report.render.figure import save_figure
from bagwise.report.render.grid import Grid
from bagwise.report.render.latex_text import escape
from bagwise.report.render.page import render_page
from bagwise.report.render.spreadsheet import write_csv
from bagwise.report.study import grids, text
from bagwise.report.study.protocol import methods_paragraph, protocol
from bagwise.report.study.sections import Sections, make_sections
from bagwise.workflows.study.folder import DATABASE, PREDICTIONS
from bagwise.workflows.study.plan import Plan
from bagwise.workflows.study.results import scores_frame
from bagwise.workflows.study.summary import Summary

PAGE, SCORES, PARAGRAPH = "report.html", "scores.csv", "methods.tex"
_METHODS_SIDE_BY_SIDE = 6


def study_page(summaries: Sequence[Summary], sections: Sequence[Sections] | None = None) -> str:
    first, sections = summaries[0], sections or _all_sections(summaries)
    return render_page(
        "study.html",
        results=first.results,
        protocol=protocol(first),
        warnings=dict.fromkeys(each for summary in summaries for each in summary.warnings),
        failures=text.failure_lines(first.results.failures),
        metrics=list(map(_of_metric, summaries, sections)),
        paragraph=methods_paragraph(summaries),
    )


def write_report(
    summaries: Sequence[Summary], folder: Path, *, for_paper: bool = False
) -> list[Path]:
    """Write the page and the scores, and for a paper LaTeX tables and PDF figures.

    The first metric's files have the plain names, and another's end in its name.
    """
    sections, (tables, figures) = _all_sections(summaries), Sections({}, {})
    for suffix, (own_tables, own_figures) in zip(_suffixes(summaries), sections, strict=True):
        if for_paper:
            tables |= {f"{name}{suffix}.tex": each for name, each in own_tables.items()}
            figures |= {f"{name}{suffix}.pdf": each for name, each in own_figures.items()}
    written = [
        folder / name for name in (PAGE, SCORES, *[PARAGRAPH] * for_paper, *tables, *figures)
    ]
    check_inputs_are_kept(written, summaries[0].results.plan, folder)
    _check_is_ours(folder / SCORES, rb"dataset\W+learner\W+method\W", "scores")
    if for_paper:
        _check_is_ours(folder / PARAGRAPH, rb"^\\begin\{sloppypar\}", "paragraph")

    write_text(folder / PAGE, study_page(summaries, sections))
    write_csv(folder / SCORES, scores_frame([each.results for each in summaries]))
    if for_paper:
        paragraph = escape(methods_paragraph(summaries))  # Its long names cannot be hyphenated.
        write_text(folder / PARAGRAPH, f"\\begin{{sloppypar}}\n{paragraph}\n\\end{{sloppypar}}\n")
    for name, (grid, caption) in tables.items():
        label = f"tab:{name.removesuffix('.tex')}"
        write_text(folder / name, latex.table(grid, caption=caption, label=label))
    for name, (figure, _) in figures.items():
        save_figure(figure, folder / name)
    return written


def check_inputs_are_kept(outputs: Sequence[PathLike], plan: Plan, folder: Path) -> None:
    inputs = [folder.resolve() / each for each in (*plan.provenance.inputs, DATABASE, PREDICTIONS)]
    for output in filter(lambda each: Path(each).is_file(), outputs):
        if any(each.exists() and each.samefile(output) for each in inputs):
            raise InputError(
                f"Writing '{output}' would replace an input of the study. Move that file first."
            )
    check_outputs(outputs, [])


def _check_is_ours(path: Path, first_line: bytes, content: str) -> None:
    """A plan does not name a file that the caller read or wrote, and one of format 1 names none."""
    if not path.is_file():
        return
    with path.open("rb") as file:
        line = file.readline(200)
    if line and not re.search(first_line, line):
        raise InputError(
            f"Writing '{path}' would replace a file that holds no study's {content}, and may be an "
            "input. Move that file first."
        )


def _all_sections(summaries: Sequence[Summary]) -> list[Sections]:
    return [make_sections(each, is_first=each is summaries[0]) for each in summaries]


def _suffixes(summaries: Sequence[Summary]) -> list[str]:
    """Safe in a file's name and in a LaTeX label, and different even where case does not count."""
    names = [each.results.metric.name.casefold() for each in summaries[1:]]
    safe = [re.sub(r"[^a-z0-9]+", "-", name).strip("-")[:40] for name in names]
    if len(set(safe)) < len(safe) or not all(safe):
        safe = [f"{name}{number}" for number, name in enumerate(safe, 2)]
    return ["", *(f"-{name}" for name in safe)]


def _in_parts(grid: Grid) -> list[Grid]:
    """Columns that scroll out of sight would pass for absent, so a wide table continues below."""
    columns = np.arange(1, len(grid.header))
    return [
        grid._replace(
            header=[grid.header[each] for each in (0, *part)],
            rows=[[row[each] for each in (0, *part)] for row in grid.rows],
        )
        for part in np.array_split(columns, -(-len(columns) // _METHODS_SIDE_BY_SIDE))
    ]


def _of_metric(summary: Summary, sections: Sections) -> dict[str, Any]:
    ranked = summary.comparison or (summary.ranks and summary.ranks.bagged)
    return {
        "summary": summary,
        "scale": grids.scale_of(summary),
        "shows_methods": text.shows_methods(summary),
        "methods_verdict": text.shows_methods(summary) and text.methods_verdict(summary),
        "verdict": summary.learners and text.verdict(summary),
        "friedman": ranked and rank_summary(ranked),
        "notes": ranked and " ".join(comparison_notes(ranked)),
        "pairs": ranked and pair_grid(ranked),
        "score_parts": _in_parts(sections.tables["scores"][0]) if summary.methods else [],
        "by_dataset": grids.dataset_grids(summary),
        **sections._asdict(),
    }
