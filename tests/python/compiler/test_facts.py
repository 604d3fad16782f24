"""What the compiler tells the optimizer of a UDF, and how a runner starts on its rows."""

import pytest
from pyspark.accumulators import INT_ACCUMULATOR_PARAM, Accumulator, AccumulatorParam

from support.kernels import EXITED, Kernel, NotCompiled

ROW = "row struct<a:int,b:string,count:int>, n int"
WHOLE = (True, [])
REGIONS = {"DE": "Europe", "JP": "Asia"}


def compiled(function, columns, returns="string", **options):
    return Kernel(function, columns, returns, generate=False, **options)


@pytest.mark.parametrize(
    ("function", "uses"),
    [
        (lambda row, n: str(row.a), [(True, [True, False, False]), (False, [])]),
        (lambda row, n: row["b"] * n if row else None, [(True, [False, True, False]), WHOLE]),
        (lambda row, n: None if row is None else str(row["count"]), [(True, [False, False, True]), (False, [])]),
        (lambda row, n: str(n), [(False, [False, False, False]), WHOLE]),
        (lambda row, n: str(row), [WHOLE, (False, [])]),
        (lambda row, n: str(row.count(1)), [WHOLE, (False, [])]),
        (lambda row, n: str([row.a for _ in range(n)]), None),
        (lambda row, n: str(row.a) if row.a else str(locals()), [WHOLE, WHOLE]),
        (lambda *values: str(values[1]), [WHOLE, WHOLE]),
    ],
)
def test_arguments_and_fields_that_are_read(function, uses):
    found = compiled(function, ROW).native.argument_uses()
    # Before CPython 3.12, a comprehension is a closure.
    assert found == uses if uses else found in ([WHOLE, WHOLE], [(True, [True, False, False]), WHOLE])


@pytest.mark.parametrize(
    ("function", "never_raises"),
    [
        (lambda s: REGIONS.get(s, "Other"), True),
        (lambda s: s.strip().upper()[:3] + "!" if s else None, True),
        (lambda s: s.upper(), False),
        (lambda s: REGIONS[s], False),
        (lambda s: s and s[5], False),
        (lambda s: print(s), False),
    ],
)
def test_never_raises(function, never_raises):
    assert compiled(function, "s string").native.never_raises() == never_raises


def test_unused_fields_are_skipped_unless_they_may_raise():
    def parts(s):
        return s.upper(), s[3], len(s) * 2**30, s.lower()

    kernel = compiled(parts, "s string", "struct<a:string,b:string,c:int,d:string>", unused_fields=[True] * 3 + [False])
    assert "str.upper" not in kernel.native.ir()
    assert kernel.run(["A", "Long"]).values == [EXITED, EXITED]
    kernel = compiled(
        parts, "s string", "struct<a:string,b:string,c:long,d:string>", unused_fields=[True] * 3 + [False]
    )
    assert kernel.run(["A", "Long"]).values == [EXITED, (None, None, None, "long")]


def test_a_runner_turns_to_machine_code_within_a_row():
    def slow(n):
        print("start", n)
        total = sum(i % 7 for i in range(n))
        return total * 2**62 if n == 5 else total

    rows = [3, 5, 300_000, 4, 5]
    kernel = compiled(slow, "n int", "long")
    outcome = kernel.run_as("adaptive", kernel.encode(rows))
    assert outcome.values == [3, EXITED, sum(i % 7 for i in range(300_000)), 6, EXITED]
    assert outcome.output == "start 3\nstart 300000\nstart 4\n"


COUNTED = Accumulator(1_000_001, 0, INT_ACCUMULATOR_PARAM)


@pytest.mark.parametrize("execution", ["interpreted", "machine code"])
def test_additions_count_only_for_rows_that_finish(execution):
    total = Accumulator(1_000_002, 0, INT_ACCUMULATOR_PARAM)

    def counting(n):
        global COUNTED
        nonlocal total
        COUNTED += 1
        total += n
        total.add(n % 2 == 1)
        return 10 // n

    kernel = compiled(counting, "n long", "long")
    outcome = kernel.run_as(execution, kernel.encode([1, 0, 2**62, None, 2**62, 2**62]))
    assert outcome.values == [10, EXITED, 0, EXITED, 0, 0]
    sums = {each.aid: sum(term for number, term in outcome.sums if number == each.aid) for each in (COUNTED, total)}
    assert sums == {COUNTED.aid: 4, total.aid: 2 + 3 * 2**62}


def test_an_accumulator_with_its_own_way_of_adding_stays_in_python():
    class Largest(AccumulatorParam):
        def addInPlace(self, value1, value2):
            return max(value1, value2)

    largest = Accumulator(1_000_003, 0, Largest())
    with pytest.raises(NotCompiled):
        compiled(lambda n: largest.add(n), "n long")
