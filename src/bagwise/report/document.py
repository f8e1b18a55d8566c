"""The blocks that a report is made of. The modules of `render` turn them into text, HTML or LaTeX.

Blocks hold plain, unescaped text, which may be users' own. A block with a `name` can also be saved
as a file for a paper.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from bagwise.errors import Note
from bagwise.report.render.grid import Grid

# "text" is what a command prints, and "details" what it prints with --details.
Medium = Literal["text", "details", "page", "latex"]


class Heading(NamedTuple):
    """The default text has no headings, unless they are `in_text`."""

    text: str
    level: int = 2
    in_text: bool = False


class Paragraph(NamedTuple):
    """A `label`, such as "Warning", comes first."""

    text: str
    style: Literal["", "verdict", "warning", "note"] = ""
    label: str = ""
    name: str = ""


class Bullets(NamedTuple):
    """In text, each item starts with the `mark`. With "", it is just a line."""

    items: Sequence[str]
    mark: str = "- "


class Facts(NamedTuple):
    """Headline numbers for the page, as (name, value)."""

    pairs: Sequence[tuple[str, object]]


class Plot(NamedTuple):
    """`draw()` gives a matplotlib figure. `draw(ax)`, if it is offered, draws on given axes."""

    draw: Callable[..., Any]
    caption: str = ""
    name: str = ""


class Group(NamedTuple):
    """Blocks that the page folds away under a `summary`, or else lays side by side."""

    parts: "Part"
    summary: str = ""
    is_open: bool = False


class Only(NamedTuple):
    parts: "Part"
    media: tuple[Medium, ...]


Block: TypeAlias = Heading | Paragraph | Bullets | Grid | Facts | Plot | Group
# A string is a paragraph, and None and "" are nothing. A function is called only if it is shown.
Part: TypeAlias = "Block | Only | str | Iterable[Part] | Callable[[], Part] | None"


class Document(NamedTuple):
    """The page is headed "subject: title", above the `lead`. Text has only the parts.

    A notebook shows a `short` document as text. To keep to `most_lines`, the default text drops
    blocks from its end, but not the last, which says where to find them.
    """

    title: str
    parts: Sequence[Part]
    subject: str = ""
    lead: str = ""
    short: bool = False
    most_lines: int | None = None


def page_only(*parts: Part) -> Only:
    return Only(parts, ("page", "latex"))


def text_only(*parts: Part) -> Only:
    return Only(parts, ("text", "details"))


def brief_only(*parts: Part) -> Only:
    """For the default text alone, in place of what the details say at length."""
    return Only(parts, ("text",))


def details(*parts: Part) -> Only:
    """Everywhere but in the default text."""
    return Only(parts, ("details", "page", "latex"))


def warning_boxes(messages: Collection[str]) -> Only:
    """For the page alone, since a terminal or a notebook has shown each as it was raised."""
    notes = [each for each in messages if isinstance(each, Note)]
    boxes = [Paragraph(each, "warning", "Warning") for each in messages if each not in notes]
    return page_only(boxes, [Paragraph(each, "note", "Note") for each in notes])


def named(document: Document, medium: Medium) -> dict[str, Grid | Plot | Paragraph]:
    """The blocks that have names, by the names of their files."""
    return {
        each.name + (".pdf" if isinstance(each, Plot) else ".tex"): each
        for each in blocks(document.parts, medium)
        if isinstance(each, Grid | Plot | Paragraph) and each.name
    }


def blocks(part: Part, medium: Medium, *, grouped: bool = False) -> Iterator[Block]:
    """The blocks that a medium shows, in order. Groups are opened unless `grouped`."""
    if isinstance(part, Only | Group) and not (grouped and isinstance(part, Group)):
        if isinstance(part, Group) or medium in part.media:
            yield from blocks(part.parts, medium, grouped=grouped)
    elif isinstance(part, Block):
        yield part
    elif isinstance(part, str):
        yield from [Paragraph(part)] if part else []
    else:
        for each in [part()] if callable(part) else part or ():
            yield from blocks(each, medium, grouped=grouped)
