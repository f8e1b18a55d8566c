"""The report of a reproduction: every claim beside its measurement, then the evidence."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

import pandas as pd
from matplotlib.figure import Figure

from bagwise.files import PathLike, write_text
from bagwise.papers.claims import Claim, Mark
from bagwise.report.render import text
from bagwise.report.render.figure import save_figure
from bagwise.report.render.grid import Grid
from bagwise.report.render.page import render_page
from bagwise.report.render.spreadsheet import write_csv

_TONES = dict(zip(get_args(Mark), ["good", "mixed", "bad", "plain"], strict=True))


class Exhibit(NamedTuple):
    """A section of the page. Its figure is also saved by itself, as `name`.png."""

    name: str
    title: str
    caption: str
    figure: Figure | None = None
    grid: Grid | None = None


class Reproduction(NamedTuple):
    """`protocol` says exactly what ran. Each of `tables` is saved as its name plus .csv."""

    title: str
    paper: str
    protocol: Sequence[str]
    claims: Sequence[Claim]
    exhibits: Sequence[Exhibit]
    tables: Mapping[str, pd.DataFrame]
    warnings: Sequence[str] = ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "paper": self.paper,
            "protocol": list(self.protocol),
            "warnings": list(self.warnings),
            "claims": [claim._asdict() for claim in self.claims],
        }


def write_reproduction(reproduction: Reproduction, out: PathLike) -> Path:
    """Write the page, claims.md, the tables and the figures. Return the page's path."""
    folder = Path(out)
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in reproduction.tables.items():
        write_csv(folder / f"{name}.csv", frame, digits=6)
    for exhibit in reproduction.exhibits:
        if exhibit.figure is not None:
            save_figure(exhibit.figure, folder / f"{exhibit.name}.png")
    write_text(folder / "claims.md", claims_markdown(reproduction.claims))
    counts = Counter(claim.mark for claim in reproduction.claims)
    tally = [(mark.capitalize(), counts[mark]) for mark in get_args(Mark) if counts[mark]]
    page = render_page("reproduction.html", tally=tally, tones=_TONES, **reproduction._asdict())
    write_text(folder / "report.html", page)
    return folder / "report.html"


def reproduction_text(reproduction: Reproduction) -> str:
    margin = " " * (max(map(len, _TONES)) + 2)
    claims = [
        text.paragraph(claim.statement, first=claim.mark.upper().ljust(len(margin)), indent=margin)
        + f"\n{text.paragraph(f'Here: {claim.measured}', indent=margin)}"
        for claim in reproduction.claims
    ]
    return text.sections(
        text.paragraph(reproduction.paper),
        text.bullets([*reproduction.warnings, *reproduction.protocol]),
        *claims,
    )


def claims_markdown(claims: Sequence[Claim]) -> str:
    rows = [["Claim", "Measured", "Rule", "Mark"], ["---"] * 4]
    rows += [[*map(_markdown, claim[:3]), f"**{claim.mark}**"] for claim in claims]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _markdown(cell: str) -> str:
    return re.sub(r"[\\`*_|\[$]|<(?![ \d])", r"\\\g<0>", text.escape_controls(cell))
