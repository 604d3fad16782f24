"""Describes unpickled UDFs as plain data for the compiler: their bytecode, and the values that it can reach.

The result is JSON, read by src/compiler/snapshot.cpp. An operand is a JSON scalar, or [n] for the nth of "objects".
Taking a snapshot runs none of the user's code.
"""

import builtins
import functools
import importlib.util
import inspect
import json
import math
import os
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any, NamedTuple

from firesteel import bytecode, library_names, local_time, models
from firesteel.captured import (
    adds_numbers,
    as_call,
    as_stand_in,
    has_default_decimal_context,
    named_tuple_fields,
    type_name,
)

MAX_INSTRUCTIONS = 50_000
MAX_ITEMS = 10_000_000

# What may change a container in code that the compiler gave up on before it got there.
_MUTATORS = {
    *("append", "extend", "insert", "pop", "popitem", "remove", "discard", "clear", "sort", "reverse", "add", "update"),
    *(
        "setdefault",
        "subtract",
        "move_to_end",
        "difference_update",
        "intersection_update",
        "__setitem__",
        "__delitem__",
    ),
    *("symmetric_difference_update", "setitem", "delitem", "shuffle", "insort", "insort_left", "insort_right"),
    *("heappush", "heappop", "heapify", "heapreplace", "heappushpop"),
    *(f"operator.{name}" for name in ("setitem", "delitem", "iadd", "imul", "ior", "iand", "isub", "ixor")),
}
_REBINDERS = {
    *("setattr", "delattr", "__dict__", "vars", "globals", "exec", "eval", "__setattr__"),
    *("seed", "setstate", "setcontext", "tzset", "setlocale", "setfirstweekday"),  # the interpreter's own state
}
_DICT_CLASSES: dict[type, str] = {dict: "dict", Counter: "Counter", OrderedDict: "OrderedDict"}
_ABSENT = object()

Operand = Any
Node = dict[str, Any]


class _RefusedError(Exception):
    pass


class _Code(NamedTuple):
    code: CodeType
    namespace: dict[str, Any]
    captured_cells: frozenset[str]
    accumulator_cells: frozenset[str]


class _Holder(NamedTuple):
    """Something with attributes, of which those that any code names are described."""

    attributes: Node
    look_up: Callable[[str], object]
    asked: set[str]


class _Property(NamedTuple):
    getter: object


class _Opaque(NamedTuple):
    what: str


def take(functions: list[Callable[..., Any]], takes_series: bool = False) -> bytes:
    """`functions` is a chain, innermost first. What cannot be compiled gives a snapshot that says why."""
    try:
        if not bytecode.SUPPORTED:
            raise _RefusedError(f"the bytecode of {sys.implementation.name} {sys.version.split()[0]} is not known")
        if not has_default_decimal_context():
            raise _RefusedError("its module has changed the decimal context")
        content = _Snapshot(takes_series).describe(functions)
    except _RefusedError as refusal:
        content = {"refusal": str(refusal)}
    return json.dumps(content, separators=(",", ":"), check_circular=False).encode()


def _is_text(value: str) -> bool:
    return value.isascii() or value.encode(errors="replace").decode() == value


