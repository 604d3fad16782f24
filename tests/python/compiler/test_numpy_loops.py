import random

import numpy as np
import pytest
from pyspark.sql import functions as F

import firesteel
from firesteel import numpy_loops

FUNCTIONS = {name: (lambda ufunc: lambda x: ufunc(x))(getattr(np, name)) for name in numpy_loops.UNARY}
FUNCTIONS |= {"arctan2": lambda x: np.arctan2(x, x * x), "power": lambda x: x**2.7}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_kernel_gives_numpys_very_bits(spark, name):
    chance = random.Random(name)
    values = [chance.random() for _ in range(3000)]
    frame = spark.createDataFrame([(x,) for x in values], "x double").select(
        F.pandas_udf(FUNCTIONS[name], "double")("x")
    )
    assert [row[0] for row in frame.collect()] == FUNCTIONS[name](np.array(values)).tolist()
    assert [(udf.tier, udf.fallback_rows) for udf in firesteel.report(frame).udfs] == [("native", 0)]
