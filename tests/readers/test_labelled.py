"""New rows with their true classes, from a file and from memory."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from bagwise import BagwiseWarning, InputError
from bagwise.readers.aligned import read_blocks, read_labelled
from bagwise.readers.read import read_table
from bagwise.table.encode import make_table
from bagwise.table.labelled import align_labelled

pytestmark = pytest.mark.filterwarnings("error", "ignore:Found no header")
X = pd.DataFrame({"age": [1.0, 2, 3], "plan": ["a", "b", "a"]})
SCHEMA = make_table(X, pd.Series(["yes", "no", "no"], name="left")).schema


def test_classes_are_coded_by_the_model_in_any_spelling(write, small_batches):
    table = read_labelled(write(["LEFT,plan,age", *["Yes,b,1", ",,", "no ,a,2"] * 20]), SCHEMA)
    assert (table.y.tolist(), table.y.dtype, table.weights) == ([1, 0] * 20, np.int32, None)
    assert table.values.tolist() == [[1, 2] * 20, [1, 0] * 20]
    assert table.values.flags.c_contiguous
    assert align_labelled(SCHEMA, X, ["YES", "yes", " no"]).y.tolist() == [1, 1, 0]


def test_rows_with_no_class_are_counted_and_weights_follow(write):
    header = "@relation r\n@attribute age real\n@attribute plan {b,a}\n@attribute left {yes,no,x}"
    with pytest.warns(BagwiseWarning, match="Dropped 1 row with no class in 'left'"):
        read = read_labelled(write([header, "@data", "1,a,yes,{2}", "2,b,?", "3,a,no"]), SCHEMA)
    with pytest.warns(BagwiseWarning, match="Dropped 1 row"):
        given = align_labelled(SCHEMA, X, ["yes", None, "no"], weights=[2, 1, 1])
    for table in (read, given):
        assert (table.y.tolist(), table.weights.tolist()) == ([1, 0], [2, 1])
        assert table.values.tolist() == [[1, 3], [0, 0]]


def test_class_that_the_model_has_never_seen_is_refused(write):
    with pytest.raises(InputError, match="line 3 is 'maybe', which the model has never seen"):
        read_labelled(write(["age,plan,left", "1,a,no", "2,a,maybe"]), SCHEMA)
    with pytest.raises(InputError, match=r"row 2 is 'maybe'.* knows 'no', 'yes'"):
        align_labelled(SCHEMA, X, ["no", "maybe", "no"])


def test_absent_class_column_is_named_and_another_can_be_given(write):
    path = write(["age,plan,truth", "1,a,no", "2,a,yes"])
    with pytest.raises(InputError, match=r"no column 'left'.*`target`"):
        read_labelled(path, SCHEMA)
    assert read_labelled(path, SCHEMA, target="truth").y.tolist() == [0, 1]
    with pytest.raises(InputError, match="true class"):
        align_labelled(SCHEMA, X, None)


def test_model_of_an_array_takes_the_last_column_as_the_class(write):
    schema = make_table(np.eye(2), [0, 1]).schema
    assert read_labelled(write(["a,b,c", "1,2,1.0", "3,4,0"]), schema).y.tolist() == [1, 0]
    with pytest.raises(InputError, match="true class"):
        read_labelled(write(["a,b", "1,2", "3,4"]), schema)


def test_file_with_no_header_and_single_quotes_is_predicted_and_scored(write):
    path = write([f"{row}.5,'{'ab'[row % 2]}','{row % 2 * 2 - 1}'" for row in range(12)])
    table = read_table(path)
    assert table.schema.classes == (-1, 1)
    older = make_table(
        pd.DataFrame({"column_1": [1.0, 2], "column_2": ["'a'", "'b'"]}),
        pd.Series(["'-1'", "'1'"], name="column_3"),
    )
    for schema in (table.schema, older.schema):
        assert_array_equal(next(read_blocks(path, schema)).table.values, table.values)
        assert_array_equal(read_labelled(path, schema).y, table.y)
