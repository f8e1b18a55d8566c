"""Labels for a scatter plot that overlap neither each other nor a point.

Each name tries positions on widening rings round its point and takes the first that is free.
Crowded points go first. A box is (left, bottom, right, top), in 72nds of an inch within the axes.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bagwise.arrays import Floats
from bagwise.report.render.figure import FONT_SIZE, GREY, INK, Axes, figure_of, lay_out, text_width

_MARK = 4.0
_MISLEADING = 30
_HEIGHT = FONT_SIZE + 3.0
_NEAREST, _RING_STEP, _RINGS = 5.0, 9.0, 16
# Level with the point first, where a name is easiest to attribute.
_ANGLES = np.radians([0, 180, 90, 270, 45, 315, 135, 225, 20, 340, 160, 200, 70, 290, 110, 250])
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": FONT_SIZE, "color": INK}


def label_points(axes: Axes, points: Floats, names: Sequence[str]) -> None:
    """Call this once the limits are set. A name far from its point gets a line to it."""
    from matplotlib.lines import Line2D
    from matplotlib.transforms import ScaledTranslation

    figure = figure_of(axes)
    lay_out(figure)
    frame = axes.get_window_extent()
    anchors = (axes.transData.transform(points) - frame.p0) * 72 / figure.dpi
    extent = np.array(frame.size) * 72 / figure.dpi
    taken = np.hstack([anchors - _MARK, anchors + _MARK])
    distances = np.linalg.norm(anchors[:, None] - anchors, axis=-1)
    for point in np.argsort(-(1 / (distances + 10)).sum(axis=1), stable=True):
        size = np.array([72 * text_width(names[point]) + 3, _HEIGHT])
        others = np.delete(anchors, point, axis=0)
        box, tip = _best_position(anchors[point], size, extent, taken, others)
        taken = np.vstack([taken, box])
        # Offsets in points keep a name by its point if the figure is laid out again.
        offset = (box[:2] + box[2:]) / 2 - anchors[point]
        axes.annotate(names[point], points[point], offset, textcoords="offset points", **_TEXT)
        if np.linalg.norm(tip - anchors[point]) > _NEAREST + 1:
            line = np.linspace(anchors[point], tip, 12)
            point_at = ScaledTranslation(*points[point], axes.transData)  # type: ignore[call-arg]
            shift = figure.dpi_scale_trans + point_at  # In inches from the point.
            ends = (line[[0, -1]] - anchors[point]) / 72
            axes.add_artist(Line2D(*ends.T, transform=shift, color=GREY, linewidth=0.6))
            taken = np.vstack([taken, np.hstack([line - 0.5, line + 0.5])])


def _best_position(
    anchor: Floats, size: Floats, extent: Floats, taken: Floats, others: Floats
) -> tuple[Floats, Floats]:
    def penalty(position: tuple[Floats, Floats]) -> float:
        box, tip = position
        covered = ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(axis=1).sum()
        outside = (box[:2] < 0).any() or (box[2:] > extent).any()
        gaps = np.linalg.norm(np.clip(others, box[:2], box[2:]) - others, axis=1)
        reach = float(np.linalg.norm(tip - anchor))
        # Without a line, a name must be clearly nearest to its own point.
        misleading = (gaps < (2 * _NEAREST if reach < _NEAREST + 1 else _NEAREST)).any()
        return 1000 * (covered + outside) + _MISLEADING * misleading + round(reach)

    tried = []
    for position in _positions(anchor, size):
        tried.append((penalty(position), position))
        if tried[-1][0] < _MISLEADING:  # No later position is nearer.
            break
    return min(tried, key=lambda each: each[0])[1]


def _positions(anchor: Floats, size: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield each box, and where a line from the point would touch it."""
    directions = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    for ring in range(_RINGS):
        for direction in directions:
            tip = anchor + (_NEAREST + ring * _RING_STEP) * direction
            centre = tip + size / 2 * np.clip(3 * direction, -1, 1)
            yield np.hstack([centre - size / 2, centre + size / 2]), tip
