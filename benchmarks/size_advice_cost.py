"""What the whole error curve costs, beside fitting 50 members and predicting once.

python -m benchmarks.size_advice_cost [SET ...]
"""

import sys
import time

from bagwise.ensemble.grow import fit_ensemble
from bagwise.learners.resolve import named_learners
from bagwise.tasks import no_progress
from bagwise.validation.planning import plan_cross_validation
from bagwise.validation.pool import evaluate
from bagwise.validation.size import make_sizing
from bagwise.workflows.options import AdviceOptions
from bagwise.workflows.plan import make_schedule
from benchmarks.reference import load_table


def seconds(name):
    """CPU time on one thread and the same folds: of all that `size` does, and of the bags."""
    table = load_table(name)
    cv = plan_cross_validation(table, AdviceOptions(pool=50))
    [plan] = make_schedule(cv, named_learners("tree")).plans
    started = time.process_time()
    make_sizing(evaluate(cv, plan, 1, no_progress), cv.options.within)
    halfway = time.process_time()
    for repeat in range(plan.repeats):
        for split in cv.splits(repeat, plan.most_rows):
            bag = fit_ensemble(plan.recipe, table.take(split.train), plan.pool, split.seed)
            bag.predict(table.take(split.test))
    return halfway - started, time.process_time() - halfway


if __name__ == "__main__":
    seconds("iris")  # Loads the kernels.
    for name in sys.argv[1:] or ["credit-g", "segment", "letter", "adult"]:
        curve, once = seconds(name)
        print(f"{name:12} curve {curve:6.2f} s   once {once:6.2f} s   ratio {curve / once:.2f}")
