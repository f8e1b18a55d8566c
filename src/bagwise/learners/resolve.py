"""Turning a user's name, reference or estimator into a Learner."""

import copy
import hashlib
import importlib
import importlib.util
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from bagwise.errors import InputError
from bagwise.learners.names import parse_name, split_names
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import TWELVE, canonical_name, native_learner, registered_name
from bagwise.table.schema import Schema

_USER_MODULE = "bagwise_user_"


def as_learner(wanted: Any) -> Learner:
    """Take a name, `module:Name`, `file.py:Name`, a Learner or any scikit-learn estimator.

    A name may end in settings, as in `c45(confidence=0.1)`.
    """
    if isinstance(wanted, Learner):
        return wanted
    estimator = wanted
    if isinstance(wanted, str):
        name, settings = parse_name(wanted)
        if ":" not in name:
            return native_learner(name, **settings)
        estimator = load_estimator(name, settings)
    if hasattr(estimator, "to_learner") and not isinstance(estimator, type):
        return estimator.to_learner()
    from bagwise.learners.foreign import ForeignLearner  # Imports scikit-learn, which is slow.

    return ForeignLearner(estimator=estimator)


def named_learners(wanted: Any) -> dict[str, Learner]:
    """Take "a,b", a list of what `as_learner` takes, or a mapping from the caller's own names."""
    if isinstance(wanted, Mapping):
        learners = {str(name): as_learner(each) for name, each in wanted.items()}
    else:
        learners, seen = {}, Counter[str]()
        for each in _listed(wanted):
            learner = as_learner(each)
            name = learner_name(each, learner)
            if learners.get(name) != learner:
                seen[name] += 1
                learners[name if seen[name] == 1 else f"{name}-{seen[name]}"] = learner
    if not learners:
        raise InputError("No learner was named. Try 'all', or a list such as 'c45,naive-bayes'.")
    return learners


def learner_name(wanted: Any, learner: Learner) -> str:
    if isinstance(wanted, str):
        name, settings = parse_name(wanted)
        shown = ", ".join(f"{key}={value!r}" for key, value in settings.items())
        short = name.rpartition(":")[2] if ":" in name else canonical_name(name)
        return f"{short}({shown})" if shown else short
    return registered_name(learner) or type(getattr(learner, "estimator", learner)).__name__


def check_task(learner: Learner, schema: Schema) -> None:
    if schema.task in learner.tasks:
        return
    name, target = learner_name(None, learner), repr(schema.target)
    if schema.is_regression:
        raise InputError(
            f"{name} has no regression, and the target {target} is a number. Use tree, "
            "forest-tree, linear, knn, mlp or a scikit-learn regressor. If the numbers are "
            "classes, say --task classification."
        )
    raise InputError(
        f"{name} is no classifier, and the target {target} is taken as classes. Use a classifier, "
        "such as logistic. To predict a number, say --task regression."
    )


def _listed(wanted: Any) -> Iterable[Any]:
    for each in wanted if isinstance(wanted, list | tuple) else [wanted]:
        if not isinstance(each, str):
            yield each
            continue
        for name in split_names(each):
            yield from TWELVE if name.casefold() == "all" else [name]


def load_estimator(reference: str, settings: dict[str, Any]) -> Any:
    """Find `Name`, which may be an estimator, its class or a function that makes one."""
    found = load_named(reference)
    with _loading(reference):
        if isinstance(found, type) or not hasattr(found, "fit"):
            return found(**settings)
        return copy.deepcopy(found).set_params(**settings) if settings else found


def load_named(reference: str) -> Any:
    """Import the object that `module:Name` or `file.py:Name` refers to."""
    where, _, name = reference.rpartition(":")
    with _loading(reference):
        module = _run_file(Path(where)) if where.endswith(".py") else importlib.import_module(where)
        return getattr(module, name)


@contextmanager
def _loading(reference: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The user's code may raise anything.
        raise InputError(f"Cannot load {reference!r}: {type(error).__name__}: {error}") from error


def user_modules() -> list[ModuleType]:
    """Those that `file.py:Name` has loaded."""
    return [module for name, module in list(sys.modules.items()) if name.startswith(_USER_MODULE)]


def _run_file(path: Path) -> ModuleType:
    path = path.resolve()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # The file may import its neighbours.
    # Files with the same name in different folders need different module names.
    tag = hashlib.sha256(bytes(path)).hexdigest()[:8]
    spec = importlib.util.spec_from_file_location(_USER_MODULE + tag, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Compiled afresh: cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


def one_learner(wanted: Any) -> tuple[str, Learner]:
    first, *others = named_learners(wanted).items()
    if others:
        raise InputError(f"This takes one learner, not {1 + len(others)}. Use advise for more.")
    return first
