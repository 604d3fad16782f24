"""What the compiler makes of constant containers, of known contents and of how a result is used, against CPython."""

import json
import random
import string

import pytest
from pyspark.sql import Row

from support import library
from support.kernels import Kernel, check
from support.library import SCALE, mutated, text_of


def ir_of(function, columns):
    return Kernel([function, repr], columns, "string", generate=False).native.ir()


@pytest.mark.parametrize("size", [1, 7, 255, 256])
def test_constant_tables(size):
    rng = random.Random(size)
    candidates = list(dict.fromkeys(text_of(rng, "ab\0é", 7) + "x" * rng.choice([0, 1]) for _ in range(3000)))
    table = {key: at for at, key in enumerate([*candidates[: size - 1], 5])}
    members = set(table)

    def look_up(text, n):
        try:
            item = table[text]
        except KeyError as error:
            item = str(error)
        return item, text in members, n in members, table.get(text, "none"), table.get(n)

    texts = [*candidates[:400], None, *(key + "\0" * n for key in candidates[:3] for n in range(18))]
    check(look_up, "text string, n long", [(text, rng.choice([None, 0, 5, 5 + 2**56])) for text in texts])
    assert ("native.table_has" in ir_of(look_up, "text string, n long")) == (size < 256)


def test_keys_that_equal_ints_are_found():
    check(lambda n: (n in {1.0, 7}, {True: "yes", 2: "two"}.get(n)), "n long", [0, 1, 2, 7, None])


def joins_in_a_loop(text):
    parts, seen = [], []
    for word in text.split(","):
        parts.append(word.strip())
        seen.append("--".join(parts))
    return seen


@pytest.mark.parametrize(
    "function",
    [
        lambda text: "".join(c for c in text if c.isalpha()),
        lambda text: "é ".join([word * 9 for word in text.split(",")]),
        joins_in_a_loop,
    ],
)
def test_joining_needs_no_list(function):
    rng = random.Random(1)
    check(function, "text string", [text_of(rng, "ab, é", 70) for _ in range(200)])
    assert "native.joined_text" in ir_of(function, "text string")


def test_digits_of_a_text():
    def weighted(text):
        try:
            return sum(int(c) * 2 for c in text) + int(text[0])
        except (ValueError, IndexError) as error:
            return str(error)

    check(weighted, "text string", ["", "0189", "٤٢", "1/", "9:", "é", "²"])
    assert "native.digit_of" in ir_of(weighted, "text string")


@pytest.mark.parametrize(
    "table",
    [
        str.maketrans("", "", string.punctuation),
        str.maketrans("abé", "bae", "\0"),
        str.maketrans({"a": "", "b": "\x7f", "!": "é"}),
        str.maketrans({"a": "long"}),
    ],
)
def test_translation_tables(table):
    rng = random.Random(2)
    check(lambda text: text.translate(table), "text string", [text_of(rng, "abc!\0é😀á", 9) for _ in range(200)])


def document_of(rng, depth=0):
    kind = rng.randrange(3, 8) if depth == 0 else rng.randrange(8 if depth < 4 else 4)
    if kind >= 5:
        keys = rng.choices(['"a"', '"a"', '"b"', '"\\u0061"', '"a key of more than sixteen bytes"'], k=rng.randrange(4))
        return "{" + ", ".join(f"{key}:{document_of(rng, depth + 1)}" for key in keys) + "}"
    if kind == 4:
        return "[" + ",".join(document_of(rng, depth + 1) for _ in range(rng.randrange(4))) + " ]"
    scalars = "null true false 0 -12 1.5 -0.25e3 1E2 NaN -Infinity 12345678901234.5 1234567890123456"
    return rng.choice([*scalars.split(), '"a"', '""', '"é\\n"', '"' + "x" * 15 + '"', '"' + "y" * 40 + '"'])


def either_member(value):
    return (value["a"] if "b" in value else value.get("a", {}))["b"]


def innermost(value):
    while isinstance(value, dict) and "a" in value:
        value = value["a"]
    return value if isinstance(value, str) else None


@pytest.mark.parametrize(
    ("read", "is_partial"),
    [
        (lambda value: value["a"]["b"], True),
        (lambda value: value.get("a", {}).get("b"), True),
        (lambda value: [each["a"] for each in value["b"]], True),
        (lambda value: (len(value["a"]), bool(value["b"])), True),
        (lambda value: value[0]["a"] if value else None, True),
        (lambda value: ("a" in value, isinstance(value, list)), True),
        (lambda value: None, True),
        (either_member, True),
        (innermost, True),
        (lambda value: (value["a"], value), False),
    ],
)
def test_json_is_checked_whole_and_built_in_part(read, is_partial):
    def load(text):
        try:
            return repr(read(json.loads(text)))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return type(error).__name__

    rng = random.Random(3)
    texts = [document_of(rng) for _ in range(600 * SCALE)]
    texts += [mutated(rng, text, '{}[]",:\\0-.e \t\0') for text in texts]
    texts += ['{"z": ' + inner + "}" for inner in ("[" * 70 + "]" * 70, "[" * 2000 + "]" * 2000, "9" * 5000)]
    library.check(load, "string", [(text,) for text in texts], native=0.2)
    assert ("native.json_parts" in ir_of(load, "text string")) == is_partial


