"""The files that a program gives to its tasks, which find them through SparkFiles."""

import filecmp
import importlib
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from urllib.parse import unquote, urlsplit

from firesteel.client.errors import IllegalArgumentException, JobFailure

_PACKAGES = (".zip", ".egg", ".jar")


class AddedFiles:
    def __init__(self, root: str, read_from_store: Callable[[str], Iterable[bytes]]) -> None:
        os.mkdir(root)
        self._read_from_store = read_from_store
        self._fetched: dict[str, str] = {}
        self.root = root
        self.files: list[str] = []
        self.archives: list[str] = []
        self._search_path: list[str] = []

    def add_file(self, path: str, recursive: bool) -> str:
        """Gives the copy."""
        source, listed = self._find(path)
        copy = os.path.join(self.root, os.path.basename(source))
        if os.path.isdir(source) and not recursive:
            raise JobFailure(f"Added file file:{source} is a directory and recursive is not turned on.", "")
        if listed in self.files:
            return copy
        if not os.path.exists(copy):
            (shutil.copytree if os.path.isdir(source) else shutil.copy)(source, copy)
        elif not filecmp.cmp(source, copy, shallow=False):
            text = f"requirement failed: File {os.path.basename(source)} was already registered with a different path"
            raise IllegalArgumentException(text, "")
        self.files.append(listed)
        self._search(self.root)
        return copy

    def add_python_file(self, path: str) -> None:
        copy = self.add_file(path, recursive=False)
        if copy.lower().endswith(_PACKAGES):
            self._search(copy)

    def add_archive(self, path: str) -> None:
        path, _, name = os.fspath(path).partition("#")
        source, listed = self._find(path)
        listed += f"#{name}" if name else ""
        if listed in self.archives:
            return
        folder = os.path.join(self.root, os.path.basename(name or source))
        if zipfile.is_zipfile(source):
            shutil.unpack_archive(source, folder, "zip")
        elif tarfile.is_tarfile(source):
            shutil.unpack_archive(source, folder, "tar", filter="tar")
        else:
            shutil.copy(source, folder)
        self.archives.append(listed)
        self._search(self.root)

    def close(self) -> None:
        sys.path[:] = [entry for entry in sys.path if entry not in self._search_path]

    def _search(self, entry: str) -> None:
        """Workers take over sys.path."""
        if entry not in self._search_path:
            self._search_path.append(entry)
            sys.path.insert(1, entry)
        importlib.invalidate_caches()

    def _find(self, path: str) -> tuple[str, str]:
        """Where the file lies on this machine, and its URL."""
        path = os.fspath(path)
        url = urlsplit(path)
        if url.scheme not in ("", "file", "local"):
            if path not in self._fetched:
                self._fetched[path] = self._fetch(path)
            return self._fetched[path], path
        source = os.path.abspath(unquote(url.path) if url.scheme else path)
        if not os.path.exists(source):
            raise JobFailure(f"java.io.FileNotFoundException: File file:{source} does not exist", "")
        return source, f"file:{source}"

    def _fetch(self, path: str) -> str:
        import urllib.request

        url = urlsplit(path)
        target = os.path.join(tempfile.mkdtemp(dir=os.path.dirname(self.root)), os.path.basename(unquote(url.path)))
        if url.scheme in ("http", "https", "ftp"):
            return urllib.request.urlretrieve(path, target)[0]
        with open(target, "wb") as file:
            file.writelines(self._read_from_store(path))
        return target
