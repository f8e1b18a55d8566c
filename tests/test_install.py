"""The built wheel works outside the checkout, and takes a new learner as the manual says."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture
def installed(tmp_path):
    """Unpack the wheel, and give a function that runs Python with it ahead of the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_wheel_holds_all_that_the_commands_need(installed, tmp_path):
    assert installed("-c", "import bagwise; print(bagwise.__file__)").startswith(str(tmp_path))
    installed("-m", "bagwise", "advise", "wine", "--learners", "oner", "--report", "wine.html")
    assert "oner" in (tmp_path / "wine.html").read_text()
    source = ROOT / "src"
    files = [each.relative_to(source) for each in source.rglob("*.*") if each.suffix != ".pyc"]
    assert [each for each in files if not (tmp_path / each).exists()] == []


def test_a_new_learner_takes_one_file_and_one_line(installed, tmp_path):
    page = (ROOT / "docs/add-a-learner.md").read_text()
    code, line = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[:2]
    learners = tmp_path / "bagwise/learners"
    (learners / "centroid.py").write_text(code)
    registry = (learners / "registry.py").read_text()
    (learners / "registry.py").write_text(
        registry.replace("REGISTRY = {\n", "REGISTRY = {\n" + line)
    )
    (tmp_path / "tests").mkdir()
    for needed in ("tables.py", "learners/test_contract.py"):
        shutil.copy(ROOT / "tests" / needed, tmp_path / "tests")
    assert " passed" in installed("-m", "pytest", "-q", "tests", "-k", "centroid")

    advise = ["advise", "wine", "--learners", "centroid", "--save", "model", "--json"]
    assert json.loads(installed("-m", "bagwise", *advise))["learner"] == "centroid"
    check = (
        "import bagwise; X, y = bagwise.read_data('wine');"
        "models = bagwise.load_model('model'), bagwise.make_learner('centroid').fit(X, y);"
        "print(min(model.score(X, y) for model in models))"
    )
    assert float(installed("-c", check)) > 0.8


def test_the_benchmarks_import():
    """They reach into the package, and nothing else runs them often."""
    paths = sorted((ROOT / "benchmarks").rglob("*.py"))
    found = [
        (node.module, alias.name)
        for path in paths
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("bagwise")
        for alias in node.names
    ]
    assert found
    for module, name in found:
        assert hasattr(__import__(module, fromlist=[name]), name), (module, name)
