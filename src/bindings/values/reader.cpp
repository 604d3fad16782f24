#include <Python.h>
#include <datetime.h>
#include <fmt/format.h>

#include <chrono>
#include <cstring>
#include <vector>

#include "bindings/values/values.h"

namespace firesteel::values {
namespace {

struct NotHandled {};

// Python's own conversion will raise the right exception.
nb::object checked(PyObject* made) {
  if (made != nullptr) return nb::steal(made);
  PyErr_Clear();
  throw NotHandled();
}

std::pair<int64_t, int64_t> floor_divide(int64_t value, int64_t divisor) {
  const int64_t rest = value % divisor;
  return rest < 0 ? std::pair(value / divisor - 1, rest + divisor) : std::pair(value / divisor, rest);
}

struct Day {
  explicit Day(int64_t days) {
    constexpr int64_t past_year_9999 = 3'000'000;
    if (std::abs(days) > past_year_9999) throw NotHandled();
    const std::chrono::year_month_day civil{std::chrono::sys_days(std::chrono::days(days))};
    year = static_cast<int>(civil.year());
    month = static_cast<int>(static_cast<unsigned>(civil.month()));
    day = static_cast<int>(static_cast<unsigned>(civil.day()));
  }

  int year;
  int month;
  int day;
};

struct Options {
  nb::handle row_class;
  bool keeps_fold;
};

class Reader {
 public:
  Reader(const ArrowSchema& schema, const ArrowArrayView& array, const Options& options)
      : array_(&array), options_(options) {
    if (ArrowSchemaViewInit(&type_, &schema, nullptr) != NANOARROW_OK) throw NotHandled();
    const bool has_unit = type_.type == NANOARROW_TYPE_TIMESTAMP || type_.type == NANOARROW_TYPE_DURATION;
    if (has_unit && type_.time_unit != NANOARROW_TIME_UNIT_MICRO) throw NotHandled();
    if (type_.type == NANOARROW_TYPE_DECIMAL128) helper_ = nb::module_::import_("decimal").attr("Decimal");
    nb::list names;
    for (int64_t i = 0; i < schema.n_children; ++i) {
      children_.emplace_back(*schema.children[i], *array.children[i], options);
      names.append(schema.children[i]->name);
      is_flat_ = is_flat_ && schema.children[i]->n_children == 0;
    }
    if (type_.type != NANOARROW_TYPE_STRUCT) return;
    helper_ = nb::dict();
    helper_["__fields__"] = names;
  }

  nb::object list(int64_t first, int64_t end) const {
    nb::object list = checked(PyList_New(end - first));
    for (int64_t row = first; row < end; ++row) PyList_SET_ITEM(list.ptr(), row - first, at(row).release().ptr());
    return list;
  }

 private:
  template <class Cell>
  Cell cell(int64_t row) const {
    Cell value;
    std::memcpy(&value, array_->buffer_views[1].data.as_char + (array_->offset + row) * sizeof value, sizeof value);
    return value;
  }

  nb::object at(int64_t row) const {
    if (ArrowArrayViewIsNull(array_, row) != 0) return nb::none();
    switch (type_.type) {
      case NANOARROW_TYPE_BOOL: return nb::bool_(ArrowArrayViewGetIntUnsafe(array_, row) != 0);
      case NANOARROW_TYPE_INT8: return checked(PyLong_FromLong(cell<int8_t>(row)));
      case NANOARROW_TYPE_INT16: return checked(PyLong_FromLong(cell<int16_t>(row)));
      case NANOARROW_TYPE_INT32: return checked(PyLong_FromLong(cell<int32_t>(row)));
      case NANOARROW_TYPE_INT64: return checked(PyLong_FromLong(cell<int64_t>(row)));
      case NANOARROW_TYPE_FLOAT: return checked(PyFloat_FromDouble(cell<float>(row)));
      case NANOARROW_TYPE_DOUBLE: return checked(PyFloat_FromDouble(cell<double>(row)));
      case NANOARROW_TYPE_STRING: return checked(PyUnicode_DecodeUTF8(bytes(row), size(row), nullptr));
      case NANOARROW_TYPE_BINARY: return checked(PyBytes_FromStringAndSize(bytes(row), size(row)));
      case NANOARROW_TYPE_DECIMAL128: return decimal(cell<__int128>(row));
      case NANOARROW_TYPE_DATE32: return date(Day(cell<int32_t>(row)));
      case NANOARROW_TYPE_TIMESTAMP:
        return *type_.timezone == '\0' ? naive_time(cell<int64_t>(row)) : local_time(cell<int64_t>(row));
      case NANOARROW_TYPE_DURATION: return duration(cell<int64_t>(row));
      case NANOARROW_TYPE_LIST: return children_[0].list(cell<int32_t>(row), cell<int32_t>(row + 1));
      case NANOARROW_TYPE_MAP: return children_[0].dict(cell<int32_t>(row), cell<int32_t>(row + 1));
      case NANOARROW_TYPE_STRUCT: return fields(array_->offset + row);
      default: throw NotHandled();
    }
  }

