// Comparisons and truth.

#include <functional>

#include "runtime/python/containers.h"
#include "runtime/python/numbers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

using Float = OneOf<Kind::Float>;

template <class Test>
bool holds(Order order) {
  if (order == Order::Unordered) return std::is_same_v<Test, std::not_equal_to<>>;
  return Test()(static_cast<int>(order), 0);
}

template <class Test>
bool compare_ints(int64_t a, int64_t b) {
  return Test()(a, b);
}

template <class Test>
bool compare_numbers(Number a, Number b) {
  const auto is_exact = [](Number number) { return number.is(Kind::Float) || is_exact_in_float(number.as_int()); };
  if (is_exact(a) && is_exact(b)) [[likely]]
    return Test()(a.to_float(), b.to_float());
  return holds<Test>(order_of_numbers(a, b));
}

template <class Test>
bool match_texts(Str a, Str b) {
  return Test()(same_bytes(a.text, b.text), true);
}

// Dates, times and durations of the same kind and zone compare as their counts do.
bool are_like_counts(Value a, Value b) {
  return a.meta == b.meta && a.is(Kind::Date | Kind::DateTime | Kind::Time | Kind::TimeDelta);
}

template <class Test>
bool match_values(Context& context, Value a, Value b) {
  if (are_like_counts(a, b)) return Test()(a.as_int(), b.as_int());
  return Test()(equal(context, a, b), true);
}

template <class Test, char... Symbol>
bool order_values(Context& context, Value a, Value b) {
  static constexpr char symbol[] = {Symbol...};
  if (are_like_counts(a, b)) return Test()(a.as_int(), b.as_int());
  return holds<Test>(compare(context, a, b, {symbol, sizeof symbol}));
}

bool int_is_true(OneOf<Kind::None, Kind::Bool, Kind::Int> value) { return !value.is(Kind::None) && value.payload != 0; }
bool text_is_true(Str text) { return !text.text.empty(); }
bool float_is_true(Float value) { return value.as_float() != 0; }
bool sequence_is_true(Sequence sequence) { return !items_of(sequence).empty(); }

template <class Test>
void declare_numbers(Table& table, std::string_view signature) {
  table.function<compare_ints<Test>>(signature);
  table.function<compare_numbers<Test>>(signature);
}

template <class Test>
void declare_equality(Table& table, std::string_view signature) {
  declare_numbers<Test>(table, signature);
  table.function<match_texts<Test>>(signature);
  table.function<match_values<Test>>(signature);
}

template <class Test, char... Symbol>
void declare_order(Table& table, std::string_view signature) {
  declare_numbers<Test>(table, signature);
  table.function<order_values<Test, Symbol...>>(signature);
}

}  // namespace hot

void declare_comparison(Table& table) {
  using namespace hot;
  declare_equality<std::equal_to<>>(table, "operator.eq(a, b, /)");
  declare_equality<std::not_equal_to<>>(table, "operator.ne(a, b, /)");
  declare_order<std::less<>, '<'>(table, "operator.lt(a, b, /)");
  declare_order<std::less_equal<>, '<', '='>(table, "operator.le(a, b, /)");
  declare_order<std::greater<>, '>'>(table, "operator.gt(a, b, /)");
  declare_order<std::greater_equal<>, '>', '='>(table, "operator.ge(a, b, /)");
  table.function<int_is_true>("bool(x=False, /)");
  table.function<text_is_true>("bool(x, /)");
  table.function<float_is_true>("bool(x, /)");
  table.function<sequence_is_true>("bool(x, /)");
  table.function<is_true>("bool(x, /)");
}

}  // namespace firesteel::python
