"""A size curve in words and tables, for the terminal and the page alike."""

from bagwise.errors import counted
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import bullets, clip, paragraph, sections, table
from bagwise.report.render.units import Scale, metric_options
from bagwise.workflows.advise.records import Gain, Setting, SizeRecord, Sizing

_VARIANTS = {
    "subspace": " Members see random halves of the columns.",
    "randomized-tree": " Members are randomized trees.",
    "forest": " Members form a random forest.",
    "vote": " Members vote.",
    "weighted": " Members are weighted out of bag.",
}


def size_text(size: SizeRecord) -> str:
    """What `bagwise size` prints."""
    scale = Scale(size.metric)
    return sections(
        heading(size),
        paragraph(f"{scale.heading} of '{size.learner}' by ensemble size, {scale.direction}:"),
        table(curve_grid(size)),
        paragraph(
            f"The single model, trained without resampling, scores {scale.score(size.single)}. "
            f"The limit of ever more members is {scale.score(size.limit)}. {law_sentence(size)}"
        ),
        bullets(size.warnings + size.notes),
        paragraph(" ".join(["Recommendation:", *_recommendation(size)])),
    )


def heading(setting: Setting) -> str:
    lines = (f"{clip(setting.title, 40)}: {shape_phrase(setting)}.", method_sentence(setting))
    return "\n".join(map(paragraph, lines))


def shape_phrase(setting: Setting) -> str:
    groups = "" if setting.groups is None else f" in {counted(setting.groups, 'group')}"
    return (
        f"{counted(setting.rows, 'row')}{groups}, {counted(setting.columns, 'column')}, "
        f"{counted(setting.classes, 'class')} in '{clip(setting.target, 30)}'"
    )


def method_sentence(setting: Setting) -> str:
    source = f"{setting.folds}-fold cross-validation{', run twice' * (setting.repeats == 2)}"
    if setting.in_order:
        source = f"{setting.folds} periods, each predicted from the rows before it"
    variants = _VARIANTS.get(setting.scheme, "") + _VARIANTS.get(setting.combine, "")
    options = metric_options(setting.costs, setting.positive)
    return f"Scores are from {source}, seed {setting.seed}.{variants}{options}"


def curve_grid(sizing: Sizing) -> Grid:
    scale, points = Scale(sizing.metric), sizing.milestones(sizing.members)
    rows = [
        (
            f"{point.members:,}",
            scale.number(point.score),
            scale.span(point.low, point.high),
            scale.number(point.law),
            ("measured" if point.measured else "forecast")
            + (", enough" if point.members == sizing.members else ""),
        )
        for point in points
    ]
    return Grid(
        ("Members", "Expected", "95% of ensembles", "Fumera's law", "Source"), rows, "rrrrl"
    )


def law_sentence(sizing: Sizing) -> str:
    holds = "The curve follows Fumera's law." if sizing.law_holds else ""
    return f"{holds} {sizing.remark}".strip()


def gain_sentence(gain: Gain, setting: Setting) -> str:
    """The bag against the single model, and how sure that is."""
    scale = Scale(setting.metric)
    verb = "gains" if gain.gain >= 0 else "loses"
    figures = (
        f"{verb} {scale.gap(abs(gain.gain))} against the single model "
        f"(95% interval of the gain {scale.span(*gain.gain_interval, '+')})"
    )
    verdict = {"yes": "helps", "no": "does not help"}.get(gain.helps)
    if verdict is None and gain.is_decided:
        verdict = (
            "very likely helps" if gain.chance > 0.5 else "very likely helps little, if at all"
        )
    elif verdict is None:
        verdict = "may help" if gain.gain > 0 else "may or may not help"
    chance = (
        f"The chance that it gains more than {scale.tolerance(setting.within)} on new rows is "
        f"{chance_text(gain.chance)}."
    )
    if gain.rows_to_settle:
        chance += f" About {gain.rows_to_settle:,} rows would probably settle it."
    return f"Bagging {verdict}: it {figures}. {chance}"


def chance_text(chance: float) -> str:
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _recommendation(size: SizeRecord) -> list[str]:
    scale = Scale(size.metric)
    low, high = size.members_interval
    enough = counted(size.members, "member")
    if size.share is None:
        aim = f"to come within {scale.tolerance(size.within)} of the limit"
    else:
        paper = round(1 / (1 - size.share))
        aim = (
            f"for {size.share * 100:g}% of the attainable reduction, "
            f"where Fumera's guideline says {paper:,}"
        )
    figures = f"{enough} {'is' if size.members == 1 else 'are'} enough {aim}"
    if size.least_members < size.members:
        figures += f", with a margin. The fewest that would do are about {size.least_members:,}"
    figures += f" (95% interval {low:,} to {high:,})."
    gain = gain_sentence(size, size)
    if size.members == 1 and size.gain <= size.within:
        return [f"do not bag '{size.learner}': use the single model.", figures]
    if size.helps == "no" or (size.helps == "unclear" and size.is_decided and size.chance < 0.5):
        return [f"do not bag '{size.learner}'.", gain, f"If you do bag it, {figures}"]
    return [figures, f"Expect {scale.with_article} of {scale.score(size.score)}.", gain]
