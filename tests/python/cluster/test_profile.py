import pyarrow as pa

from support.apache import QUICK_JVM
from support.profiles import firesteel, found_faults, marked_faults, operators, profile, write_job

JOB = """
    import shutil, textwrap, time
    from urllib.parse import urlsplit
    spark.sparkContext.setLogLevel("ERROR")
    orders = spark.range(400_000).selectExpr("id", "if(id % 10 = 0, id, 1) as hot", "id % 50 as shop")
    shops = spark.range(50).selectExpr("id as shop", "id * 2 as region")
    joined = orders.join(shops, "shop")  # fault: missed-broadcast
    joined.agg(F.sum(F.col("id") + F.col("region"))).show()
    ranked = orders.withColumn("n", F.row_number().over(Window.partitionBy("hot").orderBy("id")))  # fault: skew
    ranked.agg(F.max("n")).collect()
    spread = orders.repartition(3)  # fault: needless-repartition
    spread.groupBy("shop").count().count()
    pause = F.udf(lambda n: time.sleep(8 * (n == 0)) or textwrap.dedent(""))
    double = F.udf(lambda n: 2 * n, "long")
    spark.range(8, numPartitions=8).select(pause("id"), double("id")).collect()  # fault: straggler
    logs = urlsplit(spark.conf.get("spark.eventLog.dir")).path
    spark.stop()
    shutil.copytree(logs, "logs")
"""
CONF = {
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "4",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.adaptive.coalescePartitions.enabled": "false",
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.db.password": "tr0ub4dor",
}


def test_a_job_on_spark_and_its_event_log(tmp_path):
    job = write_job(tmp_path, JOB)
    options = [word for key, value in CONF.items() for word in ("--conf", f"{key}={value}")]
    live = profile(tmp_path, "--master", "local[2]", *options, job)
    # A busy machine makes stragglers of its own.
    assert {fault for fault in found_faults(live) ^ marked_faults(job) if fault[0] != "straggler"} == set()
    assert ("straggler", 17) in found_faults(live)
    assert "tr0ub4dor" not in str(live)
    assert {(udf["tier"], udf["rows"], udf["place"]["line"]) for udf in live["udfs"]} == {
        ("python", 8, 15),
        ("native", 8, 16),
    }
    show = live["actions"][0]
    assert (show["name"], show["place"]["line"]) == ("show", 10)
    assert [join["input_rows"] for join in operators(show, "join")] == [[400_000, 50]]
    assert show["bytes_shuffled"] == sum(shuffle["bytes_shuffled"] for shuffle in operators(show, "shuffle")) > 0

    [log] = (tmp_path / "logs").iterdir()
    [events] = log.glob("events_*")
    with pa.output_stream(tmp_path / "app.zstd", compression="zstd") as compressed:
        compressed.write(events.read_bytes())
    for path in (log, "app.zstd"):
        logged = profile(tmp_path, path)
        assert {rule for rule, _ in found_faults(logged)} == {rule for rule, _ in marked_faults(job)}

    # As while the application runs.
    (tmp_path / "app.inprogress").write_bytes(events.read_bytes()[: events.stat().st_size // 2])
    assert firesteel(tmp_path, "profile", "app.inprogress").returncode == 0
