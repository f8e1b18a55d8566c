"""The ways of randomising an ensemble's members. Fumera et al.'s law covers them all."""

from dataclasses import dataclass, fields, replace
from typing import Any

from bagwise import defaults
from bagwise.analysis.combine import COMBINE_RULES
from bagwise.ensemble.sampling import SINGLE, Sampling
from bagwise.errors import InputError, check_choice, warn
from bagwise.learners.protocol import Learner
from bagwise.learners.resolve import check_task, learner_name
from bagwise.table.schema import Schema

SCHEMES = ("bagging", "subspace", "randomized-tree", "forest")

TREE_SETTINGS: dict[str, dict[str, Any]] = {
    "randomized-tree": {"n_best_splits": 20},  # Dietterich (2000)
    "forest": {"max_features": "sqrt", "skip_constant": True},  # Breiman (2001)
}


@dataclass(frozen=True)
class Recipe:
    """An ensemble's settings, apart from its seed and its size."""

    learner: Learner
    sampling: Sampling = Sampling()  # noqa: RUF009  Frozen, so safe to share.
    scheme: str = defaults.SCHEME
    combine: str = defaults.COMBINE

    def __post_init__(self) -> None:
        check_choice("scheme", self.scheme, SCHEMES)
        check_choice("combining rule", self.combine, COMBINE_RULES)

    def check(self, schema: Schema) -> None:
        """Refuse a kind of target that the learner or the combining rule is not made for."""
        check_task(self.learner, schema)
        if schema.is_regression and self.combine != "average":
            raise InputError(f"The rule {self.combine!r} is for classes. Numbers are averaged.")


def single_recipe(learner: Learner) -> Recipe:
    """The single model: one member, trained on all rows."""
    return Recipe(learner, SINGLE)


def make_recipe(
    learner: Learner, schema: Schema, scheme: str = defaults.SCHEME, combine: str = defaults.COMBINE
) -> Recipe:
    check_choice("scheme", scheme, SCHEMES)
    if not applies(scheme, learner):
        raise InputError(
            f"The scheme {scheme!r} applies only to bagwise's trees: tree, c45, reptree, "
            "random-tree and stump. Use 'bagging' or 'subspace' with other learners."
        )
    if learner.is_ensemble:
        warn(
            f"{learner_name(None, learner)} is itself an ensemble, so each member is a whole one, "
            "and bagging it again costs much and gains little. Give its base learner instead or, "
            "to make a fitted forest smaller, use bagwise.shrink."
        )
    sampling = Sampling(bootstrap=scheme in ("bagging", "forest"))
    if scheme == "subspace":  # Half of the columns, rounded up (Ho 1998).
        sampling = replace(sampling, max_features=(schema.n_columns + 1) // 2)
    if scheme in TREE_SETTINGS:
        learner = replace(learner, **TREE_SETTINGS[scheme])
    recipe = Recipe(learner, sampling, scheme, combine)
    recipe.check(schema)
    return recipe


def applies(scheme: str, learner: Learner) -> bool:
    return TREE_SETTINGS.get(scheme, {}).keys() <= {each.name for each in fields(learner)}
