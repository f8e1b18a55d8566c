from xml.etree import ElementTree

import matplotlib
import pytest

from bagwise import InputError
from bagwise.report.render.figure import label, new_axes, new_figure, save_figure, to_svg


def drawn(name="model"):
    figure = new_figure(3, 2)
    axes = new_axes(figure, title=name)
    axes.plot([0, 1], "o-")
    axes.set_xticks([0], [label(name)])
    return figure


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("PDF", b"%PDF"), ("png", b"\x89PNG")]
)
def test_the_same_figure_gives_the_same_bytes(tmp_path, suffix, start):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        save_figure(drawn(), path)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert paths[0].read_bytes().startswith(start)
    assert matplotlib.rcParams["svg.hashsalt"] is None


@pytest.mark.parametrize("name", [r"$\frac$", r"\$a_$", "</text><script>", "中文"])
def test_users_text_is_drawn_as_it_is(name):
    assert list(ElementTree.fromstring(to_svg(drawn(name))).itertext()).count(name) == 2


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        save_figure(drawn(), tmp_path / "figure.bmp")
