"""Writing a study's report into its folder."""

import re
from pathlib import Path

from bagwise.errors import InputError
from bagwise.files import write_text
from bagwise.report.document import named
from bagwise.report.render import latex, page
from bagwise.report.render.spreadsheet import write_csv
from bagwise.report.study.document import study_document
from bagwise.workflows.study.folder import check_inputs_are_kept
from bagwise.workflows.study.study import Study

PAGE, SCORES = "report.html", "scores.csv"
# The plan does not name a file that the caller read or wrote, so these are told by a first line.
_FIRST_LINES = {SCORES: rb"dataset\W+learner\W+method\W", "methods.tex": rb"^\\begin\{sloppypar\}"}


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
