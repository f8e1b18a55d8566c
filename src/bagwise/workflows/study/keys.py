"""Keys that change whenever a result could, so that a stale one is never reused."""

import hashlib
import json
from dataclasses import fields
from typing import Any

import pandas as pd

from bagwise.learners.protocol import Learner
from bagwise.table.fingerprint import fingerprint
from bagwise.table.table import Table
from bagwise.workflows.study.describe import describe


def digest(*parts: Any) -> str:
    """A key for numbers, texts, arrays, settings, other keys, and lists of these."""
    return hashlib.sha256(json.dumps(describe(parts)).encode()).hexdigest()[:32]


def table_key(table: Table) -> str:
    """A key for a table's content, whatever file it came from. It reads every cell."""
    source = table.source
    if isinstance(source, pd.DataFrame):  # A user's estimator sees the types, and the index.
        source = [list(map(str, source.dtypes)), pd.util.hash_pandas_object(source).to_numpy()]
    return digest(fingerprint(table), source)


def settings_of(learner: Learner) -> dict[str, Any]:
    return {each.name: getattr(learner, each.name) for each in fields(learner) if each.compare}


def learner_key(learner: Learner) -> str:
    """A key for the algorithm, its version and settings, and the code of a user's estimator."""
    settings = settings_of(learner)
    if "estimator" in settings:
        from sklearn.base import clone

        settings["estimator"] = clone(settings["estimator"], safe=False)  # Forgets an earlier fit.
    return digest(type(learner), learner.version, settings)
