"""What a paper must say about a run: each entry's parameters, and the libraries' versions."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from bagwise.files import PathLike
from bagwise.learners.protocol import Learner
from bagwise.learners.registry import registered_name
from bagwise.learners.resolve import user_modules
from bagwise.workflows.study.plan import Provenance

_LONGEST_PARAMETERS = 4_000


def provenance(entries: Mapping[str, Learner], has_scorers: bool) -> Provenance:
    estimators = {name: e.estimator for name, e in entries.items() if hasattr(e, "estimator")}
    parameters = {
        name: _of_estimator(estimators[name]) if name in estimators else _of_learner(learner)
        for name, learner in entries.items()
    }
    foreign = [name for name, each in estimators.items() if _package(type(each)) != "bagwise"]
    versions = {"Python": platform.python_version()}
    versions |= _versions(["bagwise", "numpy", "scipy", "pandas"])
    versions |= library_versions(entries, has_scorers)
    one_hot = [
        name
        for name in estimators
        if not getattr(entries[name], "takes_frame", entries[name].picks_columns)
    ]
    with_ids = [name for name, each in entries.items() if each.picks_columns]
    return Provenance(parameters, foreign, one_hot, versions, tunes_rules=True, with_ids=with_ids)


def input_paths(data_files: Iterable[PathLike], folder: PathLike) -> list[str]:
    """The data and the users' own modules, relative to the folder so that they can move with it."""
    files = [*data_files, *(module.__file__ for module in user_modules() if module.__file__)]
    return sorted({_relative(file, folder) for file in files})


def library_versions(entries: Mapping[str, Learner], has_scorers: bool) -> dict[str, str]:
    """Of the packages that define the user's estimators and their parts, by import name."""
    packages = {"sklearn"} if has_scorers else set()
    for estimator in (each.estimator for each in entries.values() if hasattr(each, "estimator")):
        parts = [estimator, *estimator.get_params(deep=True).values()]
        kinds = [kind for part in parts if hasattr(part, "fit") for kind in type(part).__mro__]
        packages |= set(map(_package, kinds))
    return _versions(sorted(each for each in packages if not each.startswith(("bagwise", "__"))))


def _versions(packages: Iterable[str]) -> dict[str, str]:
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in packages}
    return {name: str(version) for name, version in found.items() if version}


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def _of_learner(learner: Learner) -> str:
    return _call(str(registered_name(learner)), vars(learner))


def _of_estimator(estimator: Any) -> str:
    """A library's version gives its defaults. For the user's own class, they are spelt out."""
    if _versions([_package(type(estimator))]) and hasattr(estimator, "_repr_html_"):
        text = estimator.__repr__(N_CHAR_MAX=_LONGEST_PARAMETERS)
    else:
        text = _call(type(estimator).__name__, estimator.get_params(deep=False))
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(text.split()))
    return text[:_LONGEST_PARAMETERS]


def _call(name: str, settings: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in settings.items())})"


def _relative(path: PathLike, folder: PathLike) -> str:
    resolved = Path(path).resolve()
    with suppress(ValueError):  # Windows has no path from one drive to another.
        resolved = Path(os.path.relpath(resolved, Path(folder).resolve()))
    return resolved.as_posix()
