"""Pandas UDFs against pandas, in a batch with nulls and in one without."""

import math
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.sql.pandas.types import to_arrow_type

from support.kernels import EXITED, Kernel, NotCompiled, parse_type

ZONE = "America/Los_Angeles"
COLUMNS = {
    "n": ("int", [3, 0, -7, 100, 2, 41]),
    "k": ("long", [2, 5, 3, -4, 1, 7]),
    "x": ("double", [2.675, 0.0, -1.5, 1e10, 0.125, 8.345]),
    "y": ("double", [1.0, 0.0, math.nan, -math.inf, 2.5, -3.0]),
    "f": ("float", [0.1, 2.5, -7.25, 1e10, 3.0, 16777216.0]),
    "s": ("string", ["ab-cd", "", " Été ", "x-y-z", "12", "AB"]),
    "b": ("boolean", [True, False, True, True, False, False]),
    "t": ("timestamp", [datetime.fromtimestamp(1710061200 + 3600 * 9**n, UTC) for n in range(6)]),
}
NAMES = {"ab-cd": "first", "12": None}


def looped(x, s):
    out = []
    for number, text in zip(x, s):  # noqa: B905
        if pd.isna(text):
            out.append(None)
        else:
            out.append(text * 2 if number > 1 else "small")
    return pd.Series(out)


def with_local_table(s):
    table = {"AB": 1, "12": 2}
    return s.apply(lambda text: table.get(text, 0) if isinstance(text, str) else -1)


