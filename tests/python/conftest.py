import functools
import os
import signal
import sys
import time

import pytest

from support.recorded import Answers

# Two partitions, so that answers do not depend on the machine.
CONF = {"spark.sql.session.timeZone": "UTC", "spark.default.parallelism": "2"}


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="record the answers of `expect` from Apache Spark")


def pytest_configure():
    os.environ["TZ"] = "UTC"
    time.tzset()
    # A shell starts a job in the background with Ctrl-C ignored, and child processes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--record"):
        items[:] = [item for item in items if "answers" in item.fixturenames]


def apache_spark(conf):
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    quick = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "2",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xss16m",
    }
    return SparkSession.builder.master("local[2]").config(map=conf | quick).getOrCreate()


@pytest.fixture(scope="session")
def spark(request, tmp_path_factory):
    conf = CONF | {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse"))}
    if request.config.getoption("--record"):
        session = apache_spark(conf)
    else:
        import firesteel

        session = firesteel.session(conf | {"spark.firesteel.compile": "always"})
    yield session
    session.stop()


@pytest.fixture(scope="module")
def answers(request):
    answers = Answers(request.path, request.config.getoption("--record"))
    yield answers
    if answers.recording:
        answers.save()


@pytest.fixture
def expect(request, spark, answers):
    """`expect(build)` checks one query against Spark's answer, which is kept under the test's name."""
    return functools.partial(answers.expect, request.node.name, spark)
