"""RDDs of files, against Spark's answers."""

import gzip
import os
import random
from pathlib import Path

import pytest

TEXTS = {
    "plain": b"one\ntwo\n\nfour\nfive five five\nsix",
    "endings": b"a\r\nb\rc\n\r\nd\r\n",
    "on_borders": b"abc\n" * 6,
    "marked": b"\xef\xbb\xbfcaf\xc3\xa9\nbad \xff byte\n\xe2\x80\xa8 \x0b stay\n",
    "empty": b"",
}


@pytest.mark.parametrize("least", [None, 3, 6])
@pytest.mark.parametrize("name", TEXTS)
def test_splits(sc, expect, tmp_path, name, least):
    (tmp_path / "in").write_bytes(TEXTS[name])
    expect(lambda: sc.textFile(str(tmp_path / "in"), least).glom().collect())


def test_each_line_is_in_one_split(sc, tmp_path):
    draw = random.Random(1)
    lines = ["x" * draw.choice([0, 1, 9, 5000]) + str(number) for number in range(900)]
    (tmp_path / "in").write_text("\r\n".join(lines), newline="")
    for least in (1, 7, 101):
        assert sc.textFile(str(tmp_path / "in"), least).collect() == lines


@pytest.fixture
def folder(tmp_path):
    for name, text in {"a.txt": "1\n2\n", "b.txt": "3\n" * 9, "_hidden": "4", ".hidden": "5"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "c.gz").write_bytes(gzip.compress(b"6\n7\n", mtime=0))
    return tmp_path


def by_name(rdd):
    return sorted((path[:5], os.path.basename(path), data) for path, data in rdd.collect())


READS = {
    "pattern": lambda sc, folder: sc.textFile(f"{folder}/*.txt").glom().collect(),
    "list": lambda sc, folder: sc.textFile(f"{folder}/c.gz,file://{folder}/{{a,b}}.txt", 4).glom().collect(),
    "folder": lambda sc, folder: sorted(sc.textFile(str(folder)).collect()),
    "bytes": lambda sc, folder: sc.textFile(f"{folder}/a.txt", use_unicode=False).collect(),
    "whole": lambda sc, folder: by_name(sc.wholeTextFiles(str(folder))),
    "whole_partitions": lambda sc, folder: sc.wholeTextFiles(f"{folder}/*.txt", 8).getNumPartitions(),
    "binary": lambda sc, folder: by_name(sc.binaryFiles(f"{folder}/*.txt")),
    "records": lambda sc, folder: sc.binaryRecords(f"{folder}/b.txt", 6).collect(),
    "zipped": lambda sc, folder: (rdd := sc.textFile(f"{folder}/b.txt")).zip(rdd).take(2),
}


@pytest.mark.parametrize("name", READS)
def test_reading(sc, expect, folder, name):
    expect(lambda: READS[name](sc, folder))


def test_other_ends_of_records(sc, expect, tmp_path):
    (tmp_path / "in").write_text("a\nb\n\nc\n\nd\ne\n")
    hadoop = sc._jsc.hadoopConfiguration()
    hadoop.set("textinputformat.record.delimiter", "\n\n")
    rdd = sc.textFile(str(tmp_path / "in"), 1)
    expect(rdd.collect)
    hadoop.unset("textinputformat.record.delimiter")


@pytest.mark.parametrize(
    ("path", "message"), [("none", "Input path does not exist: file:"), ("none*", "matches 0 files")]
)
def test_a_missing_input_fails_the_action(sc, tmp_path, path, message):
    rdd = sc.textFile(str(tmp_path / path)).map(len)
    with pytest.raises(Exception, match=message):
        rdd.count()


def test_a_folder_in_a_folder_is_not_passed_over(sc, folder):
    (folder / "inner").mkdir()
    with pytest.raises(Exception, match="Not a file"):
        sc.textFile(str(folder)).count()


def test_a_damaged_file_is_named(sc, tmp_path):
    (tmp_path / "in.gz").write_bytes(gzip.compress(b"text\n" * 100)[:-12])
    with pytest.raises(Exception, match=r"in\.gz"):
        sc.textFile(str(tmp_path)).count()


def contents(folder, unpack=bytes):
    return {path.name: unpack(path.read_bytes()) for path in sorted(folder.iterdir()) if path.suffix != ".crc"}


@pytest.mark.parametrize("codec", [None, "org.apache.hadoop.io.compress.GzipCodec"])
def test_saving_text(sc, expect, tmp_path, codec):
    sc.parallelize(["é", b"\xff", ("a", 1), None], 5).saveAsTextFile(str(tmp_path / "out"), codec)
    expect(lambda: contents(tmp_path / "out", gzip.decompress if codec else bytes))


def test_saving_spares_what_is_there(sc, tmp_path):
    sc.range(3).saveAsTextFile(str(tmp_path / "out"))
    before = contents(tmp_path / "out")
    with pytest.raises(Exception, match="already exists"):
        sc.range(9).saveAsTextFile(str(tmp_path / "out"))
    assert contents(tmp_path / "out") == before


def test_a_failed_save_leaves_nothing(sc, tmp_path):
    with pytest.raises(Exception, match="ZeroDivisionError"):
        sc.range(9).map(lambda x: 1 / (x - 8)).saveAsTextFile(str(tmp_path / "out"))
    assert list(tmp_path.iterdir()) == []


def test_pickle_files(sc, tmp_path):
    items = [(number, "x" * number) for number in range(1500)]
    sc.parallelize(items, 3).saveAsPickleFile(str(tmp_path / "out"))
    assert sc.pickleFile(str(tmp_path / "out")).collect() == items


def test_a_pickle_file_that_spark_wrote(sc):
    """By sc.range(0, 25, 1, 1).saveAsPickleFile(folder, 2)."""
    assert sc.pickleFile(str(Path(__file__).with_name("spark_pickles.seq"))).collect() == list(range(25))
