import pytest
from rich.cells import cell_len

from bagwise.report.render import text
from bagwise.report.render.grid import Grid


def test_characters_that_steer_a_terminal_are_spelt_out():
    assert (
        text.escape_controls("a\x1b[2J\r\x9b\u202eb\nc\udc80") == r"a\x1b[2J\r\x9b\u202eb c\udc80"
    )


def test_ordinary_text_in_any_script_is_left_alone():
    assert text.escape_controls("Größe 中文 می\u200cرود [bold]") == "Größe 中文 می\u200cرود [bold]"


def test_wide_characters_keep_the_columns_aligned():
    lines = text.table(Grid(["Name", "Score"], [["中文名字", "1"], ["e\u0301", "22"]])).splitlines()
    assert {cell_len(line) for line in lines} == {15}


def test_long_names_are_clipped_and_stay_distinct_while_numbers_stay_whole():
    rows = [["名" * 90 + ending, "0.123456789"] for ending in ("-1", "-2")]
    lines = text.table(Grid(["Name", "Score"], rows)).splitlines()
    assert max(map(cell_len, lines)) == 80
    assert [line.split()[0][-2:] for line in lines[2:]] == ["-1", "-2"]
    assert all(line.endswith("0.123456789") for line in lines[2:])


@pytest.mark.parametrize("words", ["many short words " * 30, "字" * 200])
def test_paragraphs_fit_and_lose_nothing(words):
    wrapped = text.paragraph(words, first="- ", indent="  ")
    assert max(map(cell_len, wrapped.splitlines())) <= 80
    assert "".join(wrapped.split()) == "-" + "".join(words.split())


def test_a_small_p_value_is_never_printed_as_zero():
    assert [text.p_phrase(p) for p in (1e-9, 0.0314)] == ["p < 0.001", "p = 0.031"]
