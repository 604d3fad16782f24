#include <Python.h>
#include <datetime.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings/values/values.h"

// Nothing here runs Python code of the user's, so borrowed references stay good.
namespace firesteel::values {
namespace {

std::span<PyObject*> items_of(PyObject* list_or_tuple) {
  return {PySequence_Fast_ITEMS(list_or_tuple), static_cast<size_t>(PySequence_Fast_GET_SIZE(list_or_tuple))};
}

std::optional<std::string_view> utf8_of(PyObject* text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text, &size);
  if (bytes != nullptr) return std::string_view(bytes, static_cast<size_t>(size));
  PyErr_Clear();  // a lone surrogate
  return std::nullopt;
}

int64_t days_of(PyObject* date) {
  using namespace std::chrono;
  const year_month_day civil(year(PyDateTime_GET_YEAR(date)), month(PyDateTime_GET_MONTH(date)),
                             day(PyDateTime_GET_DAY(date)));
  return sys_days(civil).time_since_epoch().count();
}

// Of a Decimal's text, unless it would need rounding or is too large.
std::optional<__int128> unscaled(std::string_view text, int precision, int scale) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  int64_t shift = scale;
  if (const size_t mark = text.find('E'); mark != std::string_view::npos) {
    const std::string_view written = text.substr(mark + (text[mark + 1] == '+' ? 2 : 1));
    int16_t exponent = 0;
    if (std::from_chars(written.begin(), written.end(), exponent).ec != std::errc()) return std::nullopt;
    shift += exponent;
    text = text.substr(0, mark);
  }
  if (const size_t point = text.find('.'); point != std::string_view::npos)
    shift -= std::ssize(text) - 1 - static_cast<int64_t>(point);
  if (shift < 0) return std::nullopt;
  __int128 value = 0;
  int digits = 0;
  const auto append = [&](char digit) {
    digits += value != 0 || digit != '0' ? 1 : 0;
    if (digit < '0' || digit > '9' || digits > precision) return false;
    value = value * 10 + (digit - '0');
    return true;
  };
  if (!std::ranges::all_of(text, [&](char digit) { return digit == '.' || append(digit); })) return std::nullopt;
  for (; shift > 0; --shift) {
    if (!append('0')) return std::nullopt;
  }
  return is_negative ? -value : value;
}

class Writer {
 public:
  Writer(const ArrowSchema& schema, ArrowArray& array, bool are_internal)
      : array_(&array), is_nullable_((schema.flags & ARROW_FLAG_NULLABLE) != 0), are_internal_(are_internal) {
    must(ArrowSchemaViewInit(&type_, &schema, nullptr));
    if (type_.type == NANOARROW_TYPE_DECIMAL128) decimal_class_ = nb::module_::import_("decimal").attr("Decimal");
    for (int64_t i = 0; i < schema.n_children; ++i) {
      children_.emplace_back(*schema.children[i], *array.children[i], are_internal);
      names_.emplace_back(schema.children[i]->name);
    }
  }

  bool append_all(std::span<PyObject*> values) {
    return std::ranges::all_of(values, [this](PyObject* value) { return append(value); });
  }

 private:
  static bool succeeds(ArrowErrorCode code) { return code == NANOARROW_OK; }

  bool append(PyObject* value) {
    if (value == Py_None) return is_nullable_ && succeeds(ArrowArrayAppendNull(array_, 1));
    switch (type_.type) {
      case NANOARROW_TYPE_BOOL: return PyBool_Check(value) && append_integer(value == Py_True ? 1 : 0);
      case NANOARROW_TYPE_INT8:
      case NANOARROW_TYPE_INT16:
      case NANOARROW_TYPE_INT32:
      case NANOARROW_TYPE_INT64: return append_int(value);
      case NANOARROW_TYPE_FLOAT:
      case NANOARROW_TYPE_DOUBLE:
        return PyFloat_CheckExact(value) && succeeds(ArrowArrayAppendDouble(array_, PyFloat_AS_DOUBLE(value)));
      case NANOARROW_TYPE_STRING: return PyUnicode_CheckExact(value) && append_bytes(utf8_of(value));
      case NANOARROW_TYPE_BINARY:
        return PyBytes_CheckExact(value) &&
               append_bytes(std::string_view(PyBytes_AS_STRING(value), static_cast<size_t>(PyBytes_GET_SIZE(value))));
      case NANOARROW_TYPE_DECIMAL128: return append_decimal(value);
      case NANOARROW_TYPE_DATE32:
        return are_internal_ ? append_int(value) : PyDate_CheckExact(value) && append_integer(days_of(value));
      case NANOARROW_TYPE_TIMESTAMP:
      case NANOARROW_TYPE_DURATION: return are_internal_ && append_int(value);
      case NANOARROW_TYPE_LIST: return append_list(value);
      case NANOARROW_TYPE_MAP: return are_internal_ ? append_list(value) : append_dict(value);
      case NANOARROW_TYPE_STRUCT: return append_struct(value);
      default: return false;
    }
  }

