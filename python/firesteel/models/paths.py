"""The functions of os.path that only look at text."""

from typing import Any

from firesteel.models import model, native


def _text(path: Any) -> str:
    if not isinstance(path, str):
        native.exit()
    return str(path)


@model("posixpath.basename")
def basename(p: Any) -> str:
    return _text(p).rpartition("/")[2]


@model("posixpath.dirname")
def dirname(p: Any) -> str:
    folder = _text(p)[: p.rfind("/") + 1]
    return folder.rstrip("/") or folder


@model("posixpath.split")
def split(p: Any) -> tuple[str, str]:
    return dirname(p), basename(p)


@model("posixpath.splitext")
def splitext(p: Any) -> tuple[str, str]:
    _, dot, suffix = basename(p).lstrip(".").rpartition(".")
    extension = dot + suffix if dot else ""
    return p.removesuffix(extension), extension


@model("posixpath.join")
def join(a: Any, *p: Any) -> str:
    path = _text(a)
    for part in p:
        if _text(part).startswith("/"):
            path = ""
        path += part if path == "" or path.endswith("/") else "/" + part
    return path
