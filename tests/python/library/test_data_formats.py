"""JSON, Python's literals, URLs, HTML and Base64, whole and damaged, against CPython."""

import ast
import base64
import html
import json
import random
from urllib.parse import parse_qs, quote_plus, unquote, urlencode, urlparse, urlsplit

from support.library import SCALE, check, float_of, int_of, mutated, text_of

COUNT = 3000 * SCALE


def value_of(rng, depth=0):
    kind = rng.randrange(7 if depth < 3 else 5)
    if kind == 5:
        return [value_of(rng, depth + 1) for _ in range(rng.randrange(4))]
    if kind == 6:
        return {text_of(rng, "abé", 2): value_of(rng, depth + 1) for _ in range(rng.randrange(4))}
    return [None, rng.random() < 0.5, int_of(rng), float_of(rng), text_of(rng, "abc é😀\"'\\\n/", 12)][kind]


def test_json_loads():
    def load(text):
        try:
            return repr(json.loads(text))
        except json.JSONDecodeError as error:
            return "invalid" if len(text) > 3 else str(error)

    rng = random.Random(1)
    texts = [
        json.dumps(value_of(rng), ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1])) for _ in range(COUNT)
    ]
    texts += [mutated(rng, text, '{}[]",:\\u0-.eE \t\x00\x0c') for text in texts]
    check(load, "string", [(text,) for text in [*texts, "[" * 300 + "]" * 300, "[" * 99_999]], native=0.9)


def test_json_dumps():
    def dump(text, indent, flag):
        value = json.loads(text)
        compact = json.dumps((value, {1: 2, None: 3, 1.5: b"x"}), separators=(",", ":"), default=str)
        return json.dumps(value, indent=indent, sort_keys=flag, ensure_ascii=not flag) + compact

    rng = random.Random(2)
    rows = [(json.dumps(value_of(rng)), rng.choice([None, 0, 2]), rng.random() < 0.5) for _ in range(COUNT)]
    check(dump, "string, int, boolean", rows, native=1)


def test_literal_eval():
    rng = random.Random(3)
    texts = [repr(rng.choice([value_of(rng), (value_of(rng),)])) for _ in range(COUNT)]
    texts += [mutated(rng, text, "{}[]()'\",:\\0-+.e_j \n") for text in texts]
    check(lambda text: repr(ast.literal_eval(text)), "string", [(text,) for text in texts], native=0.5)


def test_urls():
    def parts(text):
        url = urlparse(text)
        query = parse_qs(url.query, keep_blank_values=True), unquote(text), quote_plus(text), urlencode({text: 1})
        return repr((url, urlsplit(text), url.hostname, url.port, url.username, url.password, query))

    rng = random.Random(4)
    pieces = [*"/:;?#@&=+%.aA8é ", "%C3", "%a9", "%E2%82", "80", "q="]
    rows = [(rng.choice(["", "//", "HTTP://", "s3:"]) + text_of(rng, pieces, 9),) for _ in range(COUNT)]
    check(parts, "string", rows, native=0.7)


def test_html():
    rng = random.Random(5)
    pieces = [*"&&&#;;x<'\" é1", "amp", "lt", "not", "in", "eacute", "65", "1F600", "128", "&#"]
    rows = [(text_of(rng, pieces, 7),) for _ in range(COUNT)]
    check(lambda text: html.unescape(text) + html.escape(text), "string", rows, native=0.9)


def test_base64_and_invalid_utf8():
    def decode(text):
        try:
            data = base64.b64decode(text)
        except ValueError:
            return "invalid"
        return repr(
            (data, data.decode(errors="replace"), data.decode("ascii", "ignore"), base64.urlsafe_b64encode(data))
        )

    rng = random.Random(6)
    awkward = b"a\x80\x90\xa0\xbf\xc0\xc3\xe0\xe2\xed\xf0\xf4\xff"
    texts = [base64.b64encode(bytes(rng.choices(awkward, k=rng.randrange(7)))).decode() for _ in range(COUNT)]
    check(decode, "string", [(rng.choice([text, mutated(rng, text, "=A\n-")]),) for text in texts], native=0.7)
