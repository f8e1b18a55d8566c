import json

import pytest

import bagwise
from tests.tables import mixed_frame

QUICK = ("--learners", "tree,naive-bayes", "--pool", 10)


@pytest.fixture
def csv(tmp_path):
    X, y = mixed_frame(150)
    X.assign(kind=y.mask(y.index == 0)).to_csv(tmp_path / "houses.csv", index=False)
    return tmp_path / "houses.csv"


@pytest.mark.parametrize("metric", ["error", "log-loss"])
def test_the_text_fits_80_columns_and_starts_with_the_recommendation(run_cli, csv, metric):
    text = run_cli("advise", csv, *QUICK, "--metric", metric, "--details").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert text.startswith("Recommendation: ")
    assert "Fumera's law" in text


def test_json_has_the_promised_keys_and_the_values_of_the_python_function(run_cli):
    found = json.loads(run_cli("advise", "wine", *QUICK, "--json").stdout)
    assert found == bagwise.advise(*bagwise.read_data("wine"), learners=QUICK[1], pool=10).to_dict()
    assert {"rows", "columns", "metric", "learner", "members", "score", "warnings"} <= {*found}
    assert {"name", "single", "bagged", "gain", "gain_interval", "helps", "members"} <= {
        *found["learners"][0]
    }


def test_the_readers_warnings_reach_both_standard_error_and_the_json(run_cli, csv):
    result = run_cli("advise", csv, *QUICK, "--ignore", "noise", "--json")
    found = json.loads(result.stdout)
    assert (found["rows"], found["columns"]) == (149, 4)
    assert "Dropped 1 row" in found["warnings"][0]
    assert result.stderr.count("Dropped 1 row") == 1


def test_save_writes_the_recommended_model(run_cli, csv, tmp_path):
    result = run_cli("advise", csv, "--learners", "tree", "--save", tmp_path / "m", "--json")
    assert len(bagwise.load_model(tmp_path / "m").ensemble_) == json.loads(result.stdout)["members"]


def test_the_users_own_estimator_gets_numbers_from_text_columns_and_blanks(run_cli, csv):
    own = ("--learners", "sklearn.naive_bayes:GaussianNB", "--pool", 10)
    found = json.loads(run_cli("advise", csv, *own, "--json").stdout)
    assert (found["learner"], found["beats_guessing"]) == ("GaussianNB", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learners", "c54"], "Did you mean 'c45'"),
        (["--max-size", "tiny"], "such as 200kB"),
        (["--within", "5"], "between 0 and 1"),
        (["--report", "no/such/folder/report.html"], "there is no folder"),
        (["--learners", "sklearn.svm:SVC", "--save", "m"], "pickle or skops"),
        (["--save", "same", "--report", "same"], "another output"),
    ],
)
def test_a_mistake_is_refused_before_the_data_is_even_read(run_cli, arguments, message):
    assert message in run_cli("advise", "absent.csv", *arguments, status=2).stderr


def test_the_report_never_overwrites_the_data(run_cli, csv):
    before = csv.read_bytes()
    run_cli("advise", csv, *QUICK, "--report", csv, status=2)
    assert csv.read_bytes() == before
