"""What advice says about a budget, and about the refined forests that are made for one."""

from dataclasses import replace

from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip, listed
from bagwise.report.render.units import Scale, in_bytes, in_seconds
from bagwise.workflows.advise.result import Advice, BudgetOutcome, LearnerAdvice, ScoredModel


def budget_sentences(advice: Advice, budget: BudgetOutcome) -> str:
    limits = [in_bytes(budget.max_size)] if budget.max_size else []
    limits += [f"{in_seconds(budget.max_latency)} a row"] if budget.max_latency else []
    limits += [f"{in_bytes(budget.max_flash)} of flash"] if budget.max_flash else []
    if not budget.fits:
        outcome = "allows no model. The nearest takes"
    elif budget.cost > 0:
        cost = Scale(advice.metric).gap(budget.cost)
        outcome = f"costs {cost} against {phrase(budget.unlimited)}. The choice takes"
    else:
        outcome = "costs nothing. The choice takes"
    export = f", and {'can' if advice.exportable else 'cannot'} be exported to C or ONNX."
    if advice.flash:
        export = " as compact C on a Cortex-M4F."
    elif advice.exportable_rival and advice.beats_guessing:
        export = "."
    return f"The budget of {listed(limits)} {outcome} {_takes(advice)}{export}"


def _takes(advice: Advice) -> str:
    budget = advice.budget
    assert budget is not None
    parts = [in_bytes(advice.bytes)] if budget.max_size or not advice.flash else []
    parts += [f"{in_seconds(budget.latency)} a row"] if budget.latency else []
    if advice.flash:
        parts += [f"{advice.flash:,} bytes of flash", f"{advice.stack:,} of stack"]
    return listed(parts)


def forests(advice: Advice) -> list[LearnerAdvice]:
    """The refined forests, smallest first."""
    found = (each for each in advice.learners if not each.sizing)
    return sorted(found, key=lambda each: each.single_flash or each.single_bytes)


def forest_grid(advice: Advice) -> Grid | None:
    scale, found = Scale(advice.metric), forests(advice)
    rows = [
        (each.name, in_bytes(each.single_flash or each.single_bytes), scale.number(each.single))
        for each in found
    ]
    header = ("Learner", "Budget" if advice.flash else "Size", scale.heading)
    caption = f"{scale.heading} of the refined forest by its budget:"
    return Grid(header, rows, "lrr", chosen_row(advice, found), caption=caption) if found else None


def chosen_row(advice: Advice, learners: list[LearnerAdvice]) -> list[int]:
    return [row for row, each in enumerate(learners) if each.name == advice.learner]


def phrase(model: ScoredModel) -> str:
    return str(replace(model, learner=clip(model.learner, 40)))
