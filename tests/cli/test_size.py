import json
from dataclasses import replace

import bagwise


def test_the_text_marks_measured_and_forecast_sizes_and_the_plot_is_drawn(run_cli, tmp_path):
    text = run_cli("size", "wine", "--learner", "J48", "--plot", tmp_path / "curve.svg").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert all(word in text for word in ("measured", "forecast", "enough", "Recommendation: "))
    assert "Forecast" in (tmp_path / "curve.svg").read_text()


def test_json_has_the_promised_keys(run_cli):
    found = json.loads(run_cli("size", "wine", "--share", 0.9, "--pool", 10, "--json").stdout)
    assert {"members", "members_interval", "single", "limit", "law_holds"} <= {*found}
    assert {"members", "score", "law", "low", "high"} <= {*found["curve"][0]}
    assert found["curve"][found["members"] - 1]["score"] == found["score"]


def test_a_stable_learner_is_not_to_be_bagged(run_cli):
    assert "do not bag" in run_cli("size", "iris", "--learner", "naive-bayes").stdout


def test_within_and_share_exclude_each_other(run_cli):
    result = run_cli("size", "wine", "--within", 0.005, "--share", 0.9, status=2)
    assert "not both" in result.stderr


def test_the_single_model_is_not_recommended_when_one_member_does_better():
    X, y = bagwise.read_data("iris")
    size = bagwise.size_curve("naive-bayes", X, y, pool=10)
    assert "use the single model" in " ".join(repr(size).split())
    behind = " ".join(repr(replace(size, gain=0.07, helps="yes")).split())
    assert "use the single model" not in behind
    assert "gains 7.00 points against the single model" in behind
