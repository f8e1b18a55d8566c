"""Fitted models that every later release must open, with what they predicted when written.

`python -m tests.released.estimators NAME` writes pickles/NAME and models/NAME, once for each
release and with that release's code. Each model is pickled after a prediction, since it may keep
caches from it.
"""

import gzip
import json
import pickle
import sys
from pathlib import Path

import pandas as pd
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import bagwise
from bagwise.learners.registry import REGISTRY
from tests.tables import mixed_frame

FOLDER = Path(__file__).parent / "pickles"
MODEL_FOLDER = Path(__file__).parent / "models"


def frames(name):
    """The training rows, their classes and the rows to predict."""
    (X, y), (new, _) = mixed_frame(60), mixed_frame(12, seed=1)
    if name in ("scikit-learn", "shrunk"):
        X, new = (each.select_dtypes("number").fillna(0) for each in (X, new))
    if name == "dates":
        start = pd.Timestamp("2020-01-01")
        X, new = (
            each.assign(rooms=start + pd.to_timedelta(each.rooms, "D"), empty=float("nan"))
            for each in (X, new)
        )
    return X, y, new


def assert_as_released(model, name, expected):
    new = frames(name)[2]
    assert model.predict(new).tolist() == expected["labels"]
    # The perceptron works in float32, and processors differ in their last digits.
    assert_allclose(model.predict_proba(new), expected["proba"], rtol=0, atol=1e-5)
    if "scoring" in expected:
        assert json.loads(json.dumps(model.ensemble_.metric.scoring))[:3] == expected["scoring"]


def quick(name):
    settings = {"max_flash": 850} if name == "refined-forest" else {}
    return bagwise.make_learner(name, random_state=0, **settings)


def estimators():
    X, y, _ = frames("native")
    for index, name in enumerate(REGISTRY):
        combine = ("average", "weighted", "vote")[index % 3]
        bag = bagwise.BaggingClassifier(quick(name), 3, combine=combine, random_state=0)
        yield f"bag-{name}", bag.set_params(oob_score=True).fit(X, y)
        yield f"single-{name}", quick(name).fit(X, y)
    for scheme in ("subspace", "forest"):
        yield scheme, bagwise.BaggingClassifier("c45", 3, scheme=scheme, random_state=0).fit(X, y)
    yield "advice", bagwise.advise(X, y, learners="c45", metric="balanced-error", pool=10).model
    foreign = bagwise.BaggingClassifier(LogisticRegression(), 3, random_state=0)
    yield "scikit-learn", foreign.fit(*frames("scikit-learn")[:2])
    yield from special_cases()


def special_cases():
    X, y, _ = frames("native")
    yield "weights", bagwise.NaiveBayes(decision_weights={"c1": 4}).fit(X, y)
    yield "f1", bagwise.fit_model("tree", X, y, members=3, metric="f1", positive="c2")
    yield "log-loss", bagwise.fit_model("logistic", X, y, members=1, metric="log-loss")
    yield "dates", bagwise.fit_model("tree", *frames("dates")[:2], members=3)
    X, y, _ = frames("shrunk")
    forest = RandomForestClassifier(8, max_depth=3, random_state=0).fit(X, y)
    new, labels = mixed_frame(60, seed=2)
    yield "shrunk", bagwise.shrink(forest, new[X.columns].fillna(0), labels).model


def saved_models():
    X, y, _ = frames("native")
    rules = ({"costs": {"c1": 5}}, {"metric": "balanced-error"}, {})
    for index, name in enumerate(REGISTRY):
        combine = ("average", "weighted", "vote")[index // 3 % 3]
        options = {"members": 3, "combine": combine, **rules[index % 3]}
        yield f"bag-{name}", bagwise.fit_model(quick(name), X, y, **options)
        yield (
            f"single-{name}",
            bagwise.fit_model(quick(name), X, y, members=1, **rules[index % 3 - 1]),
        )
    yield "forest", bagwise.fit_model("tree", X, y, members=3, scheme="forest")
    yield from special_cases()


def write(folder, models, save):
    folder.mkdir(parents=True)
    expected = {}
    for name, model in models:
        new = frames(name)[2]
        labels, proba = model.predict(new).tolist(), model.predict_proba(new).tolist()
        expected[name] = {"labels": labels, "proba": proba}
        expected[name]["scoring"] = model.ensemble_.metric.scoring
        if hasattr(model, "origin_"):
            expected[name]["sample"] = model.estimators_samples_[1].tolist()
        save(model, folder / name)
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


def save_pickle(model, stem):
    stem.with_suffix(".pickle.gz").write_bytes(gzip.compress(pickle.dumps(model), mtime=0))


def save_file(model, stem):
    bagwise.save_model(model, stem.with_suffix(".bagwise"))


if __name__ == "__main__":
    write(FOLDER / sys.argv[1], estimators(), save_pickle)
    write(MODEL_FOLDER / sys.argv[1], saved_models(), save_file)
