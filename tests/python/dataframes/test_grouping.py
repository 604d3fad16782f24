from pyspark.sql import Window
from pyspark.sql import functions as F

from support.frames import cases

LAST_DAY = "RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW"


def by_pay():
    return Window.partitionBy("post").orderBy("pay")


test_aggregates = cases(
    {
        "by a column": lambda t: t.crew.groupBy("post").agg(F.sum("pay"), F.count("*"), F.avg("pay"), F.min("name")),
        "by an expression": lambda t: t.crew.groupBy(F.col("id") % 2).agg(F.max("pay") - F.min("pay")),
        "by an alias": lambda t: t.crew.groupBy((F.col("id") % 2).alias("odd"), "post").count(),
        "by a literal": lambda t: t.crew.groupBy(F.lit("all"), F.lit(1.5)).count(),
        "by the same twice": lambda t: t.crew.groupBy("post", "post").count(),
        "key as an argument": lambda t: t.crew.groupBy("pay").agg(F.sum("pay"), F.col("pay") + F.count("id")),
        "zeros and nans": lambda t: t.floats.groupBy("x").count(),
        "by nested values": lambda t: t.nested.groupBy("xs", "s").count(),
        "by a time window": lambda t: t.crew.groupBy(
            F.window(F.timestamp_seconds("pay"), "20 seconds", "10 seconds")
        ).count(),
        "all rows": lambda t: t.crew.select(F.sum("pay") + 1, F.lit(0)),
        "no rows": lambda t: t.crew.filter("id < 0").agg(F.sum("pay"), F.count("pay")),
        "no rows, counted": lambda t: t.crew.filter("id < 0").agg(F.sum("pay")).count(),
        "shorthand": lambda t: t.crew.groupBy("post").max(),
        "as a dict": lambda t: t.crew.groupBy("post").agg({"*": "count"}),
        "distinct": lambda t: t.crew.agg(F.countDistinct("pay"), F.sum_distinct("pay")),
        "filter on an aggregate": lambda t: t.crew.groupBy("post").agg(F.min("id")).filter(F.count("*") > 1),
        "filter on a key": lambda t: t.crew.groupBy("post").count().filter("post > 'e'"),
        "ungrouped": lambda t: t.crew.groupBy("post").agg(F.col("pay")),
        "no group": lambda t: t.crew.select("id", F.sum("pay")),
        "nested": lambda t: t.crew.agg(F.sum(F.max("pay"))),
        "in a filter": lambda t: t.crew.filter(F.sum("pay") > 1),
        "as a key": lambda t: t.crew.groupBy(F.sum("pay")).count(),
    }
)

test_sql = cases(
    {
        "by position and alias": "SELECT post, id % 2 AS odd, count(*) FROM crew GROUP BY 1, odd",
        "by all": "SELECT post, 1, sum(pay) FROM crew GROUP BY ALL",
        "having": "SELECT count(*) AS n FROM crew GROUP BY post HAVING n > 1 AND max(pay) > 15 AND post IS NOT NULL",
        "having a shadowed name": "SELECT sum(pay) AS pay FROM crew GROUP BY post HAVING sum(pay) > 20 AND pay < 50",
        "having ungrouped": "SELECT post FROM crew GROUP BY post HAVING pay > 1",
        "having below a window": "SELECT post, sum(sum(pay)) OVER () AS s FROM crew GROUP BY post HAVING count(*) > 1",
        "filter clause": "SELECT sum(10 div (id - 1)) FILTER (WHERE id > 1) FROM crew",
        "sets": "SELECT post, pay, grouping_id(), count(*) FROM crew GROUP BY GROUPING SETS ((post), (pay), ())",
        "rollup": lambda t: t.crew.rollup("post", "pay").agg(F.sum("pay"), F.grouping("post")),
        "cube of no rows": lambda t: t.crew.filter("id < 0").cube("post").count(),
        "bad position": "SELECT post FROM crew GROUP BY 2",
    }
)

test_order_inside_groups = cases(
    {
        "input order": lambda t: t.crew.coalesce(1).groupBy("post").agg(F.collect_list("id"), F.first("pay")),
        "after a sort": lambda t: t.crew.orderBy(F.desc("id")).groupBy("post").agg(F.collect_list("id"), F.last("id")),
    }
)

