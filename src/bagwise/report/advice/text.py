"""The sentences of `advise`, and its table of learners."""

import math
from collections.abc import Iterator

from bagwise import defaults
from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.report.advice.budget import budget_sentences, chosen_row, phrase
from bagwise.report.advice.size import chance_text, gain_sentence
from bagwise.report.conditions import fold_sentences, ignored_sentences, some_names, task_sentences
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip, listed
from bagwise.report.render.units import Scale, in_bytes, significant
from bagwise.validation.size import Sizing
from bagwise.workflows.advise.result import Advice, LearnerAdvice, ScoredModel

_BEST_FEW = 5


def ranked(advice: Advice) -> list[LearnerAdvice]:
    """The learners that were bagged, best first."""
    as_loss = metric_named(advice.metric).as_score
    return sorted(
        (each for each in advice.learners if each.sizing),
        key=lambda each: min(as_loss(each.single), as_loss(each.bagged)),
    )


def learner_grid(advice: Advice, *, brief: bool = False) -> Grid:
    """The `brief` one has the best few, and always the chosen one."""
    scale, learners = Scale(advice.metric), ranked(advice)
    which = "each learner"
    if brief and len(learners) > _BEST_FEW:
        which = f"{_BEST_FEW} of {len(learners)} learners"
        kept = sorted(learners, key=lambda each: each.name != advice.learner)[:_BEST_FEW]
        learners = [each for each in learners if each in kept]
    marked = any(each.forecast for each in learners)
    kinds = [each.name.partition("(")[0] for each in learners]
    is_short = brief and len(set(kinds)) == len(kinds)  # The settings would not fit.
    rows = [
        [
            kind if is_short else each.name,
            scale.number(each.single),
            scale.number(each.bagged),
            f"{each.members:,}{'*' if each.forecast else ' ' * marked}",
            scale.number(each.gain, "+", 3),
            scale.span(*each.gain_interval, "+", 3),
            each.helps,
            chance_text(each.chance),
        ]
        for each, kind in zip(learners, kinds, strict=True)
    ]
    size = "Members" if scale.is_rate else "Size"  # Longer numbers must fit 80 columns too.
    header = ["Learner", "Single", "Bagged", size, "Gain", "95% interval", "Helps", "Chance"]
    caption = f"{scale.heading} of {which}, single and bagged; {scale.direction}."
    unknown = [math.isnan(each.chance) for each in learners]
    if all(unknown):
        header, rows = header[:-1], [row[:-1] for row in rows]
    else:
        caption += f" Chance: that the bag gains more than {scale.tolerance(advice.least_gain)}"
        caption += ", or - where this data cannot tell." if any(unknown) else "."
    caption += " * Forecast from fewer members." * marked
    align = "lrrrrrlr"[: len(header)]
    return Grid(header, rows, align, chosen_row(advice, learners), caption=caption)


def headline(advice: Advice) -> str:
    """The recommendation. It starts in lower case, to follow a colon."""
    scale, model = Scale(advice.metric), phrase(advice.choice)
    where = "in the next period" if advice.in_order else "on new rows"
    expect = (
        f"Expect {scale.with_article} of about {scale.score(advice.score)} {where} "
        f"(95% interval {scale.span(*advice.score_interval)}), where guessing scores "
        f"{scale.score(advice.guess)}."
    )
    if advice.budget and not advice.budget.fits:
        return f"no model fits the budget. The nearest is {model}. {expect}"
    if advice.best_beats_guessing and not advice.beats_guessing:
        return "nothing within the budget beats guessing by more than chance explains. Raise it."
    if not advice.beats_guessing:
        return (
            "nothing beats guessing on this table by more than chance explains, so rely on none "
            "of these models. Get more rows or more telling columns."
        )
    unbagged = "do not bag; " if advice.members == 1 and advice.chosen.sizing else ""
    return f"{unbagged}use {model}. {expect}"


def conditions(advice: Advice) -> Iterator[str]:
    """What the promise depends on."""
    scale = Scale(advice.metric)
    if reliance := advice.relies_on:
        them = "it" if len(reliance.columns) == 1 else "them"
        yield (
            f"This rests on {some_names(reliance.columns)}. If you will not know {them} when you "
            f"predict, expect {scale.score(reliance.score_without)} and leave {them} out."
        )
    yield from fold_sentences(advice.validation, advice.metric)
    if _is_corrected(advice):
        yield _correction(advice)
    yield from task_sentences(advice.task_note)
    yield from ignored_sentences(advice.ignored)
    if advice.budget:
        yield budget_sentences(advice, advice.budget)


