"""What lasts from one run to the next, and what several runs do to one warehouse."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyspark.errors import AnalysisException, PySparkException, UnsupportedOperationException

import firesteel

HIVE = {"spark.sql.catalogImplementation": "hive"}


@pytest.fixture
def start(tmp_path):
    """Starts a run, which shares nothing with the others but a folder."""
    sessions = []

    def start_run(folder="warehouse", **conf):
        sessions.append(firesteel.session({"spark.sql.warehouse.dir": str(tmp_path / folder), **conf}))
        return sessions[-1]

    yield start_run
    for session in sessions:
        session.stop()


def rows(spark, name):
    return sorted(map(tuple, spark.table(name).collect()))


def fill(spark):
    spark.sql("CREATE DATABASE shop COMMENT 'it\\'s \"ours\"\n'")
    spark.sql("CREATE TABLE shop.t (n INT COMMENT 'é', p STRING) PARTITIONED BY (p) TBLPROPERTIES ('k' = 'v')")
    spark.sql("INSERT INTO shop.t VALUES (1, 'a/b'), (2, 'c')")
    spark.sql("CREATE VIEW shop.v AS SELECT n * 2 AS twice FROM shop.t")


def assert_filled(spark):
    assert spark.catalog.getDatabase("shop").description == 'it\'s "ours"\n'
    assert [(c.name, c.description, c.isPartition) for c in spark.catalog.listColumns("shop.t")] == [
        ("n", "é", False),
        ("p", None, True),
    ]
    assert spark.catalog.getTableProperties("shop.t") == {"k": "v"}
    assert rows(spark, "shop.t") == [(1, "a/b"), (2, "c")]
    assert rows(spark, "shop.v") == [(2,), (4,)]


def test_tables_are_there_for_the_next_run(start):
    first = start()
    fill(first)
    first.range(1).createGlobalTempView("g")
    first.stop()
    second = start()
    assert_filled(second)
    assert not second.catalog.tableExists("global_temp.g")


def test_a_warehouse_of_version_1_opens(start, tmp_path):
    shutil.copytree(Path(__file__).with_name("version_1"), tmp_path / "warehouse")
    assert_filled(start())


def test_a_copy_has_nothing_to_do_with_its_original(start, tmp_path):
    original = start()
    fill(original)
    shutil.copytree(tmp_path / "warehouse", tmp_path / "copy")
    copy = start("copy")
    assert_filled(copy)
    copy.sql("DROP DATABASE shop CASCADE")
    assert_filled(original)


@pytest.mark.parametrize(
    "damage, reason",
    [
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "version 2"),
        (lambda text: text[:50], "cannot be read"),
        (lambda text: json.dumps(json.loads(text) | {"partitionColumns": 9}), "columns"),
        (lambda text: json.dumps(json.loads(text) | {"schema": "integer"}), "cannot be read"),
    ],
    ids=["newer", "cut short", "columns", "schema"],
)
def test_an_entry_that_cannot_be_read_is_named_and_left_alone(start, tmp_path, damage, reason):
    spark = start()
    spark.range(3).write.saveAsTable("t")
    entry = tmp_path / "warehouse/_firesteel.catalog/default/t.json"
    entry.write_text(damage(entry.read_text()))
    for attempt in (lambda: spark.table("t"), lambda: spark.range(1).write.saveAsTable("t", mode="overwrite")):
        with pytest.raises(PySparkException, match=f"{entry}.*{reason}"):
            attempt()
    assert spark.read.parquet(str(tmp_path / "warehouse/t")).count() == 3


def test_a_program_for_a_catalog_in_memory_runs_again(start, tmp_path):
    def run(spark):
        spark.sql("CREATE DATABASE shop")
        spark.range(2).write.saveAsTable("shop.t", mode="overwrite")
        spark.sql(f"CREATE TABLE e (id BIGINT) USING parquet LOCATION '{tmp_path}/e'")
        spark.sql("CREATE VIEW v AS SELECT * FROM shop.t")
        return rows(spark, "v")

    first = start()
    assert run(first) == [(0,), (1,)]
    with pytest.raises(AnalysisException, match="SCHEMA_ALREADY_EXISTS"):
        run(first)
    first.stop()
    assert run(start()) == [(0,), (1,)]


def declare(spark, path):
    spark.range(2).write.parquet(path)
    spark.sql(f"CREATE TABLE IF NOT EXISTS e USING parquet LOCATION '{path}'")


@pytest.mark.parametrize(
    "create",
    [
        declare,
        lambda spark, path: spark.range(2).write.saveAsTable("e", path=path),
        lambda spark, path: spark.range(2).write.saveAsTable("e", path=path, mode="append"),
        lambda spark, path: spark.range(2).write.saveAsTable("e"),
    ],
    ids=["declared", "saved", "appended", "managed"],
)
def test_a_first_creation_takes_the_place_of_an_earlier_external_table(start, tmp_path, create):
    old = str(tmp_path / "old")
    start().range(7, 8).write.saveAsTable("e", path=old)
    spark = start()
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        spark.sql("SELECT 1 / id AS n FROM range(1)").write.saveAsTable("e", path=str(tmp_path / "failed"))
    assert rows(spark, "e") == [(7,)]
    create(spark, str(tmp_path / "new"))
    assert rows(spark, "e") == [(0,), (1,)]
    assert spark.read.parquet(old).collect() == [(7,)]
    with pytest.raises(AnalysisException, match="ALREADY_EXISTS"):
        spark.range(1).write.saveAsTable("e", path=str(tmp_path / "third"))


def test_other_creations_find_the_earlier_external_table(start, tmp_path):
    old, new = str(tmp_path / "old"), str(tmp_path / "new")
    start().range(1).write.saveAsTable("e", path=old)
    start().range(1, 2).write.saveAsTable("e", mode="append")
    start().range(2, 3).write.saveAsTable("e", mode="append", path=old)
    with pytest.raises(AnalysisException, match="match the specified location"):
        start(**HIVE).range(1).write.saveAsTable("e", mode="append", path=new)
    spark = start()
    spark.sql("ALTER TABLE e RENAME TO f")
    spark.range(1).write.saveAsTable("f", mode="ignore", path=new)
    assert rows(spark, "f") == [(0,), (1,), (2,)]


def test_an_external_table_is_saved_again_once_its_files_are_deleted(start, tmp_path):
    start().range(3).write.saveAsTable("e", path=str(tmp_path / "e"))
    shutil.rmtree(tmp_path / "e")
    spark = start()
    spark.range(1).write.saveAsTable("e", path=str(tmp_path / "e"))
    assert rows(spark, "e") == [(0,)]


@pytest.mark.parametrize("folder", ["history", "warehouse/t"])
def test_under_hive_an_append_keeps_the_files_of_an_unknown_table(start, tmp_path, folder):
    spark = start(**HIVE)
    options = {"path": str(tmp_path / folder)} if folder == "history" else {}
    spark.sql("SELECT 1 AS n, 1 AS p").write.parquet(str(tmp_path / folder), partitionBy="p")
    writer = spark.sql("SELECT 2 AS n, 2 AS p").write.mode("append").partitionBy("p").options(**options)
    with pytest.raises(AnalysisException, match="register the table") as refusal:
        writer.saveAsTable("t")
    for advice in re.findall(r"CREATE TABLE .*?'.*?'|MSCK REPAIR TABLE \S+", str(refusal.value)):
        spark.sql(advice)
    writer.saveAsTable("t")
    assert rows(spark, "t") == [(1, 1), (2, 2)]


def test_the_context_and_its_sessions_keep_one_warehouse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with firesteel.session() as spark:
        monkeypatch.chdir(tmp_path.parent)
        for conf in (spark.sparkContext.getConf(), spark.newSession().conf):
            assert conf.get("spark.sql.warehouse.dir") == f"file:{tmp_path}/spark-warehouse"


def test_a_table_goes_with_its_folder(start, tmp_path):
    spark = start()
    spark.range(3).write.saveAsTable("t")
    shutil.rmtree(tmp_path / "warehouse/t")
    assert spark.catalog.listTables() == []
    spark.range(1).write.saveAsTable("t")
    assert rows(spark, "t") == [(0,)]


def test_an_overwrite_that_fails_keeps_the_table(start):
    spark = start()
    spark.range(2).write.saveAsTable("t")
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        spark.range(2).selectExpr("1 / id AS other").write.saveAsTable("t", mode="overwrite")
    assert rows(spark, "t") == [(0,), (1,)]


def test_a_renamed_table_keeps_its_partitions(start):
    spark = start()
    fill(spark)
    spark.sql("ALTER TABLE shop.t RENAME TO u")
    assert rows(spark, "shop.u") == [(1, "a/b"), (2, "c")]


def test_under_hive_some_values_stand_for_their_partitions(start):
    spark = start(**HIVE)
    spark.sql("CREATE TABLE t (n INT) PARTITIONED BY (p INT, q INT) STORED AS PARQUET")
    spark.sql("INSERT INTO t VALUES (1, 1, 1), (2, 1, 2), (3, 2, 1)")
    spark.sql("ALTER TABLE t DROP PARTITION (p = 1)")
    assert rows(spark, "t") == [(3, 2, 1)]


@pytest.mark.parametrize("statement", ["CREATE TABLE `..` (a INT)", "CREATE DATABASE `../up`"])
def test_a_name_cannot_leave_the_warehouse(start, statement):
    with pytest.raises(AnalysisException, match="INVALID_SCHEMA_OR_RELATION_NAME"):
        start().sql(statement)


def test_inserts_at_once_all_land(start):
    runs = [start() for _ in range(3)]

    def insert(n):
        runs[n % 3].sql(f"SELECT {n} AS n, {n} AS p").write.saveAsTable("t", mode="append", partitionBy="p")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(insert, range(9)))
    assert rows(runs[0], "t") == [(n, n) for n in range(9)]


def test_reading_makes_no_warehouse(start, tmp_path):
    spark = start()
    spark.sql("DROP TABLE IF EXISTS t")
    assert not spark.catalog.listTables() and not spark.catalog.tableExists("t")
    assert not (tmp_path / "warehouse").exists()


def test_a_metastore_is_not_taken_to_be_empty(start):
    spark = start(**{"spark.sql.catalogImplementation": "hive", "hive.metastore.uris": "thrift://127.0.0.1:1"})
    spark.range(1).createTempView("v")
    assert spark.catalog.tableExists("v")
    with pytest.raises(UnsupportedOperationException, match="Hive metastore"):
        spark.catalog.tableExists("stored")