class _Snapshot:
    def __init__(self, takes_series: bool) -> None:
        self.known_models = models.all_models(takes_series)
        self.objects: list[Node] = []
        self.numbers: dict[object, int] = {}
        self.kept: list[object] = []  # so that no id is used again
        self.waiting: deque[tuple[int, object]] = deque()
        self.holders: list[_Holder] = []
        self.names = {"__bool__", "__call__", "__iter__", "call_with_series"}
        self.models: Node = {}
        self.instructions = 0
        self.items = 0
        self.may_mutate = False
        self.may_rebind = False
        self.uses_numpy = False

    def describe(self, functions: list[Callable[..., Any]]) -> Node:
        chain = self.operands(functions)
        while self.waiting:
            while self.waiting:
                number, value = self.waiting.popleft()
                self.objects[number] = self.node(value)
            self.add_attributes()
            self.add_models()
        if local_time.may_depend_on_locale(self.names):
            raise _RefusedError("formats text after its module has set a locale")
        return {
            "python": bytecode.MINOR,
            "zone": local_time.zone_name(),
            "may_mutate": self.may_mutate,
            "may_rebind": self.may_rebind,
            "objects": self.objects,
            "functions": chain,
            "models": self.models,
        }

    def add_attributes(self) -> None:
        for attributes, look_up, asked in self.holders:
            for name in sorted(self.names - asked):
                asked.add(name)
                if (value := look_up(name)) is not _ABSENT:
                    attributes[name] = self.operand(value)

    def add_models(self) -> None:
        for name, function in self.known_models.items():
            is_in_reach = self.uses_numpy or not name.startswith("numpy.")  # Else math.log would bring numpy.log along.
            if is_in_reach and name not in self.models and name.rpartition(".")[2] in self.names:
                self.models[name] = self.operand(function)

    def operands(self, values: Iterable[object]) -> list[Operand]:
        return [self.operand(value) for value in values]

    def operand(self, value: Any) -> Operand:
        kind = type(value)
        if (kind is str and _is_text(value)) or (kind is int and -(2**63) <= value < 2**63):
            return value
        if value is None or kind is bool or (kind is float and math.isfinite(value)):
            return value
        key = (id(value.code), id(value.namespace), *value[2:]) if kind is _Code else id(value)
        if key not in self.numbers:
            self.numbers[key] = len(self.objects)
            self.kept.append(value)
            self.waiting.append((len(self.objects), value))
            self.objects.append({})
        return [self.numbers[key]]

    def node(self, value: Any) -> Node:
        kind = type(value)
        if kind is _Code:
            return self.code(value)
        if kind is _Property:
            return {"type": "property", "items": [self.operand(value.getter)]}
        if kind is _Opaque:
            return {"type": "opaque", "name": value.what}
        if (stand_in := as_stand_in(value)) is not value:
            return {"type": "alias", "items": [self.operand(stand_in)]}
        return self.data(value) or self.library_object(value) or self.callable(value) or self.instance(value)

    def contents(self, values: Iterable[object], count: int) -> list[Operand]:
        self.items += count
        if self.items > MAX_ITEMS:
            raise _RefusedError(f"it captures more than {MAX_ITEMS:,} values")
        return self.operands(values)

    def data(self, value: Any) -> Node | None:
        kind = type(value)
        if kind in (tuple, list, set, frozenset):
            return {"type": kind.__name__, "items": self.contents(value, len(value))}
        if kind in _DICT_CLASSES:
            pairs = (each for pair in value.items() for each in pair)
            return {"type": "dict", "name": _DICT_CLASSES[kind], "items": self.contents(pairs, 2 * len(value))}
        if kind is bytes:
            return {"type": "bytes", "name": value.hex()}
        if kind is float:
            return {"type": "float", "name": "-" * (math.copysign(1, value) < 0) + repr(abs(value))}
        if kind is int or kind is str:
            return {"type": "opaque", "name": "an int of more than 64 bits" if kind is int else "a lone surrogate"}
        if issubclass(kind, tuple) and named_tuple_fields(kind) is not None:
            return {"type": "tuple", "class": self.operand(kind), "items": self.operands(tuple.__iter__(value))}
        if call := as_call(value):
            return {"type": "call", "name": call[0], "items": self.operands(call[1:])}
        return None

    def holder(self, node: Node, look_up: Callable[[str], object]) -> Node:
        self.holders.append(_Holder(node.setdefault("attributes", {}), look_up, set()))
        return node

    def library_object(self, value: Any) -> Node | None:
        if type(value) is ModuleType:
            self.uses_numpy |= value.__name__ == "numpy"
            members = {**library_names.HEAVY_CONSTANTS.get(value.__name__, {}), **vars(value)}
            is_known = value is models.native or library_names.is_library(value.__name__)
            node = {"type": "name" if is_known else "instance", "name": value.__name__}
            return self.holder(node, lambda name: members.get(name, _ABSENT))
        if not (name := library_names.public_name(value)):
            return None
        self.uses_numpy |= name.startswith("numpy.")
        self.names.add(name.rpartition(".")[2])
        node = {"type": "name", "name": name}
        if not issubclass(type(value), type):
            return node
        return self.holder(node, lambda name: member if as_call(member := vars(value).get(name)) else _ABSENT)

    def callable(self, value: Any) -> Node | None:
        kind = type(value)
        if kind is FunctionType and not library_names.is_library(value.__globals__.get("__name__")):
            return self.function(value)
        if kind is MethodType and not library_names.is_library(getattr(value.__func__, "__module__", None)):
            return {"type": "partial", "items": self.operands([value.__func__, value.__self__]), "keywords": {}}
        if kind is functools.partial:
            keywords = {name: self.operand(each) for name, each in value.keywords.items()}
            return {"type": "partial", "items": self.operands([value.func, *value.args]), "keywords": keywords}
        if kind in (BuiltinFunctionType, MethodWrapperType) and type(value.__self__) not in (ModuleType, type(None)):
            self.names.add(value.__name__)
            self.may_mutate |= value.__name__ in _MUTATORS
            return {"type": "method", "name": value.__name__, "items": [self.operand(value.__self__)]}
        if kind in (FunctionType, BuiltinFunctionType, MethodType):
            return {"type": "opaque", "name": f"{value.__module__}.{value.__qualname__}"}
        return None

    def function(self, function: FunctionType) -> Node:
        code = function.__code__
        cells = dict(zip(code.co_freevars, map(_cell_contents, function.__closure__ or ()), strict=True))
        accumulators = frozenset(name for name, value in cells.items() if adds_numbers(value))
        return {
            "type": "function",
            "code": self.operand(_Code(code, function.__globals__, frozenset(cells), accumulators)),
            "items": self.operands(cells.values()),
            "defaults": self.operands(function.__defaults__ or ()),
            "keywords": {name: self.operand(value) for name, value in (function.__kwdefaults__ or {}).items()},
        }

    def instance(self, value: Any) -> Node:
        is_class = issubclass(type(value), type)
        kind = value if is_class else type(value)
        if is_class and (fields := named_tuple_fields(value)) is not None:
            defaults = self.operands(getattr(value, "_field_defaults", {}).values())
            node = {"type": "class", "name": value.__name__, "fields": fields, "defaults": defaults}
            node["is_model"] = value.__module__.startswith("firesteel.")
            return self.holder(node, lambda name: _method_of_record(value, name))
        intercepts = inspect.getattr_static(type(value), "__getattribute__") not in (
            object.__getattribute__,
            type.__getattribute__,
        )
        if intercepts or library_names.is_library(kind.__module__):
            return {"type": "opaque", "name": type_name(kind) if is_class else f"a captured {type_name(kind)}"}
        name = f"the class {kind.__name__}" if is_class else f"a captured {kind.__name__}"
        return self.holder({"type": "instance", "name": name}, lambda name: _attribute_of(value, name))

    def code(self, source: _Code) -> Node:
        code = source.code
        instructions = _without_stores_of_accumulators(bytecode.normalise(code), source)
        file = os.path.basename(code.co_filename).encode(errors="replace").decode()
        self.instructions += len(instructions)
        if self.instructions > MAX_INSTRUCTIONS:
            raise _RefusedError(f"{file}:{code.co_firstlineno}: has more than {MAX_INSTRUCTIONS:,} instructions")
        is_model = str(source.namespace.get("__name__")).startswith(models.__name__)
        variables = bytecode.variable_names(code)
        for each in instructions:
            self.note_names(each, is_model)
            rebinds_cell = each.op == "store_cell" and variables[each.number] in source.captured_cells
            if rebinds_cell or each.op == "store_global" or each.operand == "the instruction DELETE_GLOBAL":
                raise _RefusedError(f"{file}:{each.line}: assigns to a variable that outlives the row")
        return {
            "type": "code",
            "name": code.co_name,
            "file": file,
            "is_model": is_model,
            "is_generator": bytecode.is_generator(code),
            "variables": variables,
            "free": len(code.co_freevars),
            "positional_only": code.co_posonlyargcount,
            "positional": code.co_argcount,
            "keyword_only": code.co_kwonlyargcount,
            "extra_positions": bool(code.co_flags & inspect.CO_VARARGS),
            "extra_keywords": bool(code.co_flags & inspect.CO_VARKEYWORDS),
            "instructions": [
                (op, number, self.operand(_resolved(operand, source)), *rest)
                for op, number, operand, *rest in instructions
            ],
        }

    def note_names(self, instruction: bytecode.Instruction, is_model: bool) -> None:
        name: Any = instruction.operand
        if instruction.op in ("attribute", "method"):
            self.names.add(name)
        elif instruction.op == "apply":
            short = name.rpartition(".")[2].rstrip("_")
            self.names.update((f"__{short}__", f"__r{short}__", f"__{short.removeprefix('i')}__"))
        elif type(name) is bytecode.Global:
            name = name.name
            self.names.add(f"__{name}__")
        elif instruction.op != "unsupported":
            return
        if not is_model:
            self.may_mutate |= name in _MUTATORS
            self.may_rebind |= name in _REBINDERS or name.endswith(("an attribute", "DELETE_ATTR", "DELETE_DEREF"))


