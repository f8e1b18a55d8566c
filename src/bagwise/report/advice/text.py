"""Advice in words and tables, for the terminal and the page alike."""

from dataclasses import replace

from bagwise.advice.records import AdviceRecord, BudgetOutcome, LearnerAdvice, Model
from bagwise.analysis.metrics import ERROR, metric_named
from bagwise.report.advice.size import chance_text, gain_sentence, heading
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import bullets, clip, listed, paragraph, sections, table
from bagwise.report.render.units import Scale, in_bytes, in_seconds


def advice_text(advice: AdviceRecord) -> str:
    """What `bagwise advise` prints."""
    scale, shown = Scale(advice.metric), featured(advice)
    return sections(
        heading(advice),
        paragraph(f"{scale.heading} of each learner, single and bagged; {scale.direction}:"),
        table(learner_grid(advice)),
        paragraph(legend(advice)),
        paragraph(f"{scale.heading} of bagged '{shown.name}' by size:"),
        table(_size_grid(shown, advice.metric)),
        bullets(advice.warnings + advice.notes),
        "\n".join(map(paragraph, reasons(advice))),
        paragraph(f"Recommendation: {headline(advice)}"),
    )


def ranked(advice: AdviceRecord) -> list[LearnerAdvice]:
    """The learners, best first."""
    as_loss = metric_named(advice.metric).as_score
    return sorted(
        advice.learners,
        key=lambda each: min(as_loss(each.single), as_loss(each.bagged)),
    )


def learner_grid(advice: AdviceRecord) -> Grid:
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
    return Grid(header, rows, "lrrrrrlr", strong=[learners.index(advice.chosen)])


def legend(advice: AdviceRecord) -> str:
    gain = Scale(advice.metric).tolerance(advice.within)
    forecast = " * The bag's score is forecast from fewer members." * any(
        each.forecast for each in advice.learners
    )
    return f"Chance: that the bag gains more than {gain} on new rows.{forecast}"


def headline(advice: AdviceRecord) -> str:
    """The recommendation. It starts in lower case, to follow a colon."""
    scale, model = Scale(advice.metric), _phrase(advice.choice)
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
    return f"{'do not bag; ' if advice.members == 1 else ''}use {model}. {expect}"


def reasons(advice: AdviceRecord) -> list[str]:
    """What the recommendation rests on, a sentence or two at a time."""
    scale, best, budget = Scale(advice.metric), advice.best, advice.budget
    majority = f"Always guessing '{clip(advice.majority, 30)}'"
    guessing = majority if scale.metric == ERROR else "Guessing without the columns"
    found = [
        f"{guessing} scores {scale.score(advice.guess)}. "
        f"The best here, {_phrase(best)}, scores {scale.score(best.score)}."
    ]
    free = budget.unlimited if budget else advice.choice
    if advice.best_beats_guessing and free != best:
        found[0] += (
            f" The cheapest within {scale.tolerance(advice.tolerance)} of it is {_phrase(free)}, "
            f"at {scale.score(free.score)}."
        )
    if advice.tolerance < advice.within:
        found.append(
            f"The tolerance was narrowed from {scale.tolerance(advice.within)} to "
            f"{scale.tolerance(advice.tolerance)}, a tenth of the distance from guessing to the "
            "best."
        )
    if budget:
        found.append(_budget_sentences(advice, budget))
    if not advice.beats_guessing:
        return found
    if free == advice.choice:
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


def _budget_sentences(advice: AdviceRecord, budget: BudgetOutcome) -> str:
    limits = [in_bytes(budget.max_size)] if budget.max_size else []
    limits += [f"{in_seconds(budget.max_latency)} a row"] if budget.max_latency else []
    takes = in_bytes(advice.bytes)
    takes += f" and {in_seconds(budget.latency)} a row" if budget.latency else ""
    if not budget.fits:
        outcome = "allows no model. The nearest takes"
    elif budget.cost > 0:
        cost = Scale(advice.metric).gap(budget.cost)
        outcome = f"costs {cost} against {_phrase(budget.unlimited)}. The choice takes"
    else:
        outcome = "costs nothing. The choice takes"
    export = "can" if advice.exportable else "cannot"
    return (
        f"The budget of {listed(limits)} {outcome} {takes}, and {export} be exported to C or ONNX."
    )


def _rivals(rivals: tuple[Model, ...]) -> str:
    kinds = {
        "single": [clip(each.learner, 40) for each in rivals if each.members == 1],
        "bagged": [clip(each.learner, 40) for each in rivals if each.members > 1],
    }
    return ", nor from ".join(f"{kind} {listed(names)}" for kind, names in kinds.items() if names)


def _phrase(model: Model) -> str:
    return str(replace(model, learner=clip(model.learner, 40)))


def featured(advice: AdviceRecord) -> LearnerAdvice:
    """The learner whose curve is shown: the chosen bag, or else the best one."""
    if advice.members > 1:
        return advice.chosen
    return min(advice.learners, key=lambda each: metric_named(advice.metric).as_score(each.bagged))


def _size_grid(learner: LearnerAdvice, metric: str) -> Grid:
    scale, points = Scale(metric), learner.sizing.milestones()
    header = ["Members", *(f"{point.members}" for point in points)]
    rows = [
        ["Expected", *(scale.number(point.score) for point in points)],
        ["Fumera's law", *(scale.number(point.law) for point in points)],
    ]
    return Grid(header, rows, "l" + "r" * len(points))
