from .analysis.added_error import added_error, bagged_added_error, boundary_shift, optimal_weights
from .api.advice import advise
from .api.bias_variance import bias_variance
from .api.compare import compare
from .api.compile import compile_kernels
from .api.evaluate import evaluate
from .api.explain import explain
from .api.export import export_model
from .api.models import load_model, save_model, set_threshold
from .api.one_learner import fit_model, selection_curve, size_curve
from .api.reproduce import reproduce
from .api.shrink import shrink
from .api.study import report_study, run_study
from .errors import BagwiseNote, BagwiseWarning, InputError
from .estimators.bagging import BaggingClassifier
from .estimators.bagging_regressor import BaggingRegressor
from .estimators.learners import (
    C45,
    PART,
    DecisionStump,
    DecisionTable,
    KNearestNeighbors,
    LinearSVM,
    Logistic,
    MultilayerPerceptron,
    NaiveBayes,
    NBTree,
    OneR,
    RandomTree,
    RefinedForest,
    REPTree,
    make_learner,
)
from .readers.read import read_data

__version__: str
__all__ = [
    "C45",
    "PART",
    "BaggingClassifier",
    "BaggingRegressor",
    "BagwiseNote",
    "BagwiseWarning",
    "DecisionStump",
    "DecisionTable",
    "InputError",
    "KNearestNeighbors",
    "LinearSVM",
    "Logistic",
    "MultilayerPerceptron",
    "NBTree",
    "NaiveBayes",
    "OneR",
    "REPTree",
    "RandomTree",
    "RefinedForest",
    "added_error",
    "advise",
    "bagged_added_error",
    "bias_variance",
    "boundary_shift",
    "compare",
    "compile_kernels",
    "evaluate",
    "explain",
    "export_model",
    "fit_model",
    "load_model",
    "make_learner",
    "optimal_weights",
    "read_data",
    "report_study",
    "reproduce",
    "run_study",
    "save_model",
    "selection_curve",
    "set_threshold",
    "shrink",
    "size_curve",
]
