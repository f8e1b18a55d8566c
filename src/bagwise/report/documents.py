"""Each result's document, and the ways in which a `Result` shows it."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bagwise.errors import check_choice
from bagwise.files import PathLike, write_text
from bagwise.report.document import Document, Plot, named
from bagwise.report.render import latex, page, text
from bagwise.report.render.figure import save_figure

# By the name of the result's class. Only the report that is asked for is imported.
DOCUMENTS = {
    "Advice": "bagwise.report.advice.document:advice_document",
    "SizeCurve": "bagwise.report.advice.size:size_document",
    "Selection": "bagwise.report.advice.selection:selection_document",
    "Fit": "bagwise.report.model.files:fit_document",
    "ModelInfo": "bagwise.report.model.info:info_document",
    "Evaluation": "bagwise.report.model.review:evaluation_document",
    "Explanation": "bagwise.report.model.explanation:explanation_document",
    "Shrunk": "bagwise.report.model.shrink:shrink_document",
    "ExportedFile": "bagwise.report.model.files:export_document",
    "Comparison": "bagwise.report.compare.document:comparison_document",
    "Study": "bagwise.report.study.document:study_document",
    "Reproduction": "bagwise.papers.reproduction:reproduction_document",
}


def document_of(result: object) -> Document:
    names = (kind.__name__ for kind in type(result).__mro__)
    return resolve_name(next(DOCUMENTS[name] for name in names if name in DOCUMENTS))(result)


def text_of(result: object, details: bool) -> str:
    return text.render(document_of(result), details=details)


def page_of(result: object, path: PathLike | None, subject: str) -> str:
    document = document_of(result)
    html = page.render(document._replace(subject=subject or document.subject))
    if path is not None:
        write_text(path, html)
    return html


def notebook_page_of(result: object) -> str | None:
    document = document_of(result)
    return None if document.short else page.embedded(page.render(document))


def plot_of(result: object, name: str, path: PathLike | None, ax: Any) -> Any:
    found = named(document_of(result), "page").values()
    draw = {each.name: each.draw for each in found if isinstance(each, Plot)}
    check_choice("figure", name, draw)
    figure = draw[name]() if ax is None else draw[name](ax)
    if path is not None:
        save_figure(figure, path)
    return figure


def write_latex(result: object, folder: PathLike, label: str) -> list[Path]:
    return latex.write(document_of(result), Path(folder), label)
