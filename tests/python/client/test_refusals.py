import re

import pytest
from pyspark.errors import UnsupportedOperationException

REFUSED = {
    "DataFrame.rdd": lambda spark: spark.range(1).rdd,
    "DataFrame.toJSON": lambda spark: spark.range(1).toJSON(),
    "DataFrame._jdf": lambda spark: spark.range(1)._jdf,
    "DataFrame.writeStream": lambda spark: spark.range(1).writeStream,
    "DataFrame.checkpoint": lambda spark: spark.range(1).localCheckpoint(),
    "DataFrameWriter.bucketBy": lambda spark: spark.range(1).write.bucketBy(2, "id").parquet("/dev/null/out"),
    "SparkContext.parallelize": lambda spark: spark.sparkContext.parallelize([1]),
    "SparkContext._jsc": lambda spark: spark.sparkContext._jsc,
    "SparkSession._jvm": lambda spark: spark._jvm,
    "SparkSession.readStream": lambda spark: spark.readStream,
    "spark.catalog.listFunctions": lambda spark: spark.catalog.listFunctions(),
    "saveAsTable": lambda spark: spark.range(1).write.saveAsTable("t"),
    "mapInArrow": lambda spark: spark.range(1).mapInArrow(lambda batches: batches, "id long"),
    "Java UDFs": lambda spark: spark.udf.registerJavaFunction("f", "a.B"),
    "artifacts": lambda spark: spark.addArtifact(__file__, pyfile=True),
    "spark.sql.legacy.javaCharsets": lambda spark: spark.conf.set("spark.sql.legacy.javaCharsets", True),
}


@pytest.mark.parametrize("feature", REFUSED)
def test_what_is_not_built_is_named(spark, feature):
    with pytest.raises(UnsupportedOperationException, match=f"Firesteel does not support .*{re.escape(feature)}"):
        REFUSED[feature](spark)


def test_libraries_can_probe_for_the_jvm(spark):
    assert not hasattr(spark, "_jsc")
    assert not hasattr(spark.range(1), "_jdf")
