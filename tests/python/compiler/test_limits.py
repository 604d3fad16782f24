"""What stays in Python, and why; and what no UDF can do to the process."""

import collections
import enum
import itertools
import logging
import re
import sys
import textwrap
import threading

import pytest
from pyspark.sql import Row

from support.kernels import EXITED, Kernel, NotCompiled, check, run


def reason(function, columns="n long"):
    with pytest.raises(NotCompiled) as refusal:
        Kernel(function, columns, "string")
    return str(refusal.value)


def defined(source):
    module = {"__name__": "job"}
    exec(compile(source, "job.py", "exec"), module)
    return module["f"]


def test_reason_names_file_line_and_construct():
    function = defined(
        "import textwrap\ndef f(s):\n    if s is None:\n        return s\n    return textwrap.indent(s, '>')"
    )
    assert reason(function, "s string") == "job.py:5: calls textwrap.indent, which has no native version"
    assert reason(defined("def f(n):\n    with n:\n        return 1")) == "job.py:2: uses a with statement"
    assert reason(defined("def f(n):\n    g = iter([n])\n    return sum(g) + sum(g)")).endswith(
        "an iterator a second time"
    )


def test_rare_branch_with_unknown_call_exits():
    def shorten(text):
        return textwrap.shorten(text, 5) if len(text) > 5 else text.upper()

    def parse(text):
        try:
            return str(int(text))
        except ValueError:
            return textwrap.dedent(text)

    assert run(shorten, "s string", "string", ["ab", "far too long"]) == ["AB", EXITED]
    assert run(parse, "s string", "string", ["12", " x"]) == ["12", EXITED]


STATEFUL = {
    "global": "count = 0\ndef f(n):\n    global count\n    count += 1\n    return count",
    "cell": "def make(c):\n  def f(n):\n    nonlocal c\n    c += n\n    return c\n  return f\nf = make(0)",
    "default": "def f(n, seen=[]):\n    seen.append(n)\n    return len(seen)",
    "item": "last = {}\ndef f(n):\n    before, last['n'] = last.get('n'), n\n    return before",
    "nested": "groups = {0: [], 1: []}\ndef f(n):\n    groups[n % 2].append(n)\n    return len(groups[0])",
    "merged": "shared = []\ndef f(n):\n    out = shared if n else []\n    out += [n]\n    return len(out)",
    "stored": "shared = []\ndef f(n):\n    box = {n: shared}\n    box[n].append(n)\n    return len(shared)",
    "attribute": "class C:\n    total = 0\nc = C()\ndef f(n):\n    if n:\n        c.total += n\n    return c.total + n",
    "after a gap": "import os\nd = {}\ndef f(n):\n  if n not in d:\n    d[n] = os.getpid()\n  return n + len(d)",
    "iterator": "import itertools\nids = itertools.count()\ndef f(n):\n    return n + 1 if n else next(ids)",
    "grouping": "import collections\nd = collections.defaultdict(list)\ndef f(n):\n    return d[0].append(n)",
    "cache": "import functools, uuid\ng = functools.cache(lambda n: str(uuid.uuid4()))\ndef f(n):\n    return g(n)",
    "seed": "import random\ndef f(n):\n    if not n:\n        random.seed(1)\n    return n + random.random()",
    "defaultdict": "import collections\nd = collections.defaultdict(int)\ndef f(n):\n    return d[n] + len(d)",
}


@pytest.mark.parametrize("name", STATEFUL)
def test_state_that_outlives_the_row_is_refused(name):
    assert re.match(r"job.py:\d+: ", reason(defined(STATEFUL[name])))


def test_changing_an_argument_that_may_be_given_twice_is_refused():
    assert "shared" in reason(lambda a, b: a.pop() + len(b), "a array<int>, b array<int>")


def test_changing_a_copy_of_a_captured_container_compiles():
    defaults = {"a": 1}

    def updated(n):
        copy = dict(defaults)
        copy[n] = [n]
        copy[n].append(0)
        return copy

    check(updated, "n long", [1, 2])


