"""Temporary views, settings and their SQL statements."""

import pytest


@pytest.fixture
def fresh(spark):
    """A session with nothing in it but three views."""
    session = spark.newSession()
    df = session.createDataFrame([(1, [2])], "i int, a array<int>").withMetadata("i", {"comment": "the key"})
    df.createTempView("Vv")
    df.createTempView("b")
    df.createGlobalTempView("Gg")
    yield session
    session.catalog.dropGlobalTempView("gg")


STATEMENTS = [
    "SELECT gg.i FROM GLOBAL_TEMP.GG",
    "TABLE gg",
    "CREATE GLOBAL TEMP VIEW gg AS SELECT 1",
    "CREATE OR REPLACE GLOBAL TEMP VIEW gg AS SELECT 1; TABLE global_temp.gg",
    "DROP VIEW global_temp.gg; SHOW VIEWS IN global_temp",
    "DROP TABLE b; DROP TABLE IF EXISTS b; SHOW TABLES",
    "DROP TABLE absent",
    "SHOW TABLES IN global_temp",
    "SHOW TABLES FROM default LIKE 'V*|x'",
    "SHOW TABLES IN absent",
    "SHOW DATABASES",
    "SHOW CATALOGS",
    "SHOW COLUMNS IN b",
    "DESC TABLE EXTENDED b",
    "DESCRIBE SELECT 1.5 AS x",
    "USE spark_catalog.default",
    "USE absent",
    "SET a.b = 'x y' -- note",
    "SET `a b`=`c`",
    "SET a.b=; SET a.b",
    "SET absent",
    "SET a b",
    "SET hivevar:x=5; SELECT ${x} + ${hivevar:x} AS y",
    "SET spark.sql.ansi.enabled=false; SELECT 1 / 0 AS y",
    "SET spark.sql.ansi.enabled=maybe",
    "SET TIME ZONE 'Asia/Tokyo'; SELECT CAST(CAST(0 AS TIMESTAMP) AS STRING) AS t",
    "SET spark.sql.session.timeZone=Asia/Tokyo; RESET spark.sql.session.timeZone; SET spark.sql.session.timeZone",
    "SET a.b=1; RESET; SET a.b",
    "SET spark.master=local[7]; SELECT max(spark_partition_id()) AS p FROM range(100)",
]


@pytest.mark.parametrize("statements", STATEMENTS)
def test_sql(fresh, expect, statements):
    expect(lambda: [fresh.sql(statement) for statement in statements.split("; ")][-1], ordered=True)


CALLS = {
    "current": lambda c: [c.currentCatalog(), c.currentDatabase(), c.listCatalogs(), c.listCatalogs("x*")],
    "databases": lambda c: [[database[:3] for database in c.listDatabases()], c.getDatabase("default").name],
    "absent_database": lambda c: c.setCurrentDatabase("absent"),
    "database_exists": lambda c: [c.databaseExists(name) for name in ("DEFAULT", "spark_catalog.default", "a.b")],
    "table_exists": lambda c: [c.tableExists(name) for name in ("vv", "default.vv", "global_temp.gg", "gg")],
    "tables": lambda c: [
        c.listTables(),
        c.listTables("global_temp", "g*"),
        c.listViews(),
        c.getTable("global_temp.gg"),
    ],
    "absent_table": lambda c: c.getTable("absent"),
    "columns": lambda c: c.listColumns("b"),
    "function_exists": lambda c: [c.functionExists(name) for name in ("count", "st_srid", "absent", "default.count")],
    "drop": lambda c: [c.dropGlobalTempView("GG"), c.dropGlobalTempView("gg"), c.dropView("b"), c.dropTempView("b")],
}


@pytest.mark.parametrize("name", CALLS)
def test_call(fresh, expect, name):
    expect(lambda: CALLS[name](fresh.catalog))
