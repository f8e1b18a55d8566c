"""The twelve learners of Liang, Zhu and Zhang (2011), with WEKA's defaults, and Logistic."""

import inspect
from dataclasses import asdict, dataclass
from typing import Any, TypeVar, dataclass_transform

from bagwise.errors import check_choice
from bagwise.estimators.single import RegisteredClassifier, SingleClassifier, SingleRegressor
from bagwise.learners.foreign import ForeignLearner
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import REGISTRY, native_learner, registered_name

Classifier = TypeVar("Classifier", bound=type[SingleClassifier])

_CLASS_BY_PATH: dict[str, Any] = {}
_SHARED_DOC = """
random_state : int, RandomState, Generator or None, default=None
    The seed, which matters only where the learner draws random numbers.
decision_weights : "balanced", dict or None, default=None
    As in `BaggingClassifier`.
strict : bool, default=False
    As in `BaggingClassifier`.

Attributes
----------
classes_, n_features_in_, feature_names_in_
    As in scikit-learn. The trees also have `feature_importances_`.

Notes
-----
It takes numeric and nominal columns and missing values as they come. `print` shows the model.

Examples
--------
"""
_SHARED_EXAMPLE = """>>> import bagwise
>>> X, y = bagwise.read_data("iris")
>>> bagwise.{}(random_state=0).fit(X, y).predict(X[:2]).tolist()
['setosa', 'setosa']"""


@dataclass_transform(kw_only_default=True, eq_default=False)
def _estimator(cls: Classifier) -> Classifier:
    """Add a constructor that only stores the parameters, and the shared part of the docstring."""
    own, _, example = inspect.cleandoc(cls.__doc__ or "").partition("\n\nExamples\n--------\n")
    heading = "" if "Parameters" in own else "\n\nParameters\n----------"
    cls.__doc__ = own + heading + _SHARED_DOC + (example or _SHARED_EXAMPLE.format(cls.__name__))
    _CLASS_BY_PATH[REGISTRY[cls.learner_name].path] = cls
    return dataclass(kw_only=True, eq=False, repr=False)(cls)  # type: ignore[return-value]


@_estimator
class NaiveBayes(SingleClassifier):
    """Naive Bayes, with normal distributions for numeric columns (John and Langley 1995)."""

    learner_name = "naive-bayes"


@_estimator
class KNearestNeighbors(SingleClassifier):
    """Nearest neighbours on columns scaled to their ranges: WEKA's IBk (Aha et al. 1991).

    Parameters
    ----------
    n_neighbors : int, default=1
        How many rows vote. Rows tied with the last one vote too.
    """

    learner_name = "knn"
    n_neighbors: int = 1


@_estimator
class LinearSVM(SingleClassifier):
    """A linear support vector machine for each pair of classes: WEKA's SMO (Platt 1998).

    Its probabilities are the shares of the pairs' votes, so with two classes they are 0 or 1.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a row on the wrong side of the margin, with columns scaled to [0, 1].
    """

    learner_name = "svm"
    C: float = 1.0


@_estimator
class Logistic(SingleClassifier):
    """Logistic regression with a ridge penalty, multinomial for more than two classes.

    Numbers are standardised, categories become indicators, and blanks the mean or the mode.

    Parameters
    ----------
    C : float, default=1.0
        The inverse of the penalty, as in scikit-learn.
    """

    learner_name = "logistic"
    C: float = 1.0


@_estimator
class MultilayerPerceptron(SingleClassifier):
    """One hidden layer of logistic units, trained by online back-propagation.

    Parameters
    ----------
    hidden_units : int or None, default=None
        None means half the number of inputs and classes.
    epochs : int, default=500
        Passes over the rows.
    learning_rate : float, default=0.3
        The size of a step, in (0, 1].
    momentum : float, default=0.2
        The share of the last step that the next one repeats, in [0, 1).
    """

    learner_name = "mlp"
    hidden_units: int | None = None
    epochs: int = 500
    learning_rate: float = 0.3
    momentum: float = 0.2


@_estimator
class DecisionStump(SingleClassifier):
    """A tree of one split, with a third branch for missing values.

    Parameters
    ----------
    max_features, n_best_splits, skip_constant
        As in `RandomTree`, but all columns are searched by default.
    """

    learner_name = "stump"
    weak = True
    max_features: int | float | str | None = None
    n_best_splits: int = 1
    skip_constant: bool = False


@_estimator
class NBTree(SingleClassifier):
    """A tree with naive Bayes in its leaves, split where cross-validation gains (Kohavi 1996)."""

    learner_name = "nbtree"


@_estimator
class DecisionTable(SingleClassifier):
    """A look-up table on the columns that a best-first search finds (Kohavi 1995).

    Parameters
    ----------
    stale_limit : int, default=5
        The search ends after this many steps without a better table.
    """

    learner_name = "decision-table"
    stale_limit: int = 5


@_estimator
class OneR(SingleClassifier):
    """A rule on the one best column (Holte 1993).

    Parameters
    ----------
    min_bucket_size : int, default=6
        An interval of a numeric column must hold this many rows of its majority class.

    Examples
    --------
    >>> import bagwise
    >>> print(bagwise.OneR().fit(*bagwise.read_data("iris")))
    petal_width < 0.8: setosa
    0.8 <= petal_width < 1.75: versicolor
    petal_width >= 1.75: virginica
    petal_width is missing: setosa
    """

    learner_name = "oner"
    weak = True
    min_bucket_size: int = 6


