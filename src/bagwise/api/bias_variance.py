"""One learner's bias and variance."""

from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from bagwise import defaults
from bagwise.analysis.bias_variance import FEWEST_REPEATS, Decomposition
from bagwise.api.progress import reporting
from bagwise.api.study_tables import checked_table
from bagwise.ensemble.sampling import as_seed
from bagwise.errors import InputError, check_whole
from bagwise.learners.resolve import as_learner
from bagwise.records import Record
from bagwise.table.weights import warn_of_large_weights
from bagwise.tasks import Progress
from bagwise.workflows.study.gains import ErrorTerms, named_terms
from bagwise.workflows.study.plan import BAGGED, SINGLE, Settings, parse_cv
from bagwise.workflows.study.results import read_results
from bagwise.workflows.study.run import compute_study, make_plan
from bagwise.workflows.study.sources import Source


@dataclass(frozen=True, repr=False)
class BiasVariance(ErrorTerms, Record):
    """The result of `bias_variance`.

    `error` is `bias` plus `variance` for the single model, and `bagged_error` is `bagged_bias` plus
    `bagged_variance` for the bag. All are fractions. From r repeats the variance is only (r − 1)/r
    of its limit, so compare learners by `corrected_bias`, `corrected_variance`,
    `bagged_corrected_bias` and `bagged_corrected_variance`, which allow for that.
    """

    def to_frame(self) -> pd.DataFrame:
        """A row for the single model and one for the bag."""
        names = list(Decomposition._fields)
        rows = [[getattr(self, prefix + name) for name in names] for prefix in ("", "bagged_")]
        return pd.DataFrame(rows, pd.Index([SINGLE, BAGGED], name="method"), names)

    def __repr__(self) -> str:
        return self.to_frame().to_string(float_format="{:.2%}".format, index_names=False)


def bias_variance(
    learner: Any,
    X: Any,
    y: Any,
    *,
    members: int = defaults.STUDY_MEMBERS,
    cv: str = defaults.STUDY_CV,
    scheme: str = defaults.SCHEME,
    combine: str = defaults.COMBINE,
    sample_weight: Any = None,
    groups: Any = None,
    validation: str = defaults.VALIDATION,
    use: Any = (),
    random_state: Any = defaults.SEED,
    n_jobs: int | None = None,
    progress: bool | Progress = False,
) -> BiasVariance:
    """Split a learner's error rate into bias and variance, for the single model and for its bag.

    Each repeat of cross-validation predicts every row once. A row's variance is half the chance
    that two repeats disagree on it, and its bias is the rest of its error, noise included. The
    repeats' training sets overlap, so the variance is less than fresh samples would show.

    `learner` is a name or a scikit-learn classifier, and `cv` needs at least two repeats. The
    other arguments are as in `run_study`, which finds the same terms.

    Examples
    --------
    >>> import bagwise
    >>> terms = bagwise.bias_variance("tree", *bagwise.read_data("wine"), cv="5x5")
    >>> terms.bagged_variance < terms.variance
    True

    References
    ----------
    Kohavi and Wolpert (1996). Bias plus variance decomposition for zero-one loss functions.
    """
    repeats, folds = parse_cv(cv)
    if repeats < FEWEST_REPEATS:
        raise InputError("Bias and variance need at least two repeats, such as cv='10x10'.")
    check_whole("members", members)
    seed = as_seed(random_state)
    settings = Settings(members=members, folds=folds, scheme=scheme, combine=combine, seed=seed)
    entries = {"learner": as_learner(learner)}
    source = Source((X, y, sample_weight), groups=groups, use=use, validation=validation)
    table = checked_table(source, entries.values()).checked.table
    warn_of_large_weights(table)
    plan = make_plan(entries, settings)
    with reporting(progress) as tell, TemporaryDirectory() as out:
        tally = compute_study(
            plan, {"X": table}, entries, {"X": repeats}, out, n_jobs=n_jobs, progress=tell
        )
        if tally.failed:
            raise InputError(f"The learner failed with {tally.first_error}")
        return BiasVariance(**named_terms(*read_results(out).datasets[0].terms.tolist()))
