"""A fitted model's description of itself."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from bagwise.ensemble.model import Ensemble
from bagwise.learners.resolve import learner_name
from bagwise.records import Result
from bagwise.table.schema import Label
from bagwise.table.summary import described


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelInfo(Result):
    """`model.info`. Its attributes are the keys of `bagwise info --json`.

    Those from `workflow` on are None unless `advise`, `fit` or `shrink` made the model.
    """

    learner: str
    members: int
    target: str
    classes: tuple[Label, ...]
    columns: tuple[str, ...]
    column_values: dict[str, str]  # What each column held in training, in words.
    metric: str
    costs: dict[str, float] | None
    positive: str | None
    decision_weights: tuple[float, ...] | None
    calibrated: bool
    workflow: str | None = None
    options: dict[str, Any] | None = None
    rows: int | None = None
    score: float | None = None
    score_interval: tuple[float, float] | None = None
    guess: float | None = None
    validation: str | None = None
    validation_column: str | None = None
    relies_on: tuple[str, ...] = ()
    score_without: float | None = None

    @classmethod
    def of(cls, model: Ensemble) -> Self:
        schema, rule = model.schema, model.class_weights
        return cls(
            learner=learner_name(None, model.recipe.learner),
            members=len(model),
            target=schema.target,
            classes=schema.classes,
            columns=schema.names,
            column_values={each.name: described(each) for each in schema.columns},
            metric=model.metric.name,
            **model.metric.named_options(schema.classes),
            decision_weights=tuple(rule.tolist()) if rule is not None and model.has_rule else None,
            calibrated=model.calibration is not None,
            **({} if model.promise is None else asdict(model.promise)),
        )
