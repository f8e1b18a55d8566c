"""The page that `advise --report` writes."""

from typing import Any

from bagwise.report.advice.budget import forest_grid
from bagwise.report.advice.figures import bytes_figure, flash_figure, gains_figure, latency_figure
from bagwise.report.advice.size import curve_grid, law_sentence, method_sentence, shape_phrase
from bagwise.report.advice.size_figures import size_figure, size_panel
from bagwise.report.advice.text import (
    featured,
    headline,
    learner_grid,
    legend,
    ranked,
    reasons,
)
from bagwise.report.model.review_page import review_sections
from bagwise.report.render.grid import Grid
from bagwise.report.render.page import render_page
from bagwise.report.render.units import Scale, in_bytes, in_seconds
from bagwise.workflows.advise.records import AdviceRecord
from bagwise.workflows.review import Review


def advice_page(advice: AdviceRecord, review: Review, title: str) -> str:
    sizing, verdict = featured(advice), headline(advice)
    others = [each.sizing for each in ranked(advice) if each.sizing and each.sizing is not sizing]
    bags: dict[str, Any] = {}
    if sizing:
        bags = {
            "learners": learner_grid(advice),
            "legend": legend(advice),
            "gains": gains_figure(advice),
            "law": law_sentence(sizing),
            "curve": size_figure(sizing),
            "sizes": curve_grid(sizing),
        }
    return render_page(
        "advice.html",
        advice=advice,
        name=title,
        scale=Scale(advice.metric),
        shape=shape_phrase(advice),
        method=method_sentence(advice),
        verdict=verdict[0].upper() + verdict[1:],
        facts=_facts(advice),
        reasons=reasons(advice),
        review=review_sections(review),
        sizing=sizing,
        **bags,
        forests=forest_grid(advice),
        by_flash=flash_figure(advice) if advice.flash else None,
        panels=[(each, size_panel(each), law_sentence(each)) for each in others],
        by_bytes=bytes_figure(advice),
        by_latency=latency_figure(advice),
        costs=_cost_grid(advice),
    )


def _facts(advice: AdviceRecord) -> list[tuple[str, str]]:
    scale = Scale(advice.metric)
    return [
        ("Learner" if advice.beats_guessing else "Best try", advice.learner),
        ("Members", f"{advice.members:,}" if advice.members > 1 else "1, no bag"),
        (f"Expected {scale.name}", scale.score(advice.score)),
        ("Guessing", scale.score(advice.guess)),
        *(
            [("Flash", f"{advice.flash:,} B"), ("Stack", f"{advice.stack:,} B")]
            if advice.flash
            else [("Model size", in_bytes(advice.bytes))]
        ),
    ]


def _cost_grid(advice: AdviceRecord) -> Grid:
    rows = [
        (
            each.name,
            in_bytes(each.single_bytes),
            in_seconds(each.single_latency),
            f"{each.members:,}",
            in_bytes(each.bagged_bytes),
            in_seconds(each.bagged_latency),
        )
        for each in ranked(advice)
    ]
    return Grid(("Learner", "Single size", "Single time", "Members", "Bag size", "Bag time"), rows)
