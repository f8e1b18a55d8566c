"""The report of `advise`."""

from collections.abc import Iterator
from functools import partial

from bagwise.option_names import worded
from bagwise.report.advice import figures, text
from bagwise.report.advice.budget import forest_grid
from bagwise.report.advice.size import curve_parts, law_sentence, setting_lines, size_figure
from bagwise.report.document import (
    Bullets,
    Document,
    Facts,
    Group,
    Heading,
    Paragraph,
    Part,
    Plot,
    brief_only,
    details,
    text_only,
    warning_boxes,
)
from bagwise.report.model.review import review_parts
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip
from bagwise.report.render.units import Scale, in_bytes, in_seconds
from bagwise.workflows.advise.result import Advice


def advice_document(advice: Advice) -> Document:
    verdict = Paragraph(text.headline(advice), "verdict", "Recommendation")
    shape, method = setting_lines(advice)
    findings = list(text.findings(advice))
    more = "For the size curves and the reasons: --details."
    if "learners" not in advice.final_fit.options.others and advice.classes and not advice.flash:
        more += " For Liang's twelve learners: --learners 'all'."
    parts = [
        verdict,
        Bullets(list(text.conditions(advice))),
        warning_boxes(advice.warnings),
        _facts(advice),
        brief_only(lambda: Bullets([*findings, *text.main_columns(advice)])),
        details(Bullets(findings)),
        brief_only(text.learner_grid(advice, brief=True) if text.featured(advice) else None),
        text_only(f"{clip(advice.title, 40)}: {shape} {method}"),
        brief_only(worded(more)),
        details(Heading("Why this model"), Bullets(list(text.reasons(advice)))),
        details(_learners(advice), partial(_held_out, advice), _costs(advice)),
        details(Heading("Method"), Bullets([method, *_method(advice)])),
    ]
    subject = advice.title or "Your table"
    return Document("Does bagging help?", parts, subject, shape, most_lines=40)


def _facts(advice: Advice) -> Facts:
    scale = Scale(advice.metric)
    facts = [
        ("Learner" if advice.beats_guessing else "Best try", advice.learner),
        ("Members", f"{advice.members:,}" if advice.members > 1 else "1, no bag"),
        (f"Expected {scale.name}", scale.score(advice.score)),
        ("Guessing", scale.score(advice.guess)),
    ]
    if advice.flash:
        return Facts([*facts, ("Flash", f"{advice.flash:,} B"), ("Stack", f"{advice.stack:,} B")])
    return Facts([*facts, ("Model size", in_bytes(advice.bytes))])


def _held_out(advice: Advice) -> Iterator[Part]:
    yield Heading(f"The {'choice' if advice.beats_guessing else 'best try'} on held-out rows")
    yield Paragraph("Each row is predicted by such a model that was trained without it.", "note")
    yield review_parts(advice.review)


def _learners(advice: Advice) -> Iterator[Part]:
    scale = Scale(advice.metric)
    if sizing := text.featured(advice):
        yield Heading("Which learners gain from bagging"), text.learner_grid(advice)
        yield Plot(
            partial(figures.gains_figure, advice),
            "Bagging helps where the whole interval lies above zero, and does not where it lies "
            f"below {scale.tolerance(advice.least_gain)}. In between, this data cannot tell.",
        )
        yield Heading("How many members are enough"), curve_parts(sizing)
        panels = [
            Plot(partial(size_figure, s, small=True), f"Enough: {s.members:,}. {law_sentence(s)}")
            for each in text.ranked(advice)
            if (s := each.sizing) and s is not sizing
        ]
        yield Group(Group(panels), "The other learners' curves") if panels else None
    if (forests := forest_grid(advice)) or advice.flash:
        yield Heading("What flash buys"), forests
    if advice.flash:
        yield Plot(
            partial(figures.flash_figure, advice),
            "Score against the flash of the linked compact file. A refined forest is made for each "
            "budget. Plain bags grow by whole members; dotted lines are their 1/m law.",
        )


def _costs(advice: Advice) -> Iterator[Part]:
    yield Heading("What the score costs")
    yield Plot(
        partial(figures.cost_figure, advice, "bytes"),
        "Score against the size of the model file. A line joins each single model to its bag.",
    )
    yield Plot(
        partial(figures.cost_figure, advice, "latency"),
        "Score against the time to predict one encoded row from Python, on this machine.",
    )
    rows = [
        (
            *(each.name, in_bytes(each.single_bytes), in_seconds(each.single_latency)),
            *(f"{each.members:,}", in_bytes(each.bagged_bytes), in_seconds(each.bagged_latency)),
        )
        for each in text.ranked(advice)
    ]
    header = ("Learner", "Single size", "Single time", "Members", "Bag size", "Bag time")
    caption = "From one fold's single model, one member and ten, extended in a straight line."
    yield Group(Grid(header, rows, caption=caption), "Sizes and times as a table")


def _method(advice: Advice) -> Iterator[str]:
    scale = Scale(advice.metric)
    groups = " Each group stays on one side of every fold, and is drawn whole."
    yield "All learners have the same folds and random draws." + groups * bool(advice.groups)
    test = "Nadeau and Bengio's (2003) t-test, which allows for the overlap between training sets"
    if advice.in_order:
        test = "a t-test across the periods, which allows for their correlation"
    yield (
        f"A gain's interval is from {test}. It is not adjusted for the number of learners, and on "
        "a few hundred rows it often misses a real gain."
    )
    fit = (
        "Real curves mostly fall a little later, so sizes and forecasts are read from a shifted law"
    )
    if advice.task == "regression":
        fit = "That is exact for the squared error, and sizes and forecasts are read from it"
    yield (
        "Fumera, Roli and Serrau (2008) predict that m members leave 1/m of the loss that bagging "
        f"can remove. {fit}, with a margin. A size's interval is from resampling the rows."
    )
    rule = (
        f"Among the models within {scale.tolerance(advice.tolerance)} of the best, a larger one "
        "must gain more to be chosen. For the error, most of the evidence is the calibrated Brier "
        "score, which has less noise."
    )
    if advice.flash:
        rule = "The best model that fits is chosen, judged with the rounding of compact C."
    yield (
        f"{rule} Its cross-validated score is {scale.score(advice.cv_score)}. Repeating the choice "
        f"on resampled rows, and scoring the rows left out, makes that {scale.score(advice.score)}."
    )
    yield from map(worded, advice.notes)