COMPILED = [
    ("double", lambda x, n: (x / 10000 * (n.clip(upper=50) / 100)).round(2)),
    ("double", lambda x, y: (x - y) * 2 / y + 1 / x),
    ("long", lambda n, k: (n + k) * 3 - abs(-n) + n // k + n % 4),
    ("double", lambda n, k: n / k + n**2),
    ("double", lambda x: x // 2 + x % 0.7 + x**2 + x.abs() ** 0.5 + round(x, 1)),
    ("double", lambda f: f * 1.1 + f / 3),
    ("double", lambda f, x: f * x),
    ("int", lambda x: x.fillna(0).clip(-5, 5).astype(int)),
    ("double", lambda n: n.fillna(-1).astype("float64") * 0.5),
    ("boolean", lambda x, n, s: ((x > 0) & ~(n == 3)) | s.isin(["AB"]) | (n != 0) ^ x.between(0, 1)),
    ("boolean", lambda s, y: (s != "AB") & (s < "b") | y.isna()),
    ("boolean", lambda b: b == True),  # noqa: E712
    ("double", lambda x, y: x.where(x > 0, y).mask(y > 2, 0)),
    ("string", lambda x: pd.Series(np.where(x > 1, "high", np.where(x < 0, "low", "mid")), index=x.index)),
    ("double", lambda x, n: pd.Series(np.where(n > 2, x, n))),
    ("double", lambda x, y: np.maximum(np.sqrt(np.abs(x)), y) + np.floor(x) + np.minimum(np.ceil(x), 3)),
    ("double", lambda x: np.radians(x) + np.square(x)),
    ("string", lambda s: s.str.strip().str.upper() + "/" + s.str[:2].str.lower().str.replace("a", "$")),
    ("string", lambda s: s.str.split("-").str[1]),
    ("string", lambda s, x: s.fillna("?").str.zfill(4) + x.astype(str)),
    ("int", lambda s: s.str.len() + 1),
    ("boolean", lambda s: s.str.contains("-") | s.str.startswith("1") | s.str.endswith("B")),
    ("string", lambda s: s.map(NAMES)),
    ("string", lambda s: s.map(str.title, na_action="ignore").fillna("none")),
    ("string", lambda s: s.apply(repr)),
    ("long", lambda n: n.apply(lambda value: value * 2).apply(lambda value: value + 1)),
    ("string", lambda b: b.apply(lambda flag: "yes" if flag else "no")),
    ("array<string>", lambda s: s.apply(lambda text: text.split("-") if isinstance(text, str) else None)),
    ("int", lambda t: t.dt.hour + 100 * t.dt.day_of_week + 1000 * t.dt.year),
    ("string", lambda t: t.dt.strftime("%d %H:%M") + t.dt.day_name()),
    ("double", lambda x: pd.Series([value * 2 if value > 0 else None for value in x])),
    ("long", lambda n, k: pd.Series([a * b if a > 0 else None for a, b in zip(n, k.tolist(), strict=False)])),
    ("string", lambda s: s.str[:1].str.replace(r"[a-x]|\d+", "_", regex=True)),
    ("boolean", lambda s: s.str[:1].str.contains(r"^\w$")),
    ("double", lambda x: x.astype(str).str[:3].astype(float)),
    ("double", lambda x, n: (x > 1) * 300 + (x > 0) * n + x.mul(2).div(3) + np.power(x, 2)),
    ("string", lambda s: s.apply(str).str.strip()),
    ("string", looped),
    ("long", with_local_table),
]


def arguments_of(function):
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def kernel_of(function, returns, names=None):
    columns = ", ".join(f"{name} {COLUMNS[name][0]}" for name in names or arguments_of(function))
    return Kernel(function, columns, returns, "pandas", time_zone=ZONE)


def series_of(name, values):
    series = pa.array(values, to_arrow_type(parse_type(COLUMNS[name][0]), timezone="UTC")).to_pandas()
    return series.dt.tz_convert(ZONE).dt.tz_localize(None) if name == "t" else series


@pytest.mark.parametrize("with_nulls", [False, True])
@pytest.mark.parametrize(("returns", "function"), COMPILED, ids=[each.__code__.co_firstlineno for _, each in COMPILED])
def test_kernel_agrees_with_pandas(returns, function, with_nulls):
    names = arguments_of(function)
    columns = [list(COLUMNS[name][1]) for name in names]
    for at, column in enumerate(columns if with_nulls else []):
        column[at] = column[-1] = None
    with np.errstate(all="ignore"):
        result = function(*map(series_of, names, columns))
    expected = pa.Array.from_pandas(result, type=to_arrow_type(parse_type(returns))).to_pylist()
    assert repr(kernel_of(function, returns).run(zip(*columns, strict=True)).values) == repr(expected)


def running_total(x):
    out, total = [], 0
    for value in x:
        total += value
        out.append(total)
    return pd.Series(out)


def counted(x):
    out = []
    for _ in x:
        out.append(len(out))
    return pd.Series(out)


def stops_early(x):
    out = []
    for value in x:
        if value < 0:
            break
        out.append(value)
    return pd.Series(out)


def first_seen(x):
    seen = set()
    return x.apply(lambda value: value in seen or seen.add(value))


def numbered(x):
    count = 0

    def number(_):
        nonlocal count
        count += 1
        return count

    return x.apply(number)


def numbered_batches(x):
    count = 0
    for batch in x:
        count += 2
        yield batch + count


@pytest.mark.parametrize(
    "function",
    [
        *(running_total, counted, stops_early, first_seen, numbered, numbered_batches),
        lambda x: x - x.mean(),
        lambda x: x / sum(x),
        lambda x: x + len(x),
        lambda x: x + x[0],
        lambda x: x + sum([value for value in x]),
        lambda x: pd.Series(sorted(x)),
        lambda x: pd.Series([value for value in x][::-1]),
        lambda x: pd.Series([a + b for a in x for b in x]),
        lambda x: pd.Series([at for at, _ in enumerate(x)]),
        lambda x: x.apply(lambda value: (x + value).iloc[0]),
        lambda x: pd.Series([1.0]),
        lambda x: print("batch") or x,
        lambda x: (lambda ids: x.apply(lambda _: next(ids)))(iter([1, 2])),
        lambda n: n.astype(str),
        lambda n: n.map(str),
        lambda n: n.apply(lambda value: isinstance(value, int)),
        lambda n: pd.Series([f"#{value}" for value in n]),
    ],
)
def test_what_depends_on_other_rows_is_refused(function):
    with pytest.raises(NotCompiled):
        kernel_of(function, "double")


def test_one_exit_sends_the_whole_batch_to_a_worker():
    assert kernel_of(lambda n: n * 2**30, "long").run([1, None, 3]).values == [EXITED] * 3


def test_iterator_of_batches():
    def scaled(batches):
        factor = 2
        for x, y in batches:
            yield x * factor + y

    assert kernel_of(scaled, "double", ["x", "y"]).run([(1.0, 0.5), (None, 1.0)]).values == [2.5, None]


def test_data_frame_is_a_struct_by_name():
    kernel = kernel_of(lambda n: pd.DataFrame({"odd": n % 2 == 1, "half": n // 2}), "struct<half:long,odd:boolean>")
    assert [tuple(row) for row in kernel.run([4, -3, None]).values] == [(2, False), (-2, True), (None, False)]
