import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import firesteel

COMMAND = [sys.executable, "-m", "firesteel"]
START = "from pyspark.sql import SparkSession, functions as F\nspark = SparkSession.builder.getOrCreate()\n"
# No Java can be found.
ENVIRONMENT = {"PATH": "", "PYTHONPATH": str(Path(firesteel.__file__).parents[1]), "TZ": "Europe/Berlin"}


@pytest.fixture
def run(tmp_path):
    def run(*arguments, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(text))
        return subprocess.run(
            [*COMMAND, *arguments], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, timeout=120
        )

    return run


def test_a_script_runs_as_under_python(run, tmp_path):
    script = """
        import sys
        from pyspark.sql import SparkSession, functions as F
        from rules import triple

        early = F.udf(triple)
        spark = SparkSession.builder.appName("job").master("local[3]").config("a.b", 1).getOrCreate()
        spark.sparkContext.setLogLevel("ERROR")
        print(__name__, __file__, sys.argv, sys.path[0], sys.modules["__main__"].early is early)
        print(spark.sparkContext.appName, *map(spark.conf.get, ["a.b", "c", "spark.sql.session.timeZone"]))
        print(early.evalType, F.udf(triple).evalType, spark.range(2, 3).select(early("id")).first()[0])
        print("pandas" in sys.modules, "grpc" in sys.modules)
        spark.stop()
        print(SparkSession.getActiveSession(), SparkSession.builder.getOrCreate().range(4).count())
        sys.exit(3)
    """
    files = {"app/job.py": script, "app/rules.py": "def triple(x): return 3 * x"}
    done = run("run", "--conf", "a.b=2", "--conf", "c=x=y", "app/job.py", "--conf", "--", "-m", files=files)
    assert (done.returncode, done.stderr) == (3, "")
    assert done.stdout.splitlines() == [
        f"__main__ {tmp_path}/app/job.py ['app/job.py', '--conf', '--', '-m'] {tmp_path}/app True",
        "job 1 x=y Europe/Berlin",
        "100 101 6",
        "False False",
        "None 4",
    ]


def test_older_entry_points(run):
    script = """
        import sys
        from pyspark import SparkConf, SparkContext
        from pyspark.sql import SparkSession, SQLContext

        with SparkContext("local[5]", conf=SparkConf().setAppName("old").set("a", "b")) as sc:
            spark = SparkSession(sc)
            print(isinstance(sc, SparkContext), sc is SparkContext.getOrCreate(), sc.defaultParallelism)
            print(spark is SparkSession.builder.enableHiveSupport().getOrCreate(), spark.conf.get("a"))
            print(SQLContext(sc).sql("SELECT 1").count(), sc.getConf().get("spark.app.name"), sys.argv[1:])
    """
    done = run("run", "-m", "app.job", "x", "-y", files={"app/job.py": script})
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == ["True True 5", "True b", "1 old ['x', '-y']"]


def test_a_suite_of_tests_runs_with_its_own_fixture(run):
    fixtures = """
        import pytest
        from pyspark.sql import SparkSession

        @pytest.fixture
        def spark():
            session = SparkSession.builder.master("local[1]").config("spark.executorEnv.UNIT", "kg").getOrCreate()
            yield session
            session.stop()
    """
    tests = """
        import os
        import pytest
        from pyspark.sql import functions as F
        from pyspark.testing import assertDataFrameEqual, assertSchemaEqual

        def with_unit(number):
            return f"{number} {os.environ['UNIT']}"

        def test_equal(spark):
            weights = spark.range(2).select(F.udf(with_unit)("id").alias("weight"))
            expected = spark.createDataFrame([("1 kg",), ("0 kg",)], "weight string")
            assertDataFrameEqual(weights, expected)
            assertSchemaEqual(weights.schema, expected.schema)
            weights.createTempView("weights")

        def test_different(spark):
            assert not spark.catalog.tableExists("weights")
            assert spark.conf.get("a.b") == "c d"
            with pytest.raises(AssertionError, match="DIFFERENT_ROWS"):
                assertDataFrameEqual(spark.range(2), spark.range(3))
    """
    files = {"tests/conftest.py": fixtures, "tests/test_weights.py": tests}
    done = run("run", "--conf", "a.b=c d", "-m", "pytest", "-q", files=files)
    assert "2 passed" in done.stdout, done.stdout
    assert done.returncode == 0


def test_settings_for_spark_submit_hold(run):
    script = """
        import os
        from pyspark import SparkConf, SparkContext

        os.environ["PYSPARK_SUBMIT_ARGS"] = "--packages a:b:1 --master=local[3] --conf 'spark.a=b c' pyspark-shell"
        print(SparkContext().defaultParallelism, SparkConf().get("spark.a"))
    """
    assert run("run", "job.py", files={"job.py": script}).stdout == "3 b c\n"


def test_a_traceback_shows_only_the_script(run, tmp_path):
    done = run("run", "job.py", files={"job.py": START + "spark.range(1).select('nope').show()"})
    assert done.returncode == 1
    assert [line for line in done.stderr.splitlines() if "File" in line] == [
        f'  File "{tmp_path}/job.py", line 3, in <module>'
    ]
    assert "AnalysisException: [UNRESOLVED_COLUMN.WITH_SUGGESTION]" in done.stderr


def test_ctrl_c_cancels_the_query(run):
    script = """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            spark.range(10**15).agg(F.max(F.col("id") % 7)).collect()
        except KeyboardInterrupt:
            print(spark.range(3).count())
            raise
    """
    done = run("run", "job.py", files={"job.py": START + textwrap.dedent(script)})
    assert (done.returncode, done.stdout) == (128 + signal.SIGINT, "3\n")


def test_the_process_ends_despite_open_queries_and_forks(run):
    script = """
        import os, sys
        rows = spark.range(10**15).toLocalIterator()
        next(rows)
        if os.fork() == 0:
            try:
                spark.range(1)
            except Exception as error:
                print(error)
            sys.exit()
        print(os.wait()[1], spark.range(2).count())
    """
    done = run("run", "job.py", files={"job.py": START + textwrap.dedent(script)})
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "[FIRESTEEL_UNSUPPORTED] Firesteel does not support using a Spark session in a forked process yet.",
        "0 2",
    ]


def test_exit_handlers_and_daemon_threads_may_use_the_session(run):
    script = """
        import atexit, contextlib, threading
        atexit.register(lambda: print(spark.range(2).count()))
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.getOrCreate()

        def keep_asking():
            while True:
                with contextlib.suppress(Exception):
                    spark.range(10**15).agg({"id": "max"}).collect()

        threading.Thread(target=keep_asking, daemon=True).start()
    """
    done = run("run", "job.py", files={"job.py": script})
    assert (done.returncode, done.stdout, done.stderr) == (0, "2\n", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required: COMMAND"),
        (["run"], "run needs a script"),
        (["run", "absent.py"], "No such file or directory"),
        (["run", "--conf", "x", "job.py"], "expected KEY=VALUE"),
        (["demo", "--rows", "0"], "expected a positive number"),
    ],
)
def test_bad_usage(run, arguments, message):
    done = run(*arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_version(run):
    assert run("--version").stdout == f"firesteel {firesteel.__version__}\n"


def test_demo(run, tmp_path):
    done = run("demo", "--rows", "2000")
    assert (done.returncode, done.stderr) == (0, "")
    assert "valid_card  native" in done.stdout
    assert "label       python" in done.stdout
    assert done.stdout.endswith("Both give the same result.\n")
    assert not list(tmp_path.iterdir())