def test_snapshot_runs_no_user_code():
    class Trap:
        def __getattr__(self, name):
            pytest.fail("the snapshot ran __getattr__")

        def __repr__(self):
            pytest.fail("the snapshot ran __repr__")

        def __eq__(self, other):
            pytest.fail("the snapshot ran __eq__")

    trap = Trap()
    assert "uses .rate of a captured Trap" in reason(lambda n: n * trap.rate)


def test_subclasses_of_builtins_are_not_taken_for_them():
    class Names(dict):
        def __missing__(self, key):
            return "?"

    class Level(enum.IntEnum):
        LOW = 1

    names, queue = Names(), collections.deque([1])
    for function in (lambda n: names[n], lambda n: repr(Level.LOW) + str(n), lambda n: queue[n]):
        assert reason(function)


def test_captured_container_that_holds_itself():
    ring = [1]
    ring.append(ring)
    assert reason(lambda n: ring[n])


def test_large_table_makes_no_large_program():
    table = {f"key{n}": n for n in range(200_000)}
    kernel = Kernel(lambda key: table.get(key, -1), "key string", "long")
    assert kernel.native.ir().count("\n") < 40
    assert kernel.run(["key199999", "key0", "other", None]).values == [199_999, 0, -1, -1]


def test_too_large_or_deep_is_refused():
    many = "def f(n):\n" + "    n = n * 3 % 1001\n" * 6000 + "    return n"
    doubling = "def g0(n): return n + 1\n" + "".join(f"def g{i + 1}(n): return g{i}(g{i}(n))\n" for i in range(30))
    deep = "def g0(n): return n + 1\n" + "".join(f"def g{i + 1}(n): return g{i}(n)\n" for i in range(200))
    assert "too large" in reason(defined(many))
    assert "too large" in reason(defined(doubling + "f = g30"))
    assert "too deeply" in reason(defined(deep + "f = g200"))


def test_tuples_that_double_compile():
    function = defined("def f(n):\n    t = n\n" + "    t = (t, t)\n" * 60 + "    return len(t)")
    check(function, "n long", [1])


def test_huge_allocation_exits_only_its_row():
    assert run(lambda n: len([0] * n), "n long", "long", [3, 2**40, 2**62, 5]) == [3, EXITED, EXITED, 5]
    assert run(lambda n: len("ab" * n), "n long", "long", [2**40, 2]) == [EXITED, 4]


def test_list_inside_itself_exits():
    def compare(n):
        a, b = [n], [n]
        a.append(a)
        b.append(b)
        return a == b

    assert run(compare, "n long", "boolean", [1]) == [EXITED]


def test_endless_loop_can_be_cancelled():
    def collatz(n):
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
        return n

    kernel = Kernel(collatz, "n long", "long")
    threading.Timer(0.05, kernel.native.cancel).start()
    with pytest.raises(Exception, match="OPERATION_CANCELED"):
        kernel.run([0])


def test_output_happens_once_and_not_for_rows_that_exit():
    log = logging.Logger("quiet", logging.INFO)

    def noisy(n):
        print("row", n, sep="=", file=sys.stderr)
        log.debug("hidden")
        log.warning("%d%%", n)
        return 6 // n

    assert Kernel(noisy, "n long", "long").run([2, 0, 3]) == ([3, EXITED, 2], "row=2\n2%\nrow=3\n3%\n", [])


def test_rows_by_field_and_by_key():
    def describe(order):
        return Row(first=order.lines[0].qty, names=[name for name in order.asDict()], count=order["count"])

    def inspect(order):
        return order.asDict(True), getattr(order, "note", 0), hasattr(order, "lines"), isinstance(order, Row)

    rows = [(Row(count=7, lines=[Row(qty=2)]),)]
    for function in (describe, inspect):
        check(function, "order struct<count:int,lines:array<struct<qty:int>>>", rows)


def test_threads_share_a_kernel():
    words = {"a", "b"}
    kernel = Kernel(lambda s: "-".join(w for w in re.split(r"\W+", s) if w not in words), "s string", "string")
    rows = list(itertools.islice(itertools.cycle(["a c, d", "b"]), 2000))
    results = []
    threads = [threading.Thread(target=lambda: results.append(kernel.run(rows).values)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [["c-d", ""] * 1000] * 4
