"""Making sure that a worker has this bagwise before it unpickles anything of ours.

The functions are nested, so Dask sends their code and not their names. They use nothing but the
standard library, and so run on a worker or a scheduler with any bagwise or none.
"""

import hashlib
import importlib
import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any


def checked_call(libraries: Iterable[str]) -> Callable[..., Any]:
    """A function that checks the versions, and then calls a pickled function with arguments."""

    def installed(name: str) -> str:
        try:
            package = importlib.import_module(name)
        except ImportError:
            return f"no {name}"
        if name == "bagwise" and not hasattr(package, "_source_digest"):
            # Two checkouts between releases have the same version number.
            folder = Path(str(package.__file__)).parent
            texts = sorted(path.read_text("utf-8") for path in folder.rglob("*.py"))
            vars(package)["_source_digest"] = hashlib.sha256("".join(texts).encode()).hexdigest()
        code = f" (source {package._source_digest[:8]})" if name == "bagwise" else ""
        return f"{name} {getattr(package, '__version__', '')}{code}"

    here = {name: installed(name) for name in ["bagwise", *libraries]}

    def call(function: bytes, *arguments: Any) -> Any:
        for name, wanted in here.items():
            if (found := installed(name)) != wanted:
                raise ImportError(f"A worker has {found}, and this machine has {wanted}.")
        return pickle.loads(function)(*arguments)

    return call
