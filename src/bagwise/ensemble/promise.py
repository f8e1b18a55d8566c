"""What a model remembers of its making: the score that was promised, and the options."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Promise:
    """It holds no time or path, so that the same model always gives the same file.

    `validation` is the kind of folds behind the score, and `options` are the keywords with which
    `workflow` would make the model again from the same rows.
    """

    workflow: str
    options: dict[str, Any] = field(default_factory=dict)
    rows: int
    score: float | None = None
    score_interval: tuple[float, ...] | None = None
    guess: float | None = None
    validation: str | None = None
    validation_column: str | None = None
