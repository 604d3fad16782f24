"""Results that skip conversion are results that conversion would not have changed."""

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st
from pyspark.sql import types as T
from pyspark.sql.conversion import LocalDataToArrowConversion
from pyspark.sql.pandas.types import to_arrow_type

from firesteel.worker.fitting import fit_exactly

LEAVES = {
    T.ByteType(): st.integers(-128, 127),
    T.LongType(): st.integers(-(2**63), 2**63 - 1),
    T.BooleanType(): st.booleans(),
    T.FloatType(): st.floats(allow_nan=False),
    T.StringType(): st.text(max_size=3),
    T.BinaryType(): st.binary(max_size=3),
}
STRAYS = st.sampled_from([None, None, True, 128, 2**63, 1.5, "\ud800", b"a", [], (), (1, 2, 3)])

types = st.recursive(
    st.sampled_from(list(LEAVES)),
    lambda inner: (
        st.builds(T.ArrayType, inner, st.booleans())
        | st.builds(
            lambda a, b, nullable: T.StructType().add("a", a, nullable).add("b", b), inner, inner, st.booleans()
        )
    ),
    max_leaves=3,
)


def values_of(data_type):
    if isinstance(data_type, T.ArrayType):
        usual = st.lists(values_of(data_type.elementType), max_size=2)
    elif isinstance(data_type, T.StructType):
        usual = st.tuples(*(values_of(field.dataType) for field in data_type))
    else:
        usual = LEAVES[data_type]
    return st.integers(0, 5).flatmap(lambda roll: STRAYS if roll == 5 else usual)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_what_fits_is_what_pyspark_would_make_of_it(data):
    data_type = data.draw(types)
    values = data.draw(st.lists(values_of(data_type), min_size=1, max_size=3))
    if fit_exactly(values, data_type):
        convert = LocalDataToArrowConversion._create_converter(data_type)
        arrow_type = to_arrow_type(data_type)
        assert pa.array(values, arrow_type) == pa.array(list(map(convert, values)), arrow_type)


def test_usual_results_fit():
    assert fit_exactly([(["a", None], 1), None], T.StructType().add("a", T.ArrayType(T.StringType())).add("b", "long"))
