#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/python/kind.h"

namespace firesteel::python {

// Python's exception classes. Their names and bases are in exception.cpp.
enum class Raise : uint8_t {
  BaseException,
  Exception,
  ArithmeticError,
  AssertionError,
  AttributeError,
  IndexError,
  KeyError,
  LookupError,
  NameError,
  NotImplementedError,
  OSError,
  OverflowError,
  RuntimeError,
  StopIteration,
  TypeError,
  UnicodeDecodeError,
  UnicodeEncodeError,
  UnicodeError,
  ValueError,
  ZeroDivisionError,
  BinasciiError,
  JsonDecodeError,
  DecimalException,
  DecimalInvalidOperation,
  DecimalDivisionByZero,
  DecimalOverflow,
};

struct Exception {
  static constexpr Kind kind = Kind::Exception;

  Raise type;
  // What str() gives. Where it is not known, a row that asks for it exits.
  std::optional<std::string_view> message;
};

// "ValueError", or "json.JSONDecodeError".
std::string_view qualified_name(Raise type);
std::optional<Raise> exception_named(std::string_view qualified_name);
// One bit for `type` and for each class that derives from it.
uint64_t subclasses_of(Raise type);

}  // namespace firesteel::python
