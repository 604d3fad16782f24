import contextlib
import os
import pty
import re
import subprocess
import sys
import time
import types

from pyspark.sql import functions as F

from support.apache import environment
from support.profiles import COMMAND, write_job


def test_only_a_long_query_on_a_terminal_shows_progress(tmp_path):
    job = """
        import sys, time
        spark.range(3).count()
        print("quick", file=sys.stderr)
        spark.range(0, 2, 1, 2).select(F.udf(lambda n: time.sleep(2.6 * n))("id")).collect()
        print("slow", file=sys.stderr)
    """
    command = [*COMMAND, "run", write_job(tmp_path, job)]
    screen, terminal = pty.openpty()
    variables = environment(TERM="xterm", NO_COLOR="1")
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=variables) as shown,
        subprocess.Popen(command, stderr=subprocess.PIPE, env=variables) as piped,
    ):
        os.close(terminal)
        text = b""
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while b"slow" not in text:
                text += reader.read(4096)
        assert (shown.stdout.read(), piped.stderr.read()) == (b"", b"quick\nslow\n")
    assert re.fullmatch(rb"quick\r\n(\r\[[=> ]+\] [^\r]*\d s\x1b\[K\r)+\r\x1b\[K\rslow\s*", text), text
    assert re.search(rb" \d+%", text)


def test_a_notebook_gets_one_output_that_is_updated_and_emptied(spark, monkeypatch):
    shown = []

    def display(content, raw, display_id):
        shown.append(content["text/html"])
        return types.SimpleNamespace(update=lambda content, raw: shown.append(content["text/html"]))

    shell = types.SimpleNamespace(kernel=object())
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    monkeypatch.setattr("firesteel.client.progress._QUIET_SECONDS", 0.1)
    spark.range(1).select(F.udf(lambda n: time.sleep(0.5))("id")).collect()
    assert shown[0].startswith("<progress")
    assert shown[-1] == ""
