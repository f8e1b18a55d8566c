"""Keys that change whenever a result could, so that a stale one is never reused.

A key is the digest of a description that is the same in every process. An object is described by
its class and state. What stands for a class or a function depends on where it lives:

- in bagwise: its name, since learners carry a version of their own;
- in an installed library: its name, its file's content and the library's version;
- in a script or a notebook: its code and the globals that the code reads. The script as a whole
  would change with every learner or data set that is added to it;
- in a user's module: the same, with its file's content and that of the user's modules it imports.
"""

import ast
import copyreg
import hashlib
import inspect
import json
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import cached_property
from importlib.machinery import PathFinder
from operator import methodcaller
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from bagwise.learners.protocol import Learner
from bagwise.table.fingerprint import fingerprint
from bagwise.table.table import Table

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_METHODS = (FunctionType, staticmethod, classmethod, property, cached_property)


def digest(*parts: Any) -> str:
    """A key for numbers, texts, arrays, settings, other keys, and lists of these."""
    return hashlib.sha256(json.dumps(describe(parts)).encode()).hexdigest()[:32]


def table_key(table: Table) -> str:
    """A key for a table's content, whatever file it came from. It reads every cell."""
    source = table.source
    if isinstance(source, pd.DataFrame):  # A user's estimator sees the types, and the index.
        # A category's code depends on the order of the categories, which its hash does not.
        types = [[str(each), *map(repr, getattr(each, "categories", ()))] for each in source.dtypes]
        source = [types, pd.util.hash_pandas_object(source).to_numpy()]
    return digest(fingerprint(table), source)


def learner_key(learner: Learner) -> str:
    """A key for the algorithm, its version and settings, and the code of a user's estimator."""
    settings = {each.name: getattr(learner, each.name) for each in fields(learner) if each.compare}
    if "estimator" in settings:
        from sklearn.base import clone

        settings["estimator"] = clone(settings["estimator"], safe=False)  # Forgets an earlier fit.
    return digest(type(learner), learner.version, settings)


def describe(value: Any) -> Any:
    """Nested lists of texts and numbers, which differ for values that may behave differently."""
    return _Describer().describe(value)


class _Describer:
    def __init__(self) -> None:
        self._open: set[int] = set()
        self._code_seen: set[int] = set()

    def describe(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if id(value) in self._open:
            return ["cycle"]
        self._open.add(id(value))
        try:
            return self._compound(value)
        finally:
            self._open.remove(id(value))

    def _compound(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        if isinstance(value, np.ndarray):
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            return [value.dtype.str, value.shape, self.describe(content)]
        if isinstance(value, list | tuple):
            return [self.describe(each) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(map(describe, value), key=json.dumps)
        if isinstance(value, dict):
            return ["dict", self.describe(sorted(value.items(), key=lambda item: str(item[0])))]
        if isinstance(value, CodeType):
            return self.describe([value.co_code, value.co_consts, value.co_names])
        if isinstance(value, ModuleType):
            return [value.__name__, _module_content(value)]
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        return self.describe(_state(value))

    def _definition(self, value: type | FunctionType) -> Any:
        name, module = value.__qualname__, sys.modules.get(value.__module__)
        if str(value.__module__).partition(".")[0] == "bagwise" or id(value) in self._code_seen:
            return name
        self._code_seen.add(id(value))
        if module is not None and _is_library(module):
            local = isinstance(value, FunctionType) and "<locals>" in name
            return [name, _module_content(module), local and self.describe(_parts(value, False))]
        in_script = module is None or module.__name__ == "__main__"
        content = None if module is None or in_script else _module_content(module)
        return [name, content, self.describe(_parts(value, True))]


def _state(value: Any) -> Any:
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if isinstance(value, property | cached_property):
        return value.fget if isinstance(value, property) else value.func
    if inspect.isfunction(wrapped := getattr(value, "__wrapped__", None)):  # Cached or compiled.
        return wrapped
    reduce: Any = copyreg.dispatch_table.get(type(value), methodcaller("__reduce_ex__", 4))
    try:
        reduced = reduce(value)
    except (TypeError, RuntimeError):  # A lock, an open file and the like cannot be pickled.
        return [type(value), re.sub(r"0x\w+", "", repr(value))]
    if isinstance(reduced, str):
        return reduced
    version = value.to_learner().version if hasattr(value, "to_learner") else None
    return [version, *(list(each) if isinstance(each, Iterator) else each for each in reduced)]


def _parts(value: type | FunctionType, is_users: bool) -> Any:
    """What a class or function is made of. In a library, its file stands for its constants."""
    if isinstance(value, type):
        own = {
            name: each
            for name, each in vars(value).items()
            if isinstance(each, _METHODS) or (is_users and not _is_bookkeeping(name))
        }
        return [value.__bases__, own]
    read = _globals_read(value.__code__, value.__globals__) if is_users else {}
    enclosed = inspect.getclosurevars(value).nonlocals
    return [value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, read]


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(("__", "_abc_"))


def _globals_read(code: CodeType, known: Mapping[str, Any]) -> dict[str, Any]:
    read = {name: known[name] for name in code.co_names if name in known}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            read |= _globals_read(inner, known)
    return read


def _is_library(module: ModuleType) -> bool:
    path = getattr(module, "__file__", None)
    return module.__name__ != "__main__" and (path is None or _is_installed(module.__name__, path))


def _is_installed(name: str, path: str) -> bool:
    if name.partition(".")[0] == "bagwise" or path.startswith(_STANDARD_LIBRARY):
        return True
    return not _LIBRARY_FOLDERS.isdisjoint(Path(path).parts)


def _module_content(module: ModuleType) -> list[str]:
    if _is_library(module):
        package = sys.modules.get(module.__name__.partition(".")[0])
        return [str(getattr(package, "__version__", "")), _file_content(_path(module))]
    reached, waiting = {module}, [module]
    while waiting:
        for each in list(vars(waiting.pop()).values()):
            home = each if isinstance(each, ModuleType) else _home(each)
            if home is not None and home not in reached and not _is_library(home):
                reached.add(home)
                waiting.append(home)
    imported = {path for each in reached for path in _imported_files(_path(each))}
    return sorted(map(_file_content, imported | set(map(_path, reached))))


def _imported_files(path: Path) -> Iterator[Path]:
    """The user's modules that a file imports, even inside a function that has not yet run."""
    for node in ast.walk(ast.parse(path.read_bytes())) if _file_content(path) else ():
        names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        names += [node.module or ""] if isinstance(node, ast.ImportFrom) and not node.level else []
        for name in names:
            spec = PathFinder.find_spec(name.partition(".")[0])  # This imports nothing.
            if spec and spec.origin and not _is_installed(spec.name, spec.origin):
                inner = Path(spec.origin).parent.joinpath(*name.split(".")[1:]).with_suffix(".py")
                yield inner if "." in name else Path(spec.origin)


def _home(value: Any) -> ModuleType | None:
    return sys.modules.get(value.__module__) if isinstance(value, type | FunctionType) else None


def _path(module: ModuleType) -> Path:
    return Path(getattr(module, "__file__", None) or "")


def _file_content(path: Path) -> str:
    is_source = path.suffix == ".py" and path.is_file()
    return hashlib.sha256(path.read_bytes()).hexdigest() if is_source else ""
