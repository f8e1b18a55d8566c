"""WEKA in a JVM of its own. It needs a JDK, and Debian's `weka` package or WEKA_JAR."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

CLASSES = {
    "naive-bayes": "bayes.NaiveBayes",
    "knn": "lazy.IBk",
    "svm": "functions.SMO",
    "mlp": "functions.MultilayerPerceptron",
    "stump": "trees.DecisionStump",
    "nbtree": "trees.NBTree",
    "decision-table": "rules.DecisionTable",
    "oner": "rules.OneR",
    "c45": "trees.J48",
    "part": "rules.PART",
    "reptree": "trees.REPTree",
    "random-tree": "trees.RandomTree",
}
_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")


class Result(NamedTuple):
    seconds: float  # CPU time of the one thread that fits and predicts; garbage collection is free
    proba: np.ndarray  # (test rows, classes)


@contextmanager
def running_weka():
    """Yield `run(learner, train, test, members=0, seconds=0) -> Result`, which takes Tables.

    No members means the single model. The job is repeated for `seconds`, and its best time counts.
    """
    if not (shutil.which("java") and Path(_JAR).exists()):
        raise SystemExit("Install WEKA and a JDK: apt-get install weka default-jdk-headless")
    command = ["java", "-XX:+UseSerialGC", "-cp", _JAR, Path(__file__).with_name("Runner.java")]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as java,
    ):

        def run(learner, train, test, members=0, seconds=0):
            files = Path(folder, "train.arff"), Path(folder, "test.arff")
            for table, file in zip((train, test), files, strict=True):
                file.write_text(_arff(table))
            print(CLASSES[learner], members, *files, seconds, sep="\t", file=java.stdin, flush=True)
            line = java.stdout.readline()
            if not line:
                raise SystemExit(f"WEKA failed on {learner}.")
            answer = json.loads(line)
            return Result(answer["seconds"], np.array(answer["proba"]))

        try:
            yield run
        finally:
            java.kill()


def _arff(table):
    """Columns are named by position and categories by code, so that nothing needs quoting."""
    arities = [*table.schema.arities, table.schema.n_classes]
    lines = ["@relation table"]
    for column, arity in enumerate(arities):
        kind = "{" + ",".join(str(float(code)) for code in range(arity)) + "}"
        lines.append(f"@attribute x{column} {kind if arity else 'numeric'}")
    rows = np.vstack([table.values, table.y]).T.tolist()
    lines += ["@data", *(",".join(map(repr, row)).replace("nan", "?") for row in rows)]
    return "\n".join(lines) + "\n"
