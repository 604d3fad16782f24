"""The page in a real browser."""

import html.parser
import os
import select
import shutil
import socket
import subprocess

from support.profiles import profile, write_job

QUIET = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"  # noqa: E501


class Document(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def in_chromium(page, folder):
    chromium = shutil.which("chromium")
    assert chromium, "`scripts/setup --dev` installs Chromium"
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [chromium, *QUIET.split(), *as_root, f"--user-data-dir={folder}", "--dump-dom", page.as_uri()]
    return Document(subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout)


def test_markup_stays_text_and_nothing_is_fetched(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        name = f'</code><img src="http://127.0.0.1:{listener.getsockname()[1]}/" onerror="document.write(1)">'
        script = "<script>document.body.remove()</script>"
        job = f"""
            @F.udf
            def tagged(n):
                return {script!r} + str(n)
            spark.range(3).write.parquet('<svg onload="x">')
            rows = spark.read.parquet('<svg onload="x">').toDF({name!r})
            rows.select(tagged(rows[0]), F.lit({script!r})).collect()
        """
        path = write_job(tmp_path, job).rename(tmp_path / '"><video>.py')
        profile(tmp_path, path)
        document = in_chromium(tmp_path / "out.html", tmp_path / "browser")
        assert select.select([listener], [], [], 0)[0] == []

    assert document.tags.isdisjoint({"img", "script", "svg", "video"})
    assert document.attributes.isdisjoint({"src", "onerror", "onload"})
    for text in (f"tagged({name})", f"return {script!r} + str(n)", '<svg onload="x">]', '"><video>.py:9'):
        assert text in document.text
