#include "runtime/python/table.h"

namespace firesteel::python {

// Each is defined beside the functions that it declares. Of two overloads that match, the earlier part's is called.
#define FIRESTEEL_LIBRARY_PARTS(PART) \
  PART(declare_arithmetic)            \
  PART(declare_comparison)            \
  PART(declare_hot_iteration)         \
  PART(declare_hot_containers)        \
  PART(declare_hot_columns)           \
  PART(declare_hot_series)            \
  PART(declare_series)                \
  PART(declare_numpy_loops)           \
  PART(declare_protocols)             \
  PART(declare_numbers)               \
  PART(declare_iteration)             \
  PART(declare_sequences)             \
  PART(declare_dicts)                 \
  PART(declare_sets)                  \
  PART(declare_statements)            \
  PART(declare_column_input)          \
  PART(declare_column_output)         \
  PART(declare_hot_strings)           \
  PART(declare_hot_characters)        \
  PART(declare_hot_math)              \
  PART(declare_date_fields)           \
  PART(declare_number_parsing)        \
  PART(declare_big_ints)              \
  PART(declare_math)                  \
  PART(declare_searching)             \
  PART(declare_splitting)             \
  PART(declare_joining)               \
  PART(declare_casing)                \
  PART(declare_codecs)                \
  PART(declare_repr)                  \
  PART(declare_templates)             \
  PART(declare_hashing)               \
  PART(declare_re)                    \
  PART(declare_json_decoding)         \
  PART(declare_translation)           \
  PART(declare_json)                  \
  PART(declare_urls)                  \
  PART(declare_html)                  \
  PART(declare_reductions)            \
  PART(declare_similarity)            \
  PART(declare_random)                \
  PART(declare_uuid)                  \
  PART(declare_literals)              \
  PART(declare_datetime_objects)      \
  PART(declare_datetime_reading)      \
  PART(declare_datetime_writing)      \
  PART(declare_instants)              \
  PART(declare_calendar)              \
  PART(declare_decimal_conversion)    \
  PART(declare_decimal_arithmetic)

#define FIRESTEEL_DECLARE_PART(part) void part(Table& table);
FIRESTEEL_LIBRARY_PARTS(FIRESTEEL_DECLARE_PART)

const Table& library() {
  static const Table* const whole = [] {
    auto* table = new Table;  // Never freed, as kernels may run on other threads while the process ends.
#define FIRESTEEL_CALL_PART(part) part(*table);
    FIRESTEEL_LIBRARY_PARTS(FIRESTEEL_CALL_PART)
    return table;
  }();
  return *whole;
}

const KindHooks& hooks_of(Kind kind) { return library().hooks(kind); }

}  // namespace firesteel::python
