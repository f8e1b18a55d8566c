"""Choosing how to pass the caller's rows to the learners: encoded, sparse or unchanged."""

from collections.abc import Callable, Iterable
from typing import Any

from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.learners.protocol import Learner
from bagwise.learners.resolve import learner_name
from bagwise.table import sparse
from bagwise.table.table import Table

Make = Callable[..., Table]
"""Makes a table of the rows, given only `encode`."""


def table_for(learners: Iterable[Learner], X: Any, make: Make) -> Table:
    """Keep a large matrix sparse if every learner accepts that, or if dense would be too large."""
    if not sparse.is_better_sparse(X):
        return make(encode=True)
    learners = list(learners)
    needing_dense = [learner_name(each, each) for each in learners if not each.takes_sparse]
    if needing_dense and not sparse.cannot_be_dense(X):
        return make(encode=True)
    if len(needing_dense) == len(learners):
        raise InputError(sparse.too_large_for(needing_dense, X))
    sparse.check_width(X)
    return sparse.checked(make(encode=False))


def rows_for(model: Ensemble, X: Any, make: Make) -> Table:
    """Make the table of rows that a model is to predict, in the form that its members need."""
    if getattr(model.members, "takes_source", False):
        return make(encode=False)
    if hasattr(model.members, "takes_source") or not model.schema.all_numeric:
        return make(encode=True)  # The model came from a file's table, or has categories to match.
    return table_for([model.recipe.learner], X, make)
