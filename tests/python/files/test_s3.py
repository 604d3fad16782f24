import gzip
import itertools
import os
import re
import signal
import subprocess
import sys
import threading
import time

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

import firesteel
from support.s3 import running

NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server():
    with running() as started, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in started.environment.items():
            patch.setenv(name, value)
        yield started


@pytest.fixture
def bucket(server):
    name = f"bucket-{next(NUMBERS)}"
    server.behave()
    server.put(name, {})
    return name


@pytest.fixture
def configure(spark):
    keys = []

    def set_all(settings):
        for key, value in settings.items():
            keys.append(key)
            spark.conf.set(key, value)

    set_all({"spark.hadoop.fs.s3a.attempts.maximum": "1"})
    yield set_all
    for key in keys:
        spark.conf.unset(key)


def run_of(spark, run, keys=(0, 1, 2)):
    return spark.createDataFrame([(run, key) for key in keys], "run int, k int")


def runs(spark, url):
    return sorted(map(tuple, spark.read.schema("run int, k int").json(url).collect()))


@pytest.mark.parametrize(
    "form, options", [("parquet", {}), ("csv", {"header": True}), ("json", {"compression": "gzip"}), ("text", {})]
)
def test_every_format_is_written_and_read(spark, bucket, form, options):
    keys = ["plain", "a b+c/d%20é?#&", None]
    frame = spark.createDataFrame([(f"row {n}", key) for n, key in enumerate(keys)], "value string, k string")
    frame.write.save(f"s3a://{bucket}/a table", form, partitionBy="k", **options)
    read = spark.read.load(f"s3://{bucket}/a table/", form, **options)
    assert read.orderBy("value").collect() == frame.collect()
    assert all(name.startswith(f"s3://{bucket}/a%20table/k=") for name in read.inputFiles())


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_large_file_goes_up_in_parts_and_comes_down_in_ranges(spark, server, bucket, form):
    frame = spark.range(200_000).select("id", F.sha2(F.col("id").cast("string"), 256).alias("text"))
    frame.write.save(f"s3a://{bucket}/t", form, compression="none")
    assert sum("partNumber" in request["line"] for request in server.requests()) > 1
    assert spark.read.load(f"s3a://{bucket}/t", form, frame.schema).toArrow().columns == frame.toArrow().columns


def test_listings_are_paged_and_globs_match(spark, server, bucket):
    objects = {f"logs/day={day}/{name}.txt": f"{day}{name}".encode() for day in range(1, 5) for name in "ab"}
    server.put(bucket, objects | {"logs/_tmp/c.txt": b"hidden", "logs2/c.txt": b"other", "one.gz": gzip.compress(b"z")})
    server.behave(page_size=3)

    def values(pattern):
        return " ".join(sorted(row.value for row in spark.read.text(f"s3a://{bucket}/{pattern}").collect()))

    assert values("logs") == "1a 1b 2a 2b 3a 3b 4a 4b"
    assert any("continuation-token" in request["line"] for request in server.requests())
    assert values("logs/day={1,[34]}/a*") == "1a 3a 4a"
    assert values("logs/day=2") == "2a 2b"
    assert values("*.gz") == "z"
    for missing in ("log", "logs/*.csv"):
        with pytest.raises(PySparkException, match=rf"PATH_NOT_FOUND.*s3a://{bucket}/log"):
            values(missing)


def test_pruned_partitions_row_groups_and_columns_are_not_fetched(spark, server, bucket):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = spark.range(80_000).select("id", *(F.xxhash64("id", F.lit(n)).alias(f"c{n}") for n in range(7))).toArrow()
    file = pa.BufferOutputStream()
    pq.write_table(table, file, row_group_size=20_000, use_dictionary=False)
    data = file.getvalue().to_pybytes()
    server.put(bucket, {"t/day=1/f.parquet": data, "t/day=2/f.parquet": b"never read"})
    rows = spark.read.parquet(f"s3a://{bucket}/t").where("day = 1 and id >= 70000").select("id", "c4")
    assert rows.toArrow().columns == table.slice(70_000).select(["id", "c4"]).columns
    assert sum(request["bytes"] for request in server.requests()) < len(data) / 10


@pytest.mark.parametrize("form", ["parquet", "json"])
def test_requests_overlap(spark, server, bucket, form):
    def most_together(pattern):
        return max(request["together"] for request in server.requests() if request["line"].startswith(pattern))

    server.behave({"on": "part-", "wait": 0.05})
    run_of(spark, 1, range(16)).write.save(f"s3a://{bucket}/t", form, partitionBy="k")
    assert most_together(f"PUT /{bucket}/t/k=") >= 8
    server.behave({"on": "part-", "wait": 0.1})
    assert spark.read.load(f"s3a://{bucket}/t", form, "run int").agg(F.sum("run")).first()[0] == 16
    assert most_together(f"GET /{bucket}/t/k=") >= 6


