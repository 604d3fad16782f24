"""A master and two workers, which have neither Firesteel nor the driver's time zone."""

import datetime as dt
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from pyspark.errors import PythonException
from pyspark.sql import functions as F

import firesteel
from support.apache import (
    QUICK,
    Driver,
    conf_options,
    environment,
    only_on_driver,
    same_as_spark,
    settings,
    standalone_cluster,
    wait_until,
)

TARIFFS = """
def price(n, rate):
    return n * 2**70 % 11 if n % 50_000 == 1 else n * rate
"""


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    with standalone_cluster(tmp_path_factory.mktemp("cluster"), TZ="Asia/Tokyo") as url:
        yield url


def run(command, folder, *search_path):
    variables = environment(PYTHONPATH=os.pathsep.join(map(str, [*search_path, Path(firesteel.__file__).parents[1]])))
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def test_a_skewed_join_with_a_packed_module_outlives_an_executor(master, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "venv"}))
    (packages / "tariffs.py").write_text(TARIFFS)
    run([tmp_path / "venv/bin/python", "-m", "firesteel", "pack"], tmp_path, sysconfig.get_path("purelib"))

    options = conf_options(QUICK)
    job = [Path(__file__).with_name("skewed_job.py"), tmp_path]
    done = run([sys.executable, "-m", "firesteel", "submit", "--master", master, *options, *job], tmp_path, packages)
    assert done.stdout.splitlines() == ["right: True", "skewed: True", "tiers: key_of=native price=native pause=python"]
    assert "Lost executor" in done.stderr


class TestExecutorsThatDiffer:
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, master, tmp_path_factory):
        with Driver.start(
            tmp_path_factory.mktemp("driver"), {"spark.master": master, "spark.task.maxFailures": "1"}
        ) as driver:
            yield driver

    @pytest.fixture
    def log(self, cluster):
        return cluster.log

    def test_no_python_is_needed_until_a_row_exits(self, cluster, log):
        cluster.sparkContext.pythonExec = "/no/such/python"
        try:
            square = F.udf(lambda n: n * n % 10, "long")
            assert cluster.range(1000).select(F.sum(square("id"))).collect()[0][0] == 4500
            twice = F.pandas_udf(lambda n: n * 2, "long")
            assert cluster.range(1000).select(F.sum(twice("id"))).collect()[0][0] == 999_000
            with pytest.raises(Exception, match="/no/such/python"):
                cluster.range(2**40, 2**40 + 1).select(square("id")).collect()
        finally:
            cluster.sparkContext.pythonExec = sys.executable
        wait_until(lambda: "firesteel: the executors cannot start /no/such/python" in log.read_text())

    def test_their_time_zone_counts(self, cluster):
        hour = F.udf(lambda n: dt.datetime.fromtimestamp(n).hour, "int", useArrow=False)
        assert same_as_spark(cluster, lambda: cluster.range(1).select(hour("id"))).first()[0] == 9

    def test_their_copy_of_a_module_counts(self, cluster, tmp_path):
        (tmp_path / "site_rules.py").write_text("import os\nZONE = os.environ['TZ']\ndef zone(n): return ZONE")
        cluster.sparkContext.addPyFile(str(tmp_path / "site_rules.py"))
        zone = F.udf(__import__("site_rules").zone, useArrow=False)
        assert same_as_spark(cluster, lambda: cluster.range(1).select(zone("id"))).first()[0] == "Asia/Tokyo"

    def test_what_their_interpreter_says_of_itself_counts(self, cluster, tmp_path):
        (tmp_path / "bin").symlink_to(Path(sys.executable).parent)
        python = str(tmp_path / "bin" / Path(sys.executable).name)
        executable = F.udf(lambda: sys.executable, useArrow=False)
        with settings(cluster, {"spark.sql.execution.pyspark.python": python}):
            assert same_as_spark(cluster, lambda: cluster.range(1).select(executable())).first()[0] == python

    def test_a_missing_module_is_explained(self, cluster, log):
        frame = cluster.range(3).select(F.udf(only_on_driver, "long", useArrow=False)("id"))
        with pytest.raises(PythonException, match=r"firesteel: the executors' Python has no module 'support'.*pack"):
            frame.collect()

        with pytest.raises(Exception, match="No module named"):
            cluster.sparkContext.range(4).map(lambda n: __import__("absent")).collect()
        wait_until(lambda: "has no module 'absent'" in log.read_text())

    def test_another_version_of_python_is_explained(self, cluster):
        own, cluster.sparkContext.pythonVer = cluster.sparkContext.pythonVer, "3.4"
        try:
            with pytest.raises(PythonException, match=rf"executors run Python {own}, and the driver runs Python 3.4"):
                cluster.range(3).select(F.udf(lambda n: n, useArrow=False)("id")).collect()
        finally:
            cluster.sparkContext.pythonVer = own


@pytest.fixture
def broken_library(master, tmp_path):
    """Executors find this before the plugin's own."""
    (tmp_path / "native").mkdir()
    (tmp_path / "native/libfiresteel_jni.so").write_text("not a library")
    conf = {"spark.master": master, "spark.executor.extraClassPath": str(tmp_path), "spark.cores.max": "1"}
    with Driver.start(tmp_path, conf, jvm_is_running=True) as driver:
        yield driver


def test_executors_that_cannot_load_the_library_use_python(broken_library):
    double = F.udf(lambda n: n * 2, "long", useArrow=False)
    frame = broken_library.range(10_000).select(F.sum(double("id")))
    assert frame.collect()[0][0] == 9999 * 10_000
    (udf,) = firesteel.report(frame).udfs
    assert (udf.tier, udf.fallback_rows) == ("python", 10_000)
    assert "does not load" in udf.reason
