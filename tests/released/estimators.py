"""Pickled estimators that every later release must open, with what they predicted when written.

`python -m tests.released.estimators NAME` writes pickles/NAME, once for each release. Each is
pickled after a prediction, since a model may keep caches from it.
"""

import gzip
import json
import pickle
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression

import bagwise
from bagwise.learners.registry import REGISTRY
from tests.tables import mixed_frame

FOLDER = Path(__file__).parent / "pickles"


def frames(name):
    """The training rows, their classes and the rows to predict."""
    (X, y), (new, _) = mixed_frame(60), mixed_frame(12, seed=1)
    if name == "scikit-learn":
        X, new = (each.select_dtypes("number").fillna(0) for each in (X, new))
    return X, y, new


def fitted():
    X, y, _ = frames("native")
    for index, name in enumerate(REGISTRY):
        combine = ("average", "weighted", "vote")[index % 3]
        bag = bagwise.BaggingClassifier(name, 3, combine=combine, oob_score=True, random_state=0)
        yield f"bag-{name}", bag.fit(X, y)
        yield f"single-{name}", bagwise.make_learner(name, random_state=0).fit(X, y)
    subspace = bagwise.BaggingClassifier(bagwise.C45(), 3, scheme="subspace", random_state=0)
    yield "subspace", subspace.fit(X, y)
    yield "advice", bagwise.advise(X, y, learners="c45", metric="balanced-error", pool=10).model
    foreign = bagwise.BaggingClassifier(LogisticRegression(), 3, random_state=0)
    yield "scikit-learn", foreign.fit(*frames("scikit-learn")[:2])


if __name__ == "__main__":
    folder = FOLDER / sys.argv[1]
    folder.mkdir()
    expected = {}
    for name, model in fitted():
        new = frames(name)[2]
        labels, proba = model.predict(new).tolist(), model.predict_proba(new).tolist()
        expected[name] = {"labels": labels, "proba": proba}
        if hasattr(model, "origin_"):
            expected[name]["sample"] = model.estimators_samples_[1].tolist()
        (folder / f"{name}.pickle.gz").write_bytes(gzip.compress(pickle.dumps(model), mtime=0))
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
