"""The data sets that need no file: four that scikit-learn ships, and three generated ones."""

import itertools
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from bagwise.arrays import Array, Floats

_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids "
    "nonflavanoid_phenols proanthocyanins color_intensity hue od280_od315 proline"
)
_NUCLEUS = (
    "radius texture perimeter area smoothness compactness concavity concave_points symmetry "
    "fractal_dimension"
)
_SEGMENTS = "top upper_left upper_right middle lower_left lower_right bottom"
_LIT = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"
_DIGITS = list("0123456789")
_ROBOT = {
    "head_shape": ["round", "square", "octagon"],
    "body_shape": ["round", "square", "octagon"],
    "is_smiling": ["yes", "no"],
    "holding": ["sword", "balloon", "flag"],
    "jacket_color": ["red", "yellow", "green", "blue"],
    "has_tie": ["yes", "no"],
}


def _iris() -> pd.DataFrame:
    names = [f"{part}_{side}" for part in ("sepal", "petal") for side in ("length", "width")]
    return _shipped("iris.csv", names, ["setosa", "versicolor", "virginica"])


def _wine() -> pd.DataFrame:
    return _shipped("wine_data.csv", _WINE.split(), ["class_0", "class_1", "class_2"])


def _wdbc() -> pd.DataFrame:
    names = [f"{name}_{kind}" for kind in ("mean", "error", "worst") for name in _NUCLEUS.split()]
    return _shipped("breast_cancer.csv", names, ["malignant", "benign"])


def _digits() -> pd.DataFrame:
    names = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    return _shipped("digits.csv.gz", names, _DIGITS, title_lines=0)


def _waveform() -> pd.DataFrame:
    """Breiman et al. (1984): each class mixes two of three triangular waves, under unit noise."""
    from scipy.special import ndtri

    draws = _uniform(seed=1, rows=5000, columns=23)
    y, share = (3 * draws[:, 0]).astype(np.intp), draws[:, 1:2]
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
    first, second = np.array([[0, 1], [0, 2], [1, 2]])[y].T
    values = share * waves[first] + (1 - share) * waves[second] + ndtri(draws[:, 2:])
    frame = pd.DataFrame(values.round(2), columns=[f"x{index}" for index in range(1, 22)])
    return _with_class(frame, y, _DIGITS[:3])


def _led() -> pd.DataFrame:
    """Breiman et al. (1984): a seven-segment digit, each segment wrong one time in ten."""
    draws = _uniform(seed=2, rows=1000, columns=8)
    y = (10 * draws[:, 0]).astype(np.intp)
    lit = np.array([list(digit) for digit in _LIT.split()])[y] == "1"
    shown = (lit ^ (draws[:, 1:] < 0.1)).astype(np.intp)
    return _with_class(_nominal(shown, {name: ["off", "on"] for name in _SEGMENTS.split()}), y)


def _monks() -> pd.DataFrame:
    """The first MONK's problem (Thrun et al. 1991): head and body alike, or a red jacket."""
    robots = np.array(list(itertools.product(*(range(len(each)) for each in _ROBOT.values()))))
    robots = robots[_uniform(seed=3, rows=len(robots), columns=1)[:, 0].argsort()]
    y = (robots[:, 0] == robots[:, 1]) | (robots[:, 4] == 0)
    return _with_class(_nominal(robots, _ROBOT), y, ["no", "yes"])


BUILT_IN: dict[str, Callable[[], pd.DataFrame]] = {
    "iris": _iris,
    "wine": _wine,
    "wdbc": _wdbc,
    "digits": _digits,
    "waveform": _waveform,
    "led": _led,
    "monks": _monks,
}


def _shipped(file: str, names: list[str], classes: list[str], title_lines: int = 1) -> pd.DataFrame:
    # Importing scikit-learn for its loaders would take longer than the advice on these sets.
    package = find_spec("sklearn")
    assert package is not None and package.origin is not None
    path = Path(package.origin).parent / "datasets" / "data" / file
    values = np.loadtxt(path, delimiter=",", skiprows=title_lines)
    return _with_class(pd.DataFrame(values[:, :-1], columns=names), values[:, -1], classes)


def _uniform(seed: int, rows: int, columns: int) -> Floats:
    """Draws in (0, 1). NumPy promises a bit generator's raw stream, but not a Generator's."""
    bits = np.asarray(np.random.PCG64(seed).random_raw((rows, columns)))
    return ((bits >> np.uint64(12)) + 0.5) / 2.0**52


def _nominal(codes: Array, categories: dict[str, list[str]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(column, pd.Index(values))
            for (name, values), column in zip(categories.items(), codes.T, strict=True)
        }
    )


def _with_class(frame: pd.DataFrame, y: Array, classes: Sequence[str] = _DIGITS) -> pd.DataFrame:
    frame["class"] = pd.Categorical.from_codes(y.astype(np.intp), pd.Index(classes))
    return frame
