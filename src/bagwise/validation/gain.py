"""Whether bagging helps one learner."""

from bagwise.analysis.chance import chance_inputs, chance_of, rows_to_settle, t_test_chance
from bagwise.arrays import Floats
from bagwise.validation.pool import Evaluation
from bagwise.workflows.advise.records import Gain

_ERRORS_IN_AN_INTERVAL = 4.3  # The width of a 95% t interval on ten to twenty folds.


def gain_of(evaluation: Evaluation, members: int) -> Gain:
    cv = evaluation.cv
    mean, low, high = cv.difference(evaluation.single, evaluation.bag_losses(members))
    if cv.metric.of_labels:
        chance = chance_of(evidence(evaluation, mean, high - low))
    else:  # Instability is counted in labels, and adds nothing to a score of probabilities.
        n_folds = cv.n_folds * evaluation.plan.repeats
        chance = t_test_chance(mean - cv.options.within, high - low, n_folds)
    return Gain(
        gain=mean,
        gain_interval=(low, high),
        helps="yes" if low > 0 else "no" if high < cv.options.within else "unclear",
        chance=chance,
        rows_to_settle=rows_to_settle(chance, cv.table.n_rows),
    )


def evidence(evaluation: Evaluation, gain: float, width: float) -> Floats:
    """The inputs of the chance, from a gain and the width of its interval."""
    cv, error = evaluation.cv, width / _ERRORS_IN_AN_INTERVAL
    excess = gain - cv.options.within
    return chance_inputs(excess, error, cv.resolution, len(cv.scored), evaluation.instability)
