"""The model that ignores the columns, which any other has to beat."""

from bagwise.arrays import Floats
from bagwise.validation.interval import difference, margin
from bagwise.validation.resampling import Resampling
from bagwise.validation.task import task_of

_SHARE_OF_THE_LEAD = 0.1  # The most of the lead over guessing that a tolerance may give up.


class Guess:
    def __init__(self, cv: Resampling) -> None:
        self._cv, self._task, self.metric = cv, task_of(cv.table), cv.metric
        self.losses = self._task.guess(cv)
        self.loss = cv.mean(self.losses)

    def least_lead(self, losses: Floats) -> float:
        """The lower end of the interval of a model's lead over guessing.

        Periods and blocks differ in their mix of classes. That changes the size of a lead far more
        often than its sign, so the mix is held fixed.
        """
        mean, low, _ = difference(self._cv, self.losses, losses)
        if not self._cv.tests_one_unit_a_fold:
            return low
        return mean - margin(self._cv, self._task.without_mix(self._cv, self.losses - losses))

    def narrowed(self, within: float, best_loss: float) -> float:
        """The value of `within` that keeps most of the best model's lead over guessing."""
        lead = self.loss - best_loss
        most = float(_SHARE_OF_THE_LEAD * lead / self.metric.tolerance(1, best_loss))
        return min(within, most) if lead > 0 else within