  const char* bytes(int64_t row) const { return array_->buffer_views[2].data.as_char + cell<int32_t>(row); }
  Py_ssize_t size(int64_t row) const { return cell<int32_t>(row + 1) - cell<int32_t>(row); }

  nb::object decimal(__int128 unscaled) const {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), "{}E{}", unscaled, -type_.decimal_scale);
    return checked(PyObject_CallOneArg(helper_.ptr(), nb::str(text.data(), text.size()).ptr()));
  }

  static nb::object date(const Day& day) { return checked(PyDate_FromDate(day.year, day.month, day.day)); }

  static nb::object naive_time(int64_t micros) {
    const auto [days, in_day] = floor_divide(micros, micros_per_day);
    const Day day(days);
    const auto second = static_cast<int>(in_day / micros_per_second);
    return checked(PyDateTime_FromDateAndTime(day.year, day.month, day.day, second / 3600, second / 60 % 60,
                                              second % 60, static_cast<int>(in_day % micros_per_second)));
  }

  nb::object local_time(int64_t micros) const {
    const auto [seconds, fraction] = floor_divide(micros, micros_per_second);
    const nb::object whole = checked(PyDateTime_FromTimestamp(nb::make_tuple(seconds).ptr()));
    PyObject* time = whole.ptr();
    return checked(PyDateTime_FromDateAndTimeAndFold(
        PyDateTime_GET_YEAR(time), PyDateTime_GET_MONTH(time), PyDateTime_GET_DAY(time), PyDateTime_DATE_GET_HOUR(time),
        PyDateTime_DATE_GET_MINUTE(time), PyDateTime_DATE_GET_SECOND(time), static_cast<int>(fraction),
        options_.keeps_fold ? PyDateTime_DATE_GET_FOLD(time) : 0));
  }

  static nb::object duration(int64_t micros) {
    const auto [days, in_day] = floor_divide(micros, micros_per_day);
    return checked(PyDelta_FromDSU(static_cast<int>(days), static_cast<int>(in_day / micros_per_second),
                                   static_cast<int>(in_day % micros_per_second)));
  }

  // Of a map's entries.
  nb::object dict(int64_t first, int64_t end) const {
    nb::dict entries;
    for (int64_t row = array_->offset + first; row < array_->offset + end; ++row) {
      if (PyDict_SetItem(entries.ptr(), children_[0].at(row).ptr(), children_[1].at(row).ptr()) < 0) checked(nullptr);
    }
    return std::move(entries);
  }

  nb::object fields(int64_t position) const {
    auto* row_class = reinterpret_cast<PyTypeObject*>(options_.row_class.ptr());
    nb::object row = checked(row_class->tp_alloc(row_class, std::ssize(children_)));
    for (size_t i = 0; i < children_.size(); ++i)
      PyTuple_SET_ITEM(row.ptr(), i, children_[i].at(position).release().ptr());
    const nb::object attributes = checked(PyDict_Copy(helper_.ptr()));
    if (PyObject_GenericSetDict(row.ptr(), attributes.ptr(), nullptr) < 0) checked(nullptr);
    // Such a row is in no cycle. CPython untracks plain tuples likewise, but would search these again and again.
    if (is_flat_) {
      PyObject_GC_UnTrack(row.ptr());
      PyObject_GC_UnTrack(attributes.ptr());
    }
    return row;
  }

  const ArrowArrayView* array_;
  Options options_;
  ArrowSchemaView type_;
  nb::object helper_;  // the class Decimal, or the attributes of a row
  std::vector<Reader> children_;
  bool is_flat_ = true;
};

}  // namespace

nb::object to_list(const ArrowSchema& schema, const ArrowArray& array, nb::handle row_class, bool keeps_fold) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
  if (!row_class.is_type() || PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(row_class.ptr()), &PyTuple_Type) == 0)
    throw nb::type_error("The class of rows must be a tuple.");
  nanoarrow::UniqueArrayView view;
  if (ArrowArrayViewInitFromSchema(view.get(), &schema, nullptr) != NANOARROW_OK ||
      ArrowArrayViewSetArray(view.get(), &array, nullptr) != NANOARROW_OK) {
    return {};
  }
  try {
    return Reader(schema, *view.get(), {row_class, keeps_fold}).list(0, array.length);
  } catch (const NotHandled&) {
    return {};
  }
}

}  // namespace firesteel::values
