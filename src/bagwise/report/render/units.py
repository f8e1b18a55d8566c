"""Scores, bytes and times as people read them."""

from typing import NamedTuple


class Scale(NamedTuple):
    """How one metric is shown. Rates are in percent, and their differences in points."""

    name: str
    is_rate: bool
    direction: str = "lower is better"

    @property
    def factor(self) -> int:
        return 100 if self.is_rate else 1

    @property
    def heading(self) -> str:
        """Such as "Error (%)"."""
        return self.name[0].upper() + self.name[1:] + (" (%)" if self.is_rate else "")

    @property
    def with_article(self) -> str:
        return ("an " if self.name[0] in "Ae" else "a ") + self.name

    def number(self, value: float, sign: str = "") -> str:
        digits = 2 if self.is_rate else 4
        return f"{value * self.factor:{sign}z.{digits}f}"

    def score(self, value: float) -> str:
        return self.number(value) + ("%" if self.is_rate else "")

    def gap(self, value: float) -> str:
        return self.number(value) + (" points" if self.is_rate else "")

    def tolerance(self, value: float) -> str:
        shown = f"{value * self.factor:g}"
        return shown + ((" point" if shown == "1" else " points") if self.is_rate else "")

    def span(self, low: float, high: float, sign: str = "") -> str:
        return f"{self.number(low, sign)} to {self.number(high, sign)}"


SCALES = {
    "error": Scale("error", True),
    "balanced-error": Scale("balanced error", True),
    "auc": Scale("AUC", False, "higher is better"),
    "brier": Scale("Brier score", False),
    "log-loss": Scale("log loss", False),
}


def in_bytes(size: float) -> str:
    return _prefixed(size, ("B", "kB", "MB", "GB"))


def in_seconds(seconds: float) -> str:
    return _prefixed(seconds * 1e9, ("ns", "µs", "ms", "s"))


def _prefixed(amount: float, units: tuple[str, ...]) -> str:
    rounded = float(f"{amount:.3g}")
    step = sum(rounded >= 1000**power for power in range(1, len(units)))
    return f"{rounded / 1000**step:g} {units[step]}"
