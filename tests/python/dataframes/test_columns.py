"""How names find columns, and what the columns of a result are called."""

from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from support.frames import cases


def replaced_column(t):
    return t.crew.withColumn("pay", F.col("pay") + 1)


def with_metadata(t):
    tagged = t.crew.select(F.col("id").alias("id", metadata={"unit": "m"}), "pay")
    frames = [tagged.select("id"), tagged.withColumnRenamed("id", "n"), tagged.select(F.col("id") + 1)]
    return [frame.schema[0].metadata for frame in frames]


test_select = cases(
    {
        "name as written": lambda t: t.crew.select("ID", F.col("Name"), t.crew["PAY"]),
        "repeats": lambda t: t.crew.select("id", "id", "*").select("id"),
        "no columns": lambda t: t.crew.select().count(),
        "cast keeps the name": lambda t: t.crew.select(F.col("id").cast("long"), (F.col("id") + 1).cast("string")),
        "cast of an alias": lambda t: t.crew.select(F.col("id").alias("n").cast("long")),
        "alias inside": lambda t: t.crew.select(F.col("id").alias("n") + 1, F.struct(F.col("id").alias("n"))),
        "dots": lambda t: t.crew.toDF("a.b", "c`d", "e f", "g", "h").select("`a.b`", "`c``d`", "e f"),
        "fields": lambda t: t.nested.select("s.n", "S.T", F.col("s")["n"], F.col("s.n") + 1, "m.a"),
        "struct star": lambda t: t.nested.select("s.*"),
        "star as arguments": lambda t: t.posts.select(F.struct("*"), F.concat_ws("-", "*")),
        "table alias": lambda t: t.crew.alias("c").select("c.id", "C.*", F.col("c.pay") + 1),
        "earlier alias": lambda t: t.crew.selectExpr("pay * 2 AS twice", "twice + 1 AS more", "twice + 2"),
        "column wins over alias": lambda t: t.crew.selectExpr("id + 100 AS id", "id AS old"),
        "regex": lambda t: t.crew.select(t.crew.colRegex("`P.*`")),
        "star except": "SELECT * EXCEPT (name, post) FROM crew",
        "all types": lambda t: t.all_types,
        "empty map": lambda t: t.spark.range(1).select(F.create_map(), F.array(F.create_map())),
        "metadata": with_metadata,
        "unknown": lambda t: t.crew.select("wage"),
        "unknown field": lambda t: t.nested.select("s.z"),
        "unknown table": lambda t: t.crew.select("c.*"),
        "ambiguous": lambda t: t.crew.select("id", F.col("pay").alias("ID")).select("id"),
        "dropped": lambda t: t.crew.drop("pay").select("pay"),
    }
)

test_change_columns = cases(
    {
        "replace in place": lambda t: t.crew.withColumn("NAME", F.lit(0)),
        "several": lambda t: t.crew.withColumns({"a": F.col("id") + 1, "id": F.lit(0), "b": F.col("id")}),
        "the same twice": lambda t: t.crew.withColumns({"a": F.lit(1), "A": F.lit(2)}),
        "rename": lambda t: t.crew.withColumnRenamed("ID", "n").withColumnRenamed("absent", "x"),
        "rename in turn": lambda t: t.crew.withColumnsRenamed({"id": "a", "a": "b"}),
        "drop": lambda t: t.crew.drop("ID", "absent", F.col("pay"), F.col("nope"), t.crew.chief),
        "to a schema": lambda t: t.nested.to(StructType.fromDDL("S struct<t:string,u:date,n:long>, z int, i string")),
        "to a type that does not fit": lambda t: t.crew.to(StructType.fromDDL("name int")),
        "too few names": lambda t: t.crew.toDF("a"),
    }
)

test_column_of_a_frame = cases(
    {
        "from an ancestor": lambda t: t.crew.filter("id > 2").select(t.crew.name, t.crew["*"]),
        "from a relative": lambda t: t.crew.select((young := t.crew.filter("id > 2")).name, young.id),
        "from a stranger": lambda t: t.crew.select(t.posts.level),
        "replaced": lambda t: replaced_column(t).select(t.crew.pay),
        "replaced, in a filter": lambda t: replaced_column(t).filter(t.crew.pay == 20),
        "through an aggregate": lambda t: t.crew.groupBy("post").count().select(t.crew.post),
        "through a union": lambda t: t.posts.union(t.posts).select(t.posts.level),
    }
)

test_hidden_columns = cases(
    {
        "filter": lambda t: t.crew.select("name").filter("pay > 15"),
        "filter by an old name": lambda t: t.crew.withColumnRenamed("pay", "wage").filter("pay > 15"),
        "sort": lambda t: t.crew.select("name").orderBy(F.desc("pay"), "id"),
        "sort above a limit": lambda t: t.crew.select("name").limit(9).orderBy(F.desc("id")),
        "not through an alias": lambda t: t.crew.select("name").alias("c").filter("pay > 15"),
        "not through an aggregate": lambda t: t.crew.groupBy("post").count().filter("pay > 15"),
    },
    ordered=True,
)

test_generators = cases(
    {
        "array": lambda t: t.nested.select("i", F.explode("xs")),
        "outer with position": lambda t: t.nested.select(F.posexplode_outer("xs"), "i"),
        "map": lambda t: t.nested.select("i", F.explode_outer("m").alias("k", "v")),
        "with column": lambda t: t.nested.select("i", "xs").withColumn("x", F.explode("xs")).filter("i < 3"),
        "two": lambda t: t.nested.select(F.explode("xs").alias("a"), F.explode("xs").alias("b")),
        "structs": lambda t: t.all_types.select(F.inline_outer("xs")),
        "keeps a sort": lambda t: t.crew.orderBy(F.desc("id")).select(F.explode(F.array("pay", "id"))),
        "lateral view": "SELECT id, v.x FROM crew LATERAL VIEW explode(array(pay, chief)) v AS x WHERE id < 3",
        "as a table": "SELECT * FROM explode(array(2, 1))",
        "nested in an expression": lambda t: t.nested.select(F.explode("xs") + 1),
        "too many names": lambda t: t.nested.select(F.explode("xs").alias("a", "b")),
    },
    ordered=True,
)

test_missing_values = cases(
    {
        "fill numbers": lambda t: t.crew.fillna(2.9),
        "fill text": lambda t: t.crew.fillna("?", ["post", "pay"]),
        "fill by column": lambda t: t.crew.fillna({"post": 0, "pay": "7"}),
        "fill one column": lambda t: t.crew.fillna({"post": 0}),
        "fill nan": lambda t: t.floats.fillna(1),
        "drop any": lambda t: t.floats.dropna(),
        "drop all": lambda t: t.crew.dropna("all", subset=["post", "chief"]),
        "drop by a field": lambda t: t.nested.alias("a").dropna(subset=["s.n", "a.i"]),
        "drop by count": lambda t: t.crew.dropna(thresh=5),
        "replace": lambda t: t.crew.replace({20: 21, 1: None}).replace("deck", "top", "post"),
    }
)