def _without_stores_of_accumulators(
    instructions: list[bytecode.Instruction], source: _Code
) -> list[bytecode.Instruction]:
    """`total += n` stores back the very accumulator that it has added to."""
    variables = bytecode.variable_names(source.code)

    def stores_one(each: bytecode.Instruction) -> bool:
        if each.op == "store_global":
            return adds_numbers(source.namespace.get(str(each.operand)))
        return each.op == "store_cell" and variables[each.number] in source.accumulator_cells

    return [
        each._replace(op="pop", operand=None)
        if stores_one(each) and before[:3] == ("apply", 2, "operator.iadd")
        else each
        for before, each in zip([instructions[0], *instructions], instructions, strict=False)
    ]


def _resolved(operand: object, source: _Code) -> object:
    if type(operand) is CodeType:
        own = frozenset(source.code.co_cellvars)
        captured = (source.captured_cells - own) & frozenset(operand.co_freevars)
        return _Code(operand, source.namespace, captured, source.accumulator_cells & captured)
    if type(operand) is bytecode.Global:
        value = source.namespace.get(operand.name, vars(builtins).get(operand.name, _ABSENT))
        return _Opaque(f"the undefined name {operand.name}") if value is _ABSENT else value
    if type(operand) is bytecode.Import:
        return _imported(operand)
    return operand


