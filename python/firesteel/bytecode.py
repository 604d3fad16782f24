"""Evens out the bytecode of CPython 3.11 to 3.13 into the few instructions of src/compiler/bytecode.h."""

import dis
import functools
import inspect
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

MINOR = sys.version_info.minor
SUPPORTED = sys.implementation.name == "cpython" and 11 <= MINOR <= 13


class Global(NamedTuple):
    name: str


class Import(NamedTuple):
    module: str
    whole: bool  # `import a.b` gives `a`, and `from a.b import c` gives `a.b`


class Step(NamedTuple):
    op: str
    number: int = 0  # a count, a variable or, for a jump, its target
    operand: object = None


class Instruction(NamedTuple):
    op: str
    number: int
    operand: object
    line: int
    handler: int  # where an exception goes, or -1
    depth: int  # of the stack there
    pushes_offset: bool


JUMPS = {"jump", "jump_if_true", "jump_if_false", "for_iter"}

_IGNORED = {"NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "COPY_FREE_VARS", "KW_NAMES"}
_RENAMED = {
    "POP_TOP": "pop",
    "COPY": "copy",
    "SWAP": "swap",
    "PUSH_NULL": "null",
    "LOAD_FAST": "load",
    "LOAD_FAST_CHECK": "load",
    "LOAD_CLOSURE": "load",
    "LOAD_FAST_AND_CLEAR": "take",
    "STORE_FAST": "store",
    "MAKE_CELL": "make_cell",
    "LOAD_DEREF": "load_cell",
    "STORE_DEREF": "store_cell",
    "RETURN_VALUE": "return",
    "RERAISE": "raise",
    "YIELD_VALUE": "yield",
    "UNPACK_SEQUENCE": "unpack",
    "UNPACK_EX": "unpack_star",
    "SET_FUNCTION_ATTRIBUTE": "set_function_part",
    "CALL_FUNCTION_EX": "call_spread",
}
_APPLIED = {
    "UNARY_NEGATIVE": ("operator.neg", 1),
    "UNARY_POSITIVE": ("operator.pos", 1),
    "INTRINSIC_UNARY_POSITIVE": ("operator.pos", 1),
    "UNARY_INVERT": ("operator.invert", 1),
    "UNARY_NOT": ("operator.not_", 1),
    "TO_BOOL": ("bool", 1),
    "GET_ITER": ("iter", 1),
    "LIST_TO_TUPLE": ("tuple", 1),
    "INTRINSIC_LIST_TO_TUPLE": ("tuple", 1),
    "BINARY_SUBSCR": ("operator.getitem", 2),
    "FORMAT_SIMPLE": ("format", 1),
    "FORMAT_WITH_SPEC": ("format", 2),
}
_BUILDERS = {
    "BUILD_TUPLE": "native.tuple",
    "BUILD_LIST": "native.list",
    "BUILD_SET": "native.set",
    "BUILD_STRING": "native.concat",
    "BUILD_SLICE": "slice",
}
_GROWERS = {
    "LIST_APPEND": "list.append",
    "LIST_EXTEND": "list.extend",
    "SET_ADD": "set.add",
    "SET_UPDATE": "set.update",
    "DICT_UPDATE": "native.merge_dict",
}
_CONSTRUCTS = {
    "BEFORE_WITH": "a with statement",
    "LOAD_BUILD_CLASS": "a class definition",
    "STORE_ATTR": "an assignment to an attribute",
    "GET_YIELD_FROM_ITER": "yield from",
    "DICT_MERGE": "a call with ** and other keywords",
    "MATCH_CLASS": "a class pattern",
    "MATCH_MAPPING": "a mapping pattern",
    "MATCH_SEQUENCE": "a sequence pattern",
}
_OPERATORS = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul"},
    **{"<<": "lshift", ">>": "rshift", "&": "and_", "|": "or_", "^": "xor"},
    **{"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">": "gt", ">=": "ge"},
}
_CONVERSIONS = ("", "str", "repr", "ascii")
_POP, _NONE, _NOT = Step("pop"), Step("const"), Step("apply", 1, "operator.not_")
_JOIN = Step("apply", 2, "native.join_tuple")
_LOADS = ("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")
_SET_ITEM = [Step("swap", 2), Step("swap", 3), Step("apply", 3, "operator.setitem"), _POP]


def variable_names(code: CodeType) -> list[str]:
    """In the order of their numbers. The last holds the exception being handled."""
    cells = [name for name in code.co_cellvars if name not in code.co_varnames]
    return [*code.co_varnames, *cells, *code.co_freevars, "the exception being handled"]


@functools.lru_cache(maxsize=1024)
def _cached(_identity: int, code: CodeType) -> list[Instruction]:
    return _Normaliser(code).instructions()


def normalise(code: CodeType) -> list[Instruction]:
    return _cached(id(code), code)  # Code objects that compare equal may differ in their lines.


def is_generator(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_GENERATOR)


def _apply(name: str, count: int) -> Step:
    return Step("apply", count, name)


def _operator(symbol: str) -> Step:
    if symbol in _OPERATORS:
        return _apply(f"operator.{_OPERATORS[symbol]}", 2)
    return _apply(f"operator.i{_OPERATORS[symbol.removesuffix('=')].rstrip('_')}", 2)


def _jump(name: str, target: int) -> list[Step] | None:
    name = name.replace("_FORWARD", "").replace("_BACKWARD", "").removesuffix("_NO_INTERRUPT")
    if_true, if_false = Step("jump_if_true", target), Step("jump_if_false", target)
    is_none = [_NONE, _apply("operator.is_", 2)]
    return {
        "JUMP": [Step("jump", target)],
        "FOR_ITER": [Step("for_iter", target)],
        "POP_JUMP_IF_TRUE": [if_true],
        "POP_JUMP_IF_FALSE": [if_false],
        "POP_JUMP_IF_NONE": [*is_none, if_true],
        "POP_JUMP_IF_NOT_NONE": [*is_none, if_false],
        "JUMP_IF_TRUE_OR_POP": [Step("copy", 1), if_true, _POP],
        "JUMP_IF_FALSE_OR_POP": [Step("copy", 1), if_false, _POP],
    }.get(name)


class _Normaliser:
    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.original = list(dis.get_instructions(code))
        self.handled = len(variable_names(code)) - 1
        self.keywords: tuple[str, ...] = ()
        self.replaced: dict[int, list[Step]] = {}
        for index, each in enumerate(self.original):
            if each.opname == "LIST_TO_TUPLE" or each.argrepr == "INTRINSIC_LIST_TO_TUPLE":
                self.replaced.update(self.joined_tuple(index))

    def instructions(self) -> list[Instruction]:
        starts: dict[int, int] = {}
        steps: list[tuple[Step, dis.Instruction]] = []
        for index, original in enumerate(self.original):
            starts[original.offset] = len(steps)
            steps += [(step, original) for step in self.steps(index)]
        handlers = {at: entry for entry in self.handlers() for at in range(entry.start, entry.end, 2)}
        result = []
        line = self.code.co_firstlineno
        for step, original in steps:
            line = (original.positions and original.positions.lineno) or line
            number = starts[step.number] if step.op in JUMPS else step.number
            entry = handlers.get(original.offset)
            handler = (starts[entry.target], entry.depth, entry.lasti) if entry else (-1, 0, False)
            result.append(Instruction(step.op, number, step.operand, line, *handler))
        return result

    def handlers(self) -> Iterator[Any]:
        """Leaves out the one around a generator's body, as a StopIteration there exits."""
        implied = {each.offset for each in self.original if each.argrepr == "INTRINSIC_STOPITERATION_ERROR"}
        entries = dis.Bytecode(self.code).exception_entries  # type: ignore[attr-defined]
        return (entry for entry in entries if entry.target not in implied)

    def steps(self, index: int) -> list[Step]:
        original = self.original[index]
        name = original.argrepr if original.opname == "CALL_INTRINSIC_1" else original.opname
        number = original.arg or 0
        if name == "KW_NAMES":
            self.keywords = self.code.co_consts[number]
        if name in _IGNORED or self.only_copies_keywords(index):
            return []
        if index in self.replaced:
            return self.replaced[index]
        if name in _RENAMED:
            return [Step(_RENAMED[name], number)]
        if name in _APPLIED:
            return [_apply(*_APPLIED[name])]
        if name in _BUILDERS:
            return [_apply(_BUILDERS[name], number)]
        if name in _GROWERS:
            return [Step("copy", number + 1), Step("swap", 2), _apply(_GROWERS[name], 2), _POP]
        for family in (self.variables, self.operators, self.calls, self.control):
            if (steps := family(index, name, number)) is not None:
                return steps
        return [Step("unsupported", 0, _CONSTRUCTS.get(name, f"the instruction {name}"))]

    def only_copies_keywords(self, index: int) -> bool:
        """`f(**kwargs)` merges into a new dict, which nothing can see."""
        for start in (index, index - 2):
            window = self.original[max(start, 0) : start + 4]
            if len(window) == 4 and (window[0].opname, window[0].arg) == ("BUILD_MAP", 0):
                loads = window[1].opname in _LOADS
                if loads and (window[2].opname, window[3].opname) == ("DICT_MERGE", "CALL_FUNCTION_EX"):
                    return True
        return False

    def joined_tuple(self, end: int) -> dict[int, list[Step]]:
        """`f(a, *rest)` is built as a list, which would hide how many arguments there are. These steps make a tuple."""
        steps: dict[int, list[Step]] = {end: []}
        above = 0  # how many values lie on the list
        for index in reversed(range(end)):
            each = self.original[index]
            if each.opcode in dis.hasjrel:
                break
            if above == 0 and each.opname == "BUILD_LIST":
                return {**steps, index: [_apply("native.tuple", each.arg or 0)]}
            if above == 0 and each.opname in ("LIST_EXTEND", "LIST_APPEND"):
                steps[index] = [_JOIN] if each.opname == "LIST_EXTEND" else [_apply("native.tuple", 1), _JOIN]
            above -= dis.stack_effect(each.opcode, each.arg)
        return {}

    def variables(self, index: int, name: str, number: int) -> list[Step] | None:
        value = self.original[index].argval
        match name:
            case "LOAD_CONST":
                return [Step("const", 0, value)]
            case "LOAD_GLOBAL":
                load, null = [Step("const", 0, Global(value))], [Step("null")] * (number & 1)
                return load + null if MINOR >= 13 else null + load
            case "STORE_GLOBAL":
                return [Step("store_global", 0, value)]
            case "LOAD_FAST_LOAD_FAST" | "STORE_FAST_LOAD_FAST" | "STORE_FAST_STORE_FAST":
                first, _, second, _ = name.lower().split("_")
                return [Step(first, number >> 4), Step(second, number & 15)]
            case "DELETE_FAST":
                return [Step("load", number), _POP, Step("take", number), _POP]
            case "LOAD_ATTR" | "LOAD_METHOD":
                is_method = name == "LOAD_METHOD" or (MINOR >= 12 and number & 1 == 1)
                return [Step("method", 0, value), Step("null")] if is_method else [Step("attribute", 0, value)]
            case "IMPORT_NAME":
                level, names = (each.argval for each in self.earlier(index)[-2:])
                return None if level else [_POP, _POP, Step("const", 0, Import(value, names is not None))]
            case "IMPORT_FROM":
                return [Step("copy", 1), Step("attribute", 0, value)]
        return None

    def earlier(self, index: int) -> list[dis.Instruction]:
        return [each for each in self.original[max(index - 8, 0) : index] if each.opname != "EXTENDED_ARG"]

    def operators(self, index: int, name: str, number: int) -> list[Step] | None:
        original = self.original[index]
        match name:
            case "BINARY_OP":
                return [_operator(original.argrepr)]
            case "COMPARE_OP":
                return [_operator(original.argval), *[_apply("bool", 1)] * original.argrepr.startswith("bool")]
            case "IS_OP":
                return [_apply("operator.is_", 2), *[_NOT] * number]
            case "CONTAINS_OP":
                return [Step("swap", 2), _apply("operator.contains", 2), *[_NOT] * number]
            case "BINARY_SLICE":
                return [_apply("slice", 2), _apply("operator.getitem", 2)]
            case "STORE_SLICE":
                return [_apply("slice", 2), *_SET_ITEM]
            case "STORE_SUBSCR":
                return _SET_ITEM
            case "DELETE_SUBSCR":
                return [_apply("operator.delitem", 2), _POP]
            case "BUILD_MAP":
                return [_apply("native.dict", 2 * number)]
            case "BUILD_CONST_KEY_MAP":
                return [_apply("native.dict_with_keys", number + 1)]
            case "MAP_ADD":
                return [Step("copy", number + 2), Step("swap", 3), Step("swap", 2), *_SET_ITEM[2:]]
            case "CONVERT_VALUE":
                return [_apply(_CONVERSIONS[number], 1)]
            case "FORMAT_VALUE":
                conversion = [_apply(_CONVERSIONS[number & 3], 1)] if number & 3 else []
                if number & 4:
                    return [Step("swap", 2), *conversion, Step("swap", 2), _apply("format", 2)]
                return [*conversion, _apply("format", 1)]
        return None

    def calls(self, index: int, name: str, number: int) -> list[Step] | None:
        match name:
            case "CALL":
                keywords, self.keywords = self.keywords, ()
                return [Step("call", number, keywords)]
            case "CALL_KW":
                return [_POP, Step("call", number, self.earlier(index)[-1].argval)]
            case "MAKE_FUNCTION":
                return [
                    Step("make_function"),
                    *(Step("set_function_part", bit) for bit in (8, 4, 2, 1) if number & bit),
                ]
        return None

    def control(self, index: int, name: str, number: int) -> list[Step] | None:
        match name:
            case "RETURN_CONST":
                return [Step("const", 0, self.code.co_consts[number]), Step("return")]
            case "RETURN_GENERATOR":
                return [_NONE] if is_generator(self.code) else None
            case "END_FOR":  # Our loop has dropped its iterator, which 3.13 is about to pop.
                return [_NONE] if MINOR >= 13 else []
            case "PUSH_EXC_INFO":
                return [Step("take", self.handled), Step("swap", 2), Step("copy", 1), Step("store", self.handled)]
            case "POP_EXCEPT":
                return [Step("store", self.handled)]
            case "CHECK_EXC_MATCH":
                return [Step("copy", 2), Step("swap", 2), _apply("native.exception_matches", 2)]
            case "LOAD_ASSERTION_ERROR":
                return [Step("const", 0, AssertionError)]
            case "RAISE_VARARGS" if number == 0:
                return [Step("load", self.handled), Step("raise")]
            case "RAISE_VARARGS":
                return [*[_apply("native.check_cause", 1), _POP] * (number - 1), Step("raise")]
        return _jump(name, self.original[index].argval)
