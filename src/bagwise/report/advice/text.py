"""The sentences of `advise`, and its table of learners."""

from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.report.advice.budget import budget_sentences, chosen_row, phrase
from bagwise.report.advice.size import chance_text, gain_sentence
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import clip, listed
from bagwise.report.render.units import Scale
from bagwise.validation.size import Sizing
from bagwise.workflows.advise.result import Advice, LearnerAdvice, ScoredModel


def ranked(advice: Advice) -> list[LearnerAdvice]:
    """The learners that were bagged, best first."""
    as_loss = metric_named(advice.metric).as_score
    return sorted(
        (each for each in advice.learners if each.sizing),
        key=lambda each: min(as_loss(each.single), as_loss(each.bagged)),
    )


def learner_grid(advice: Advice) -> Grid:
    scale, learners = Scale(advice.metric), ranked(advice)
    marked = any(each.forecast for each in learners)
    rows = [
        (
            each.name,
            scale.number(each.single),
            scale.number(each.bagged),
            f"{each.members:,}{'*' if each.forecast else ' ' * marked}",
            scale.number(each.gain, "+", 3),
            scale.span(*each.gain_interval, "+", 3),
            each.helps,
            chance_text(each.chance),
        )
        for each in learners
    ]
    size = "Members" if scale.is_rate else "Size"  # Longer numbers must fit 80 columns too.
    header = ("Learner", "Single", "Bagged", size, "Gain", "95% interval", "Helps", "Chance")
    caption = (
        f"{scale.heading} of each learner, single and bagged; {scale.direction}. Chance: that the "
        f"bag gains more than {scale.tolerance(advice.within)} on new rows."
    ) + " * The bag's score is forecast from fewer members." * marked
    return Grid(header, rows, "lrrrrrlr", chosen_row(advice, learners), caption=caption)


def headline(advice: Advice) -> str:
    """The recommendation. It starts in lower case, to follow a colon."""
    scale, model = Scale(advice.metric), phrase(advice.choice)
    where = "in the next period" if advice.in_order else "on new rows"
    expect = (
        f"Expect {scale.with_article} of about {scale.score(advice.score)} {where} "
        f"(95% interval {scale.span(*advice.score_interval)})."
    )
    if advice.budget and not advice.budget.fits:
        return f"no model fits the budget. The nearest is {model}. {expect}"
    if advice.best_beats_guessing and not advice.beats_guessing:
        return "nothing within the budget beats guessing by more than chance explains. Raise it."
    if not advice.beats_guessing:
        # The error rate hides whatever a model knows about a rare class.
        rare = scale.metric == ERROR and advice.guess < 0.8 * (1 - 1 / advice.classes)
        hint = ", or judge by --metric balanced-error or auc" if rare else ""
        return (
            "nothing beats guessing on this table by more than chance explains, so rely on none "
            f"of these models. Get more rows or more telling columns{hint}."
        )
    unbagged = "do not bag; " if advice.members == 1 and advice.chosen.sizing else ""
    return f"{unbagged}use {model}. {expect}"


def reasons(advice: Advice) -> list[str]:
    """What the recommendation rests on, a sentence or two at a time."""
    scale, best, budget = Scale(advice.metric), advice.best, advice.budget
    majority = f"Always guessing '{clip(advice.majority, 30)}'"
    guessing = majority if scale.metric == ERROR else "Guessing without the columns"
    found = [
        f"{guessing} scores {scale.score(advice.guess)}. "
        f"The best here, {phrase(best)}, scores {scale.score(best.score)}."
    ]
    free = budget.unlimited if budget else advice.choice
    if advice.best_beats_guessing and free != best:
        found[0] += (
            f" The cheapest within {scale.tolerance(advice.tolerance)} of it is {phrase(free)}, "
            f"at {scale.score(free.score)}."
        )
    if advice.tolerance < advice.within and not advice.flash:
        found.append(scale.narrowing(advice.within, advice.tolerance, "best"))
    if budget:
        found.append(budget_sentences(advice, budget))
    if not advice.beats_guessing:
        return found
    if rival := advice.exportable_rival:
        found.append(
            f"The choice cannot be exported to C or ONNX. The best model that can is "
            f"{phrase(rival)}, at {scale.score(rival.score)}."
        )
    elif not advice.exportable and not budget:
        found.append("The choice cannot be exported to C or ONNX, nor can any other model here.")
    if free == advice.choice and advice.chosen.sizing:
        about = f"For '{clip(advice.learner, 40)}', b" if advice.members == 1 else "B"
        found.append(about + gain_sentence(advice.chosen, advice)[1:])
    if advice.rivals:
        found.append(f"This data cannot separate the choice from {_rivals(advice.rivals)}.")
    if scale.number(advice.score) != scale.number(advice.cv_score):
        found.append(
            "The pick of many models is partly luck, so the expected score is corrected by "
            f"{scale.gap(abs(advice.score - advice.cv_score))}."
        )
    return found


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
