from pyspark.sql import functions as F

from support.frames import cases

KINDS = ["inner", "left", "right", "full", "semi", "anti"]
SWAPPED = "named_struct('t', 'y', 'n', 2)"


def with_own_aggregate(t):
    best = t.crew.groupBy("post").agg(F.max("pay").alias("most"))
    return t.crew.join(best, (t.crew.post == best.post) & (t.crew.pay == best.most)).select(t.crew.name, best.most)


def with_own_rows(t):
    chiefs = t.crew.filter("chief IS NULL")
    return t.crew.join(chiefs, t.crew.post == chiefs.post)


def by_alias(t):
    a, b = t.crew.alias("a"), t.crew.alias("b")
    return a.join(b, F.col("a.chief") == F.col("b.id"), "left").select("a.name", "b.*")


test_using = cases({kind: lambda t, kind=kind: t.crew.join(t.posts, "post", kind) for kind in KINDS})

test_on = cases(
    {
        kind: lambda t, kind=kind: t.crew.join(
            t.posts, (t.crew.post == t.posts.post) & (t.crew.id > 1) & (t.posts.level < 3), kind
        )
        for kind in KINDS
    }
)

test_filter_above = cases(
    {
        kind: lambda t, kind=kind: t.crew.join(t.posts, "post", kind).filter("pay IS NULL OR pay > 20").filter("id > 1")
        for kind in KINDS
    }
)

test_conditions = cases(
    {
        "cross": lambda t: t.spark.range(2).crossJoin(t.spark.range(2)),
        "none": lambda t: t.spark.range(2).join(t.posts.filter("false"), how="left"),
        "null safe": lambda t: t.crew.join(t.posts, t.crew.post.eqNullSafe(t.posts.post)),
        "inequality": lambda t: t.crew.join(t.posts, t.crew.id < t.posts.level - 2, "full"),
        "either": lambda t: t.crew.join(t.posts, (t.crew.id == t.posts.level) | t.crew.pay.isNull(), "anti"),
        "zeros and nans": lambda t: t.floats.join(t.floats.withColumnRenamed("i", "j"), "x").select("i", "j"),
        "key types differ": lambda t: t.crew.join(t.spark.range(3), "id", "full").select("id", "name"),
        "a key guards a division": lambda t: t.crew.join(
            t.posts, (t.crew.id == t.posts.level + 1) & (1 / (t.crew.id - t.posts.level) > 0)
        ),
        "natural": "SELECT * FROM crew NATURAL JOIN posts",
        "by a where clause": "SELECT name, level FROM crew c, posts p WHERE c.post = p.post AND level + 1 > id",
        "not a boolean": lambda t: t.crew.join(t.posts, t.crew.id),
        "unknown key": lambda t: t.crew.join(t.posts, "level"),
    }
)

test_names = cases(
    {
        "ambiguous": lambda t: t.crew.join(t.posts, t.crew.post == t.posts.post).select("post"),
        "by frame": lambda t: t.crew.join(t.posts, t.crew.post == t.posts.post, "left").select(t.posts.post, "id"),
        "drop by frame": lambda t: t.crew.join(t.posts, t.crew.post == t.posts.post).drop(t.posts.post),
        "drop by name": lambda t: t.crew.join(t.posts, t.crew.post == t.posts.post).drop("post"),
        "merged keys": lambda t: t.crew.join(t.posts, "post", "full").select(t.crew.post, t.posts.post, "post"),
        "merged key in a filter": lambda t: t.crew.join(t.posts, "post", "left").filter(t.posts.post.isNull()),
        "merged key by alias": lambda t: t.crew.join(t.posts.alias("p"), "post", "left").select("p.*", "p.post"),
        "merged key, two joins on": lambda t: (
            t.crew.join(t.posts, "post", "left").join(t.spark.range(9), "id").select("id", t.posts.post)
        ),
        "star of a frame": lambda t: t.crew.join(t.posts, "post", "left").select(t.posts["*"]),
    }
)

