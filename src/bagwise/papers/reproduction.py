"""The result of a reproduction, and its report: the claims first, and then the evidence."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import get_args

import pandas as pd

from bagwise.errors import check_choice, escape_controls
from bagwise.files import write_text
from bagwise.papers.claims import Claim, Mark
from bagwise.records import Result
from bagwise.report import document as doc
from bagwise.report.render.figure import save_figure
from bagwise.report.render.grid import Grid, Styled
from bagwise.report.render.spreadsheet import write_csv
from bagwise.workflows.study.results import Failure

FUMERA_2008 = (
    "G. Fumera, F. Roli and A. Serrau (2008). A theoretical analysis of bagging as a linear "
    "combination of classifiers."
)
_TONES = dict(zip(get_args(Mark), ["good", "mixed", "bad", "plain", "plain"], strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Result):
    """The result of `reproduce`. Printing it gives what the command prints.

    Attributes
    ----------
    paper : str
        The citation.
    protocol, warnings : list of str
        Exactly what ran, and what limits the marks.
    claims : list of named tuples
        The paper's `statement`, what we `measured`, the `rule`, and the `mark`: "reproduced",
        "partly", "not reproduced", "inconclusive" or "not tested". `power` is how often the rule
        passes a true claim under this run's noise, or None if that was not simulated.
    report : Path
        The page that was written, with the figures.
    failures : list of named tuples
        Cells of Liang et al.'s study that raised, as in `run_study`.
    """

    paper: str
    protocol: list[str]
    warnings: list[str]
    claims: list[Claim]
    report: Path = field(repr=False)
    title: str = field(repr=False)
    evidence: Sequence[doc.Part] = field(repr=False)  # The page's figures and tables.
    tables: Mapping[str, pd.DataFrame] = field(repr=False)  # By the stems of their CSV files.
    failures: list[Failure] = field(repr=False, default_factory=list)

    def to_frame(self, table: str = "claims") -> pd.DataFrame:
        """A row for each claim, or one of the folder's CSV files by name, such as "learners"."""
        check_choice("table", table, ["claims", *self.tables])
        return pd.DataFrame(self.claims) if table == "claims" else self.tables[table].copy()


def reproduction_document(result: Reproduction) -> doc.Document:
    claims, counts = result.claims, Counter[str](each.mark for each in result.claims)
    rows = [
        [Styled(c.statement, note=_rule(c)), c.measured, Styled(c.mark, tone=_TONES[c.mark])]
        for c in claims
    ]
    text = doc.text_only(
        result.paper,
        doc.Bullets([*result.warnings, *result.protocol]),
        [doc.Paragraph(f"{c.statement} Here: {c.measured}", label=c.mark.upper()) for c in claims],
        f"Figures and rules: {result.report}",
    )
    page = doc.page_only(
        doc.warning_boxes(result.warnings),
        doc.Facts([(mark.capitalize(), counts[mark]) for mark in _TONES if counts[mark]]),
        doc.Heading("Each claim beside our measurement"),
        Grid(["Claim", "Measured", "Mark"], rows, "lll", stacked=True),
        result.evidence,
        doc.Heading("What ran"),
        doc.Bullets(result.protocol),
    )
    return doc.Document(result.title, [text, page], lead=result.paper)


def frame_grid(frame: pd.DataFrame, columns: Mapping[str, str], caption: str = "") -> Grid:
    """`columns` maps each heading to a format string over the frame's columns."""
    rows = [[each.format(**row) for each in columns.values()] for _, row in frame.iterrows()]
    return Grid(list(columns), rows, caption=caption)


def write_files(result: Reproduction) -> None:
    """Write report.html, and beside it claims.md, the tables and the figures."""
    folder = result.report.parent
    for name, frame in result.tables.items():
        write_csv(folder / f"{name}.csv", frame, digits=6)
    shown = [  # Each figure is drawn once, for the page and for its own file.
        each._replace(draw=cache(each.draw)) if isinstance(each, doc.Plot) else each
        for each in doc.blocks(result.evidence, "page")
    ]
    replace(result, evidence=shown).to_html(result.report)
    for plot in (each for each in shown if isinstance(each, doc.Plot)):
        save_figure(plot.draw(), folder / f"{plot.name}.png")
    rows = [["Claim", "Measured", "Rule", "Power", "Mark"], ["---"] * 5]
    rows += [[*map(_markdown, c[:3]), _power(c), f"**{c.mark}**"] for c in result.claims]
    write_text(folder / "claims.md", "".join(f"| {' | '.join(row)} |\n" for row in rows))


def _rule(claim: Claim) -> str:
    power = "" if claim.power is None else f" It passes a true claim {_power(claim)} of the time."
    return f"Rule: {claim.rule}{power}"


def _power(claim: Claim) -> str:
    return "n/a" if claim.power is None else f"{claim.power:.0%}"


def _markdown(value: str) -> str:
    return re.sub(r"[\\`*_|\[$]|<(?![ \d])", r"\\\g<0>", escape_controls(value))
