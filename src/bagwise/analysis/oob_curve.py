"""The error of m members, estimated from out-of-bag votes.

Only about 37% of the members judge a row, so the plain out-of-bag error is that of a much smaller
ensemble. But each row shows two points of the size law: its judges' mean error is the error of one
member, and the error of their combination is that of as many members as it has judges. The shifted
law through these points, summed over the rows, gives the error at any size.
"""

import numpy as np

from bagwise.analysis.size_law import SHIFTED, Law
from bagwise.arrays import Array, Floats


def out_of_bag_law(wrong: Array, judges: Array, mistakes: Floats, weights: Floats) -> Law:
    """Fit the law to rows that have at least one judge.

    For each row: whether its judges are `wrong` together, their number, and how many err alone.
    """
    if len(wrong) == 0:
        return Law(np.nan, np.nan, SHIFTED)
    at_judges = float(np.average(wrong, weights=weights))
    at_one = np.average(mistakes / judges, weights=weights)
    remaining = np.average(1 / (judges + SHIFTED), weights=weights)
    slope = (at_one - at_judges) / (1 / (1 + SHIFTED) - remaining) if judges.max() > 1 else 0.0
    return Law(at_judges - slope * remaining, slope, SHIFTED)
