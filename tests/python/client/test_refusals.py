import importlib
import re

import pytest
from pyspark.errors import UnsupportedOperationException

NOT_BUILT = {
    "artifacts": lambda spark: spark.addArtifact(__file__, pyfile=True),
    "SparkContext.statusTracker": lambda spark: spark.sparkContext.statusTracker(),
    "spark.sql.legacy.javaCharsets": lambda spark: spark.conf.set("spark.sql.legacy.javaCharsets", True),
}


@pytest.mark.parametrize("feature", NOT_BUILT)
def test_what_is_not_built_is_named(spark, feature):
    with pytest.raises(UnsupportedOperationException, match=f"Firesteel does not support .*{re.escape(feature)}"):
        NOT_BUILT[feature](spark)


def module(name):
    return importlib.import_module(f"pyspark.{name}")


NEED_A_JVM = [
    ("SparkSession._jvm", lambda spark: spark._jvm),
    ("SparkContext._jsc.statusTracker", lambda spark: spark.sparkContext._jsc.sc().statusTracker()),
    ("DataFrame._jdf", lambda spark: spark.range(1)._jdf),
    ("Column._jc", lambda spark: spark.range(1).id._jc),
    ("Java UDFs", lambda spark: spark.udf.registerJavaFunction("f", "a.B")),
    ("streaming", lambda spark: spark.readStream),
    ("streaming", lambda spark: spark.range(1).writeStream),
    ("streaming", lambda spark: module("streaming").StreamingContext(spark.sparkContext, 1)),
    ("pyspark.ml", lambda spark: module("ml.feature").Tokenizer()),
    ("pyspark.ml", lambda spark: module("ml.functions").vector_to_array("v")),
    ("pyspark.ml", lambda spark: module("ml.stat").Correlation.corr(spark.range(1), "id")),
    ("pyspark.ml", lambda spark: spark.createDataFrame([(module("ml.linalg").Vectors.dense(1),)])),
    ("pyspark.pandas", lambda spark: module("pandas").DataFrame({"a": [1]})),
    ("pyspark.pandas", lambda spark: spark.range(1).pandas_api()),
    ("jdbc", lambda spark: spark.read.jdbc("jdbc:none:", "t")),
    ("jdbc", lambda spark: spark.range(1).write.jdbc("jdbc:none:", "t")),
    ("delta", lambda spark: spark.read.format("delta").load("/dev/null/in")),
    ("spark.sql.extensions", lambda spark: spark.conf.set("spark.sql.extensions", "a.B")),
    ("RDD.saveAsSequenceFile", lambda spark: spark.sparkContext.range(1).saveAsSequenceFile("/dev/null/out")),
]


@pytest.mark.parametrize(("feature", "use"), NEED_A_JVM)
def test_what_needs_a_jvm_points_to_submit(spark, feature, use):
    with pytest.raises(UnsupportedOperationException, match=f"not support .*{re.escape(feature)}.*`firesteel submit`"):
        use(spark)


def test_libraries_can_probe_for_the_jvm(spark):
    assert not hasattr(spark, "_jvm")
    assert not hasattr(spark.range(1), "_jdf")
