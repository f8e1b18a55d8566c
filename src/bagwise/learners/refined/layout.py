"""The bits that trees take in compact C, which the learner needs in order to keep its budget.

Each distinct condition is stored once, numeric ones first, and each tree in preorder:

    condition    in a refined forest the side for blanks, column, key
    tree         its number of tests, then its root
    test         condition, in a plain tree the share of blanks, the number of tests on the left
    leaf         in a refined forest the class and the value, in a plain tree an index

A subtree of n tests has n + 1 leaves, so the place of the right child needs no pointer. Every field
is as narrow as the model allows. export/packed_trees.py writes the bits.
"""

from typing import NamedTuple

import numpy as np

from bagwise.arrays import Array, Bools, Ints, Singles
from bagwise.table.schema import Schema

VALUE_BITS = 4
# For a Cortex-M4F, without and with categories. tests/export/test_flash.py checks them by linking.
CODE_BYTES = {False: 580, True: 670}
_STRUCT_BYTES = 64
_ONE_TEST, _A_FEW_TREES = 8, 150


class Widths(NamedTuple):
    """A threshold's key is its sign, after `(bits of its magnitude - base) >> shift`.

    A category's key is its code and then the column's number of categories, in `code` bits each.
    """

    column: int
    key: int
    base: int
    shift: int
    code: int
    condition: int
    n_tests: int


def field_widths(
    columns: Ints, keys: Singles, nominal: Bools, arities: Ints, sizes: Array
) -> Widths:
    """The widths for these distinct conditions, and for trees with `sizes` tests."""
    magnitudes = np.abs(keys[~nominal]).view(np.uint32)
    base = int(magnitudes.min()) if len(magnitudes) else 0
    varying = int(np.bitwise_or.reduce(magnitudes - base))
    shift = max(0, (varying & -varying).bit_length() - 1)
    code = int(arities[columns].max(initial=0)).bit_length()
    return Widths(
        column=int(columns.max(initial=0)).bit_length(),
        key=max((varying >> shift).bit_length() + 1, 2 * code),
        base=base,
        shift=shift,
        code=code,
        condition=max(0, len(columns) - 1).bit_length(),
        n_tests=int(sizes.max(initial=0)).bit_length(),
    )


def left_bits(sizes: Array) -> Array:
    """The width of the number of tests on the left, in each tree: that of its own size less one."""
    return np.frexp(np.maximum(sizes - 1, 0))[1]


def leaf_bits(n_classes: int) -> int:
    """The bits of one leaf. With two classes it needs no class field: all add to the first."""
    return VALUE_BITS + ((n_classes - 1).bit_length() if n_classes > 2 else 0)


def refined_flash(columns: Ints, keys: Singles, arities: Ints, sizes: Array, n_classes: int) -> int:
    """The linked bytes of a refined forest with these distinct conditions."""
    nominal, leaf = arities[columns] > 0, leaf_bits(n_classes)
    widths = field_widths(columns, keys, nominal, arities, sizes)
    bits = (
        len(columns) * (widths.column + widths.key + 1)
        + len(sizes) * (widths.n_tests + leaf)
        + int(sizes @ (left_bits(sizes) + widths.condition + leaf))
    )
    by_class = 4 * (n_classes + -(-n_classes // 2))  # a float for the decision rule, and a bias
    return CODE_BYTES[bool(nominal.any())] + _STRUCT_BYTES + by_class + 4 * (bits // 32 + 2)


def workable_budget(budget: float, schema: Schema) -> int:
    """The budget or, if no tree fits in it, a budget large enough for a few."""
    least = least_flash(schema)
    return int(budget) if budget >= least else least + _A_FEW_TREES


def least_flash(schema: Schema) -> int:
    """The linked bytes of a refined forest that can test any one of the columns."""
    for_categories = CODE_BYTES[not schema.all_numeric] - CODE_BYTES[False]
    return empty_flash(schema.n_classes) + for_categories + _ONE_TEST


def empty_flash(n_classes: int) -> int:
    """The linked bytes of a refined forest with no tree."""
    none = np.empty(0, dtype=np.int32)
    return refined_flash(none, none.astype(np.float32), none, none, n_classes)
