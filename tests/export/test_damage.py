import json
import os
import subprocess
import sys


def test_a_damaged_model_with_a_good_checksum_is_refused_or_safe(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-m", "tests.export.damage"],
        cwd=pytestconfig.rootpath,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    for learner, outcome in json.loads(done.stdout).items():
        assert outcome["faults"] == [], learner
        assert outcome["refused"] > 0, learner
        assert outcome["used"] > 0, learner