def _imported(statement: bytecode.Import) -> object:
    if library_names.module_for_import(statement.module) is not None:
        return sys.modules[statement.module if statement.whole else statement.module.partition(".")[0]]
    if statement.module in library_names.HEAVY and importlib.util.find_spec(statement.module):
        return ModuleType(statement.module)
    return _Opaque(f"import {statement.module}")


def _cell_contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _Opaque("a variable that has no value")


def _method_of_record(kind: type, name: str) -> object:
    member = inspect.getattr_static(kind, name, _ABSENT)
    if type(member) is property and not library_names.is_library(getattr(member.fget, "__module__", None)):
        return _Property(member.fget)
    is_own = type(member) is FunctionType and not library_names.is_library(member.__module__)
    return member if is_own and not name.startswith(("_make", "_replace", "_asdict", "__new__")) else _ABSENT


def _attribute_of(owner: Any, name: str) -> object:
    """What `getattr` would give, where that can be told without running anything."""
    is_class = issubclass(type(owner), type)
    member = inspect.getattr_static(owner, name, _ABSENT)
    kind = type(member)
    if name == "__call__" and is_class:
        return _ABSENT
    if not is_class and member is not inspect.getattr_static(type(owner), name, _ABSENT):
        return member
    if kind is staticmethod:
        return member.__func__
    if kind is classmethod:
        return MethodType(member.__func__, owner if is_class else type(owner))
    if kind is FunctionType:
        return member if is_class else MethodType(member, owner)
    if kind is property and not is_class and member.fget is not None:
        return _Property(member.fget)
    if kind is MemberDescriptorType and not is_class:
        return getattr(owner, name, _ABSENT)
    return _ABSENT if inspect.getattr_static(kind, "__get__", None) is not None else member
