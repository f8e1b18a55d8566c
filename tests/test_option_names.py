import pickle

import pandas as pd
import pytest

import bagwise
from bagwise.errors import InputError, as_argument
from bagwise.option_names import command_line, worded


@pytest.mark.parametrize(
    ("message", "in_python"),
    [
        ("Give either --time or --in-order.", "Give either `time` or in_order=True."),
        ("Try --metric f1. Or --seed 3.", "Try metric='f1'. Or random_state=3."),
        ("--metric must be a name.", "`metric` must be a name."),
        ("Use --effort full to fit all.", "Use effort='full' to fit all."),
        ("Use `--decimal .` or `--decimal ,`.", "Use decimal='.' or decimal=','."),
        ("As in `--date-format %d/%m/%Y`.", "As in date_format='%d/%m/%Y'."),
        ("Say --cost CLASS=N, or --cost 'a=b=N'.", "Say costs={CLASS: N}, or costs={'a=b': N}."),
        ("It's the model's --max-size 8kB.", "It's the model's max_size='8kB'."),
        ("Run `bagwise fit --select 3`.", "Run `bagwise fit --select 3`."),
        ("Column '--seed 3' in a--b and x/--y.", "Column '--seed 3' in a--b and x/--y."),
    ],
)
def test_python_gets_keywords(message, in_python):
    assert worded(message) == in_python == str(pickle.loads(pickle.dumps(InputError(message))))


@pytest.mark.parametrize("name", ["if", "--seed", "it's. A --pool", 'a "b" \'c', "`--x`", "\\"])
def test_a_users_name_stays_as_it_is(name):
    message = f"Column {name!r} is odd. Use --ignore {as_argument(name)}."
    assert worded(message) == f"Column {name!r} is odd. Use ignore={name!r}."


def test_a_command_keeps_its_flags_and_offers_no_other():
    message = "Column 'a. B' is odd. Use --nominal a. See --decimal. Or run `bagwise fit --pool 3`."
    with command_line({"--decimal"}):
        assert worded(message) == message.replace(" Use --nominal a.", "")


def test_one_fault_names_a_flag_in_the_command_and_a_keyword_in_python(run_cli):
    assert (
        "--within or --share"
        in run_cli("size", "iris", "--within", 0.1, "--share", 0.5, status=2).stderr
    )
    with pytest.raises(InputError, match="`within` or `share`"):
        bagwise.size_curve("stump", *bagwise.read_data("iris"), within=0.1, share=0.5)


def test_a_function_offers_only_its_own_keywords():
    class Faulty(pd.DataFrame):
        def __getattribute__(self, name):
            raise InputError("It is odd. See --sheet. See --pool.")

    with pytest.raises(InputError, match=r"^It is odd. See `pool`.$"):
        bagwise.advise(Faulty.__new__(Faulty), [0, 1], learners="stump")
