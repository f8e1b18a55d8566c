"""The settings that all tree learners have."""

import math
import sys
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from bagwise.errors import InputError, check_whole
from bagwise.learners.common.cost import CalibratedLearner
from bagwise.learners.tree.criteria import SLACK, Rules
from bagwise.learners.tree.nodes import TreeMembers
from bagwise.table.schema import Schema

_MOST_BEST_SPLITS = 10_000


@dataclass(frozen=True, kw_only=True)
class TreeLearner(CalibratedLearner):
    """A learner of decision trees.

    `max_features` is the number of columns drawn afresh at each node: None for all, "log2" for
    floor(log2 m) + 1 of the m columns, "sqrt", a number, or a share given as a float. More are
    drawn while none of them has a gain. With `skip_constant`, a column that is constant in the node
    does not count as drawn.

    With `n_best_splits` above 1, each split is picked uniformly among that many of the best
    (Dietterich 2000). Every threshold of a numeric column is a candidate, and so is a nominal
    column's split (for the stump, each of its categories), provided that it has a gain and meets
    the learner's minimum weights. Candidates are ranked by the learner's own score, except that
    C4.5 does not demand an average gain, and the other trees score a threshold on the known rows.
    With binary splits each subset is a candidate, and picking one makes its column's best split.
    """

    members_type = TreeMembers
    takes_sparse = True

    max_features: str | float | None = None
    n_best_splits: int = 1
    skip_constant: bool = False

    def __post_init__(self) -> None:
        self._n_searched(1)
        check_switch("skip_constant", self.skip_constant)
        check_whole("n_best_splits", self.n_best_splits)
        if self.n_best_splits > _MOST_BEST_SPLITS:
            raise InputError(
                f"n_best_splits can be at most {_MOST_BEST_SPLITS:,}, not {self.n_best_splits:,}."
            )

    def _rules(
        self,
        criterion: int,
        schema: Schema,
        n_columns: int,
        min_leaf_weight: float = 0.0,
        random_ties: bool = False,
    ) -> Rules:
        """The rules for members that have drawn `n_columns` columns."""
        return Rules(
            criterion,
            float(min_leaf_weight),
            schema.n_outputs,
            self._n_searched(n_columns),
            int(self.n_best_splits),
            bool(random_ties),
            bool(self.skip_constant),
        )

    def _n_searched(self, n_columns: int) -> int:
        wanted = self.max_features
        if wanted is None:
            return n_columns
        if isinstance(wanted, str):
            if wanted in ("log2", "sqrt"):
                return n_columns.bit_length() if wanted == "log2" else math.isqrt(n_columns)
        elif isinstance(wanted, Integral):
            if not isinstance(wanted, bool) and wanted >= 1:
                return min(int(wanted), n_columns)
        elif is_number(wanted) and 0 < wanted <= 1:
            return max(1, int(wanted * n_columns))
        raise InputError(
            "max_features must be None, 'log2', 'sqrt', a whole number of at least 1 "
            f"or a share in (0, 1], not {wanted!r}."
        )


def depth_limit(max_depth: int | None) -> int:
    if max_depth is None:
        return sys.maxsize
    check_whole("max_depth", max_depth)
    return min(int(max_depth), sys.maxsize)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def check_min_leaf_weight(value: Any) -> None:
    if not is_number(value) or value <= SLACK:
        raise InputError(f"min_leaf_weight must be a number above {SLACK:g}, not {value!r}.")


def check_switch(name: str, value: Any) -> None:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")
