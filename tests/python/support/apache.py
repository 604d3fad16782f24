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
    def start(cls, folder, conf, jvm_is_running=False):
        """`jvm_is_running` when the plugin is turned on, as it is in a script under spark-submit."""
        log = folder / "driver.log"
        paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
        variables = environment(PYSPARK_PYTHON=sys.executable, PYTHONPATH=os.pathsep.join(paths))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with started([sys.executable, "-m", __name__], log, cwd=folder, env=variables, **pipes) as process:
            pickle.dump((QUICK | {"spark.local.dir": str(folder)} | conf, jvm_is_running), process.stdin)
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
    conf, jvm_is_running = pickle.load(questions)
    if jvm_is_running:
        pyspark.SparkContext._ensure_initialized(conf=pyspark.SparkConf().setAll(conf.items()))
    conf = {"spark.remote": conf["spark.remote"]} if "spark.remote" in conf else conf | firesteel.spark_conf()
    spark = SparkSession.builder.config(map=conf).getOrCreate()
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


@contextlib.contextmanager
def connect_server(folder):
    """Started as docs/clusters.md says. Gives its URL."""
    port, log = free_port(), folder / "server.log"
    conf = QUICK | {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    command = [sys.executable, "-m", "firesteel", "submit", "--master=local[2]", *conf_options(conf)]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    with started(command, log, env=environment(), cwd=folder):
        wait_until(lambda: "Spark Connect server started" in log.read_text(), log.read_text)
        yield f"sc://127.0.0.1:{port}"


def conf_options(conf):
    return [f"--conf={key}={value}" for key, value in conf.items()]


def wait_until(is_done, describe=str, seconds=180):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)


@contextlib.contextmanager
def settings(spark, conf):
    before = {key: spark.conf.get(key, None) for key in conf}
    for key, value in conf.items():
        spark.conf.set(key, value)
    try:
        yield
    finally:
        for key, value in before.items():
            spark.conf.unset(key) if value is None else spark.conf.set(key, value)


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
