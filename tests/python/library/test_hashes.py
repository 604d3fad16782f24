"""Digests, and the numbers and ids that come of them or of a seed, against CPython."""

import hashlib
import hmac
import random
import uuid

from support.library import check, int_of

TEXTS = [("é" * size,) for size in range(80)]


def test_buckets_from_whole_digests():
    def bucket(text):
        digest = hashlib.sha256(text.encode())
        number = int(digest.hexdigest(), 16)
        return f"{number % 1000} {number >> 200} {number} {int.from_bytes(digest.digest()[:8], 'little') % 7}"

    check(bucket, "string", TEXTS, native=1)


def test_big_ints_give_no_wrong_answers_elsewhere():
    def number(text):
        return int(hashlib.md5(text.encode()).hexdigest(), 16)

    check(lambda text: str(number(text) == number(text)), "string", TEXTS, native=0)
    check(lambda text: str(type(number(text)) is int and isinstance(number(text), int)), "string", TEXTS, native=0)


def test_keyed_digests_and_updates():
    def sign(text):
        digest = hashlib.sha512(b"salt")
        digest.update(text.encode())
        return (
            hmac.new(text.encode(), digest.digest(), hashlib.sha256).hexdigest()
            + hmac.digest(b"k", b"", "sha384").hex()
        )

    check(sign, "string", TEXTS, native=1)


def test_uuids():
    def ids(text):
        named = uuid.uuid5(uuid.NAMESPACE_URL, text)
        return f"{named} {uuid.uuid3(named, text).hex} {len(str(uuid.uuid4()))} {uuid.uuid4().hex[12]}"

    check(ids, "string", TEXTS, native=1)


def test_seeded_generators():
    def draw(seed):
        rng = random.Random(seed)
        seeded = rng.random(), rng.randint(1, 6), rng.randrange(2**40), rng.choice("abé"), rng.uniform(-1, 2.5)
        return repr((seeded, 0 <= random.random() < 1, random.randint(3, 4) in (3, 4)))

    rng = random.Random(1)
    check(draw, "long", [(int_of(rng),) for _ in range(200)], native=1)
