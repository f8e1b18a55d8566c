"""The learners by name. Each module is imported, and its kernels loaded, only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from bagwise.errors import InputError, suggestion

if TYPE_CHECKING:
    from bagwise.learners.protocol import Learner


class Entry(NamedTuple):
    path: str  # module:Class, in this package
    alias: str = ""  # WEKA's name, for the twelve learners of Liang et al.
    settings: Mapping[str, Any] = {}
    defaults: Mapping[str, Any] = {}  # Further settings. It keeps its name if they are changed.


_TREE = "random_tree:RandomTreeLearner"
_BEYOND_WEKA = {"binary_splits": True, "blank_pieces": 2}
REGISTRY = {
    "naive-bayes": Entry("naive_bayes:NaiveBayesLearner", "NaiveBayes"),
    "knn": Entry("knn:KnnLearner", "IBk"),
    "svm": Entry("svm:SvmLearner", "SMO"),
    "mlp": Entry("mlp:MlpLearner", "MultilayerPerceptron"),
    "stump": Entry("stump:StumpLearner", "DecisionStump"),
    "nbtree": Entry("nb_tree:NBTreeLearner", "NBTree"),
    "decision-table": Entry("decision_table:DecisionTableLearner", "DecisionTable"),
    "oner": Entry("one_r:OneRLearner", "OneR"),
    "c45": Entry("c45:C45Learner", "J48"),
    "part": Entry("part:PartLearner", "PART"),
    "reptree": Entry("rep_tree:RepTreeLearner", "REPTree"),
    "random-tree": Entry(_TREE, "RandomTree"),
    "tree": Entry(_TREE, "", {"max_features": None, "random_ties": True}, _BEYOND_WEKA),
    "logistic": Entry("logistic:LogisticLearner"),
    "refined-forest": Entry("refined_forest:RefinedForestLearner"),
}
NUMERIC_ONLY = {"linear": Entry("linear:LinearLearner")}
# A variant is only a name for a registered learner with some settings, and is saved as that.
FOREST_TREE = "forest-tree"
_FOREST_SETTINGS = {"max_features": "sqrt", "skip_constant": True}
_SHALLOW = _FOREST_SETTINGS | {"max_features": 0.4, "max_depth": 6}
_QUICK = {"hidden_units": 24, "epochs": 60, "learning_rate": 0.8}
_VARIANTS = {
    FOREST_TREE: Entry(_TREE, "", _FOREST_SETTINGS, _BEYOND_WEKA),
    "shallow-tree": Entry(_TREE, "", _SHALLOW, _BEYOND_WEKA),
    "quick-mlp": Entry(REGISTRY["mlp"].path, "", _QUICK),
}
_NAMED = REGISTRY | NUMERIC_ONLY | _VARIANTS

TWELVE = tuple(name for name, entry in REGISTRY.items() if entry.alias)


def canonical_name(name: str) -> str:
    """The registered name for any of its spellings, WEKA's included."""
    if name in _NAMED:
        return name
    for known, entry in _NAMED.items():
        if _squeezed(name) and _squeezed(name) in (_squeezed(known), _squeezed(entry.alias)):
            return known
    raise InputError(f"There is no learner {name!r}. {suggestion(name, _NAMED)}")


def learner_type(name: str) -> "type[Learner]":
    module, _, attribute = _NAMED[canonical_name(name)].path.partition(":")
    return getattr(import_module(f"bagwise.learners.{module}"), attribute)


def native_learner(name: str, /, **settings: Any) -> "Learner":
    kind = learner_type(name)
    for setting in settings.keys() - kind.__dataclass_fields__.keys():
        known = [each for each, field in kind.__dataclass_fields__.items() if field.kw_only is True]
        hint = suggestion(setting, known) if known else "It has none."
        raise InputError(f"The learner {name!r} has no setting {setting!r}. {hint}")
    entry = _NAMED[canonical_name(name)]
    return kind(**{**entry.settings, **entry.defaults, **settings})


def registered_name(learner: "Learner") -> str | None:
    """The registered name that best matches a learner's class and settings, if there is one."""
    path = f"{type(learner).__module__.removeprefix('bagwise.learners.')}:{type(learner).__name__}"
    fitting = [
        name
        for name, entry in (*REGISTRY.items(), *NUMERIC_ONLY.items())
        if entry.path == path
        and all(getattr(learner, key) == value for key, value in entry.settings.items())
    ]
    return max(fitting, key=lambda name: len(_NAMED[name].settings), default=None)


def _squeezed(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
