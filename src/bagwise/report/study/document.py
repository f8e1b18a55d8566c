"""A study's report: the order of its verdicts, tables and figures, and its files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bagwise.errors import InputError, as_argument, counted
from bagwise.files import write_text
from bagwise.report.compare.document import disagreement_box, rank_summary
from bagwise.report.compare.grids import pair_grid
from bagwise.report.document import (
    Bullets,
    Document,
    Group,
    Heading,
    Only,
    Paragraph,
    Part,
    Plot,
    named,
    page_only,
    text_only,
    warning_boxes,
)
from bagwise.report.render import latex, page
from bagwise.report.render.grid import Grid
from bagwise.report.render.spreadsheet import write_csv
from bagwise.report.render.text import listed
from bagwise.report.study.figures import study_figures
from bagwise.report.study.protocol import findings, methods_paragraph, protocol
from bagwise.report.study.sentences import (
    all_warnings,
    bagging_verdict,
    failure_lines,
    has_terms,
    marked,
    methods_verdict,
    scale_of,
)
from bagwise.report.study.tables import overview_table, pairing_table, study_tables
from bagwise.workflows.study.folder import check_inputs_are_kept
from bagwise.workflows.study.study import Study
from bagwise.workflows.study.summary import ALPHA

_METHODS_SIDE_BY_SIDE = 6
_FILES_LISTED = 8
_T_TESTS = {
    "corrected": "Nadeau and Bengio's corrected resampled t-test, which allows for the folds "
    "sharing their training rows",
    "paired": "the plain paired t-test. It takes overlapping folds to be independent, and so finds "
    "differences that are not there",
}
PAGE, SCORES = "report.html", "scores.csv"
# A user's own file may have one of these names. Ours are recognised by their first line.
_FIRST_LINES = {SCORES: rb"dataset\W+learner\W+method\W", "methods.tex": rb"^\\begin\{sloppypar\}"}


def study_document(study: Study) -> Document:
    title = "Methods compared" if study.results.plan.as_is else "Single against bagged"
    failures: list[Part] = [Heading("Failed cells"), Bullets(failure_lines(study.failures))]
    parts: list[Part] = [
        text_only(" ".join([protocol(study), *findings(study)])),
        warning_boxes(all_warnings(study)),
        page_only(failures if study.failures else None),
        list(map(_of_metric, map(study.for_metric, study.metrics), _suffixes(study))),
        page_only(lambda: _of_all_metrics(study)),
        text_only(_closing(study)),
    ]
    return Document(title + " (partial)" * study.partial, parts, lead=protocol(study))


def _of_metric(study: Study, suffix: str) -> list[Part]:
    """`suffix` ends the names of this metric's files."""
    tables = {k: each._replace(name=k + suffix) for k, each in study_tables(study).items()}
    figures = {k: each._replace(name=k + suffix) for k, each in study_figures(study).items()}
    parts: list[Part] = []
    if len(study.results.plan.metrics) > 1:
        parts.append(Heading(scale_of(study).heading, in_text=True))
    level = 2 + len(parts)
    leads = bool(study.methods and (study.results.plan.as_is or study.control))
    if leads:
        parts += [Heading("Which method is best?", level), text_only(overview_table(study))]
        parts += [Paragraph(said, "verdict")] if (said := methods_verdict(study)) else []
        parts += [_wide(tables["scores"]), _ranks(study, figures) if study.comparison else None]
    if not study.learners:
        return parts if leads or not study.methods else [*parts, _wide(tables["scores"])]
    parts += [Heading("Does bagging help?", level), Paragraph(bagging_verdict(study), "verdict")]
    parts += [figures["gains"], tables["gains"], page_only(tables.get("wilcoxon"))]
    if study.size_curves:
        parts += [Heading("How many members?", level), figures["sizes"], tables["sizes"]]
    if study.ranks:
        of_bags = (
            None if study.comparison else [rank_summary(study.ranks.bagged), _ranks(study, figures)]
        )
        parts.append(page_only(Heading("Which bag is best?", level), of_bags, tables["ranks"]))
    scores = None if leads else _wide(tables["scores"])
    return [*parts, page_only(Heading("By data set", level), scores, lambda: _by_dataset(study))]


