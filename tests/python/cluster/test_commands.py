"""What `firesteel submit` and `firesteel pack` do before any JVM starts."""

import sys

import pytest

import firesteel
from firesteel.cli import main
from firesteel.cluster import DEFAULT_ARCHIVE, ClusterError, plugin
from firesteel.cluster.submit import CommandLine, with_plugin


@pytest.fixture(autouse=True)
def clean_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("PYSPARK_PYTHON", "PYSPARK_DRIVER_PYTHON", "SPARK_CONF_DIR", "MASTER", "SPARK_REMOTE", "DEPLOY_MODE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def submitted(tmp_path):
    return lambda text: with_plugin(CommandLine.parse(text.split()), tmp_path)


@pytest.mark.parametrize(
    "options",
    ["--jars a.jar,b.jar", "--jars=a.jar,b.jar", "-c spark.jars=a.jar,b.jar", "--properties-file my.conf", ""],
)
def test_the_users_jars_are_kept(submitted, tmp_path, options):
    (tmp_path / "my.conf").write_text("# jars\nspark.jars = a.jar,\\\n   b.jar\n")
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/spark-defaults.conf").write_text(f"spark.jars {'other.jar' if options else 'a.jar,b.jar'}")
    line = submitted(f"--verbose {options} job.py --jars x")
    assert line.values("--jars") == [f"a.jar,b.jar,{plugin.jar().as_uri()}"]
    assert line.job == ["job.py", "--jars", "x"]


def test_settings_leave_jars_and_extensions_to_the_user():
    assert (
        firesteel.spark_conf().keys().isdisjoint({"spark.jars", "spark.sql.extensions", "spark.driver.extraClassPath"})
    )


def test_another_version_of_spark_gets_a_warning_and_no_plugin(submitted, tmp_path, monkeypatch, capsys):
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars/spark-core_2.12-3.5.6.jar").touch()
    assert submitted("job.py").values("--jars") == []
    assert capsys.readouterr().err.count("the plugin is for Apache Spark 4.3, and this is 3.5.6") == 1
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    assert firesteel.spark_conf() == {}


def test_a_packed_environment_goes_to_a_cluster(submitted, tmp_path):
    (tmp_path / DEFAULT_ARCHIVE).touch()
    line = submitted("--master yarn --archives data.zip#data job.py")
    assert line.values("--archives") == [f"data.zip#data,{(tmp_path / DEFAULT_ARCHIVE).as_uri()}#environment"]
    assert line.values("--conf") == [
        "spark.pyspark.python=./environment/bin/python",
        f"spark.pyspark.driver.python={sys.executable}",
    ]
    line = submitted("--master yarn --deploy-mode cluster job.py")
    assert line.values("--conf") == ["spark.pyspark.python=./environment/bin/python"]


def test_a_connect_server_gets_the_packed_python(submitted):
    line = submitted("--master yarn --environment hdfs:///env.tar.gz --class SparkConnectServer")
    assert line.values("--archives") == ["hdfs:///env.tar.gz#environment"]
    assert "spark.sql.execution.pyspark.python=./environment/bin/python" in line.values("--conf")


def test_a_client_of_a_remote_server_is_left_alone(submitted, capsys):
    assert submitted("--remote sc://127.0.0.1 job.py").words() == ["--remote", "sc://127.0.0.1", "job.py"]
    assert "its own plugin" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--master local[2]",
        f"--remote local --environment {DEFAULT_ARCHIVE}",
        "--master yarn --conf spark.pyspark.python=/opt/python",
    ],
)
def test_an_environment_that_is_not_needed_stays_here(submitted, tmp_path, options):
    (tmp_path / DEFAULT_ARCHIVE).touch()
    assert submitted(f"{options} job.py").values("--archives") == []


@pytest.mark.parametrize(
    ("text", "message"), [("--environment no.tar.gz job.py", "pack"), ("--master", "needs a value")]
)
def test_mistakes_are_named(submitted, text, message):
    with pytest.raises(ClusterError, match=message):
        submitted(text)


def test_submit_without_java_says_so(monkeypatch, capsys, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["submit", "job.py"]) == 1
    assert "needs Java 17" in capsys.readouterr().err


def test_a_failed_pack_keeps_the_old_archive(monkeypatch, capsys, tmp_path):
    (tmp_path / DEFAULT_ARCHIVE).write_text("old")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert main(["pack"]) == 1
    assert "neither a venv nor a conda environment" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
