"""The engine as a scikit-learn estimator: BaggingClassifier, and its base."""

import sys
from collections.abc import Iterator, Sized
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from bagwise import defaults
from bagwise.arrays import Array, Floats, Indices
from bagwise.ensemble.fit import Trainer
from bagwise.ensemble.grow import Size, assemble, grow
from bagwise.ensemble.out_of_bag import (
    OutOfBag,
    out_of_bag_intervals,
    predict_out_of_bag,
    refitted_intervals,
    selection_order,
)
from bagwise.ensemble.sampling import SINGLE, Sampler, Sampling, as_seed
from bagwise.ensemble.schemes import TREE_SETTINGS, Recipe, make_recipe
from bagwise.errors import InputError, check_whole, warn
from bagwise.estimators.base import EnsembleClassifier, training_table
from bagwise.estimators.learners import unfitted
from bagwise.estimators.member import MemberSequence
from bagwise.estimators.routing import RoutingBag
from bagwise.learners.foreign import ForeignLearner, ForeignMembers, of_rows
from bagwise.learners.members import Members
from bagwise.learners.protocol import Learner
from bagwise.table.encode import labelled_rows
from bagwise.table.fingerprint import RowSketch, fingerprint
from bagwise.table.table import Table


class Origin(NamedTuple):
    """Where a bag's members came from, which is enough to draw their samples again."""

    sampler: Sampler
    numbers: Indices
    data: str  # The training table's fingerprint.
    rows: Indices | None  # The caller's rows that have a class, unless all do.


def _members_have_decision_function(bag: "BaggingClassifier") -> bool:
    return hasattr(bag.estimator, "decision_function")


