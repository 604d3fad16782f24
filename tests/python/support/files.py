"""Small files for the tests of readers and writers."""

import gzip
import re
from pathlib import Path


def save(t, content, name="file"):
    """Puts text or bytes in the test's folder, and gives that folder."""
    path = Path(t.path, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes(data)
    return t.path


def save_all(t, files):
    for name, content in files.items():
        save(t, content, name)
    return t.path


def read(t, form, content, schema=None, name="file", **options):
    return t.spark.read.load(save(t, content, name), form, schema, **options)


def listed(t):
    """The path and bytes of each file in the test's folder, without the random part of its name."""
    files = []
    for path in Path(t.path).rglob("[!.]*"):
        if path.is_file():
            name = re.sub(r"-[0-9a-f-]{36}[.-]", "-", str(path.relative_to(t.path)))
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            files.append((name, data.decode(errors="backslashreplace")))
    return sorted(files)


def written(t, frame, form, **options):
    frame.coalesce(1).write.save(t.path, form, **options)
    return listed(t)
