"""SQL text means what it means in Spark, down to the names of its columns."""

import re

import pytest
from pyspark.errors import AnalysisException

TABLES = """
with t as (select * from values (1, 2, 'xay', true, array(1, 2), date'2020-01-31'),
                                (3, null, 'A_b', false, array(5), date'2021-02-01') as t(a, b, s, p, r, d)),
     u as (select * from values (1, 'one'), (2, 'two'), (2, 'deux') as u(a, name))
"""

EXPRESSIONS = [
    "a != b, a <> b, a == b, a !< b, a !> b, a <=> b, a < b is true, a = b = p",
    "a between 1 and 2, a not between 1 and b, a not in (1, 2), (a, b) in ((1, 2), (3, 4))",
    "s like 'x%', s not like '_/_%' escape '/', s ilike 'a%', s rlike '^x', s not regexp 'b'",
    "s like any ('x%', 'q'), s not like all ('x%', 'q'), s like all (s, '%')",
    "b is not null, p is not false, p is unknown, a is distinct from b, a is not distinct from 1",
    "+a, -a, - 1, 1 -1, - -1, ~a, !p, not a = b",
    "a div 2, a % 2, a || b || s, a & 2 | 4 ^ 1",
    "p and p and p and p, p or p or p or not p or p",
    "case a when 1 then 'x' else 'y' end, case when p then 1 end",
    "a::string, -1::string, try_cast(s as int), cast(a as varchar(3)), cast(r as array<decimal(3, 1)>)",
    "extract(year from d), substring(s from 2 for 1), substr(s from 2), position('a' in s)",
    "trim(both 'x' from s), trim(leading from s), trim(trailing 'y' from s), trim('x' from s)",
    "overlay(s placing 'Q' from 2), overlay(s placing 'Q' from 1 for 2)",
    "timestampadd(day, 1, d), datediff(MONTH, d, date'2022-01-01'), datediff(d, d)",
    "struct(a as q, b), (a, b), (a as z, 1), (a, b).b, r[0], array(r)[0][0]",
    "transform(r, x -> x + 1), transform(r, (x, i) -> i)",
    "1., .5, 0.00, 001.5, 1e2, 1e2bd, 1.5e-3BD, 1f, 1d, -128y, 1s, 1l, 2147483648, 9223372036854775808",
    r"""x'1', 'a' "b", 'a''b', r'a\n', '\u00e9\101\%\q\U0001F600', '\400\f', '${unset}'""",
    "date'2020-1-2', date 'epoch', timestamp '2020-01-01', timestamp_ntz'2020-01-01 1:2'",
    "interval 1 days 2 hours, interval '1 week', interval -'1 2:3:4.5' day to second, interval 5 milliseconds",
    "d + interval 1 year 1 month, d - interval '1-2' year to month",
    "sum(a) over (order by a rows 1 preceding), sum(a) over (distribute by p sort by a desc)",
    "count(*), count(distinct a), count(all b), sum(a) filter (where p), last(b ignore nulls)",
    "* except (r, d), t.a `x y`, b as from, s left",
    "(select max(a) from u), exists(select 1 from u), a in (select a from u), ((select 1) + 1)",
    "128y",
    "date 'x'",
    "interval '1-12' year to month",
    "a in ()",
    "a b c",
    "cast(a as array)",
]

QUERIES = [
    "table u",
    "from u select name where a = 1",
    "select distinct a from u order by all desc limit 1 offset 1",
    "select a from u union select 7 intersect select 7 except all select 1",
    "(select a from u order by 1 limit 1) union all (select 9) order by 1 desc",
    "select * from (select a from u) v(x) join t on x = t.a",
    "select t.a, name from t left outer join u using (a)",
    "select a from t natural join u",
    "select a from t anti join u using (a)",
    "select count(*) from t, u join t v on v.a = t.a",
    "select a, x from t lateral view outer explode(r) e as x",
    "select * from range(1, 3) r(x)",
    "select a, name, count(*) from u group by a, name with rollup",
    "select a, name, count(*) from u group by a, cube(name)",
    "select a, name, count(*) from u group by grouping sets ((a, name), a, ())",
    "select a + 1, count(*) from u group by all having count(*) > 1",
    "select count(*) from u having count(*) > 1",
    "select a, rank() over w, count(*) over v from u window w as (order by a), v as w",
    "select * from u pivot (count(name) for a in (1 as first, 2))",
    "select * from (select a, b from t) unpivot (value for key in (a as x, b))",
    "select * from (select a, b from t) unpivot include nulls (value for key in (a, b))",
    "select /*+ broadcast(u), repartition(2) */ a from u cluster by a",
    "select count(*) from u tablesample (2 rows)",
    "select a from identifier('u') where /* a /* b */ c */ a = 1 -- d",
    "select a from u order by a sort by a",
    "select a, name from u qualify row_number() over (partition by a order by name) = 1",
    "select a, rank() over w r from u window w as (order by name) qualify r < 3",
    "select distinct a from u qualify count(*) over (partition by a) > 1",
]


@pytest.mark.parametrize("columns", EXPRESSIONS)
def test_expressions(spark, expect, columns):
    expect(lambda: spark.sql(f"{TABLES} select {columns} from t"))


@pytest.mark.parametrize("query", QUERIES)
def test_queries(spark, expect, query):
    expect(lambda: spark.sql(TABLES + query))


@pytest.mark.parametrize(
    "query",
    [
        "select 1,\n  'é', nope from range(1)",
        "select id + array(1) from range(1)",
        "select 1 from range(1) where id = 1 and nope(id)",
        "select 1 from range(1) r join\n nowhere",
        "select cast(array(id) as int) from range(1)",
        "select (id between 1 and array(1)) from range(1)",
    ],
)
def test_analysis_errors_say_where(spark, expect, query):
    def place():
        with pytest.raises(AnalysisException) as raised:
            spark.sql(query)
        return re.findall(r"line \d+ pos \d+", str(raised.value))[:1]

    expect(place)


def test_shifts(spark, expect):
    expect(lambda: spark.sql("select id << 1 + 1 & 12, id >> 1, -id >>> 1 from range(4)"))


def test_parameters(spark, expect):
    expect(lambda: spark.sql("select :text as a, :n + 1 as b", args={"text": "x' or '1", "n": 1}))


def test_temporary_views(spark, expect):
    def create_and_drop():
        spark.sql("create or replace temp view parsed(n) as select 1")
        rows = spark.sql("select n from parsed").collect()
        spark.sql("drop view parsed")
        spark.sql("drop view if exists parsed")
        return rows

    expect(create_and_drop)