def test_save_modes(spark, server, bucket):
    url = f"s3a://{bucket}/t"
    server.put(bucket, {"t2/kept": b"1"})
    run_of(spark, 1).write.partitionBy("k").json(url)
    with pytest.raises(PySparkException, match=f"PATH_ALREADY_EXISTS.*{url}"):
        run_of(spark, 2).write.json(url)
    run_of(spark, 3).write.json(url, mode="ignore")
    run_of(spark, 4, [2, 3]).write.partitionBy("k").json(url, mode="append")
    assert runs(spark, url) == [(1, 0), (1, 1), (1, 2), (4, 2), (4, 3)]
    run_of(spark, 5, [1, 2]).write.option("partitionOverwriteMode", "dynamic").partitionBy("k").json(url, "overwrite")
    assert runs(spark, url) == [(1, 0), (4, 3), (5, 1), (5, 2)]
    spark.read.json(url).where("run = 4").write.json(url, mode="overwrite")
    assert runs(spark, url) == [(4, 3)]
    assert [key[:6] for key in server.keys(bucket)] == ["t/_SUC", "t/part", "t2/kep"]


def test_a_warehouse_in_a_bucket(server, bucket):
    conf = {"spark.sql.warehouse.dir": f"s3a://{bucket}/warehouse"}
    with firesteel.session(conf) as first:
        run_of(first, 1).write.saveAsTable("t", partitionBy="k")
    with firesteel.session(conf) as second:
        second.sql("INSERT OVERWRITE t PARTITION (k = 1) VALUES (2)")
        assert sorted(map(tuple, second.table("t").collect())) == [(1, 0), (1, 2), (2, 1)]
        second.sql("DROP TABLE t")
    assert server.keys(bucket) == []


def test_two_appends_at_once_both_land(spark, bucket):
    url = f"s3a://{bucket}/t"
    writers = [run_of(spark, run).write.partitionBy("k").mode("append") for run in (1, 2)]
    threads = [threading.Thread(target=writer.json, args=[url]) for writer in writers]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert runs(spark, url) == [(run, key) for run in (1, 2) for key in range(3)]


def test_credentials_come_from_the_bucket_then_the_settings_then_the_environment(spark, server, bucket, configure):
    def signer():
        server.behave()
        assert spark.read.text(f"s3a://{bucket}/f").count() == 1
        (key,) = {request["key"] for request in server.requests()}
        return key

    server.put(bucket, {"f": b"line"})
    assert signer() == "key-of-the-environment"
    configure({"spark.hadoop.fs.s3a.access.key": "general", "spark.hadoop.fs.s3a.secret.key": "hush"})
    assert signer() == "general"
    configure({"fs.s3a.access.key": "set-later", "fs.s3a.bucket.another.access.key": "not-this"})
    assert signer() == "set-later"
    configure({f"spark.hadoop.fs.s3a.bucket.{bucket}.access.key": "of-the-bucket"})
    assert signer() == "of-the-bucket"
    configure({"fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider"})
    server.behave({"on": "", "status": 403})
    with pytest.raises(PySparkException):
        spark.read.text(f"s3a://{bucket}/f")
    assert {request["key"] for request in server.requests()} == {None}


def test_the_endpoint_of_the_settings_wins(bucket):
    from firesteel.stores.s3 import arguments

    def address(**settings):
        found = arguments("s3a", bucket, {f"fs.s3a.{key.replace('_', '.')}": value for key, value in settings.items()})
        return found["scheme"], found["endpoint_override"], found["region"]

    assert address(endpoint="s3.eu-west-1.amazonaws.com") == ("https", "s3.eu-west-1.amazonaws.com", "eu-west-1")
    assert address(endpoint="minio:9000", connection_ssl_enabled="false") == ("http", "minio:9000", None)
    assert address(endpoint="http://minio/", endpoint_region="here") == ("http", "minio", "here")


@pytest.mark.parametrize(
    "key, value",
    [("fs.s3a.encryption.algorithm", "SSE-KMS"), ("fs.s3a.aws.credentials.provider", "com.example.OurProvider")],
)
def test_settings_that_are_not_built_are_refused(spark, server, bucket, configure, key, value):
    configure({key: value})
    with pytest.raises(PySparkException, match=f"does not support.*({key}|{value})"):
        spark.range(1).write.json(f"s3a://{bucket}/t")
    assert server.requests() == []


def test_secrets_stay_out_of_plans_logs_and_errors(spark, server, bucket, configure, capfd):
    configure({"spark.hadoop.fs.s3a.access.key": "hush-1", "spark.hadoop.fs.s3a.secret.key": "hush/2"})
    server.put(bucket, {"f": b"line" * 100})
    frame = spark.read.text(f"s3a://{bucket}/f")
    frame.explain(True)
    server.behave({"on": "GET", "status": 403, "message": "hush-1, hush/2 and secret-of-the-environment are wrong"})
    failures = {
        "ACCESS_DENIED": frame.collect,
        "are wrong": lambda: spark.read.text(f"s3a://{bucket}/folder"),
        "belong in the settings": lambda: spark.read.text(f"s3a://name:hush/3@{bucket}/f"),
    }
    for message, fail in failures.items():
        with pytest.raises(PySparkException, match=message) as failure:
            fail()
        assert "hush" not in str(failure.value) and "secret-of" not in str(failure.value)
    assert "hush" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("form", ["parquet", "csv"])
