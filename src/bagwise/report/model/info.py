"""What `info` says about a model."""

from collections.abc import Iterator
from typing import Any

from bagwise.ensemble.info import ModelInfo
from bagwise.errors import as_argument, counted, quoted
from bagwise.option_names import command_line
from bagwise.report.document import Bullets, Document, Paragraph, Part
from bagwise.report.render.grid import Grid
from bagwise.report.render.units import Scale, metric_options

_FLAGS = {"random_state": "seed", "costs": "cost"}
_FOLDS = {
    "shuffled": "shuffled folds",
    "time": "folds in time order",
    "blocks": "blocks of consecutive rows",
    "groups": "folds of whole groups",
    "copies": "folds that keep copies together",
    "holdout": "the rows that were given to shrink",
}


def info_document(info: ModelInfo) -> Document:
    model = f"A bag of {info.members:,} {info.learner!r} members"
    model = model if info.members > 1 else f"A single {info.learner!r} model"
    model += f" that predicts {info.target!r}" + f": {quoted(info.classes)}" * bool(info.classes)
    columns = Grid(("Column", "In training"), list(info.column_values.items()), "ll")
    parts: list[Part] = [Paragraph(f"{model}.", "verdict"), Bullets(list(_facts(info))), columns]
    return Document("The model", parts, short=True)


def _facts(info: ModelInfo) -> Iterator[str]:
    scale = Scale(info.metric)
    if info.score is None or info.score_interval is None or info.guess is None:
        yield "No score was promised for it. `bagwise evaluate` measures one on new rows."
    else:
        by = f", by {info.validation_column!r}" * (info.validation_column is not None)
        yield (
            f"Promised: {scale.with_article} of {scale.score(info.score)} (95% interval "
            f"{scale.span(*info.score_interval)}), where guessing scores "
            f"{scale.score(info.guess)}. That is from {counted(info.rows or 0, 'row')}, in "
            f"{_FOLDS.get(str(info.validation), 'other folds')}{by}."
            f"{metric_options(info.costs, info.positive)}"
        )
    if info.score_without is not None:
        yield (
            f"That rests on knowing {quoted(info.relies_on)} when you predict. If you will not, "
            f"expect {scale.score(info.score_without)}."
        )
    if info.calibrated:
        yield "Its probabilities were calibrated on held-out rows."
    if info.decision_weights:
        pairs = zip(info.classes, info.decision_weights, strict=True)
        weights = ", ".join(f"{str(label)!r} by {weight:.3g}" for label, weight in pairs)
        yield f"Before it picks a class, it multiplies the probability of {weights}."
    if info.workflow is not None:
        with command_line(set()):
            flags = [each for pair in (info.options or {}).items() for each in _flags(*pair)]
        inputs = "MODEL DATA" if info.workflow == "shrink" else "DATA"
        yield " ".join(["To make it again: bagwise", info.workflow, inputs, *flags])


def _flags(keyword: str, value: Any) -> list[str]:
    flag = "--" + _FLAGS.get(keyword, keyword).replace("_", "-")
    if isinstance(value, dict):
        value = [f"{label}={cost:g}" for label, cost in value.items()]
    values = value if isinstance(value, list) else [value]
    return [flag if each is True else f"{flag} {as_argument(str(each))}" for each in values]