@dataclass(eq=False, repr=False)
class Bag(RoutingBag, MemberSequence):
    """What BaggingClassifier and BaggingRegressor share."""

    estimator: Any = None
    n_estimators: Size = 10
    _: KW_ONLY
    max_samples: float | None = None
    max_features: float = 1.0
    bootstrap: bool = True
    bootstrap_features: bool = False
    oob_score: bool = False
    warm_start: bool = False
    n_jobs: int | None = None
    random_state: Any = None
    verbose: int = 0
    scheme: str = defaults.SCHEME
    strict: bool = False

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **fit_params: Any
    ) -> Self:
        """Fit the members. Rows with the same value in `groups` are drawn, or left out, together.

        Any further arguments go to the `fit` of a scikit-learn member, by scikit-learn's metadata
        routing if that is enabled.
        """
        self._check_switches()
        groups, fit_params = self._route_fit(groups, fit_params)
        learner = self._learner(fit_params)
        table = training_table(learner, X, y, sample_weight, groups, self._task)
        n_given = len(y if isinstance(y, Sized) else np.asarray(y))
        rows = None if table.n_rows == n_given else labelled_rows(y)
        if rows is not None and fit_params:
            learner = self._learner(of_rows(fit_params, rows, n_given))
        recipe = self._recipe(learner, table)
        decision, kept = self._decision(table), self._kept_members(recipe, table)
        seed = as_seed(self.random_state) if kept is None else self._origin().sampler.seed
        trainer, size = Trainer(recipe, table, seed), self.n_estimators
        trainer, members = grow(trainer, size, kept, self.within, self.n_jobs, self._report)
        ensemble = assemble(trainer, members, n_jobs=self.n_jobs, **decision)
        ensemble = replace(ensemble, sketch=RowSketch.of(table))
        # A user's member may fail on a row that it never saw, which must not stop the fit.
        with suppress(*[Exception] * isinstance(learner, ForeignLearner)):
            find = out_of_bag_intervals if trainer.recipe is recipe else refitted_intervals
            ensemble = replace(ensemble, intervals=find(trainer, members))
        self._adopt(ensemble, y)
        self.origin_ = Origin(trainer.sampler, np.arange(len(members)), fingerprint(table), rows)
        if self.oob_score:
            self._score_out_of_bag(trainer, n_given)
        return self

    def select(
        self, X: Any, y: Any, n_estimators: int, *, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Give a smaller bag of the members that do best together, scored out of bag.

        The data must be those given to `fit`. To learn what selection saves on your data, use
        `selection_curve`: a score from the rows that made the choice would be optimistic.
        """
        ensemble, origin = self._fitted(), self._origin()
        check_whole("n_estimators", n_estimators)
        table = training_table(ensemble.recipe.learner, X, y, sample_weight, groups, self._task)
        if fingerprint(table) != origin.data:
            raise InputError("select needs the rows, weights and groups that were given to fit.")
        if n_estimators > len(self):
            raise InputError(f"Cannot select {n_estimators} of {len(self)} members.")
        trainer = Trainer(ensemble.recipe, table, origin.sampler.seed)
        order = selection_order(trainer, ensemble.members, origin.numbers, self.n_jobs)
        return self[order[:n_estimators]]

    @property
    def estimator_(self) -> Any:
        return unfitted(self._fitted().recipe.learner, self._task)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            member = get_tags(self.estimator)
            tags.input_tags.allow_nan = member.input_tags.allow_nan
            tags.input_tags.sparse = member.input_tags.sparse
            if member.classifier_tags and tags.classifier_tags:
                tags.classifier_tags.poor_score = member.classifier_tags.poor_score
        return tags

    def _check_switches(self) -> None:
        for name in ("bootstrap", "bootstrap_features", "oob_score", "warm_start"):
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}.")

    def _learner(self, fit_params: dict[str, Any]) -> Learner:
        learner = self._as_learner()
        if isinstance(learner, ForeignLearner):
            return replace(learner, fit_params=fit_params)
        if fit_params:
            raise TypeError(f"fit got an unexpected argument {next(iter(fit_params))!r}.")
        return learner

    def _recipe(self, learner: Learner, table: Table) -> Recipe:
        """The scheme's sampling, but for any argument that the caller moved from its default."""
        recipe = make_recipe(learner, table.schema, self.scheme, self.combine)
        given = {
            name: getattr(self, name)
            for name, default in vars(Sampling()).items()
            if repr(getattr(self, name)) != repr(default)  # 1 is one column, and 1.0 all of them.
        }
        sampling = replace(recipe.sampling, **given)
        if self.oob_score and sampling.keeps_all_rows:
            raise InputError(
                "No row is out of bag: oob_score needs bootstrap=True, "
                "and the scheme 'bagging' or 'forest'."
            )
        return replace(recipe, sampling=sampling)

    def _kept_members(self, recipe: Recipe, table: Table) -> Members | None:
        if not (self.warm_start and self.__sklearn_is_fitted__()):
            return None
        origin, before = self._origin(), self.ensemble_.recipe
        if fingerprint(table) != origin.data:
            raise InputError(
                "warm_start adds members for the same data, but the data changed. "
                "Fit a new bag on all the rows."
            )
        if before.sampling == SINGLE != recipe.sampling and len(self) == 1:
            return None  # "auto" gave the single model, which is no member of a bag.
        if repr(replace(before, combine=recipe.combine)) != repr(recipe):
            raise InputError("warm_start adds members of the same kind, but the settings changed.")
        if not np.array_equal(origin.numbers, np.arange(len(self))):
            raise InputError("warm_start can extend a bag or its beginning, but not a selection.")
        if self.n_estimators == len(self):
            warn("Warm-start fitting without increasing n_estimators does not fit new members.")
        elif self.n_estimators != "auto" and self.n_estimators < len(self):
            raise InputError(
                f"With warm_start, n_estimators cannot fall from {len(self)} to "
                f"{self.n_estimators}. Take a slice, such as bag[:{self.n_estimators}]."
            )
        return self.ensemble_.members

    def _score_out_of_bag(self, trainer: Trainer, n_given: int) -> None:
        out_of_bag = OutOfBag(trainer.table)
        for prediction in predict_out_of_bag(trainer, self.ensemble_.members, n_jobs=self.n_jobs):
            out_of_bag.add(prediction)
        rows = slice(None) if self.origin_.rows is None else self.origin_.rows
        self.oob_coverage_ = out_of_bag.coverage
        self.oob_curve_ = out_of_bag.curve()(np.arange(1, len(self) + 1))
        self._keep_out_of_bag(out_of_bag, rows, n_given)

    def _keep_out_of_bag(self, out_of_bag: OutOfBag, rows: Indices | slice, n_given: int) -> None:
        """Set `oob_score_` and the predictions. Of the given rows, only `rows` have a target."""
        raise NotImplementedError

    def _report(self, label: str, done: float, total: float) -> None:
        if self.verbose:
            print(f"{label}: {done} of {total}", file=sys.stderr)


@dataclass(eq=False, repr=False)
class BaggingClassifier(Bag, EnsembleClassifier):
    """Many models, each fitted to a random sample of the rows, that predict together.

    It replaces scikit-learn's class of this name, and also takes frames with text columns and
    blanks. The main differences are these, and docs/migrate.md lists all:

    - The default member is bagwise's `tree`, an unpruned tree that splits by entropy.
    - The random stream differs. Member i is the same for any `n_jobs` and any `n_estimators`.
    - Row weights are the chances of a bag's draws, so scaling them changes nothing.
    - A slice, such as `bag[:7]`, is a fitted bag.
    - A row that every member drew is NaN in `oob_decision_function_` and left out of `oob_score_`.

    A tie goes to the class declared first, or else first in sorted order. So renaming a class can
    move predictions and `oob_score_`.

    Parameters
    ----------
    estimator : str or classifier, default="tree"
        A bagwise learner, its name, or any scikit-learn classifier or pipeline.
    n_estimators : int or "auto", default=10
        "auto" grows the bag until its out-of-bag curve is `within` this much of its limit. If one
        member is enough, it fits the single model on all rows.
    max_samples, max_features : int or float
        The rows and columns that a member draws, as a number or a share. By default all.
    bootstrap, bootstrap_features : bool, default=True and False
        Whether rows and columns are drawn with replacement.
    oob_score : bool, default=False
        Whether to compute the `oob_` attributes.
    warm_start : bool, default=False
        Whether `fit` keeps the members that it has, and adds to them.
    n_jobs : int, optional
        Threads for fitting and predicting; -1 means all cores.
    random_state : int, RandomState or Generator, optional
    verbose : int, default=0
        Print the number of members fitted.
    combine : {"average", "vote", "weighted"}, default="average"
        The weights are the inverse of each member's out-of-bag error.
    scheme : {"bagging", "subspace", "randomized-tree", "forest"}, default="bagging"
    within : float
        The tolerance of "auto", as in `advise`.
    decision_weights : "balanced" or dict, optional
        The decision rule: `predict` multiplies each class's probability by its weight before it
        takes the largest. "balanced" divides by the classes' frequencies. Unlike scikit-learn's
        `class_weight`, it changes nothing in the fit, the probabilities or the `oob_` attributes.
    strict : bool, default=False
        Whether to refuse rows that would be misread, as in another unit, or only to warn of them.
        Models from the workflows and from `load_model` are strict.

    Attributes
    ----------
    n_estimators_ : int
    estimators_, estimators_samples_, estimators_features_ : list
        Each member, its rows and its columns.
    oob_score_, oob_coverage_ : float
        The estimated accuracy, `1 - oob_curve_[-1]`, and the share of rows that are out of bag.
    oob_curve_ : ndarray
        `oob_curve_[m - 1]` estimates the error of m members. Unlike scikit-learn's `oob_score_`, it
        allows for the fact that only about 37% of the members leave a row out.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("wdbc")
    >>> bag = bagwise.BaggingClassifier("c45", 25, oob_score=True, random_state=0).fit(X, y)
    >>> bag.oob_score_ > 0.9
    True
    >>> bag[:7].predict_proba(X).shape
    (569, 2)

    References
    ----------
    L. Breiman, "Bagging predictors", Machine Learning 24, 1996.
    """

    _: KW_ONLY
    combine: str = defaults.COMBINE
    within: float = defaults.WITHIN
    decision_weights: Any = None

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """Yield `predict_proba` for the first 1, 2, ... members."""
        return map(self._in_class_order, self._fitted().staged_proba(self._rows(X)))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """Yield `predict` for the first 1, 2, ... members."""
        return map(self._labels_of, self._fitted().staged_proba(self._rows(X)))

    @available_if(_members_have_decision_function)
    def decision_function(self, X: Any, **params: Any) -> Floats:
        """Average the decision functions of the scikit-learn members that saw every class."""
        rows, members = self._rows(X), self.ensemble_.members
        assert isinstance(members, ForeignMembers)
        total, weight_sum, routed = 0, 0, self._routed("decision_function", params)
        for index, weight in enumerate(self.ensemble_.weights):
            estimator = members.estimators[index]
            if len(estimator.classes_) == self.n_classes_:
                total += weight * estimator.decision_function(members.inputs(index, rows), **routed)
                weight_sum += weight
        if not weight_sum:
            raise InputError("No member saw every class. Use predict_proba, which aligns them.")
        return np.divide(total, weight_sum)

    def _upgrade(self) -> None:
        """If a name or a scheme now means other settings, spell out those that were fitted."""
        recipe = self.ensemble_.recipe
        if self.scheme == "forest" and not getattr(recipe.learner, "skip_constant", True):
            recipe = replace(recipe, scheme="bagging")
            self.scheme, self.ensemble_ = recipe.scheme, replace(self.ensemble_, recipe=recipe)
        with suppress(InputError, TypeError):  # The parameters may have been set after the fit.
            now = replace(self._as_learner(), **TREE_SETTINGS.get(self.scheme, {}))
            if type(now) is type(recipe.learner) is not ForeignLearner and now != recipe.learner:
                self.estimator = unfitted(recipe.learner, self._task)

    def _keep_out_of_bag(self, out_of_bag: OutOfBag, rows: Indices | slice, n_given: int) -> None:
        self.oob_decision_function_ = np.full((n_given, self.n_classes_), np.nan)
        self.oob_decision_function_[rows] = self._in_class_order(out_of_bag.proba())
        self.oob_score_ = 1 - float(self.oob_curve_[-1])