test_distinct = cases(
    {
        "rows": lambda t: t.crew.select("post", "pay").distinct(),
        "counted": lambda t: t.crew.select("post", "pay").distinct().count(),
        "floats": lambda t: t.floats.filter("i > 0").select("x").distinct(),
        "first of each key": lambda t: t.crew.coalesce(1).dropDuplicates(["POST"]),
        "first after a sort": lambda t: t.crew.orderBy(F.desc("id")).dropDuplicates(["post"]),
        "filtered afterwards": lambda t: t.crew.coalesce(1).dropDuplicates(["post"]).filter("pay = 20"),
        "unknown key": lambda t: t.crew.dropDuplicates(["wage"]),
        "maps": lambda t: t.nested.distinct(),
    }
)

test_windows = cases(
    {
        "rankings": lambda t: t.crew.select(
            "id", *(f().over(by_pay()) for f in (F.row_number, F.rank, F.dense_rank, F.percent_rank, F.cume_dist))
        ),
        "offsets": lambda t: t.crew.select("id", F.lag("id").over(by_pay()), F.lead("id", 2, 0).over(by_pay())),
        "running with ties": lambda t: t.crew.select("id", F.sum("pay").over(by_pay()), F.last("id").over(by_pay())),
        "lists": lambda t: t.crew.select("id", F.collect_list("id").over(Window.orderBy(F.desc("pay")))),
        "whole partition": lambda t: t.crew.select("id", F.avg("pay").over(Window.partitionBy("post"))),
        "no keys": lambda t: t.crew.select("id", F.count("*").over(Window.partitionBy())),
        "rows": lambda t: t.crew.select("id", F.sum("id").over(by_pay().rowsBetween(-1, 1))),
        "range": lambda t: t.crew.select("id", F.sum("id").over(Window.orderBy(F.desc("pay")).rangeBetween(-10, 5))),
        "range of floats": lambda t: t.floats.select("i", F.count("*").over(Window.orderBy("x").rangeBetween(-2, 0))),
        "skipping nulls": lambda t: t.crew.select("id", F.last("pay", True).over(Window.orderBy("id"))),
        "two windows": lambda t: t.crew.withColumn(
            "n", F.rank().over(by_pay()) + F.max("id").over(Window.partitionBy("chief"))
        ),
        "top of each": lambda t: t.crew.withColumn("n", F.row_number().over(by_pay())).filter("n = 1 AND id > 2"),
        "frame in sql": "SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM crew",
        "range of time": f"SELECT id, sum(id) OVER (ORDER BY timestamp_seconds(pay * 7200) {LAST_DAY}) AS n FROM crew",
        "range of dates": f"SELECT id, sum(id) OVER (ORDER BY date_from_unix_date(id) {LAST_DAY}) AS n FROM crew",
        "unordered": lambda t: t.crew.select(F.rank().over(Window.partitionBy("post"))),
        "without over": lambda t: t.crew.select(F.row_number()),
        "not a window function": lambda t: t.crew.select(F.abs("id").over(by_pay())),
        "distinct": lambda t: t.crew.select(F.countDistinct("id").over(by_pay())),
        "in a filter": lambda t: t.crew.filter(F.rank().over(by_pay()) == 1),
        "bounds reversed": lambda t: t.crew.select(F.sum("id").over(by_pay().rowsBetween(2, 1))),
        "range without order": lambda t: t.crew.select(
            F.sum("id").over(Window.partitionBy("post").rangeBetween(-1, 0))
        ),
    }
)

test_reshape = cases(
    {
        "pivot": lambda t: t.crew.groupBy("chief").pivot("post").count(),
        "pivot on given values": lambda t: t.crew.groupBy().pivot("pay", [20, 99]).agg(F.sum("id"), F.min("name")),
        "unpivot": lambda t: t.crew.unpivot("name", ["pay", F.col("id").cast("long")], "what", "value"),
        "unpivot the rest": lambda t: t.posts.unpivot("post", None, "what", "value"),
        "unpivot mixed types": lambda t: t.nested.unpivot("s", ["i", "xs"], "what", "value"),
        "transpose": lambda t: t.crew.select("name", "id", "pay").transpose(),
        "describe": lambda t: t.spark.range(1, 4).withColumn("s", F.lit("x")).describe(),
        "summary": lambda t: t.crew.select("id").summary("min", "50%"),
    }
)
