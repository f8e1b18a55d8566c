"""The twelve learners of Liang, Zhu and Zhang (2011), with WEKA's defaults.

All take numeric and nominal columns and missing values as they come. `print(fitted)` shows the
model. `random_state` matters only to a learner that draws random numbers.
"""

from dataclasses import asdict, dataclass
from typing import Any, TypeVar, dataclass_transform

from bagwise.estimators.single import RegisteredClassifier, SingleClassifier
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import REGISTRY, native_learner, registered_name

Classifier = TypeVar("Classifier", bound=type[SingleClassifier])

_CLASS_BY_PLACE: dict[str, Any] = {}


@dataclass_transform(kw_only_default=True, eq_default=False)
def _estimator(cls: Classifier) -> Classifier:
    """Write the constructor that scikit-learn asks for: it stores the parameters and no more."""
    _CLASS_BY_PLACE[REGISTRY[cls.learner_name].place] = cls
    return dataclass(kw_only=True, eq=False, repr=False)(cls)  # type: ignore[return-value]


@_estimator
class NaiveBayes(SingleClassifier):
    """Naive Bayes, with normal distributions for numeric columns (John and Langley 1995)."""

    learner_name = "naive-bayes"
    random_state: Any = None


@_estimator
class KNearestNeighbors(SingleClassifier):
    """Nearest neighbours on columns scaled to their ranges: WEKA's IBk (Aha et al. 1991).

    Parameters
    ----------
    n_neighbors : How many rows vote. Rows tied with the last one vote too.
    """

    learner_name = "knn"
    n_neighbors: int = 1
    random_state: Any = None


@_estimator
class LinearSVM(SingleClassifier):
    """A linear support vector machine for each pair of classes: WEKA's SMO (Platt 1998).

    Its probabilities are the shares of the pairs' votes.

    Parameters
    ----------
    C : The cost of a row on the wrong side of the margin.
    """

    learner_name = "svm"
    C: float = 1.0
    random_state: Any = None


@_estimator
class MultilayerPerceptron(SingleClassifier):
    """One hidden layer of logistic units, trained by online back-propagation.

    Parameters
    ----------
    hidden_units : None means half the number of inputs and classes.
    epochs : Passes over the rows.
    learning_rate, momentum : The size of a step, and the share of the last step that it repeats.
    """

    learner_name = "mlp"
    hidden_units: int | None = None
    epochs: int = 500
    learning_rate: float = 0.3
    momentum: float = 0.2
    random_state: Any = None


@_estimator
class DecisionStump(SingleClassifier):
    """One test, with a third branch for missing values. The parameters are as in RandomTree."""

    learner_name = "stump"
    weak = True
    max_features: int | float | str | None = None
    n_best_splits: int = 1
    random_state: Any = None


@_estimator
class NBTree(SingleClassifier):
    """A tree with naive Bayes in its leaves, split where cross-validation gains (Kohavi 1996)."""

    learner_name = "nbtree"
    random_state: Any = None


@_estimator
class DecisionTable(SingleClassifier):
    """A look-up table on the columns that a best-first search finds (Kohavi 1995).

    Parameters
    ----------
    stale_limit : The search ends after this many steps without a better table.
    """

    learner_name = "decision-table"
    stale_limit: int = 5
    random_state: Any = None


@_estimator
class OneR(SingleClassifier):
    """A rule on the one best column (Holte 1993).

    Parameters
    ----------
    min_bucket_size : Rows of its own class that a range of a numeric column must hold.
    """

    learner_name = "oner"
    weak = True
    min_bucket_size: int = 6
    random_state: Any = None


@_estimator
class C45(SingleClassifier):
    """The pruned decision tree C4.5, release 8: WEKA's J48 (Quinlan 1993, 1996).

    Parameters
    ----------
    confidence : Smaller values prune more.
    min_leaf_weight : A split needs two branches with at least this many rows.
    prune : Whether to prune at all.
    max_features, n_best_splits : As in RandomTree.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> bagwise.C45().fit(X, y).score(X, y)
    0.98
    """

    learner_name = "c45"
    confidence: float = 0.25
    min_leaf_weight: float = 2.0
    prune: bool = True
    max_features: int | float | str | None = None
    n_best_splits: int = 1
    random_state: Any = None


@_estimator
class PART(SingleClassifier):
    """A list of rules, each the best leaf of a partial C4.5 tree (Frank and Witten 1998).

    The parameters are as in C45.
    """

    learner_name = "part"
    confidence: float = 0.25
    min_leaf_weight: float = 2.0
    random_state: Any = None


@_estimator
class REPTree(SingleClassifier):
    """A tree grown on some of the rows and pruned on the rest.

    Parameters
    ----------
    min_leaf_weight : A split needs two branches with at least this many rows.
    n_folds : One of this many folds prunes the tree, and the others grow it.
    max_depth, max_features, n_best_splits : As in RandomTree.
    """

    learner_name = "reptree"
    min_leaf_weight: float = 2.0
    n_folds: int = 3
    max_depth: int | None = None
    max_features: int | float | str | None = None
    n_best_splits: int = 1
    random_state: Any = None


@_estimator
class RandomTree(SingleClassifier):
    """An unpruned tree that looks at a few random columns in each node. Bagged, a random forest.

    Parameters
    ----------
    max_features : Columns a node: "log2" (WEKA's floor(log2 m) + 1), "sqrt", a number, a share,
        or None for all.
    max_depth : None means no limit.
    random_ties : Let the seed settle ties between columns, which otherwise go to the first.
    n_best_splits : Pick at random among this many best splits (Dietterich 2000).
    """

    learner_name = "random-tree"
    max_features: int | float | str | None = "log2"
    max_depth: int | None = None
    random_ties: bool = False
    n_best_splits: int = 1
    random_state: Any = None


def make_learner(name: str, /, *, random_state: Any = None, **settings: Any) -> SingleClassifier:
    """Make a learner's classifier from its name in bagwise or in WEKA.

    Examples
    --------
    >>> import bagwise
    >>> bagwise.make_learner("J48", confidence=0.1)
    C45(confidence=0.1)
    """
    return classifier_of(native_learner(name, **settings)).set_params(random_state=random_state)


def classifier_of(learner: Learner) -> SingleClassifier:
    """The unfitted classifier that has a native learner's settings."""
    name = registered_name(learner)
    assert name is not None
    if own_class := _CLASS_BY_PLACE.get(REGISTRY[name].place):
        return own_class(**asdict(learner))
    return RegisteredClassifier(name, asdict(learner))
