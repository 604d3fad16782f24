import pytest
from pyspark.errors import UnsupportedOperationException
from pyspark.sql import functions as F

EDGES = "edges(a, b) AS (VALUES (1, 2), (1, 3), (2, 4), (3, 4), (4, 5))"
COUNT = "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 5)"

QUERIES = {
    "counts": f"{COUNT} SELECT * FROM t",
    "used twice": f"{COUNT} SELECT x.n, y.n FROM t x JOIN t y ON x.n = y.n + 3 ORDER BY 1",
    "filtered": f"{COUNT} SELECT n FROM t WHERE n > 3",
    "no columns": f"{COUNT} SELECT count(*) FROM t",
    "in a subquery": f"{COUNT} SELECT id FROM range(9) WHERE id IN (SELECT n * 2 FROM t) ORDER BY id",
    "one after another": f"{COUNT}, u(n) AS (SELECT max(n) FROM t UNION ALL SELECT n - 2 FROM u WHERE n > 0) TABLE u",
    "paths": f"""{EDGES}, p AS (SELECT 1 AS node, array(1) AS path
        UNION ALL SELECT b, array_append(path, b) FROM p JOIN edges ON node = a) SELECT * FROM p ORDER BY path""",
    "left join": f"""{EDGES}, p(n) AS (SELECT 3 UNION ALL SELECT b FROM p LEFT JOIN edges ON n = a WHERE n > 0)
        TABLE p""",
    "several anchors": "t(n) AS (SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT n * 3 FROM t WHERE n < 9) TABLE t",
    "swapped columns": "t(a, b) AS (SELECT 0, 1 UNION ALL SELECT b, a + b FROM t WHERE b < 20) SELECT a FROM t",
    "a column twice": "t(a, b) AS (SELECT id, id FROM range(1) UNION ALL SELECT b + 1, a FROM t WHERE a < 2) TABLE t",
    "empty anchor": "t(n) AS (SELECT 1 WHERE false UNION ALL SELECT n + 1 FROM t) TABLE t",
    "null later": "t(n) AS (SELECT 1 UNION ALL SELECT CAST(NULL AS INT) FROM t WHERE n = 1) SELECT n, n IS NULL FROM t",
    "narrower step": "t(n) AS (SELECT 1L UNION ALL SELECT 7 FROM t WHERE n = 1) TABLE t",
    "wider step": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1L FROM t WHERE n < 3) TABLE t",
    "decimal step": "t(n) AS (SELECT 1.5 UNION ALL SELECT n * 1.5 FROM t WHERE n < 3) TABLE t",
    "text step": "t(n) AS (SELECT 1 UNION ALL SELECT 'x' FROM t WHERE false) TABLE t",
    "null anchor": "t(n, m) AS (SELECT 1, NULL UNION ALL SELECT n + 1, n FROM t WHERE n < 3) TABLE t",
    "not recursive": "t(n) AS (SELECT 1 UNION SELECT 1) TABLE t",
    "inner with": "t(n) AS (WITH s AS (SELECT 2 AS k) SELECT 1 UNION ALL SELECT n + k FROM t, s WHERE n < 4) TABLE t",
    "shadowed": "t(n) AS (WITH t AS (SELECT 2 AS k) SELECT k FROM t) TABLE t",
    "endless": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) TABLE t",
    "endless, limited": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n * 2 FROM t LIMIT 3 OFFSET 1",
    "up to the limit": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 5) SELECT max(n) FROM t",
    "at the limit": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 12) SELECT max(n) FROM t",
    "past the limit": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 13) SELECT max(n) FROM t",
    "far past the limit": "t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 14) SELECT max(n) FROM t",
    "distinct union": "t(n) AS (SELECT 1 UNION SELECT n FROM t) TABLE t",
    "no union": "t(n) AS (SELECT n FROM t) TABLE t",
    "in the anchor": "t(n) AS (SELECT n FROM t UNION ALL SELECT 1) TABLE t",
    "twice in the step": "t(n) AS (SELECT 1 UNION ALL SELECT x.n + y.n FROM t x, t y WHERE x.n < 3) TABLE t",
    "aggregated": "t(n) AS (SELECT 1 UNION ALL SELECT max(n) + 1 FROM t HAVING max(n) < 3) TABLE t",
    "distinct step": "t(n) AS (VALUES 1, 1 UNION ALL SELECT DISTINCT n + 1 FROM t WHERE n < 3) TABLE t",
    "outer side": "t(n) AS (SELECT 1L UNION ALL SELECT id FROM range(1) LEFT JOIN t ON id = n) TABLE t",
    "subquery in the step": "t(n) AS (SELECT 1L UNION ALL SELECT id FROM range(4) WHERE id IN (SELECT n + 1 FROM t)) "
    "TABLE t",
}


@pytest.mark.parametrize("name", QUERIES)
def test_query(spark, expect, name):
    limit = {"spark.sql.cteRecursionLevelLimit": "12"}
    expect(lambda: spark.sql(f"WITH RECURSIVE {QUERIES[name]}"), ordered=True, conf=limit)


def test_too_many_rows(spark, expect):
    query = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t, range(9) WHERE n < 4) TABLE t"
    expect(lambda: len(spark.sql(query).collect()), conf={"spark.sql.cteRecursionRowLimit": "100"})


def test_a_udf_in_the_step(spark, expect):
    spark.udf.register("collatz", F.udf(lambda n: 3 * n + 1 if n % 2 else n // 2, "int"))
    query = "WITH RECURSIVE t(n) AS (SELECT 6 UNION ALL SELECT collatz(n) FROM t WHERE n > 1) TABLE t"
    expect(lambda: spark.sql(query), ordered=True)


def test_a_column_of_the_outer_query_is_refused(spark):
    inner = "WITH RECURSIVE t(n) AS (SELECT id UNION ALL SELECT n + 1 FROM t WHERE n < 3) SELECT max(n) FROM t"
    with pytest.raises(UnsupportedOperationException, match="recursive query"):
        spark.sql(f"SELECT ({inner}) FROM range(2)")
