"""Writes that fail, are killed or overlap, and files that cannot be read."""

import contextlib
import gzip
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

KILLS = int(os.environ.get("FIRESTEEL_TEST_KILLS", 3))
SCHEMA = "run long, id long, k long"
ROWS = 240


def write(spark, path, run, how, form="json"):
    """A dynamic overwrite gets no rows for the partition k=0."""
    rows = spark.range(ROWS).selectExpr(f"{run}L as run", "id", "id % 24 as k")
    if how == "dynamic":
        writer = rows.where("k > 0").write.option("partitionOverwriteMode", "dynamic").mode("overwrite")
    else:
        writer = rows.write.mode(how)
    writer.save(str(path), form, partitionBy="k")


def rows_by_run(spark, path, form="json"):
    return Counter(row.run for row in spark.read.load(str(path), form, SCHEMA).collect())


def assert_whole(runs, how):
    """Run 0 made the folder."""
    if how == "append":
        assert set(runs.values()) == {ROWS}
    elif how == "dynamic" and len(runs) > 1:
        assert runs[0] == 10 and sorted(runs.values()) == [10, ROWS - 10]
    else:
        assert list(runs.values()) == [ROWS]


def hidden(folder):
    return list(Path(folder).rglob(".*"))


# For each line of input it forks a writer, which says its id after one write and then goes on until it is killed.
WRITERS = """
import itertools, os, sys
import pyspark.sql.connect.session, firesteel
from files.test_faults import write
path, how, form = sys.argv[1:]
for line in sys.stdin:
    if os.fork() == 0:
        spark = firesteel.session()
        write(spark, path, int(line), how, form)
        print(os.getpid(), flush=True)
        for run in itertools.count(int(line) + 1):
            write(spark, path, run, how, form)
    os.wait()
    print("ended", flush=True)
"""


@pytest.mark.parametrize("how, form", [("overwrite", "parquet"), ("dynamic", "json"), ("append", "json")])
def test_a_killed_write_shows_all_or_nothing_and_is_cleaned_up(spark, tmp_path, tmp_path_factory, how, form):
    path = tmp_path / "table"
    write(spark, path, 0, "error", form)
    rng = random.Random(1)
    script = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})" + WRITERS
    command = [sys.executable, "-c", script, path, how, form]
    temporary = os.environ | {"TMPDIR": str(tmp_path_factory.mktemp("writers"))}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=temporary) as writers:
        for kill in range(1, KILLS + 1):
            print(kill * 1000, file=writers.stdin, flush=True)
            writer = int(writers.stdout.readline())
            time.sleep(rng.uniform(0, 0.05))
            os.kill(writer, signal.SIGKILL)
            assert writers.stdout.readline() == "ended\n"
            runs = rows_by_run(spark, path, form)
            assert_whole(runs, how)
            assert max(runs) >= kill * 1000
            assert rows_by_run(spark, path / "k=*", form) == runs
    write(spark, path, 1, how, form)
    assert hidden(tmp_path) == []
    # Other programs now see the same.
    assert len(list(path.rglob("part-*"))) == 24 * (len(runs) + 1 if how == "append" else 1)


@pytest.mark.parametrize("how", ["overwrite", "dynamic", "append"])
def test_writes_at_once_all_succeed_and_readers_see_whole_ones(spark, tmp_path, how):
    path = tmp_path / "table"
    write(spark, path, 0, "error")
    with ThreadPoolExecutor(3) as pool:
        writes = [pool.submit(write, spark, path, run, how) for run in range(1, 13)]
        while not all(each.done() for each in writes):
            ids = Counter(name.rpartition("/")[2][11:47] for name in spark.read.json(str(path), SCHEMA).inputFiles())
            assert sorted(set(ids.values())) in ([24], [1, 23])
        for each in writes:
            each.result()
    runs = rows_by_run(spark, path)
    assert_whole(runs, how)
    assert len(runs) == {"overwrite": 1, "dynamic": 2, "append": 13}[how]
    assert hidden(tmp_path) == []