def _wide(grid: Grid) -> Part:
    """Columns that scroll out of sight would pass for absent, so the page continues them below."""
    columns = np.arange(1, len(grid.header))
    pieces = [
        grid._replace(
            header=[grid.header[each] for each in (0, *part)],
            rows=[[row[each] for each in (0, *part)] for row in grid.rows],
            caption=grid.caption if part[-1] == columns[-1] else "",
        )
        for part in np.array_split(columns, -(-len(columns) // _METHODS_SIDE_BY_SIDE))
    ]
    return [Only(pieces, ("page",)), Only(grid, ("latex",))]


def _ranks(study: Study, figures: dict[str, Plot]) -> Part:
    ranked = study.ranked
    assert ranked is not None
    return page_only(
        figures["critical-difference"],
        disagreement_box(ranked),
        figures["ranks"],
        Only(Group(lambda: pair_grid(ranked), "Every pair, by Wilcoxon's test"), ("page",)),
    )


def _by_dataset(study: Study) -> Iterator[Part]:
    yield (
        f"Below, each bag stands against its single model, by the mean {scale_of(study).label} "
        f"over the folds. The test is {_T_TESTS[study.t_test]}. Holm's p allows for all "
        f"{len(study.pairings)} comparisons, and rows in which it is below {ALPHA} are highlighted."
    )
    for name in study.datasets:
        grid = pairing_table(study, name)
        summary = f"{marked(study, name)}: {len(grid.strong)} of {len(grid.rows)} significant"
        yield Group(grid, summary, is_open=len(study.datasets) <= 3)


def _of_all_metrics(study: Study) -> Iterator[Part]:
    tables, figures = study_tables(study), study_figures(study)
    if not study.results.plan.is_regression:
        yield Heading("Bias and variance")
        yield None if has_terms(study) else "They need at least two whole repeats."
    yield figures.get("bias-variance")
    yield tables.get("bias-variance") or tables.get("bias-variance-of-methods")
    if "robustness" in tables:
        yield Heading("Robustness and stability", 3)
        yield (
            "Liang, Zhu and Zhang define a learner's robustness by its error but plot it by its "
            "bias, so both are here."
        )
        yield figures["robustness-by-bias"], figures["robustness-by-error"], tables["robustness"]
    yield Heading("What ran"), Paragraph(methods_paragraph(study), name="methods")
    yield tables["datasets"], tables.get("parameters"), tables.get("times")


def _suffixes(study: Study) -> list[str]:
    """For each metric, an ending for file names and LaTeX labels, unique in any letter case."""
    safe = [
        re.sub(r"[^a-z0-9]+", "-", each.casefold()).strip("-")[:40] for each in study.other_metrics
    ]
    if len(set(safe)) < len(safe) or not all(safe):
        safe = [f"{name}{number}" for number, name in enumerate(safe, 2)]
    return ["", *(f"-{name}" for name in safe)]


def _closing(study: Study) -> str:
    names = [path.name for path in study.files]
    if len(names) > _FILES_LISTED:
        kinds = [(".tex", "LaTeX file"), (".pdf", "figure")]
        counts = ((sum(name.endswith(end) for name in names), noun) for end, noun in kinds)
        names = [*names[:2], *(counted(*each) for each in counts)]
    if names:
        return f"Wrote {listed(names)} in '{study.folder}'."
    command = f"bagwise report {as_argument(str(study.folder))}{' --partial' * study.partial}"
    return (
        f"Computed {counted(study.computed, 'cell')} and reused {study.reused:,}. "
        f"For the full report: {command}"
    )


def write_report(study: Study, *, for_paper: bool = False) -> list[Path]:
    """Write the page and the scores, and for a paper LaTeX tables and PDF figures."""
    document, folder = study_document(study), study.folder
    names = [PAGE, SCORES, *(named(document, "latex") if for_paper else ())]
    paths = [folder / name for name in names]
    check_inputs_are_kept(paths, study.results.plan.provenance.inputs, folder)
    for path in (each for each in paths if each.name in _FIRST_LINES and each.is_file()):
        with path.open("rb") as file:
            line = file.readline(200)
        if line and not re.search(_FIRST_LINES[path.name], line):
            raise InputError(
                f"Writing '{path}' would replace a file that no study wrote, and that may be an "
                "input. Move that file first."
            )
    write_text(folder / PAGE, page.render(document))
    write_csv(folder / SCORES, study.to_frame())
    if for_paper:
        latex.write(document, folder)
    return paths
