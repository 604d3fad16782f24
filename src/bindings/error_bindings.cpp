#include <string_view>

#include "bindings/bindings.h"
#include "common/error.h"

namespace nb = nanobind;

namespace firesteel::bindings {
namespace {

// The name of the class in firesteel.client.errors.
const char* exception_class(const Error& error) {
  if (error.condition() == "SQL_CONF_NOT_FOUND") return "SparkNoSuchElementException";
  switch (error.kind()) {
    case ErrorKind::Analysis: return "AnalysisException";
    case ErrorKind::Parse: return "ParseException";
    case ErrorKind::Arithmetic: return "ArithmeticException";
    case ErrorKind::ArrayIndexOutOfBounds: return "ArrayIndexOutOfBoundsException";
    case ErrorKind::DateTime: return "DateTimeException";
    case ErrorKind::IllegalArgument: return "IllegalArgumentException";
    case ErrorKind::NumberFormat: return "NumberFormatException";
    case ErrorKind::Runtime: return "SparkRuntimeException";
    case ErrorKind::Python: return "PythonException";
    case ErrorKind::Unsupported: return "UnsupportedOperationException";
    case ErrorKind::Execution:
    case ErrorKind::Interrupted:
    case ErrorKind::Internal: break;
  }
  return "SparkException";
}

// A message may quote a file's name or a binary value, which need not be UTF-8.
nb::object decode(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void raise_in_python(const Error& error) {
  const nb::object type = nb::module_::import_("firesteel.client.errors").attr(exception_class(error));
  PyErr_SetObject(type.ptr(), type(decode(error.what()), decode(error.condition())).ptr());
}

}  // namespace

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise_in_python(error);
    }
  });
}

}  // namespace firesteel::bindings
