"""The report of a reproduction: every claim beside its measurement, then the evidence."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

import pandas as pd
from matplotlib.figure import Figure

from bagwise.files import write_text
from bagwise.papers.claims import Claim, Mark
from bagwise.report.render import text
from bagwise.report.render.figure import save_figure
from bagwise.report.render.grid import Grid
from bagwise.report.render.page import render_page
from bagwise.report.render.spreadsheet import write_csv
from bagwise.workflows.study.results import Failure

FUMERA_2008 = (
    "G. Fumera, F. Roli and A. Serrau (2008). A theoretical analysis of bagging as a linear "
    "combination of classifiers."
)
LIANG_2011 = (
    "Guohua Liang, Xingquan Zhu and Chengqi Zhang: An Empirical Study of Bagging Predictors for "
    "Different Learning Algorithms."
)
_TONES = dict(zip(get_args(Mark), ["good", "mixed", "bad", "plain"], strict=True))


class Section(NamedTuple):
    """A section of the page. Its figure is also saved by itself, as `name`.png."""

    name: str
    title: str
    caption: str
    figure: Figure | None = None
    grid: Grid | None = None


class Page(NamedTuple):
    """`protocol` says exactly what ran. Each of `tables` is saved as its name plus .csv."""

    title: str
    paper: str
    protocol: list[str]
    sections: list[Section]
    tables: Mapping[str, pd.DataFrame]
    warnings: list[str]
    failures: Sequence[Failure] = ()


def write_report(page: Page, claims: Sequence[Claim], folder: Path) -> str:
    """Write report.html, claims.md, the tables and the figures. Return the HTML."""
    for name, frame in page.tables.items():
        write_csv(folder / f"{name}.csv", frame, digits=6)
    for section in page.sections:
        if section.figure is not None:
            save_figure(section.figure, folder / f"{section.name}.png")
    rows = [["Claim", "Measured", "Rule", "Mark"], ["---"] * 4]
    rows += [[*map(_markdown, claim[:3]), f"**{claim.mark}**"] for claim in claims]
    write_text(folder / "claims.md", "".join(f"| {' | '.join(row)} |\n" for row in rows))
    counts = Counter(claim.mark for claim in claims)
    tally = [(mark.capitalize(), counts[mark]) for mark in _TONES if counts[mark]]
    html = render_page("reproduction.html", page=page, claims=claims, tally=tally, tones=_TONES)
    write_text(folder / "report.html", html)
    return html


def claim_text(claim: Claim) -> str:
    margin = " " * (max(map(len, _TONES)) + 2)
    said = text.paragraph(
        claim.statement, first=claim.mark.upper().ljust(len(margin)), indent=margin
    )
    return f"{said}\n{text.paragraph(f'Here: {claim.measured}', indent=margin)}"


def _markdown(value: str) -> str:
    return re.sub(r"[\\`*_|\[$]|<(?![ \d])", r"\\\g<0>", text.escape_controls(value))