@pytest.mark.parametrize("fault", [{"status": 503}, {"cut": True}], ids=["refused", "broken off"])
def test_a_request_is_tried_again_and_then_fails_with_the_name(spark, server, bucket, configure, form, fault):
    spark.range(1000).write.save(f"s3a://{bucket}/t", form)
    server.behave({"on": "GET .*part-", **fault})
    with pytest.raises(PySparkException, match=rf"FAILED_READ_FILE.*s3a://{bucket}/t/part-"):
        spark.read.load(f"s3a://{bucket}/t", form, "id long").collect()
    server.behave({"on": "GET .*part-", "times": 1, **fault})
    assert spark.read.load(f"s3a://{bucket}/t", form, "id long").agg(F.sum("id")).first()[0] == 499_500


def test_a_listing_that_fails_midway_drops_no_file(spark, server, bucket):
    server.put(bucket, {f"t/{n}": b"line" for n in range(5)})
    server.behave({"on": "continuation-token", "status": 403}, page_size=2)
    with pytest.raises(PySparkException, match=f"s3a://{bucket}/t"):
        spark.read.text(f"s3a://{bucket}/t")


def test_an_object_that_has_changed_is_read_afresh(spark, server, bucket, tmp_path):
    for number in (1, 2):
        spark.range(number, number + 1).write.parquet(str(tmp_path), mode="overwrite")
        server.put(bucket, {"f": next(tmp_path.glob("part-*")).read_bytes()})
        assert spark.read.parquet(f"s3a://{bucket}/f").first().id == number


@pytest.mark.parametrize("mode", ["append", "overwrite"])
@pytest.mark.parametrize("step", ["PUT .*_files/k=1", "PUT .*/t/k=1/part-"], ids=["upload", "commit"])
def test_a_write_that_fails_leaves_the_old_objects(spark, server, bucket, mode, step):
    url = f"s3a://{bucket}/t"
    run_of(spark, 1).write.partitionBy("k").json(url)
    before = server.keys(bucket)
    server.behave({"on": step, "status": 403})
    with pytest.raises(PySparkException, match=f"TASK_WRITE_FAILED.*{url}"):
        run_of(spark, 2).write.partitionBy("k").json(url, mode=mode)
    assert server.keys(bucket) == before


def test_a_first_write_that_failed_can_be_run_again(spark, server, bucket):
    server.behave({"on": "PUT .*/t/k=1/part-", "status": 403, "times": 1})
    writer = run_of(spark, 1).write.partitionBy("k")
    with pytest.raises(PySparkException):
        writer.json(f"s3a://{bucket}/t")
    writer.json(f"s3a://{bucket}/t")
    assert runs(spark, f"s3a://{bucket}/t") == [(1, 0), (1, 1), (1, 2)]


OVERWRITE = """
import sys, firesteel
spark = firesteel.session()
try:
    spark.range(3).selectExpr("2 as run", "id as k").write.partitionBy("k").json(sys.argv[1], mode="overwrite")
except KeyboardInterrupt:
    print(spark.range(7).count(), flush=True)
"""


def wait_for_request(server, pattern):
    deadline = time.monotonic() + 60
    while not any(re.match(pattern, request["line"]) for request in server.requests()):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("method, survivor", [("PUT", 1), ("DELETE", 2)], ids=["adding", "removing"])
def test_a_killed_commit_reads_as_old_or_new_and_is_cleaned_up(spark, server, bucket, method, survivor):
    url = f"s3a://{bucket}/t"
    run_of(spark, 1).write.partitionBy("k").json(url)
    step = f"{method} /{bucket}/t/k=1/part-"
    server.behave({"on": step, "wait": 600})
    with subprocess.Popen([sys.executable, "-c", OVERWRITE, url]) as writer:
        wait_for_request(server, step)
        writer.kill()
    server.behave()
    expected = [(survivor, key) for key in range(3)]
    assert runs(spark, url) == expected
    assert sorted(row.run for row in spark.read.json([f"{url}/k=0", f"{url}/k=[12]"]).collect()) == [survivor] * 3
    run_of(spark, 3, [0]).write.partitionBy("k").json(url, mode="overwrite")
    assert [key[:5] for key in server.keys(bucket)] == ["t/_SU", "t/k=0"]


def test_ctrl_c_does_not_wait_for_a_request(server, bucket):
    server.behave({"on": "PUT .*_files/k=1", "wait": 600})
    with subprocess.Popen([sys.executable, "-c", OVERWRITE, f"s3a://{bucket}/t"], stdout=subprocess.PIPE) as writer:
        wait_for_request(server, "PUT .*_files/k=1")
        writer.send_signal(signal.SIGINT)
        assert writer.stdout.readline() == b"7\n"
        writer.kill()
    assert not [key for key in server.keys(bucket) if not key.startswith("t/.firesteel-")]


def test_local_files_do_not_load_the_clients(tmp_path):
    script = "import sys, firesteel; s = firesteel.session(); s.range(1).write.parquet(sys.argv[1])\n"
    script += "s.read.parquet(sys.argv[1]).collect(); print('pyarrow.fs' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "t"]) == b"False\n"
