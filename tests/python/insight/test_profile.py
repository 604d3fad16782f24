import os
import re
import subprocess

import pytest

from support.profiles import COMMAND, EXAMPLES, firesteel, found_faults, marked_faults, operators, profile, write_job


def test_the_slow_example_gets_each_piece_of_advice_and_the_tuned_one_none(tmp_path):
    assert firesteel(tmp_path, "run", EXAMPLES / "make_data.py", "data", 600_000).returncode == 0
    slow = profile(tmp_path, EXAMPLES / "slow_job.py", "data")
    assert found_faults(slow) == marked_faults(EXAMPLES / "slow_job.py")
    seconds = [advice["seconds"] for advice in slow["advice"]]
    assert seconds == sorted(seconds, reverse=True)

    tuned = profile(tmp_path, EXAMPLES / "tuned_job.py", "data")
    assert tuned["advice"] == []
    assert "No advice" in tuned["stdout"]
    assert tuned["seconds"] < slow["seconds"]
    customers = [line for line in tuned["stdout"].splitlines() if line.startswith("customers")]
    assert customers[0] in slow["stdout"].splitlines()


def test_the_figures_are_those_of_what_ran(tmp_path):
    job = """
        import textwrap, time
        numbers = spark.range(600_000).selectExpr("id", "id % 4 as part", "id * 7 % 1000 as k")
        numbers.write.partitionBy("part").parquet("numbers")
        numbers = spark.read.parquet("numbers")
        keys, rare = spark.range(500).toDF("k"), spark.range(0, 1000, 100).toDF("j")
        joined = numbers.filter("part = 0").join(keys, "k")
        joined.join(rare, F.col("k") == F.col("j")).groupBy("j").count().collect()
        cube = F.udf(lambda n: n ** 3 % 10, "long")
        spark.range(2_097_100, 2_097_200).select(cube("id")).collect()
        def slow(n):
            return time.sleep(0.01)
        def quick(n):
            return textwrap.fill(str(n))
        spark.range(40).select(F.udf(slow)("id"), F.udf(quick)("id")).collect()
        spark.sparkContext.parallelize(range(4)).map(lambda n: time.sleep(0.05)).count()
    """
    result = profile(tmp_path, write_job(tmp_path, job))
    actions = {action["place"]["line"]: action for action in result["actions"]}
    assert actions[6]["name"] == "parquet"
    assert (actions[18]["name"], actions[18]["operators"]) == ("count", [])

    query = actions[10]
    [scan] = operators(query, "scan")
    stored = {path.parent.name: path.stat().st_size for path in (tmp_path / "numbers").glob("*/*.parquet")}
    assert (scan["place"]["line"], scan["scan"]["stored_rows"]) == (7, 150_000)
    assert 0 < query["bytes_read"] <= stored["part=0"]
    assert query["bytes_read"] + query["bytes_skipped"] == sum(stored.values())
    matches = sum(n * 7 % 1000 in range(0, 500, 100) for n in range(0, 600_000, 4))
    joins = operators(query, "join")
    assert [join["place"]["line"] for join in joins] == [10, 9]
    assert min(join["rows"] for join in joins) == matches  # Which comes last is DuckDB's choice.
    assert [each["rows"] for each in operators(query, "aggregate")] == [5]

    udfs = {udf["name"]: udf for udf in result["udfs"]}
    kernel = udfs["<lambda>"]
    overflows = sum(n**3 >= 2**63 for n in range(2_097_100, 2_097_200))
    assert (kernel["tier"], kernel["rows"], kernel["exit_rows"], kernel["place"]["line"]) == (
        "native",
        100,
        overflows,
        11,
    )
    assert kernel["compile_seconds"] > 0
    assert udfs["slow"]["source"] == "def slow(n):\n    return time.sleep(0.01)\n"
    assert udfs["slow"]["seconds"] > max(0.35, 3 * udfs["quick"]["seconds"])


def test_other_faults_and_what_only_looks_like_them(tmp_path):
    job = """
        import textwrap
        spark.range(300_000).selectExpr("id", "id % 100 as k", "string(id) as s").write.parquet("t")
        t = spark.read.parquet("t")
        t.repartition(8).groupBy("k").count().collect()  # fault: needless-repartition
        t.repartition(8, "k").groupBy("k").count().collect()
        t.orderBy("s").groupBy("k").agg(F.first("id")).collect()
        t.filter("substring(s, 1, 3) = '123'").agg(F.sum("k")).collect()  # fault: unpushed-filter
        t.withColumn("next", t.id + 1).filter("next = 5").collect()  # fault: unpushed-filter
        t.filter("id % 1000 = 0 and length(s) > 3").collect()
        t.filter("upper(s) = s").show(1)
        is_seven = F.udf(lambda s: textwrap.dedent(s) == "7", "boolean")  # fault: python-udf
        t.filter(is_seven("s")).count()  # fault: unpushed-filter
        t.filter("id < 5 and upper(s) = 'A'").collect()
        t.join(spark.range(100).toDF("k"), "k").agg(F.max("s")).collect()
        t.select(F.rank().over(Window.partitionBy("k").orderBy("id")).alias("r")).agg(F.max("r")).collect()
        t.groupBy("k").count().select(F.rank().over(Window.orderBy("count"))).collect()
        t.limit(10).select(F.udf(textwrap.dedent)("s")).collect()
        t.select("id").toPandas()  # fault: large-collect
        big = F.udf(lambda n: (n + 2 ** 62) * 4 % 7 if n % 2 else 0, "long")  # fault: exit-rows
        t.agg(F.sum(big("id"))).collect()
    """
    path = write_job(tmp_path, job)
    assert found_faults(profile(tmp_path, path)) == marked_faults(path)