def grows_after_a_read(items):
    first = items[0]
    items.append("text")
    return first, [each * 2 for each in items]


def grows_in_the_loop_that_reads(items):
    for each in items:
        if each == 2:
            items.append(0.5)
    return [each + 1 for each in items]


def grows_under_another_name(items):
    other = items if items[0] > 1 else [0]
    other.append("text")
    return items[-1] * 2


def grows_inside_another(items):
    words = ["a", "b"]
    table = {"words": words, "count": 1}
    before = table["count"]
    table["words"] += items
    table.update(count="one")
    return before, table["count"] * 2, words[-1] * 2


@pytest.mark.parametrize(
    "function", [grows_after_a_read, grows_in_the_loop_that_reads, grows_under_another_name, grows_inside_another]
)
def test_containers_that_get_other_kinds(function):
    check(function, "items array<int>", [[1], [2, 3], [], None])


def test_nested_container_that_gets_other_kinds():
    def add_tag(row):
        row.tags.append(row.n)
        return row["tags"][-1] * 2

    check(add_tag, "row struct<tags:array<string>,n:int>", [(Row(tags=["a"], n=4),), (Row(tags=None, n=1),)])


def test_items_of_known_kinds_need_no_dispatch():
    def total(orders):
        return sum(order.price * len(order["name"].split()[0]) for order in orders if order and order.price)

    columns = "orders array<struct<name:string,price:double>>"
    check(total, columns, [[Row(name="ab c", price=1.5), None, Row(name=None, price=None)], []])
    assert "native.dispatch" not in ir_of(total, columns)


@pytest.mark.parametrize(
    "function",
    [
        lambda text: "_".join(word for word in text.split() if word not in ("a", "b")),
        lambda text: sum(len(word) for word in text.split(",")),
        lambda text: max((word.strip() for word in text.split(",")), key=len),
    ],
)
def test_a_generator_knows_what_it_reads(function):
    rng = random.Random(2)
    check(function, "text string", [text_of(rng, "ab, é", 40) for _ in range(100)])
    assert ": any" not in ir_of(function, "text string")


def test_texts_and_ints_are_written_once():
    def label(text, n):
        head = text + "-"
        return f"{head}{n}é{n // 7}" + str(-n // 2) + head

    numbers = [0, -1, 99_999_999, 10**8, 10**16, -(2**63) + 1, 2**63 - 1]
    check(label, "text string, n long", [(text * 9, n) for text in ("", "a", "é€ab") for n in numbers])
    assert ir_of(label, "text string, n long").count("native.concat") == 2


@pytest.mark.parametrize("mode", ["arrow", "pickle"])
def test_a_dict_that_is_only_the_result_is_not_made(mode):
    def parts(text, key):
        if key:
            return {"size": len(text), "other": 1, "head": "x", "head": text[:1]}  # noqa: F601
        if text:
            return {"size": len(text)}
        return Row(head="none", size=0)

    kernel = Kernel(parts, "text string, key boolean", "struct<head:string,size:int>", mode)
    assert kernel.run([("abc", True), ("de", False), ("", False)]).values == [("a", 3), (None, 2), ("none", 0)]
    assert "dict" not in kernel.native.ir()


def test_dicts_across_the_size_that_needs_an_index():
    def churn(text):
        seen = {}
        for char in text:
            key = int(char) if char.isdigit() else char
            if char == "-":
                seen = dict(seen) if len(seen) % 2 else seen.copy()
            elif char == "!":
                seen.clear()
            elif key in seen and seen[key] % 3 == 2:
                del seen[key]
            else:
                seen[key] = seen.get(key, 0) + 1
        return seen

    rng = random.Random(3)
    check(churn, "text string", [text_of(rng, string.ascii_letters[: n % 50] * 2 + "0123-!", 150) for n in range(300)])


def test_a_sum_that_becomes_a_float_in_its_first_turn():
    def sums(values):
        total = count = 0
        for value in values:
            if value < 0:
                break
            total += value
            count += 1
        return total, count, sum(x * y for x in values for y in values)

    check(sums, "values array<double>", [[], [-1.0], [0.5], [0.1, 0.2, -3.0, 4.0], [1.0, None], [0.1] * 9, None])
