"""`firesteel serve` with PySpark's stock client, in a process of its own, where Firesteel has not patched it."""

import contextlib
import inspect
import os
import re
import signal
import subprocess
import sys
import uuid

import grpc
import pyarrow as pa
import pytest
from pyspark.sql.connect import proto

from support.apache import environment
from support.profiles import COMMAND, firesteel

PRELUDE = """
import sys, pytest
from pyspark.sql import SparkSession
connect = lambda url=sys.argv[1]: SparkSession.builder.remote(url).create()
"""


@contextlib.contextmanager
def serving(folder, *options, **variables):
    command = [*COMMAND, "serve", "--port", "0", *options]
    with subprocess.Popen(
        command, cwd=folder, env=environment(**variables), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as url:
        yield url


def in_client(url, folder, *checks, **variables):
    """Each check is a function of `connect`, which opens a session."""
    program = PRELUDE + "".join(f"{inspect.getsource(check)}\n{check.__name__}(connect)\n" for check in checks)
    (folder / "client.py").write_text(program)
    command = [sys.executable, "client.py", url]
    done = subprocess.run(
        command, cwd=folder, env=environment(**variables), capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr[-4000:]


def eight_clients_get_their_own_answers(connect):
    from concurrent.futures import ThreadPoolExecutor

    from pyspark.sql import functions as F

    sessions = [connect() for _ in range(8)]
    for number, spark in enumerate(sessions):
        spark.conf.set("mine", number)
        spark.range(1000 * (number + 1)).createOrReplaceTempView("numbers")
        spark.udf.register("shift", lambda n, by=number: n + by, "long")
    sessions[0].range(5).createGlobalTempView("ours")

    def answer(spark):
        total = spark.table("numbers").select(F.sum(F.expr("shift(id)"))).first()[0]
        return spark.conf.get("mine"), total, spark.table("global_temp.ours").count()

    expected = [(str(n), sum(range(n, n + 1000 * (n + 1))), 5) for n in range(8)]
    assert list(ThreadPoolExecutor(8).map(answer, sessions)) == expected
    for spark in sessions:
        spark.stop()


def errors_have_sparks_classes(connect):
    from pyspark import errors
    from pyspark.sql import functions as F

    spark = connect()
    assert spark.version.startswith("4.3")
    with pytest.raises(errors.AnalysisException) as caught:
        spark.range(1).select("nope").collect()
    assert caught.value.getCondition() == "UNRESOLVED_COLUMN.WITH_SUGGESTION"
    with pytest.raises(errors.ArithmeticException, match="DIVIDE_BY_ZERO"):
        spark.sql("select 1 / id from range(1)").collect()
    with pytest.raises(errors.PythonException, match="é" * 9000):
        spark.range(1).select(F.udf(lambda n: {}["é" * 9000])("id")).collect()
    with pytest.raises(Exception, match="does not support Spark Connect's CloneSession"):
        spark.cloneSession()


def large_data_goes_both_ways(connect):
    import pyarrow as pa

    spark = connect()
    sent = pa.table({"n": range(400_000), "text": [f"row {n}" for n in range(400_000)]})
    assert spark.createDataFrame(sent).toArrow().equals(sent)
    assert spark.range(12_000_000).toArrow()["id"][-1].as_py() == 11_999_999


def a_query_can_be_interrupted(connect):
    import time
    from concurrent.futures import ThreadPoolExecutor

    spark, other = connect(), connect()
    query = ThreadPoolExecutor().submit(spark.range(10**15).selectExpr("max(hash(id))").collect)
    while not spark.interruptAll():
        assert other.interruptAll() == []
        time.sleep(0.05)
    assert query.exception(60).getCondition() == "OPERATION_CANCELED"
    assert spark.range(3).count() == 3


def artifacts_belong_to_their_session(connect):
    import importlib.util
    import pathlib
    import shutil

    from pyspark import SparkFiles
    from pyspark.sql import functions as F

    def read(name):
        return pathlib.Path(SparkFiles.get(name)).read_text()

    sessions = [connect(), connect()]
    for number, spark in enumerate(sessions):
        pathlib.Path("rules.py").write_text(f"NUMBER = {number}\n" + "#" * 100_000)
        pathlib.Path("note.txt").write_text(f"note {number}")
        spark.addArtifacts("rules.py", pyfile=True)
        spark.addArtifacts("note.txt", file=True)
        spark.addArtifacts(shutil.make_archive("packed", "zip", ".", "note.txt") + "#box", archive=True)
    tell = F.udf(lambda: f"{importlib.import_module('rules').NUMBER} {read('note.txt')} {read('box/note.txt')}")
    assert [spark.range(1).select(tell()).first()[0] for spark in sessions] == ["0 note 0 note 0", "1 note 1 note 1"]
    assert not connect().range(1).select(F.udf(lambda: bool(importlib.util.find_spec("rules")), "boolean")()).first()[0]


def test_the_stock_client(url, tmp_path):
    checks = [eight_clients_get_their_own_answers, errors_have_sparks_classes, large_data_goes_both_ways]
    in_client(url, tmp_path, *checks, a_query_can_be_interrupted, artifacts_belong_to_their_session)


@pytest.fixture
def stub(url):
    with grpc.insecure_channel(re.search(r"//([^/]+)", url)[1]) as channel:
        yield proto.SparkConnectServiceStub(channel)


def bearer(url):
    return [("authorization", "Bearer " + url.partition(";token=")[2])]


def counting(rows):
    request = proto.ExecutePlanRequest(session_id=str(uuid.uuid4()), operation_id=str(uuid.uuid4()))
    request.plan.root.range.end, request.plan.root.range.step = rows, 1
    request.request_options.add().reattach_options.reattachable = True
    return request


@pytest.mark.parametrize("metadata", [[], [("authorization", "Bearer wrong")], [("authorization", "Bearer ")]])
def test_a_wrong_token_gets_nothing(url, stub, metadata):
    assert re.fullmatch(r"sc://localhost:\d+/;token=[\w-]{43}", url)
    for method in proto.base_pb2.DESCRIPTOR.services_by_name["SparkConnectService"].methods:
        request = getattr(proto, method.input_type.name)(session_id=str(uuid.uuid4()))
        call = getattr(stub, method.name)
        with pytest.raises(grpc.RpcError) as caught:
            list(call(iter([request]) if method.client_streaming else request, metadata=metadata))
        assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_client_that_lost_its_connection_gets_each_row_once(url, stub):
    request = counting(3_000_000)
    ids = {"session_id": request.session_id, "operation_id": request.operation_id}
    stream, responses = stub.ExecutePlan(request, metadata=bearer(url)), []
    while not (responses and responses[-1].HasField("result_complete")):
        responses.append(next(stream))
        if len(responses) % 5 == 0:
            stream.cancel()
            again = proto.ReattachExecuteRequest(**ids, last_response_id=responses[-1].response_id)
            stream = stub.ReattachExecute(again, metadata=bearer(url))
    tables = [pa.ipc.open_stream(response.arrow_batch.data).read_all() for response in responses[:-1]]
    assert pa.concat_tables(tables)["id"].to_numpy().tolist() == list(range(3_000_000))

    # Were it unknown, the client would run it again.
    stub.ReleaseExecute(proto.ReleaseExecuteRequest(**ids, release_all={}), metadata=bearer(url))
    with pytest.raises(grpc.RpcError, match="OPERATION_ABANDONED"):
        list(stub.ReattachExecute(proto.ReattachExecuteRequest(**ids), metadata=bearer(url)))


@pytest.mark.parametrize(
    "name",
    ["files/../out", "archives/a.zip#..", "/files/a", "files/", "archives/a.zip#../out", "pyfiles/..", "cache/../out"],
)
def test_an_artifact_stays_in_its_folder(url, stub, name):
    request = proto.AddArtifactsRequest(session_id=str(uuid.uuid4()))
    request.batch.artifacts.add(name=name)
    with pytest.raises(grpc.RpcError, match=r"not the name of a file|does not support"):
        stub.AddArtifacts(iter([request]), metadata=bearer(url))


def test_a_udf_of_another_python_is_refused(url, stub):
    request = proto.ExecutePlanRequest(session_id=str(uuid.uuid4()))
    function = request.plan.command.register_function.python_udf
    function.python_ver, function.eval_type = "2.7", 100
    function.output_type.string.SetInParent()
    with pytest.raises(grpc.RpcError, match="PYTHON_VERSION_MISMATCH"):
        list(stub.ExecutePlan(request, metadata=bearer(url)))


@pytest.mark.parametrize(
    "options", ["--host 0.0.0.0", "--host 0.0.0.0 --no-token --tls-cert c --tls-key k", "--tls-cert c"]
)
def test_another_address_needs_tls_and_a_token(tmp_path, options):
    done = firesteel(tmp_path, "serve", *options.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert "--tls-key" in done.stderr


def test_a_port_that_is_taken(url, tmp_path):
    done = firesteel(tmp_path, "serve", "--port", re.search(r":(\d+)", url)[1])
    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot listen" in done.stderr


def it_counts(connect):
    assert connect().range(3).count() == 3


def test_tls_with_a_chosen_token(tmp_path):
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(f"{making} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    token = {"SPARK_CONNECT_AUTHENTICATE_TOKEN": os.urandom(8).hex()}
    with serving(tmp_path, "--tls-cert", "cert.pem", "--tls-key", "key.pem", **token) as url:
        assert re.fullmatch(r"sc://localhost:\d+/;use_ssl=true", url)
        in_client(url, tmp_path, it_counts, GRPC_DEFAULT_SSL_ROOTS_FILE_PATH=str(tmp_path / "cert.pem"), **token)
