"""The report of `select`."""

from bagwise.errors import counted
from bagwise.option_names import on_command_line
from bagwise.report.conditions import table_sentences
from bagwise.report.document import Bullets, Document, Paragraph
from bagwise.report.render.grid import Grid
from bagwise.report.render.units import Scale
from bagwise.workflows.select import Selection

_SIZES_SHOWN = (1, 3, 5, 10, 25, 100)


def selection_document(found: Selection) -> Document:
    scale = Scale(found.metric)
    shown = {*_SIZES_SHOWN, found.members, found.random_members, found.pool}
    rows = [
        (
            str(point.members),
            scale.number(point.selected),
            scale.number(point.random),
            scale.span(*point.gain_interval, "+"),
        )
        for point in found.curve
        if point.members in shown
    ]
    header = ("Members", "Selected", "At random", "Gain, 95% interval")
    caption = f"{scale.heading} of '{found.learner}', cross-validated, {scale.direction}:"
    verdict = (
        f"To stay within {scale.tolerance(found.within)} of all {found.pool} takes "
        f"{counted(found.members, 'selected member')}, or {found.random_members} at random. "
        f"{_verdict(found)}"
    )
    parts = (
        Paragraph(verdict, "verdict"),
        Bullets(table_sentences(found)),
        Grid(header, rows, "rrrr", caption=caption),
    )
    return Document("Does selecting members help?", parts, short=True)


def _verdict(found: Selection) -> str:
    if found.members >= found.random_members:
        return "Selection saves nothing here."
    how = f"add members={found.pool}, select={found.members} to `fit_model`"
    if on_command_line():
        how = f"add `--members {found.pool} --select {found.members}` to `bagwise fit`"
    how += ", with the same learner and options"
    if found.curve[found.members - 1].gain_interval[0] > 0:
        return f"Selection helps: {how}."
    return f"That saving could be chance. For the smaller model, {how}."
