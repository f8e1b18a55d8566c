"""An estimator that a study fits as it is, as scikit-learn's `cross_validate` would."""

import inspect
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from bagwise import defaults
from bagwise.learners.foreign import ForeignLearner, ForeignMembers
from bagwise.learners.foreign_input import InputForm, input_form, member_input, numeric_means
from bagwise.learners.protocol import Draws, Fit, Learner
from bagwise.learners.resolve import as_learner
from bagwise.table.schema import Schema
from bagwise.table.table import Table
from bagwise.workflows.study.keys import digest, learner_key
from bagwise.workflows.study.plan import BAGGED, SINGLE
from bagwise.workflows.study.predictions import class_codes, class_labels

_LEFT_OUT = ("n_jobs", "verbose", "estimator")  # The last has a key of its own.


class _LabelledMembers(ForeignMembers):
    def codes(self, schema: Schema, labels: Any) -> Any:
        return class_codes(class_labels(schema), labels)


@dataclass(frozen=True, kw_only=True)
class AsIsLearner(ForeignLearner):
    """Unlike a bag's member, the estimator gets the original labels and keeps its own seed."""

    as_is: ClassVar[bool] = True

    def prepare(self, table: Table) -> Fit:
        return partial(self._fit_as_is, table, input_form(self.estimator, table))

    @property
    def takes_frame(self) -> bool:
        """Whether it gets a file's categories and blanks as they are."""
        is_native = self._is_ours and not isinstance(self._member, ForeignLearner)
        return is_native or self.picks_columns

    @property
    def shape(self) -> tuple[str, int | None]:
        """Its kind, and its number of members if that is set."""
        if not self.is_ensemble:
            return SINGLE, 1
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        is_bag = getattr(last, "bootstrap", False) or type(last).__module__.startswith("bagwise.")
        members = getattr(last, "n_estimators", None)
        size = int(members) if isinstance(members, Integral) else None
        return BAGGED if is_bag else "ensemble", size

    def key(self) -> str:
        """Our own estimators are keyed by non-default parameters, so new ones change no key."""
        estimator = self.estimator
        if not self._is_ours:
            return learner_key(self)
        declared = inspect.signature(type(estimator)).parameters
        changed = {
            name: value
            for name, value in estimator.get_params(deep=False).items()
            if name not in _LEFT_OUT and repr(value) != repr(declared[name].default)
        }
        return digest(type(estimator), learner_key(self._member), changed)

    @property
    def _is_ours(self) -> bool:
        return type(self.estimator).__module__.startswith("bagwise.estimators.")

    @cached_property
    def _member(self) -> Learner:
        """The learner of one of our own estimators."""
        member = getattr(self.estimator, "estimator", self.estimator)
        return as_learner(defaults.LEARNER if member is None else member)

    def _fit_as_is(self, table: Table, form: InputForm, draws: Draws) -> ForeignMembers:
        columns, schema = draws.columns[0], table.schema
        means = numeric_means(table, columns) if form == InputForm.ONE_HOT else np.zeros(0)
        y: Any = table.y if schema.is_regression else class_labels(schema)[table.y]
        if self._is_ours and schema.classes:  # It breaks ties by the declared order.
            y = pd.Categorical.from_codes(table.y, pd.Index(class_labels(schema)))
        estimator = self._seeded_clone(int(draws.seeds[0]))
        arguments = self._fit_arguments(table, np.arange(table.n_rows))
        # A copy, since the next method gets this fold too and a transformer may work in place.
        estimator.fit(member_input(form, table, columns, means).copy(), y, **arguments)
        fitted = np.empty(1, dtype=object)
        fitted[0] = estimator
        return _LabelledMembers(fitted, draws.columns, means[None], np.array(form))

    def _seeded_clone(self, seed: int) -> Any:
        estimator = clone(self.estimator)
        if self._unseeded:
            seeds = np.random.default_rng(seed).integers(2**31, size=len(self._unseeded)).tolist()
            estimator.set_params(**dict(zip(self._unseeded, seeds, strict=True)))
        return estimator

    @cached_property
    def _unseeded(self) -> list[str]:
        """Each `random_state` that is None. Left so, a resumed study would give other scores."""
        parameters = self.estimator.get_params(deep=True).items()
        return sorted(k for k, v in parameters if v is None and k.split("__")[-1] == "random_state")
