"""Object stores, by way of pyarrow. The engine imports this at its first request, and calls it from many threads."""

import atexit
import os
import re
import threading
from collections.abc import Mapping
from typing import Any

import pyarrow.fs

from firesteel.loader import native
from firesteel.stores import azure, gcs, s3
from firesteel.stores.settings import Refused

__all__ = ["Refused", "describe", "locate"]

# This runs before pyarrow shuts its clients down.
atexit.register(native.end_store_requests)

_Entry = tuple[str, bool, int, int]  # URL, whether it is a folder, size, time of change

_STORES = {"s3": s3, "s3a": s3, "s3n": s3, "gs": gcs, "abfs": azure, "abfss": azure, "wasb": azure, "wasbs": azure}
_VARIABLES = ("AWS_", "GOOGLE_", "AZURE_")
_SECRET_NAME = re.compile(r"secret|password|token|access[._]?key|account[._]key|\.sas\.", re.IGNORECASE)
_PART_SIZE = 64 << 20

_connecting = threading.Lock()
_clients: dict[str, tuple[object, Any]] = {}  # by bucket, with all that it was made from


def _environment() -> dict[str, str]:
    return {name: os.environ.get(name, "") for name in list(os.environ) if name.startswith(_VARIABLES)}


def locate(url: str, settings: Mapping[str, str]) -> "Location":
    scheme, _, rest = url.partition("://")
    authority = rest.partition("/")[0]
    root = f"{scheme}://{authority}"
    made_from = (settings, _environment())
    with _connecting:
        if root not in _clients or _clients[root][0] != made_from:
            _clients[root] = (made_from, _STORES[scheme].connect(scheme, authority, settings))
        client = _clients[root][1]
    return Location(client, root, authority.partition("@")[0], url, _STORES[scheme].LARGEST_COPY)


def describe(failure: BaseException, settings: Mapping[str, str]) -> str:
    """The failure's message, without any secret that a client or a server has put in it."""
    text = "No such file" if isinstance(failure, FileNotFoundError) else str(failure) or type(failure).__name__
    secrets = [value.strip() for name, value in {**settings, **_environment()}.items() if _SECRET_NAME.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if secret:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "(redacted)", text)
    return re.sub(r"(?i)\b(sig|signature)=[^&\s]+", r"\1=(redacted)", text)


class Upload:
    """Sends its parts in the background, but lets only so many wait in memory."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._unconfirmed = 0

    def write(self, data: bytes) -> None:
        self._stream.write(data)
        self._unconfirmed += len(data)
        if self._unconfirmed >= _PART_SIZE:
            self._stream.flush()
            self._unconfirmed = 0

    def close(self) -> None:
        self._stream.close()


class Location:
    """An object or a folder."""

    def __init__(self, client: Any, root: str, bucket: str, url: str, largest_copy: int) -> None:
        self._client = client
        self._root = root
        self._bucket = bucket
        self._path = self._path_of(url)
        self._largest_copy = largest_copy

    def _path_of(self, url: str) -> str:
        return self._bucket + url.removeprefix(self._root)

    def _entry(self, info: Any) -> _Entry:
        url = self._root + info.path.removeprefix(self._bucket).rstrip("/")
        return url, not info.is_file, info.size or 0, (info.mtime_ns or 0) // 10**9

    def info(self) -> _Entry | None:
        info = self._client.get_file_info(self._path)
        return None if info.type == pyarrow.fs.FileType.NotFound else self._entry(info)

    def entries(self, recursive: bool) -> list[_Entry]:
        selector = pyarrow.fs.FileSelector(self._path, allow_not_found=True, recursive=recursive)
        return [self._entry(info) for info in self._client.get_file_info(selector) if info.path != self._path]

    def open(self) -> tuple[Any, int, str]:
        """The file, its size and its version."""
        file = self._client.open_input_file(self._path)
        metadata = {name.lower(): value for name, value in file.metadata().items()}
        return file, file.size(), repr([metadata.get(name) for name in ("etag", "generation", "last-modified")])

    def create(self) -> Upload:
        return Upload(self._client.open_output_stream(self._path, compression=None))

    def put(self, data: bytes) -> None:
        upload = self.create()
        upload.write(data)
        upload.close()

    def make_folder(self) -> None:
        if self._path != self._bucket:
            self._client.create_dir(self._path)

    def move(self, url: str, size: int) -> None:
        """To another URL in the same bucket."""
        if not url.startswith(self._root + "/"):
            raise Refused("moving files from one bucket to another")
        if size <= self._largest_copy:
            self._client.copy_file(self._path, self._path_of(url))
        else:
            self._copy_by_reading(self._path_of(url), size)
        self.remove(is_folder=False)

    def _copy_by_reading(self, path: str, size: int) -> None:
        source = self._client.open_input_file(self._path)
        upload = Upload(self._client.open_output_stream(path, compression=None))
        try:
            for offset in range(0, size, _PART_SIZE):
                upload.write(source.read_at(_PART_SIZE, offset))
        finally:
            upload.close()

    def remove(self, is_folder: bool) -> None:
        try:
            if not is_folder:
                self._client.delete_file(self._path)
            elif self._path == self._bucket:
                self._client.delete_dir_contents(self._path)
            else:
                self._client.delete_dir(self._path)
        except OSError:
            # The stores have no common way to say that it was gone already.
            if self.info() is not None:
                raise
