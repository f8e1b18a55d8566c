"""Record what WEKA's twelve single models predict on the tables of tests/learners/blanked.py."""

import json

import numpy as np

from bagwise.learners.registry import TWELVE
from benchmarks.weka.runner import running_weka
from tests.learners.blanked import EXACT, NAMES, RECORDING, blanked_table, checksum, cross_validated


def record(weka, learner, table):
    """Each row's label as a digit and, where we must equal it, its probability in 10,000ths."""
    proba = cross_validated(table, lambda train, test: weka(learner, train, test).proba)
    labels = {"labels": "".join(map(str, proba.argmax(axis=1)))}
    confidence = np.rint(10_000 * proba.max(axis=1)).astype(int).tolist()
    return labels | {"confidence": confidence} if learner in EXACT else labels


def main():
    lines = []
    with running_weka() as weka:
        for name in NAMES:
            table = blanked_table(name)
            for learner in TWELVE:
                about = {"data": name, "checksum": checksum(table), "learner": learner}
                lines.append(
                    json.dumps(about | record(weka, learner, table), separators=(",", ":"))
                )
    RECORDING.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
