"""The faults in other shapes than those of examples/, and jobs that only resemble them."""

import pytest

from firesteel.profiling.advice import advise
from firesteel.profiling.model import Action, Operator, Place, Profile
from support.profiles import firesteel, found_faults, marked_faults, operators, profile, write_job


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    job = """
        columns = "id", "id % 1000 user", "timestamp_seconds(1704067200 + id * 20) at", "'p' || (id % 50000) page"
        spark.range(300_000).selectExpr(*columns).write.parquet("visits")
        spark.range(1000).selectExpr("id as user", "id % 10 as team").write.parquet("users")
    """
    assert firesteel(folder, "run", write_job(folder, job)).returncode == 0
    return folder


def test_a_filter_is_not_blamed_for_rows_that_something_else_drops(folder):
    job = """
        visits, team = spark.read.parquet("visits"), spark.read.parquet("users").filter("team = 1")
        visits.filter("user in (1, 2) and upper(page) != 'X'").count()
        visits.filter(F.lower("page") != "x").join(team, "user").count()
        visits.filter(F.trim("page") == F.col("page")).join(team, "user").count()
        visits.filter("id * 2 > 1 and page like '%77%'").count()
        visits.filter("length(trim(page)) = 2").count()
        visits.filter("lower(page) like '%777%'").count()
    """
    assert profile(folder, write_job(folder, job))["advice"] == []


def test_faults_in_helpers_loops_and_sql(folder):
    job = """
        def on(day, rows):
            return rows.where(F.to_date("at") == day)  # fault: unpushed-filter
        def numbered(rows):
            everything = Window.partitionBy(F.lit(1)).orderBy("id")
            return rows.select(F.rank().over(everything).alias("n"))  # fault: one-window
        visits = spark.read.parquet("visits")
        for day in ("2024-01-02", "2024-01-03"):
            on(day, visits).count()
        numbered(visits).agg(F.max("n")).collect()
        text = "select user, count(*) from (select * from parquet.visits order by page) group by user"
        spark.sql(text).collect()  # fault: needless-sort
        visits.filter("id + 1 = 5 or id + 1 = 9").collect()  # fault: unpushed-filter
    """
    path = write_job(folder, job)
    result = profile(folder, path)
    assert found_faults(result) == marked_faults(path)
    [dated] = [advice for advice in result["advice"] if advice["place"]["line"] == 5]
    assert "two ends of a range" in dated["change"]  # `at == day` would keep only midnight.


def test_a_frame_that_is_made_anew_is_computed_again_too(folder):
    job = """
        import time
        def wait(n, tag):
            return time.sleep(0.03)
        def slow_users(tag):
            users = spark.read.parquet("users").filter("user < 5")
            return users.select(F.udf(lambda n: wait(n, tag))("user"))
        for tag in range(4):
            slow_users(tag).collect()
        for _ in range(4):
            slow_users(-1).collect()
    """
    [advice] = profile(folder, write_job(folder, job))["advice"]
    assert (advice["rule"], advice["place"]["line"]) == ("recomputed", 9)
    assert "computed 4 times, for job.py:13." in advice["finding"]


def test_groupings_that_the_engine_splits_have_their_own_rows(folder):
    job = """
        pages = spark.read.parquet("visits").groupBy("page")
        pages.agg(F.countDistinct("at").alias("n")).agg(F.max("n")).collect()
        pages.agg(F.countDistinct("at").alias("n"), F.max("id").alias("m")).agg(F.max("n"), F.max("m")).collect()
        spark.read.parquet("visits").agg(F.countDistinct("page"), F.countDistinct("user")).collect()
        visits = spark.read.parquet("visits")
        visits.select("id").intersect(visits.filter("user > 5").select("id")).agg(F.max("id")).collect()
        visits.select("user").union(visits.select("id")).distinct().agg(F.max("user")).collect()
    """
    result = profile(folder, write_job(folder, job))
    actions = [action for action in result["actions"] if action["name"] == "collect"]
    rows = [[each["rows"] for each in operators(action, "aggregate")] for action in actions]
    assert rows == [[1, 50_000], [1, 50_000], [1], [1], [1, 300_000]]
    assert "large-collect" not in {rule for rule, _ in found_faults(result)}


def test_what_is_spilled_is_counted(tmp_path):
    job = """
        rows = spark.range(2_500_000).selectExpr("hash(id) as h", "repeat(string(id), 20) as s")
        rows.orderBy("h").write.mode("overwrite").format("noop").save()
        spark.range(9).orderBy(-F.col("id")).collect()
    """
    result = profile(tmp_path, "--conf", "spark.firesteel.memory=256m", write_job(tmp_path, job))
    spilled = [action["bytes_spilled"] for action in result["actions"] if action["operators"]]
    assert spilled[0] > 10_000_000
    assert spilled[1:] == [0]


@pytest.mark.parametrize(("spilled", "rules"), [(600_000_000, ["spilling-shuffle"]), (400_000_000, [])])
def test_a_shuffle_of_which_half_is_spilled(spilled, rules):
    place = Place("job.py", 3, "")
    plan = [
        Operator("Sort", "other", "", None, place, seconds=1, bytes_spilled=spilled),
        Operator("AQEShuffleRead", "other", "", 0),
        Operator("Exchange", "shuffle", "", 1, keys=["k#1"], bytes_shuffled=300_000_000, bytes_in_memory=10**9),
    ]
    found = advise(Profile("spark", [], 2, 0, {}, [Action("save", place, 0, 2, operators=plan)], []))
    assert [(advice.rule, advice.place) for advice in found] == [(rule, place) for rule in rules]