@_estimator
class C45(SingleClassifier):
    """The pruned decision tree C4.5, release 8: WEKA's J48 (Quinlan 1993, 1996).

    Parameters
    ----------
    confidence : float, default=0.25
        Of the pessimistic error estimate, in (0, 0.5]. Smaller values prune more.
    min_leaf_weight : float, default=2.0
        A split needs two branches with at least this many rows.
    prune : bool, default=True
        If false, only the splits that do not lower the training error are undone.
    laplace : bool, default=False
        Laplace's correction: a leaf's probabilities count one more row of each class.
    max_features, n_best_splits, skip_constant
        As in `RandomTree`, but all columns are searched by default.
    """

    learner_name = "c45"
    confidence: float = 0.25
    min_leaf_weight: float = 2.0
    prune: bool = True
    laplace: bool = False
    max_features: int | float | str | None = None
    n_best_splits: int = 1
    skip_constant: bool = False


@_estimator
class PART(SingleClassifier):
    """A list of rules, each the best leaf of a partial C4.5 tree (Frank and Witten 1998).

    Parameters
    ----------
    confidence, min_leaf_weight
        As in `C45`.

    Examples
    --------
    >>> import bagwise
    >>> print(bagwise.PART().fit(*bagwise.read_data("iris")))
    petal_width <= 0.6: setosa (100%)
    petal_width <= 1.7 and petal_length <= 4.9: versicolor (98%)
    otherwise: virginica (94%)
    """

    learner_name = "part"
    confidence: float = 0.25
    min_leaf_weight: float = 2.0


@_estimator
class REPTree(SingleClassifier):
    """A tree grown on some of the rows, with reduced-error pruning on the rest (Quinlan 1987).

    Parameters
    ----------
    min_leaf_weight : float, default=2.0
        A split needs two branches with at least this many rows.
    n_folds : int, default=3
        One of this many folds prunes the tree, and the others grow it.
    max_depth, max_features, n_best_splits, skip_constant
        As in `RandomTree`, but all columns are searched by default.
    """

    learner_name = "reptree"
    min_leaf_weight: float = 2.0
    n_folds: int = 3
    max_depth: int | None = None
    max_features: int | float | str | None = None
    n_best_splits: int = 1
    skip_constant: bool = False


@_estimator
class RandomTree(SingleClassifier):
    """An unpruned tree that searches a few random columns in each node (Breiman 2001).

    Parameters
    ----------
    max_features : {"log2", "sqrt"}, int, float or None, default="log2"
        Columns drawn for a node: a number, a share, or None for all. "log2" is floor(log2 m) + 1.
    max_depth : int or None, default=None
        The longest path from the root to a leaf. None means no limit.
    random_ties : bool, default=False
        Let the seed break ties between columns, which otherwise go to the first.
    n_best_splits : int, default=1
        Pick at random among this many best splits (Dietterich 2000).
    skip_constant : bool, default=False
        Count only the drawn columns that vary in the node, as `scheme="forest"` does.
    binary_splits : bool, default=False
        Split a nominal column into two groups of categories, as CART does, and not into a branch
        for each. The learners "tree" and "forest-tree" do.
    blank_pieces : int, default=1
        In a bag on over 1,000 rows, into how many pieces a row with blanks is cut, at most 16.
        More take longer, and mostly err less. The learners "tree" and "forest-tree" take 2.
    """

    learner_name = "random-tree"
    max_features: int | float | str | None = "log2"
    max_depth: int | None = None
    random_ties: bool = False
    binary_splits: bool = False
    blank_pieces: int = 1
    n_best_splits: int = 1
    skip_constant: bool = False


@_estimator
class RefinedForest(SingleClassifier):
    """The best forest of small trees that bagwise can make for a budget of flash.

    It chooses bagged trees from a pool by their gain for their bytes, and fits their leaves
    together (Ren et al. 2015). It is an ensemble already, so use it as it is, not in a bag.

    Parameters
    ----------
    max_flash : str or int, default="8kB"
        The most that the model may take as compact C, once linked for a Cortex-M4F.

    Examples
    --------
    >>> import bagwise
    >>> X, y = bagwise.read_data("iris")
    >>> model = bagwise.RefinedForest(max_flash="1kB", random_state=0).fit(X, y)
    >>> bagwise.export_model(model, "iris.c", compact=True).flash <= 1000
    True
    """

    learner_name = "refined-forest"
    max_flash: str | float = "8kB"


def make_learner(
    name: str, /, *, task: str | None = None, random_state: Any = None, **settings: Any
) -> Any:
    """Make a learner's estimator from its name in bagwise or in WEKA.

    Parameters
    ----------
    name : str
        Such as "c45" or "J48", in any letter case.
    task : {"classification", "regression"}, optional
        By default a classifier, unless the learner only predicts numbers.
    random_state, **settings
        The parameters of the learner's class.

    Examples
    --------
    >>> import bagwise
    >>> bagwise.make_learner("J48", confidence=0.1)
    C45(confidence=0.1)
    """
    learner = native_learner(name, **settings)
    check_choice(f"task of {name}", task or learner.tasks[0], learner.tasks)
    return unfitted(learner, task or learner.tasks[0], random_state=random_state)


def unfitted(learner: Learner, task: str | None, **shared: Any) -> Any:
    """The estimator that a learner stands for."""
    if isinstance(learner, ForeignLearner):
        return learner.estimator
    name = str(registered_name(learner))
    if task == "regression":
        usual = vars(native_learner(name))
        settings = {key: value for key, value in vars(learner).items() if value != usual[key]}
        return SingleRegressor(name, settings or None, **shared)
    if own_class := name in REGISTRY and _CLASS_BY_PATH.get(REGISTRY[name].path):
        return own_class(**asdict(learner), **shared)
    return RegisteredClassifier(name, asdict(learner), **shared)
