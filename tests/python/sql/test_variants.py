import duckdb
import pytest
from pyspark.errors import AnalysisException, UnsupportedOperationException
from pyspark.sql import functions as F
from pyspark.sql.types import VariantVal

ROWS = """(SELECT parse_json(j) AS v FROM VALUES ('{"b": 1, "a": [2]}'), ('[null, "x"]'), ('3'), (NULL) AS t(j))"""


@pytest.mark.parametrize(
    "query",
    [
        "SELECT e.* FROM {rows}, LATERAL variant_explode(v) e",
        "SELECT e.* FROM {rows}, LATERAL variant_explode_outer(v) e",
        "SELECT v FROM {rows} UNION ALL SELECT v FROM {rows}",
        "SELECT DISTINCT v FROM {rows}",
        "SELECT count(*) FROM {rows} GROUP BY v",
        "SELECT v FROM {rows} ORDER BY v",
        "SELECT v FROM {rows} INTERSECT SELECT v FROM {rows}",
    ],
)
def test_query(spark, expect, query):
    expect(lambda: spark.sql(query.format(rows=ROWS)))


def test_values_from_python(spark, expect):
    rows = [(VariantVal.parseJson('{"k": [1, 2.5, "x"]}'),), (None,)]
    expect(lambda: spark.createDataFrame(rows, "v variant").select("v", F.variant_get("v", "$.k[1]", "double")))


def test_the_bytes_are_sparks(spark, expect):
    text = '{"z": [1, 300, 70000, 5000000000, 1.5, 1e1], "a": {"z": null, "long": "%s"}}' % ("x" * 70)
    expect(
        lambda: [[row[0].value, row[0].metadata] for row in spark.range(1).select(F.parse_json(F.lit(text))).take(1)]
    )


def test_what_is_not_built_is_refused(spark, tmp_path):
    frame = spark.sql(ROWS)
    duckdb.sql(f"COPY (SELECT 1::VARIANT AS v) TO '{tmp_path}/v.parquet'")
    for attempt in (
        lambda: spark.read.parquet(str(tmp_path / "v.parquet")),
        lambda: spark.sql(f"SELECT parse_json('1') IN {ROWS}"),
        lambda: frame.write.parquet(str(tmp_path / "out")),
        lambda: frame.write.csv(str(tmp_path / "out")),
    ):
        with pytest.raises(UnsupportedOperationException, match=r"(?i)variant"):
            attempt()


def test_variants_are_not_told_apart_by_their_bytes(spark):
    with pytest.raises(AnalysisException, match="DATATYPE_MISMATCH"):
        spark.sql(f"SELECT count(DISTINCT v) FROM {ROWS}")