test_self_join = cases(
    {
        "by alias": by_alias,
        "using": lambda t: t.posts.join(t.posts, "post"),
        "on itself": lambda t: t.posts.join(t.posts, t.posts.post == t.posts.post),
        "with its aggregate": with_own_aggregate,
        "with its own rows": with_own_rows,
        "drop takes the left": lambda t: t.posts.join(
            high := t.posts.filter("level > 3"), t.posts.level == high.level, "left"
        ).drop(high.level),
        "three times": lambda t: t.posts.join(t.posts, "level").join(t.posts, "level"),
        "sorted side": lambda t: t.crew.orderBy("pay").select("id").join(t.crew, "id"),
    }
)

test_set_operations = cases(
    {
        "union keeps repeats": lambda t: t.posts.union(t.posts),
        "union widens": lambda t: t.posts.select("level").union(t.floats.select("x")).union(t.spark.range(1)),
        "union of one column twice": lambda t: t.crew.select("id", "id").union(t.crew.select("pay", "chief")),
        "union swaps columns": lambda t: t.crew.select("id", "pay").union(t.crew.select("pay", "id")).filter("id > 3"),
        "by name": lambda t: t.posts.unionByName(t.posts.select("LEVEL", "post")),
        "by name with gaps": lambda t: t.posts.unionByName(t.crew.select("id", "post"), True),
        "by name, missing": lambda t: t.posts.unionByName(t.crew.select("id", "post")),
        "by name, nested": lambda t: t.nested.select("s").unionByName(t.spark.sql(f"SELECT {SWAPPED} AS s")),
        "by name, nested gaps": lambda t: t.all_types.select("xs").unionByName(
            t.spark.sql(f"SELECT array({SWAPPED}) AS xs"), True
        ),
        "widths differ": lambda t: t.posts.union(t.crew),
        "types differ": lambda t: t.nested.select("i").union(t.nested.select("xs")),
        "distinct": "SELECT post FROM crew UNION SELECT post FROM posts",
        "intersect": lambda t: t.crew.select("post").intersect(t.posts.select("post")),
        "intersect all": lambda t: t.crew.select("post").intersectAll(t.posts.select("post")),
        "subtract": lambda t: t.posts.select("post").subtract(t.crew.select("post")),
        "except all, counted": lambda t: t.crew.select("post").exceptAll(t.posts.select("post")).count(),
        "maps": lambda t: t.nested.intersect(t.nested),
    }
)

test_subqueries = cases(
    {
        "scalar": "SELECT name, (SELECT max(pay) FROM crew) FROM crew WHERE pay > (SELECT avg(pay) FROM crew)",
        "correlated": "SELECT name FROM crew c WHERE pay = (SELECT max(pay) FROM crew WHERE post = c.post)",
        "correlated count": "SELECT id, (SELECT count(*) FROM crew WHERE chief = c.id) AS n FROM crew c",
        "exists": "SELECT id FROM crew c WHERE NOT EXISTS (SELECT * FROM posts p WHERE p.post = c.post AND level > 1)",
        "in": "SELECT id, id IN (SELECT chief FROM crew) AS leads FROM crew",
        "not in with null": "SELECT id FROM crew WHERE id NOT IN (SELECT chief FROM crew)",
        "lateral": "SELECT id, n FROM crew c, LATERAL (SELECT count(*) AS n FROM crew WHERE chief = c.id) WHERE id < 3",
        "lateral generator": "SELECT id, col FROM crew LEFT JOIN LATERAL explode(array_repeat(id, chief - 2))",
        "qualify": "SELECT name FROM crew QUALIFY rank() OVER (PARTITION BY post ORDER BY pay DESC) = 1",
        "pairs": "SELECT id FROM crew WHERE (post, id) IN (SELECT post, level FROM posts)",
        "pairs, negated": "SELECT id FROM crew WHERE (post, id) NOT IN (SELECT post, level FROM posts)",
        "many rows": "SELECT (SELECT id FROM crew) AS id",
        "two columns": "SELECT (SELECT id, pay FROM crew) AS id",
        "with": "WITH a AS (SELECT id FROM crew), crew(n) AS (SELECT id + 1 FROM a) SELECT n FROM a JOIN crew ON id=n",
        "values": "SELECT * FROM VALUES (1, 'a'), (2.5, NULL) AS t(n, s)",
        "unknown view": "SELECT * FROM absent",
    }
)
