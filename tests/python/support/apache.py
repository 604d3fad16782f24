"""Apache Spark with the plugin, in processes of its own: this one's PySpark belongs to the embedded engine."""

import contextlib
import io
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
import traceback
from pathlib import Path

import pyspark
from pyspark import cloudpickle

SPARK_HOME = Path(pyspark.__file__).parent
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
QUICK = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
}


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("SPARK_", "PYSPARK_"))}
    return inherited | {"SPARK_LOCAL_IP": "127.0.0.1", "PYTHONWARNINGS": "ignore", **variables}


@contextlib.contextmanager
def started(command, log, **options):
    """Ends the process along with those that it has started."""
    with open(log, "ab") as output:
        process = subprocess.Popen(command, stderr=output, start_new_session=True, **({"stdout": output} | options))
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


class Driver:
    """A Python process with a session. A test that takes one as an argument runs there, and gets the session."""

    def __init__(self, process, log):
        self.process, self.log = process, log

    @classmethod
    @contextlib.contextmanager
    def start(cls, folder, conf):
        log = folder / "driver.log"
        paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        variables = environment(PYSPARK_PYTHON=sys.executable, PYTHONPATH=os.pathsep.join(paths))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with started([sys.executable, "-m", __name__], log, cwd=folder, env=variables, **pipes) as process:
            pickle.dump(QUICK | {"spark.local.dir": str(folder)} | conf, process.stdin)
            yield cls(process, log)

    def run(self, function, arguments):
        cloudpickle.register_pickle_by_value(sys.modules[function.__module__])
        known = {name: value for name, value in arguments.items() if value is not self}
        cloudpickle.dump((function, known, (arguments.keys() - known.keys()).pop()), self.process.stdin)
        self.process.stdin.flush()
        try:
            return pickle.load(self.process.stdout)
        except EOFError:
            return f"The driver has ended:\n{self.log.read_text()[-4000:]}"


def serve():
    from pyspark.sql import SparkSession

    import firesteel

    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    spark = SparkSession.builder.config(map=pickle.load(questions) | firesteel.spark_conf()).getOrCreate()
    while questions.peek(1):
        function, arguments, name = pickle.load(questions)
        try:
            function(**arguments, **{name: spark})
            pickle.dump(None, answers)
        except BaseException:
            pickle.dump(traceback.format_exc()[-8000:], answers)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def standalone_cluster(folder, **variables):
    """A master and two workers of one core each. Gives the master's URL."""
    port, log = free_port(), folder / "cluster.log"
    url = f"spark://127.0.0.1:{port}"
    options = f"{QUICK_JVM} -Dspark.master.rest.enabled=false"
    variables = environment(SPARK_HOME=str(SPARK_HOME), SPARK_DAEMON_JAVA_OPTS=options, **variables)
    variables.pop("PYTHONPATH", None)
    variables["SPARK_LOCAL_DIRS"] = str(folder)
    with contextlib.ExitStack() as stack:

        def start(role, *arguments):
            command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1"]
            stack.enter_context(started([*command, "--webui-port", "0", *arguments], log, env=variables, cwd=folder))

        start("master.Master", "--port", str(port))
        wait_until(lambda: "I have been elected leader" in log.read_text(), log.read_text)
        for name in ("a", "b"):
            start("worker.Worker", "--cores", "1", "--memory", "4g", "--work-dir", folder / name, url)
        wait_until(lambda: log.read_text().count("Successfully registered with master") == 2, log.read_text)
        yield url


def wait_until(is_done, describe=str, seconds=180):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)


@contextlib.contextmanager
def settings(spark, conf):
    for key, value in conf.items():
        spark.conf.set(key, value)
    try:
        yield
    finally:
        for key in conf:
            spark.conf.unset(key)


def same_as_spark(spark, build, tier="native"):
    """Compares a query with itself where Spark runs the UDFs. Gives the DataFrame that ran with the plugin."""
    import firesteel

    with settings(spark, {"spark.firesteel.compile": "never"}):
        expected = sorted(map(repr, build().collect()))
    frame = build()
    assert sorted(map(repr, frame.collect())) == expected
    report = firesteel.report(frame)
    assert {udf.tier for udf in report.udfs} == set(tier.split()), report
    return frame


def plan_of(frame, mode="simple"):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        frame.explain(mode)
    return text.getvalue()


def only_on_driver(n):
    """A UDF that compiles, of a module that no executor has."""
    return n + 1


if __name__ == "__main__":
    serve()
