"""A model's confusion matrix, classes and columns in words and tables."""

import math

from bagwise.errors import counted
from bagwise.report.render.grid import Grid
from bagwise.report.render.text import bullets, clip, paragraph, sections, table
from bagwise.report.render.units import Scale, metric_options
from bagwise.workflows.evaluate import EvaluationRecord
from bagwise.workflows.review import Review

COLUMNS_SHOWN = 15
_CLASSES_IN_A_TERMINAL = 7


def evaluation_text(found: EvaluationRecord) -> str:
    """What `bagwise evaluate` prints."""
    matrix = len(found.classes) <= _CLASSES_IN_A_TERMINAL
    return sections(
        paragraph(f"{clip(found.title, 40)}: {score_sentence(found)}"),
        table(class_grid(found)),
        paragraph("Rows by true class, and the class that was predicted:") * matrix,
        table(confusion_grid(found, 8)) * matrix,
        paragraph(importance_sentence(found)),
        table(importance_grid(found, COLUMNS_SHOWN)) * bool(found.importances),
        bullets(found.warnings),
    )


def score_sentence(found: EvaluationRecord) -> str:
    scale = Scale(found.metric)
    groups = "" if found.groups is None else f" in {counted(found.groups, 'group')}"
    return (
        f"{scale.with_article} of {scale.score(found.score)} on {counted(found.rows, 'row')}"
        f"{groups}{' in time order' * found.in_order} "
        f"(95% interval {scale.span(*found.score_interval)})."
        f"{metric_options(found.costs, found.positive)}"
    )


def class_grid(review: Review) -> Grid:
    columns = zip(review.classes, review.counts, review.precision, review.recall, strict=True)
    rows = [(str(name), count_text(n), _rate(p), _rate(r)) for name, n, p, r in columns]
    return Grid(("Class", "Rows", "Precision (%)", "Recall (%)"), rows)


def confusion_grid(review: Review, width: int = 24) -> Grid:
    pairs = zip(review.classes, review.confusion, strict=True)
    rows = [(str(name), *map(count_text, counts)) for name, counts in pairs]
    return Grid(("True", *(clip(name, width) for name in review.classes)), rows)


def importance_sentence(review: Review) -> str:
    if not review.importances:
        return "The columns' importances are left out: shuffling so many would take too long."
    total = len(review.importances)
    part = f", for the first {COLUMNS_SHOWN} of {total:,}" * (total > COLUMNS_SHOWN)
    return (
        f"How much worse the score gets ({Scale(review.metric).gain_unit}) when one column is "
        f"shuffled{part}. Columns that repeat each other can each look unimportant."
    )


def importance_grid(review: Review, most: int | None = None) -> Grid:
    scale = Scale(review.metric)
    rows = [
        (name, scale.number(mean), scale.span(*review.importance_intervals[name]))
        for name, mean in list(review.importances.items())[:most]
    ]
    return Grid(("Column", "Importance", "95% interval"), rows)


def count_text(weight: float) -> str:
    return f"{weight:,.0f}" if weight == int(weight) or weight >= 100 else f"{weight:.3g}"


def _rate(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{100 * share:.1f}"
