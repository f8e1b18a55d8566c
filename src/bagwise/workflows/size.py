"""`size`: one learner's score for every ensemble size."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bagwise.errors import InputError, check_fraction
from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.records import Result
from bagwise.table.table import Table
from bagwise.tasks import Progress, no_progress
from bagwise.validation.checks.classes import class_warnings
from bagwise.validation.gain import Gain, gain_of
from bagwise.validation.pool import score_pool
from bagwise.validation.size import Sizing, make_sizing
from bagwise.workflows.options import Options
from bagwise.workflows.plan import is_never_bagged
from bagwise.workflows.setup import (
    Setup,
    prepare,
    set_up,
    task_note,
    with_shuffled_score,
    with_warnings,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, kw_only=True, repr=False)
class SizeCurve(Result, Gain, Sizing, Setup):
    """The result of `size_curve`. Its attributes are the keys of `bagwise size --json`."""

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the curve, and save it to `path` (.png, .svg or .pdf) if there is one."""
        return self._plot("curve", path)


def find_size(
    table: Table,
    name: str,
    learner: Learner,
    options: Options,
    share: float | None = None,
    progress: Progress = no_progress,
) -> SizeCurve:
    if share is not None:
        check_fraction("share", share, "0.9 for nine tenths of the reduction")
    if is_never_bagged(learner):
        raise InputError("A refined forest is sized by a budget: `bagwise advise --max-flash`.")
    options = options.for_table(table)
    cv, schedule, setup = set_up(prepare(table, options), {name: learner}, options)
    setup = replace(setup, task_note=task_note(table, options))
    scores = score_pool(cv, schedule.plans[0], options.n_jobs, progress)
    sizing = make_sizing(scores, options.size_within, share)
    recall = scores.held_out(sizing.members).recall(cv)
    setup = with_warnings(setup, class_warnings(table, cv.metric, recall))
    setup = with_shuffled_score(setup, cv, scores.plan, sizing.members, options)
    gain = gain_of(scores, sizing.members, options.least_gain)
    return SizeCurve(**vars(setup) | vars(sizing) | vars(gain))
