"""Programs know PySpark's classic classes: they test for them, add methods to them, and mock their methods.

So those classes get the methods of the ones that do the work here, and every instance looks its methods up there.
"""

import functools
from types import FunctionType
from typing import Any

from pyspark import SparkContext, sql
from pyspark.sql.conf import RuntimeConfig
from pyspark.sql.connect import catalog, conf, group, readwriter, session, udf, udtf

from firesteel.client.context import Context
from firesteel.client.patching import replace_member
from firesteel.client.session import SparkSession


def _methods(owner: type) -> dict[str, Any]:
    kinds = (FunctionType, property, functools.cached_property)
    return {name: member for name, member in vars(owner).items() if isinstance(member, kinds)}


def _lend_methods(source: type, classic: type) -> None:
    for name, member in _methods(source).items():
        if hasattr(classic, name):
            replace_member(classic, name, member)


def _join(classic: type, connect: Any) -> None:
    for source in reversed(connect.__mro__):
        _lend_methods(source, classic)
    both = type(classic.__name__, (classic, connect), {"__module__": classic.__module__})
    connect.__new__ = staticmethod(lambda cls, *args, **kwargs: object.__new__(both if cls is connect else cls))


def _move_up(subclass: type, classic: type) -> None:
    for source in reversed(subclass.__mro__[: subclass.__mro__.index(classic)]):
        for name, member in _methods(source).items():
            if not name.startswith("_") and hasattr(classic, name):
                replace_member(classic, name, member)
                delattr(source, name)


_join(sql.DataFrameReader, readwriter.DataFrameReader)
_join(sql.DataFrameWriter, readwriter.DataFrameWriter)
_join(sql.DataFrameWriterV2, readwriter.DataFrameWriterV2)
_join(sql.GroupedData, group.GroupedData)
_join(sql.Catalog, catalog.Catalog)
_join(sql.UDFRegistration, udf.UDFRegistration)
_join(sql.UDTFRegistration, udtf.UDTFRegistration)
_join(RuntimeConfig, conf.RuntimeConf)
_lend_methods(session.SparkSession, sql.SparkSession)
_move_up(SparkSession, sql.SparkSession)
_move_up(Context, SparkContext)
