"""The report of `shrink`."""

from bagwise.errors import counted
from bagwise.report.document import Document, Paragraph
from bagwise.report.render.grid import Grid
from bagwise.report.render.units import Scale
from bagwise.workflows.shrink.shrink import Shrunk

_SIZES_SHOWN = (1, 3, 10, 30, 100, 300)


def shrink_document(found: Shrunk) -> Document:
    scale = Scale(found.metric)
    shown = {*_SIZES_SHOWN, found.members, found.original_members}
    rows = [(f"{p.members:,}", scale.number(p.score)) for p in found.curve if p.members in shown]
    what = f"Kept {found.members:,} of {counted(found.original_members, 'member')}"
    if found.method == "distilled":
        kind = "refined forest" if found.ensemble.schema.classes else f"{found.learner} model"
        what = f"The best that fits is a {kind}, which learnt from the model and these rows"
        what = what if found.fits else f"Nothing fits. This is a small {kind}"
    lines = [
        f"{what}. Expect {scale.with_article} of {scale.score(found.score)}, against "
        f"{scale.score(found.original_score)} for the whole model."
    ]
    if found.out_of_bag:
        lines.append("These are its training rows, so each was scored out of bag.")
    if found.within and found.tolerance and found.tolerance < found.within:
        lines.append(scale.narrowing(found.within, found.tolerance, "whole model"))
    if found.flash is not None:
        lines.append(
            f"As compact C it takes at most {found.flash:,} bytes of flash and {found.stack:,} of "
            "stack."
        )
    caption = f"{scale.heading} on {counted(found.rows, 'row')}, {scale.direction}:"
    parts = [
        Paragraph(" ".join(lines), "verdict"),
        Grid(("Members", scale.heading), rows, "rr", caption=caption),
        f"Saved {found.output}." if found.output else None,
    ]
    return Document("How small can the model be?", parts, short=True)
