"""Upgrading the rows of a database that an earlier release wrote. Only the loader calls this.

The cells have not changed. Format 2 added checksums, methods, and several metrics and sizes.
Format 3 lists every method in the plan, and their keys by metric.
"""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from bagwise.errors import quoted
from bagwise.learners.registry import REGISTRY
from bagwise.workflows.study.plan import Method, Plan, methods_of_learner
from bagwise.workflows.study.store import Row, unpack


def upgraded_row(table: str, row: Row) -> Row | None:
    """None for a row that is malformed, which in format 1 no checksum would have shown."""
    try:
        if table == "results":
            unpack(row[1])
        elif table == "notes" and row[0] == "plan":
            return "plan", json.dumps(asdict(_upgraded_plan(json.loads(row[1]))))
    except (ValueError, TypeError, LookupError, SyntaxError):
        return None
    return row


def _upgraded_plan(old: dict[str, Any]) -> Plan:
    version = old.pop("version")
    if "provenance" not in old:
        old |= _missing_in_format_1(old, version)
    methods = [Method(name, name) for name in old["methods"]]
    methods += [each for name in old["learners"] for each in methods_of_learner(name, old["sizes"])]
    for dataset in old["datasets"]:
        entries = [dataset["models"][name] for name in (*old["methods"], *old["learners"])]
        # An entry's keys were listed metric by metric.
        keys = np.hstack([np.reshape(each, (len(old["metrics"]), -1)) for each in entries])
        dataset["models"] = dict(zip(old["metrics"], keys.tolist(), strict=True))
    return Plan.from_json(old | {"methods": list(map(asdict, methods))})


def _missing_in_format_1(old: dict[str, Any], version: str) -> dict[str, Any]:
    settings, provenance = old["settings"], dict[str, Any](versions={"bagwise": version})
    others = [name for name in old["learners"] if name not in REGISTRY]
    if others and settings["metric"] == "balanced-error":
        provenance["warnings"] = [
            f"Release {version} applied its decision rule to users' estimators, which may have "
            f"spoilt the scores of {quoted(others)}. Run the study again to correct them."
        ]
    return {
        "methods": [],
        "sizes": [settings["members"]],
        "metrics": [settings["metric"]],
        "scorers": [],
        "provenance": provenance,
    }