def test_a_job_that_fails_keeps_its_exit_code_and_gets_a_profile(tmp_path):
    job = """
        import os, sys
        os.mkdir("elsewhere")
        os.chdir("elsewhere")
        try:
            spark.range(3).selectExpr("1 div (id - 1)").collect()
        except Exception:
            sys.exit(7)
    """
    write_job(tmp_path, job)
    done = firesteel(tmp_path, "profile", "job.py", "--json")  # That is the job's argument.
    assert done.returncode == 7
    assert "\x1b" not in done.stdout
    assert sorted(os.listdir(tmp_path)) == ["elsewhere", "job.profile.html", "job.py"]
    assert ">failed<" in (tmp_path / "job.profile.html").read_text()


@pytest.mark.parametrize("ending", ["sys.stdout.close()", "sys.stdout = io.StringIO()"])
def test_the_profile_waits_for_threads_and_does_not_need_the_jobs_stdout(tmp_path, ending):
    job = f"""
        import io, sys, threading, time
        threading.Thread(target=lambda: time.sleep(0.2) or spark.range(5).collect()).start()
        print("first")
        sys.stdout.flush()
        {ending}
        sys.exit(3)
    """
    result = profile(tmp_path, write_job(tmp_path, job), exit_code=3)
    assert "collect" in [action["name"] for action in result["actions"]]
    assert result["stdout"].startswith("first\n\nProfile")


def test_secrets_in_other_shapes_are_redacted(tmp_path):
    job = '''
        spark.conf.set("my.secret", "hidden-1")
        spark.conf.set("my.secret", "hidden-1, and hidden-2")
        spark.conf.set("my.secret", "another")
        spark.sql("SET my.password = hidden-3")
        @F.udf
        def sign(text):
            api_token = (
                "hidden-4")
            secret = """
            hidden-5"""
            headers = {}.get("password",
                "hidden-6")
            for token in str(text).split(", "):
                return "shown"
        literals = "hidden-1", "hidden-1, and hidden-2", "hidden-3", "s3a://b/?page=shown&access_token=hidden-7"
        spark.range(3).select(sign("id"), *map(F.lit, literals)).collect()
    '''
    result = profile(tmp_path, write_job(tmp_path, job), "--conf=my.token=hidden-8=x")
    assert re.findall(r"hidden-\d", str(result) + (tmp_path / "out.html").read_text()) == []
    assert result["udfs"][0]["source"].endswith('split(", "):\n        return "shown"\n')
    assert "?page=shown&" in str(result)


def test_secrets_are_redacted(tmp_path):
    job = """
        spark.conf.set("fs.s3a.secret.key", "wJalrXUtnFEMI")
        @F.udf
        def sign(n):
            password = "correct horse"
            return password + str(n)
        spark.range(3).select(sign("id"), F.lit("wJalrXUtnFEMI"), F.lit("pin-1234"), F.lit("s3a://me:opensesame@b")).count()
        spark.range(3).select(sign("id"), F.lit("wJalrXUtnFEMI"), F.lit("pin-1234")).collect()
    """
    options = ["--conf", "spark.db.password=tr0ub4dor", "--conf", r"spark.redaction.string.regex=pin-\d+"]
    result = profile(tmp_path, *options, write_job(tmp_path, job), "--api-token", "ghp_0123456")
    written = str(result) + (tmp_path / "out.html").read_text()
    secrets = ["wJalrXUtnFEMI", "correct horse", "pin-1234", "opensesame", "tr0ub4dor", "ghp_0123456"]
    assert [secret for secret in secrets if secret in written] == []
    assert result["settings"]["fs.s3a.secret.key"] == "*********(redacted)"
    assert "return password + str(n)" in result["udfs"][0]["source"]


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ([], 2, "profile needs a script"),
        (["--json"], 2, "profile needs a script"),
        (["missing.py"], 2, "can't open file"),
        (["-o", "job.py", "job.py"], 2, "must end in .html"),
        (["--json=job.py", "job.py"], 2, "must end in .json"),
        (["-o", "no/folder.html", "job.py"], 1, "cannot write"),
        (["--conf", "nothing", "job.py"], 2, "KEY=VALUE"),
        (["--deploy-mode", "cluster", "job.py"], 2, "profile its event log"),
        (["--event-log", "job.py"], 1, "as Spark's event log"),
        (["."], 1, "is no event log"),
    ],
)
def test_a_wrong_command_runs_nothing(tmp_path, arguments, exit_code, message):
    (tmp_path / "job.py").write_text("print('ran')\n")
    done = firesteel(tmp_path, "profile", *arguments)
    assert (done.returncode, done.stdout, os.listdir(tmp_path)) == (exit_code, "", ["job.py"])
    assert message in done.stderr


@pytest.mark.parametrize("command", [[], ["run"], ["profile"], ["submit"], ["pack"], ["serve"], ["demo"]])
def test_each_help_has_examples(command):
    text = subprocess.run([*COMMAND, *command, "--help"], capture_output=True, text=True, check=True).stdout
    assert " ".join(["examples:\n  firesteel", *command]) in text
