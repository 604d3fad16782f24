"""What a client uploads: files for its UDFs, and pieces of local data."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from pyspark.sql.connect import proto

from firesteel.client.added_files import AddedFiles
from firesteel.client.errors import IllegalArgumentException, unsupported
from firesteel.client.patching import refused_method
from firesteel.loader import native

_Chunk = proto.AddArtifactsRequest.ArtifactChunk


class _SessionFiles(AddedFiles):
    def __init__(self, root: str, workers: native.Workers) -> None:
        super().__init__(root, refused_method("an artifact in an object store"))
        self._workers = workers

    def _search(self, entry: str) -> None:
        """The process's own sys.path would show it to every session."""
        if entry not in self._search_path:
            self._search_path.append(entry)
            self._workers.search_first(entry)


class Artifacts:
    def __init__(self, folder: str, workers: native.Workers, service: native.Service) -> None:
        self.files = _SessionFiles(os.path.join(folder, "files"), workers)
        self._folder = folder
        self._service = service
        self._blobs: set[str] = set()

    def has(self, name: str) -> bool:
        return name in self._blobs

    def receive(self, requests: Iterator[proto.AddArtifactsRequest]) -> Iterator[str]:
        """Gives the name of each artifact as it is added."""
        for request in requests:
            if request.HasField("batch"):
                uploads = [(each.name, iter([each.data])) for each in request.batch.artifacts]
            elif request.HasField("begin_chunk"):
                uploads = [(request.begin_chunk.name, _chunks(request.begin_chunk, requests))]
            else:
                raise _invalid("a chunk belongs to no artifact")
            for name, chunks in uploads:
                self._add(name, map(_checked, chunks))
                yield name

    def _add(self, name: str, pieces: Iterator[bytes]) -> None:
        kind, _, file_name = name.partition("/")
        if kind not in ("cache", "pyfiles", "files", "archives"):
            raise unsupported(f"artifacts of the kind {kind!r}")
        if "/" in file_name or {"", ".", ".."} & set(file_name.split("#")):
            raise _invalid(f"{file_name!r} is not the name of a file")
        if kind == "cache":
            self._service.add_blob(file_name, b"".join(pieces))
            self._blobs.add(name)
            return
        stored_name, mark, folder_name = file_name.partition("#") if kind == "archives" else (file_name, "", "")
        with tempfile.TemporaryDirectory(dir=self._folder) as staging:
            path = Path(staging, stored_name)
            with path.open("wb") as file:
                file.writelines(pieces)
            if kind == "archives":
                self.files.add_archive(path.as_uri() + mark + folder_name)
            elif kind == "pyfiles":
                self.files.add_python_file(path.as_uri())
            else:
                self.files.add_file(path.as_uri(), recursive=False)


def _invalid(fault: str) -> IllegalArgumentException:
    return IllegalArgumentException(f"The upload is invalid: {fault}.", "")


def _chunks(
    begin: proto.AddArtifactsRequest.BeginChunkedArtifact, rest: Iterator[proto.AddArtifactsRequest]
) -> Iterator[_Chunk]:
    yield begin.initial_chunk
    for _ in range(begin.num_chunks - 1):
        request = next(rest, None)
        if request is None or not request.HasField("chunk"):
            raise _invalid(f"a part of {begin.name} is missing")
        yield request.chunk


def _checked(chunk: _Chunk) -> bytes:
    if zlib.crc32(chunk.data) != chunk.crc:
        raise _invalid("a checksum is wrong")
    return chunk.data
