"""The base of the frozen records that workflows return."""

from dataclasses import fields, is_dataclass
from os import PathLike
from types import ModuleType
from typing import Any


class Record:
    """Fields without a repr stay out of the JSON: they are bulky, or differ from run to run."""

    def to_dict(self) -> dict[str, Any]:
        """The record as plain values: what `--json` prints."""
        return _plain(self)


class Result(Record):
    """What a workflow returns. Printing it gives what its command prints.

    A subclass is a dataclass with `repr=False`, and has a line in `report/documents.py`.
    """

    def to_text(self, *, details: bool = False) -> str:
        """The report as the command prints it, with or without `--details`."""
        return _documents().text_of(self, details)

    def to_html(self, path: str | PathLike[str] | None = None, *, title: str = "") -> str:
        """The report as one self-contained page, which is also written to `path` if given.

        `title` names the data in the page's heading.
        """
        return _documents().page_of(self, path, title)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str | None:
        return _documents().notebook_page_of(self)

    def _plot(self, name: str, path: str | PathLike[str] | None, ax: Any = None) -> Any:
        return _documents().plot_of(self, name, path, ax)

    def _paragraph(self, name: str) -> str:
        return _documents().named(_documents().document_of(self), "latex")[f"{name}.tex"].text

    def _write_latex(self, folder: str | PathLike[str], label: str = "tab:") -> Any:
        return _documents().write_latex(self, folder, label)


def _documents() -> ModuleType:
    from bagwise.report import documents  # The one import that goes up the layers.

    return documents


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value) if each.repr}
    if hasattr(value, "_asdict"):
        return {name: _plain(each) for name, each in value._asdict().items()}
    return [_plain(each) for each in value] if isinstance(value, tuple | list) else value
