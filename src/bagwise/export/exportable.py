"""Which learners can be exported, which is known before any fitting, and in which form."""

from bagwise.ensemble.model import Ensemble
from bagwise.errors import InputError
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.learners.resolve import learner_name

EXPORTABLE = {
    **dict.fromkeys(("tree", "c45", "reptree", "random-tree", "stump"), "trees"),
    "refined-forest": "refined",
    **dict.fromkeys(("logistic", "linear", "svm", "mlp"), "network"),
    "naive-bayes": "bayes",
}


def can_export(learner: Learner) -> bool:
    return registered_name(learner) in EXPORTABLE


def check_exportable(learner: Learner) -> None:
    if not can_export(learner):
        *most, last = EXPORTABLE
        raise InputError(
            f"A model of {learner_name(None, learner)} cannot be exported. "
            f"C and ONNX take {', '.join(most)} and {last}."
        )


def form_of(ensemble: Ensemble) -> str:
    check_exportable(ensemble.recipe.learner)
    form = EXPORTABLE[str(registered_name(ensemble.recipe.learner))]
    if form == "refined" and (len(ensemble) > 1 or ensemble.votes):
        raise InputError(
            "A bag of refined forests cannot be exported. One forest is already an ensemble, made "
            "for the whole budget: fit it as a single model."
        )
    return form