  // nanoarrow checks the range.
  bool append_integer(int64_t number) { return succeeds(ArrowArrayAppendInt(array_, number)); }

  bool append_int(PyObject* value) {
    if (!PyLong_CheckExact(value)) return false;
    int overflow = 0;
    const int64_t number = PyLong_AsLongAndOverflow(value, &overflow);
    return overflow == 0 && append_integer(number);
  }

  bool append_bytes(std::optional<std::string_view> bytes) {
    return bytes && succeeds(ArrowArrayAppendString(array_, {std::to_address(bytes->begin()), std::ssize(*bytes)}));
  }

  bool append_decimal(PyObject* value) {
    if (!nb::handle(value).type().is(decimal_class_)) return false;
    const std::optional<__int128> number =
        unscaled(nb::str(nb::handle(value)).c_str(), type_.decimal_precision, type_.decimal_scale);
    if (!number) return false;
    ArrowDecimal decimal;
    ArrowDecimalInit(&decimal, 128, type_.decimal_precision, type_.decimal_scale);
    ArrowDecimalSetBytes(&decimal, reinterpret_cast<const uint8_t*>(&*number));
    return succeeds(ArrowArrayAppendDecimal(array_, &decimal));
  }

  bool finish_element() { return succeeds(ArrowArrayFinishElement(array_)); }

  bool append_list(PyObject* value) {
    return PyList_CheckExact(value) && children_[0].append_all(items_of(value)) && finish_element();
  }

  bool append_dict(PyObject* value) {
    if (!PyDict_CheckExact(value)) return false;
    Writer& entries = children_[0];
    PyObject* key = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(value, &position, &key, &item) != 0;) {
      if (!entries.children_[0].append(key) || !entries.children_[1].append(item) || !entries.finish_element())
        return false;
    }
    return finish_element();
  }

  bool append_struct(PyObject* value) {
    const bool is_by_name = !are_internal_ && PyDict_CheckExact(value) && has_text_keys(value);
    const bool is_tuple = are_internal_ ? PyTuple_CheckExact(value) : PyTuple_Check(value);
    if (!is_by_name && (!is_tuple || items_of(value).size() != children_.size())) return false;
    for (size_t i = 0; i < children_.size(); ++i) {
      PyObject* field = is_by_name ? PyDict_GetItem(value, names_[i].ptr()) : items_of(value)[i];
      if (!children_[i].append(field != nullptr ? field : Py_None)) return false;
    }
    return finish_element();
  }

  static bool has_text_keys(PyObject* dict) {
    PyObject* key = nullptr;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, nullptr) != 0;) {
      if (!PyUnicode_CheckExact(key)) return false;
    }
    return true;
  }

  ArrowArray* array_;
  ArrowSchemaView type_;
  bool is_nullable_;
  bool are_internal_;
  nb::object decimal_class_;
  std::vector<Writer> children_;
  std::vector<nb::str> names_;
};

}  // namespace

bool to_array(const ArrowSchema& schema, nb::handle values, bool are_internal, ArrowArray& array) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
  // A copy, as the garbage collector may run and let another thread change a list.
  const nb::tuple items(values);
  must(ArrowArrayInitFromSchema(&array, &schema, nullptr));
  must(ArrowArrayStartAppending(&array));
  must(ArrowArrayReserve(&array, static_cast<int64_t>(items.size())));
  if (!Writer(schema, array, are_internal).append_all(items_of(items.ptr()))) return false;
  must(ArrowArrayFinishBuildingDefault(&array, nullptr));
  return true;
}

}  // namespace firesteel::values
