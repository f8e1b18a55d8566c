"""Whether bagging helps one learner."""

from scipy import special

from bagwise.advice.evaluation import Evaluation
from bagwise.advice.records import Gain


def gain_of(evaluation: Evaluation, members: int) -> Gain:
    cv = evaluation.cv
    mean, low, high = cv.difference(evaluation.single, evaluation.bag_losses(members))
    helps = "yes" if low > 0 else "no" if high < cv.options.within else "unclear"
    chance = float(special.ndtr((mean - cv.options.within) / max((high - low) / 4, 1e-9)))
    return Gain(
        gain=mean, gain_interval=(low, high), helps=helps, chance=chance, rows_to_settle=None
    )