def findings(advice: Advice) -> Iterator[str]:
    """Whether bagging helps, the size, and each class's recall or the intervals' width."""
    scale, chosen, best = Scale(advice.metric), advice.chosen, advice.best
    for method in advice.methods:
        low, high = method.gain_interval
        than = "better than" if low > 0 else "worse than" if high < 0 else "too close to tell from"
        yield (
            f"'{clip(method.name, 30)}' scores {scale.score(method.score)} on the same folds, "
            f"which is {than} the choice (its gain: {scale.span(low, high, '+')})."
        )
    if not advice.beats_guessing:
        yield (
            f"Guessing scores {scale.score(advice.guess)}. The best here, {phrase(best)}, scores "
            f"{scale.score(best.score)}."
        )
        return
    if chosen.sizing:
        yield gain_sentence(chosen, advice, chosen.name)
    size = f"The model takes {in_bytes(advice.bytes)}."
    if advice.members > 1:
        low, high = chosen.members_interval
        size = (
            f"{chosen.members:,} members are enough, with a margin (the fewest that would "
            f"do: {low:,} to {high:,}). {size}"
        )
    if 1 < advice.members < chosen.members:
        size = (
            f"That gain is for the {chosen.members:,} members that are enough. The budget allows "
            f"{advice.members:,}, which take {in_bytes(advice.bytes)}."
        )
    elif advice.members > chosen.members:
        size = (
            f"{chosen.members:,} members are enough to come within "
            f"{scale.tolerance(advice.tolerance or advice.least_gain / 5)} of the limit. With "
            f"{advice.members:,} it does a little better, and takes {in_bytes(advice.bytes)}."
        )
    rival = advice.exportable_rival
    if not advice.budget and rival:
        size += f" To export to C or ONNX, use {phrase(rival)}, at {scale.score(rival.score)}."
    if advice.members > 1 or not advice.budget:
        yield size
    if advice.interval_width is not None:
        yield (
            f"Each prediction comes with a {defaults.COVERAGE:.0%} interval, on average "
            f"±{significant(advice.interval_width / 2, digits=3)}."
        )
    if not advice.recall:
        return
    lowest = sorted(advice.recall, key=advice.recall.__getitem__)[:_BEST_FEW]
    shares = (f"{advice.recall[name]:.1%} of '{clip(name, 18)}'" for name in lowest)
    rest = len(advice.recall) - len(lowest)
    yield f"Recall: it finds {listed([*shares, *['no less of the others'] * bool(rest)])}."


def main_columns(advice: Advice) -> Iterator[str]:
    found = advice.final_fit.quick_review().importance_intervals if advice.beats_guessing else {}
    if clear := [f"'{clip(name, 22)}'" for name, (low, _) in found.items() if low > 0]:
        yield f"Columns that matter most: {listed(clear[:_BEST_FEW])}."


def reasons(advice: Advice) -> Iterator[str]:
    """Why this model was chosen, and not another."""
    scale, best, budget = Scale(advice.metric), advice.best, advice.budget
    free = budget.unlimited if budget else advice.choice
    if scale.metric == ERROR:
        yield f"Guessing means always saying '{clip(advice.majority, 30)}'."
    if advice.task == "regression":
        yield f"Guessing means always saying {significant(float(advice.majority))}."
    if advice.best_beats_guessing and free != best:
        yield (
            f"The best score here is {scale.score(best.score)}, by {phrase(best)}. Allowing for "
            f"noise and for size, the choice is {phrase(free)}, at {scale.score(free.score)}."
        )
    if advice.tolerance < advice.within and not advice.flash:
        yield scale.narrowing(advice.within, advice.tolerance, "best")
    if not advice.beats_guessing:
        return
    if rival := advice.exportable_rival:
        yield (
            "The choice cannot be exported to C or ONNX. The best model that can is "
            f"{phrase(rival)}, at {scale.score(rival.score)}."
        )
    elif not advice.exportable and not budget:
        yield "The choice cannot be exported to C or ONNX, nor can any other model here."
    if advice.probabilities.calibrated:
        yield "Its probabilities were too sure or too cautious, and are calibrated on the folds."
    if advice.rivals:
        yield f"This data cannot separate the choice from {_rivals(advice.rivals)}."
    if scale.number(advice.score) != scale.number(advice.cv_score) and not _is_corrected(advice):
        yield _correction(advice)


def _is_corrected(advice: Advice) -> bool:
    """Whether the promise is far enough from the table's score to need a word beside it."""
    tolerance = Scale(advice.metric).in_score(advice.within, advice.score)
    return advice.beats_guessing and abs(advice.score - advice.cv_score) > tolerance


def _correction(advice: Advice) -> str:
    return (
        f"Its cross-validated {Scale(advice.metric).score(advice.cv_score)} is corrected for "
        "selection bias: the pick of many models is partly luck."
    )


def _rivals(rivals: tuple[ScoredModel, ...]) -> str:
    kinds = {
        "single": [clip(each.learner, 40) for each in rivals if each.members == 1],
        "bagged": [clip(each.learner, 40) for each in rivals if each.members > 1],
    }
    return ", nor from ".join(f"{kind} {listed(names)}" for kind, names in kinds.items() if names)


def featured(advice: Advice) -> Sizing | None:
    """The curve that is shown: that of the chosen bag, or else of the best one."""
    bagged = [each for each in advice.learners if each.sizing]
    if advice.members > 1 or not bagged:
        return advice.chosen.sizing
    return min(bagged, key=lambda each: metric_named(advice.metric).as_score(each.bagged)).sizing
