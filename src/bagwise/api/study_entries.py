"""From the ways in which users name a study's learners and methods to its entries."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from bagwise.analysis.combine import COMBINE_RULES
from bagwise.ensemble.schemes import SCHEMES
from bagwise.errors import InputError, check_choice, check_whole
from bagwise.learners.names import parse_name, split_names
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import TWELVE, native_learner
from bagwise.learners.resolve import learner_name, load_estimator, named_learners

_NAMED = re.compile(r"([^=(]*(?:\([^()]*\)[^=(]*)*?)=(.*)", re.DOTALL)
_USUAL = {"classification": "all", "regression": "tree,linear,knn,mlp"}
_OF_A_BAG = ("members", "scheme", "max_samples", "combine")


def named_entries(learners: Any, methods: Any, task: str = "classification") -> dict[str, Learner]:
    """The learners and then the methods, by name. With neither, the usual learners for the task."""
    as_they_are = named_methods(methods, task)
    is_empty = learners is None or (
        isinstance(learners, list | tuple | dict | str) and not learners
    )
    if as_they_are and is_empty:
        return as_they_are
    bagged = named_learners(_USUAL[task] if learners is None else learners)
    for name in as_they_are:
        if name in bagged or re.sub(r" \((single|bagged(, \d+)?)\)$", "", name) in bagged:
            raise InputError(
                f"{name!r} names a learner and a method. Give the method a name of its own, as in "
                "`--methods mine=c45`."
            )
    return bagged | as_they_are


def with_files_in(folder: Path, texts: Iterable[str]) -> list[str]:
    """Split lists of names, and take each `file.py:Name` among them relative to a folder."""
    located = []
    for name, text in _listed(list(texts), expands_all=False):
        is_file = ".py:" in parse_name(text)[0]
        located.append(
            ("" if name is None else f"{name}=") + (str(folder / text) if is_file else text)
        )
    return located


def named_methods(wanted: Any, task: str) -> dict[str, Learner]:
    """Take "a,name=b", a list of such texts and of estimators, or a mapping from names."""
    if wanted is None:
        return {}
    if isinstance(wanted, Mapping):
        return {_checked(str(name)): _method(each, task) for name, each in wanted.items()}
    methods: dict[str, Learner] = {}
    seen = []
    for given, each in _listed(wanted):
        if isinstance(each, str) and (given, each) in seen:
            continue
        seen.append((given, each))
        if given in methods:
            raise InputError(f"Two methods are called {given!r}. Give each a name of its own.")
        method = _method(each, task)
        name = _checked(given) if given is not None else learner_name(each, method)
        numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
        methods[next(each for each in numbered if each not in methods)] = method
    return methods


def _listed(wanted: Any, *, expands_all: bool = True) -> Iterator[tuple[str | None, Any]]:
    for each in wanted if isinstance(wanted, list | tuple) else [wanted]:
        if not isinstance(each, str):
            yield None, each
            continue
        for text in split_names(each):
            if (found := _NAMED.fullmatch(text)) and not re.search(r"[/\\]", found[1]):
                yield found[1].strip(), found[2].strip()
            elif expands_all and text.casefold() == "all":
                yield from ((None, name) for name in TWELVE)
            else:
                yield None, text


def _checked(name: str) -> str:
    if not name.strip():
        raise InputError("A method's name cannot be empty. Write NAME=METHOD, as in mine=c45.")
    return name


def _method(wanted: Any, task: str) -> Learner:
    from bagwise.workflows.study.as_is import AsIsLearner  # Imports scikit-learn, slowly.

    return AsIsLearner(estimator=_estimator(wanted, task) if isinstance(wanted, str) else wanted)


def _estimator(text: str, task: str) -> Any:
    """One of our learners is its single model, and with any of a bag's settings that bag."""
    from bagwise.estimators.bagging import BaggingClassifier
    from bagwise.estimators.bagging_regressor import BaggingRegressor
    from bagwise.estimators.learners import unfitted

    name, settings = parse_name(text)
    if ":" in name:
        return load_estimator(name, settings)
    if "n_estimators" in settings:
        raise InputError(f"In {text!r}, write the size of the bag as members=N.")
    seed = settings.pop("random_state", None)
    bag = {key: settings.pop(key) for key in _OF_A_BAG if key in settings}
    learner = native_learner(name, **settings)
    task = task if task in learner.tasks else learner.tasks[0]
    single, regresses = unfitted(learner, task), task == "regression"
    if not bag:
        return single.set_params(random_state=seed)
    if "members" in bag:
        bag["n_estimators"] = bag.pop("members")
    check_choice(
        "combining rule", bag.get("combine", "average"), ["average"] if regresses else COMBINE_RULES
    )
    if regresses:
        bag.pop("combine", None)
    estimator = (BaggingRegressor if regresses else BaggingClassifier)(
        single, random_state=seed, **bag
    )
    if estimator.n_estimators != "auto":
        check_whole("members", estimator.n_estimators)
    check_choice("scheme", estimator.scheme, SCHEMES)
    return estimator
