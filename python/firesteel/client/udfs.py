"""UDFs capture their globals when classic PySpark would: as they are first applied to columns, or registered."""

import sys
from typing import Any, NamedTuple

import pyspark.sql.connect.udf as connect
import pyspark.sql.connect.udtf as connect_tables
import pyspark.sql.udf as classic
from pyspark.sql.connect import proto
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.functions.builtin import _to_col
from pyspark.sql.pandas import typehints
from pyspark.sql.udtf import UserDefinedTableFunction as ClassicTableFunction
from pyspark.util import PythonEvalType

from firesteel import numpy_loops
from firesteel.client.patching import patch

_TAKE_SERIES = (PythonEvalType.SQL_SCALAR_PANDAS_UDF, PythonEvalType.SQL_SCALAR_PANDAS_ITER_UDF)

_stock_build = connect.UserDefinedFunction._build_common_inline_user_defined_function
_stock_register = connect.UDFRegistration.register
_stock_register_table = connect_tables.UDTFRegistration.register


class _Captured(NamedTuple):
    """Takes the place of a PythonUDF, which would pickle the function anew for each plan."""

    serialized: bytes

    def to_plan(self, client: object) -> proto.PythonUDF:
        udf = proto.PythonUDF()
        udf.ParseFromString(self.serialized)
        return udf


# A classic UDF is one that was made before Firesteel's first session.
@patch(connect.UserDefinedFunction, classic.UserDefinedFunction)
class _UserDefinedFunction:
    def __call__(self: Any, *args: Any, **kwargs: Any) -> Column:
        call: Any = _stock_build(self, *map(_to_col, args), **{key: _to_col(kwargs[key]) for key in kwargs})
        if getattr(self, "_captured", None) is None:
            self._captured = call._function.to_plan(None).SerializeToString()
        if self.evalType in _TAKE_SERIES or "numpy" in sys.modules:
            numpy_loops.lend_to_kernels()
        call._function = _Captured(self._captured)
        return Column(call)

    def asNondeterministic(self: Any) -> Any:
        self.deterministic = False
        self._captured = None
        return self


@patch(connect.UDFRegistration)
class _UDFRegistration(connect.UDFRegistration):
    def register(self, name: str, f: Any, returnType: Any = None) -> Any:
        if hasattr(f, "asNondeterministic"):
            f = connect._create_udf(f.func, f.returnType, f.evalType, name, f.deterministic)
        udf: Any = _stock_register(self, name, f, returnType)
        udf()  # Captures.
        return udf


def _for_connect(udtf: Any) -> Any:
    if not isinstance(udtf, ClassicTableFunction):
        return udtf
    return connect_tables._create_udtf(udtf.func, udtf._returnType, udtf._name, udtf.evalType, udtf.deterministic)


@patch(ClassicTableFunction)
class _ClassicTableFunction:
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _for_connect(self)(*args, **kwargs)


@patch(connect_tables.UDTFRegistration)
class _UDTFRegistration(connect_tables.UDTFRegistration):
    def register(self, name: str, f: Any) -> Any:
        _stock_register_table(self, name, _for_connect(f))
        return f


# It would import pandas for every plain UDF, only to check a version that our package requires anyway.
connect.require_minimum_pandas_version = lambda: None  # type: ignore[attr-defined]

_stock_infer = typehints.infer_pandas_eval_type


def _infer_without_import(*hints: Any) -> Any:
    """Unless the program has imported pandas, no type hint can name it."""
    return _stock_infer(*hints) if "pandas" in sys.modules else None


vars(typehints)["infer_pandas_eval_type"] = _infer_without_import
