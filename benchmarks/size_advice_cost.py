"""What the whole error curve costs, beside fitting 50 members and predicting once.

python -m benchmarks.size_advice_cost [SET ...]
"""

import sys
import time

from bagwise.ensemble.grow import fit_ensemble
from bagwise.learners.resolve import named_learners
from bagwise.validation.pool import score_pool
from bagwise.validation.size import make_sizing
from bagwise.workflows.options import Options
from bagwise.workflows.plan import make_schedule
from bagwise.workflows.setup import resampling_for
from benchmarks.reference import load_table


def seconds(name):
    """CPU time on one thread and the same folds: of all that `size` does, and of the bags."""
    table = load_table(name)
    cv = resampling_for(table, Options(pool=50))
    [plan] = make_schedule(cv, Options(pool=50), named_learners("tree")).plans
    started = time.process_time()
    make_sizing(score_pool(cv, plan, 1), Options().usual_within)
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