def test_two_appends_make_one_new_folder(spark, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        for attempt in range(5):
            path = tmp_path / str(attempt)
            list(pool.map(lambda run, path=path: write(spark, path, run, "append"), (1, 2)))
            assert rows_by_run(spark, path) == {1: ROWS, 2: ROWS}


@pytest.mark.parametrize("mode", ["static", "dynamic"])
@pytest.mark.parametrize("kept", ["k = 3", "k < 3"])
def test_a_job_overwrites_what_it_reads(spark, tmp_path, mode, kept):
    write(spark, tmp_path, 0, "overwrite", "parquet")
    changed = spark.read.parquet(str(tmp_path)).where(kept).withColumn("run", F.col("run") + 1)
    changed.write.option("partitionOverwriteMode", mode).partitionBy("k").parquet(str(tmp_path), mode="overwrite")
    count = 10 if kept == "k = 3" else 30
    assert rows_by_run(spark, tmp_path, "parquet") == Counter({1: count, 0: ROWS - count if mode == "dynamic" else 0})


@contextlib.contextmanager
def files_of_at_most(size):
    """As on a full disk, the system then refuses to write."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("form", ["parquet", "json"])
@pytest.mark.parametrize("how", ["overwrite", "dynamic", "append"])
def test_a_write_without_room_leaves_the_old_data(spark, tmp_path, how, form):
    path = tmp_path / "table"
    write(spark, path, 0, "error", form)
    with pytest.raises(PySparkException, match=f"TASK_WRITE_FAILED.*{path}.*too large"), files_of_at_most(100):
        write(spark, path, 1, how, form)
    assert rows_by_run(spark, path, form) == {0: ROWS}
    assert hidden(tmp_path) == []


@pytest.mark.parametrize("written", ["k=1", "k=1/part-*", "k=*"])
@pytest.mark.parametrize("target", [".", "k=1"])
def test_an_rdd_passes_over_a_commit_that_is_half_done(spark, tmp_path, target, written):
    write_id = "0" * 36
    (tmp_path / "k=1").mkdir()
    (tmp_path / "k=1/part-0").write_text("old")
    (tmp_path / f"k=1/part-1-{write_id}").write_text("new")
    work = tmp_path / target / f".firesteel-{write_id}"
    work.mkdir()
    (work / "adding").touch()
    assert spark.sparkContext.textFile(str(tmp_path / written)).collect() == ["old"]
    assert spark.read.text(str(tmp_path / written)).select("value").collect() == [("old",)]


def test_a_commit_that_fails_midway_is_taken_back(spark, tmp_path):
    write(spark, tmp_path, 0, "append")
    (tmp_path / "k=9").rename(tmp_path / "_aside")
    (tmp_path / "k=9").touch()
    before = sorted(tmp_path.rglob("*"))
    for how in ("append", "dynamic"):
        with pytest.raises(PySparkException, match="TASK_WRITE_FAILED"):
            write(spark, tmp_path, 1, how)
        assert sorted(tmp_path.rglob("*")) == before


INTERRUPTED = """
import sys, firesteel
spark = firesteel.session()
for form, folders in [("parquet", []), ("csv", []), ("json", ["k"])]:
    try:
        spark.range(10**11).selectExpr("id % 2 as k", "1 as run").write.save(sys.argv[1], form, "overwrite", folders)
    except KeyboardInterrupt:
        print(spark.range(7).count(), flush=True)
"""


def test_ctrl_c_stops_a_write(spark, tmp_path):
    path = tmp_path / "table"
    write(spark, path, 0, "error")
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED, path], stdout=subprocess.PIPE) as writer:
        try:
            for _ in range(3):
                while not list(tmp_path.glob(".firesteel-*")):
                    assert writer.poll() is None
                    time.sleep(0.01)
                time.sleep(0.05)
                writer.send_signal(signal.SIGINT)
                assert writer.stdout.readline() == b"7\n"
        finally:
            writer.kill()
    assert rows_by_run(spark, path) == {0: ROWS}
    assert hidden(tmp_path) == []


def test_a_partition_value_cannot_leave_its_folder(spark, tmp_path):
    values = ["..", ".", "../../up", "/root", "a/../..", "..\\up", "a\0b", "a\nb", "%2F", "_hidden", "*", "'`\""]
    frame = spark.createDataFrame(list(enumerate(values)), "n int, `../k` string")
    path = tmp_path / "above" / "table"
    frame.write.partitionBy("../k").parquet(str(path.with_name("dotted")))
    frame.toDF("n", "k").write.partitionBy("k").parquet(str(path))
    assert {file.parents[2] for file in tmp_path.rglob("part-*")} == {path.parent}
    assert [row.k for row in spark.read.parquet(str(path)).orderBy("n").collect()] == values


def test_a_name_that_is_too_long_fails_the_write(spark, tmp_path):
    with pytest.raises(PySparkException, match=r"TASK_WRITE_FAILED.*too long"):
        spark.range(1).select("id", F.lit("x" * 300).alias("k")).write.partitionBy("k").csv(str(tmp_path / "table"))
    assert list(tmp_path.iterdir()) == []


def overwritten_at(position):
    return lambda data: data[: int(len(data) * position)] + b"\xff" * 64 + data[int(len(data) * position) + 64 :]


@pytest.mark.parametrize(
    "form, damage",
    [
        ("parquet", lambda data: data[: len(data) // 2]),
        ("parquet", lambda data: data[:3]),
        ("parquet", lambda data: data[:-200] + b"\xff" * 192 + data[-8:]),
        ("parquet", lambda data: data[:4] + b"\xff" * 64 + data[68:]),
        ("parquet", overwritten_at(0.25)),
        ("parquet", lambda data: data[:100] + data[len(data) // 2 :]),
        ("csv", lambda data: data[: len(data) // 2]),
        ("csv", lambda data: data[:-4]),
        ("json", overwritten_at(0.5)),
    ],
    ids=["half", "stub", "footer", "page header", "page", "hole", "gzip, half", "gzip, end", "gzip, middle"],
)
def test_a_damaged_file_fails_by_its_name(spark, tmp_path, form, damage):
    for _ in range(3):
        spark.range(20_000).write.save(str(tmp_path), form, "append", compression="gzip")
    file = sorted(tmp_path.glob("part-*"))[1]
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(PySparkException, match=f"FAILED_READ_FILE.*{file}"):
        spark.read.load(str(tmp_path), form, "id long").agg(F.sum("id")).collect()


@pytest.mark.parametrize("name, form", [("f.csv", "csv"), ("f.json.gz", "json"), ("f.parquet", "parquet")])
def test_a_file_that_shrinks_or_goes_after_it_was_listed(spark, tmp_path, name, form):
    spark.range(1000).write.save(str(tmp_path / "made"), form, compression="gzip" if form == "json" else "none")
    file = next(tmp_path.glob("made/part-*")).rename(tmp_path / name)
    frame = spark.read.load(str(file), form)
    file.write_bytes(gzip.compress(b"") if form == "json" else file.read_bytes()[:10])
    with pytest.raises(PySparkException, match=f"FAILED_READ_FILE.*{file}"):
        frame.collect()
    file.unlink()
    with pytest.raises(PySparkException, match=f"FAILED_READ_FILE.FILE_NOT_EXIST.*{file}"):
        frame.collect()


@contextlib.contextmanager
def without_privileges():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("closed", ["k=1", "k=1/f"])
@pytest.mark.parametrize("pattern", ["", "/*/*"])
def test_an_unreadable_path_fails_by_its_name(spark, closed, pattern):
    with tempfile.TemporaryDirectory() as folder:
        for key in (1, 2):
            Path(folder, f"k={key}").mkdir()
            Path(folder, f"k={key}/f").write_text("line")
        os.chmod(folder, 0o755)
        assert spark.read.text(folder + pattern).count() == 2
        os.chmod(f"{folder}/{closed}", 0)
        with pytest.raises(PySparkException, match=f"{folder}/{closed}.*Permission denied"), without_privileges():
            spark.read.text(folder + pattern).count()


def test_a_link_to_nothing_fails_by_its_name(spark, tmp_path):
    (tmp_path / "good").write_text("line")
    (tmp_path / "link").symlink_to(tmp_path / "gone")
    for path in (tmp_path, tmp_path / "*"):
        with pytest.raises(PySparkException, match=f"{tmp_path}/link"):
            spark.read.text(str(path)).count()
