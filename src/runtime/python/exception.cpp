#include "runtime/python/exception.h"

#include <array>

namespace firesteel::python {
namespace {

struct ExceptionClass {
  Raise type;
  std::string_view name;
  Raise base = Raise::Exception;
  Raise second_base = Raise::BaseException;
};

constexpr std::array classes = std::to_array<ExceptionClass>({
    {Raise::BaseException, "BaseException", Raise::BaseException},
    {Raise::Exception, "Exception", Raise::BaseException},
    {Raise::ArithmeticError, "ArithmeticError"},
    {Raise::AssertionError, "AssertionError"},
    {Raise::AttributeError, "AttributeError"},
    {Raise::IndexError, "IndexError", Raise::LookupError},
    {Raise::KeyError, "KeyError", Raise::LookupError},
    {Raise::LookupError, "LookupError"},
    {Raise::NameError, "NameError"},
    {Raise::NotImplementedError, "NotImplementedError", Raise::RuntimeError},
    {Raise::OSError, "OSError"},
    {Raise::OverflowError, "OverflowError", Raise::ArithmeticError},
    {Raise::RuntimeError, "RuntimeError"},
    {Raise::StopIteration, "StopIteration"},
    {Raise::TypeError, "TypeError"},
    {Raise::UnicodeDecodeError, "UnicodeDecodeError", Raise::UnicodeError},
    {Raise::UnicodeEncodeError, "UnicodeEncodeError", Raise::UnicodeError},
    {Raise::UnicodeError, "UnicodeError", Raise::ValueError},
    {Raise::ValueError, "ValueError"},
    {Raise::ZeroDivisionError, "ZeroDivisionError", Raise::ArithmeticError},
    {Raise::BinasciiError, "binascii.Error", Raise::ValueError},
    {Raise::JsonDecodeError, "json.JSONDecodeError", Raise::ValueError},
    {Raise::DecimalException, "decimal.DecimalException", Raise::ArithmeticError},
    {Raise::DecimalInvalidOperation, "decimal.InvalidOperation", Raise::DecimalException},
    {Raise::DecimalDivisionByZero, "decimal.DivisionByZero", Raise::DecimalException, Raise::ZeroDivisionError},
    {Raise::DecimalOverflow, "decimal.Overflow", Raise::DecimalException},
});

constexpr bool in_enum_order() {
  for (size_t i = 0; i < classes.size(); ++i) {
    if (static_cast<size_t>(classes[i].type) != i) return false;
  }
  return true;
}
static_assert(in_enum_order());

bool derives_from(Raise type, Raise ancestor) {
  if (type == ancestor) return true;
  if (type == Raise::BaseException) return false;
  const ExceptionClass& info = classes[static_cast<size_t>(type)];
  return derives_from(info.base, ancestor) || derives_from(info.second_base, ancestor);
}

}  // namespace

std::string_view qualified_name(Raise type) { return classes[static_cast<size_t>(type)].name; }

std::optional<Raise> exception_named(std::string_view qualified_name) {
  for (const ExceptionClass& info : classes) {
    if (info.name == qualified_name) return info.type;
  }
  return std::nullopt;
}

uint64_t subclasses_of(Raise type) {
  uint64_t mask = 0;
  for (const ExceptionClass& info : classes) {
    if (derives_from(info.type, type)) mask |= uint64_t{1} << static_cast<int>(info.type);
  }
  return mask;
}

}  // namespace firesteel::python
