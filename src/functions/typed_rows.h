#pragma once

// Runs a C++ function of one row over vectors. The function's signature says what it reads and writes:
//
//   std::optional<std::string_view> f(std::string_view text, int32_t count, Arena& arena)
//
// It never sees a null: a null argument makes the result null, as does an empty optional. A number may be wider in the
// signature than in its column, so that a function on int64_t serves all integers, and one on Int128 all decimals.
// Only the innermost loop is a template.

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/arena.h"
#include "plan/expression.h"

namespace firesteel::functions {

struct Bytes : std::string_view {};
struct Date {
  int32_t days;
};
struct Timestamp {
  int64_t micros;
};

// Consecutive rows without a null, in flat arrays.
struct RowRun {
  const void* const* inputs;
  void* output;
  ColumnWriter& result;
  Arena& arena;
  size_t begin;
  size_t end;
};

struct CellKind {
  Storage storage;
  TypeId type;  // when nothing else is said
};

template <class T, class Stored, Storage storage, TypeId type>
struct FixedCell {
  static constexpr CellKind kind{storage, type};
  static T read(const RowRun& run, size_t input, size_t row) {
    return static_cast<const Stored*>(run.inputs[input])[row];
  }
  static void write(const RowRun& run, size_t row, T value) { static_cast<Stored*>(run.output)[row] = value; }
};

template <class T, TypeId type>
struct VariableCell {
  static constexpr CellKind kind{Storage::Text, type};
  static T read(const RowRun& run, size_t input, size_t row) {
    return T{static_cast<const TextCell*>(run.inputs[input])[row].view()};
  }
  static void write(const RowRun& run, size_t row, T value) { run.result.set_text(row, value); }
};

template <class T>
struct Cell;
template <>
struct Cell<bool> : FixedCell<bool, bool, Storage::Bool, TypeId::Boolean> {};
template <>
struct Cell<int32_t> : FixedCell<int32_t, int32_t, Storage::Int32, TypeId::Int> {};
template <>
struct Cell<int64_t> : FixedCell<int64_t, int64_t, Storage::Int64, TypeId::Long> {};
template <>
struct Cell<Int128> : FixedCell<Int128, StoredInt128, Storage::Int128, TypeId::Decimal> {};
template <>
struct Cell<double> : FixedCell<double, double, Storage::Double, TypeId::Double> {};
template <>
struct Cell<float> : FixedCell<float, float, Storage::Float, TypeId::Float> {};
template <>
struct Cell<Date> : FixedCell<Date, Date, Storage::Int32, TypeId::Date> {};
template <>
struct Cell<Timestamp> : FixedCell<Timestamp, Timestamp, Storage::Int64, TypeId::Timestamp> {};
template <>
struct Cell<std::string_view> : VariableCell<std::string_view, TypeId::String> {};
template <>
struct Cell<Bytes> : VariableCell<Bytes, TypeId::Binary> {};

template <class T>
struct Cell<std::optional<T>> {
  static constexpr CellKind kind = Cell<T>::kind;
  static void write(const RowRun& run, size_t row, const std::optional<T>& value) {
    value ? Cell<T>::write(run, row, *value) : run.result.set_null(row);
  }
};

// Only as the last parameter. It is emptied after each row.
template <>
struct Cell<Arena&> {
  static constexpr CellKind kind{};
  static Arena& read(const RowRun& run, size_t /*input*/, size_t /*row*/) { return run.arena; }
};

// A row function with its types erased. It converts from a lambda.
class RowLoop {
 public:
  template <class Function>
    requires(!std::is_same_v<Function, RowLoop>)
  RowLoop(Function function)  // NOLINT(google-explicit-constructor)
      : RowLoop(new Function(std::move(function)), &Function::operator()) {}
  RowLoop(const RowLoop& other);
  RowLoop& operator=(const RowLoop&) = delete;
  ~RowLoop();

  std::span<const CellKind> parameters() const { return parameters_; }
  CellKind result() const { return result_; }

  plan::VectorFunction vectorize(std::span<const DataType> arguments, const DataType& result) const;

 private:
  using Run = void (*)(const void* function, RowRun run);

  RowLoop(void* function, void (*destroy)(void*), Run run, std::span<const CellKind> parameters, CellKind result);

  template <class... Parameters>
  static constexpr CellKind kinds[] = {Cell<Parameters>::kind..., {}};
  template <class... Parameters>
  static constexpr bool has_arena = std::disjunction_v<std::is_same<Parameters, Arena&>...>;

  template <class Function, class Result, class... Parameters>
  RowLoop(Function* function, Result (Function::* /*call*/)(Parameters...) const)
      : RowLoop(
            function, [](void* owned) { delete static_cast<Function*>(owned); }, &loop<Function, Result, Parameters...>,
            {kinds<Parameters...>, sizeof...(Parameters) - (has_arena<Parameters...> ? 1 : 0)}, Cell<Result>::kind) {}

  template <class Function, class Result, class... Parameters>
  static void loop(const void* function, RowRun run) {
    [&]<size_t... input>(std::index_sequence<input...>) {
      for (size_t row = run.begin; row < run.end; ++row) {
        Cell<Result>::write(run, row,
                            (*static_cast<const Function*>(function))(Cell<Parameters>::read(run, input, row)...));
        if constexpr (has_arena<Parameters...>) run.arena.reset();
      }
    }(std::index_sequence_for<Parameters...>());
  }

  std::shared_ptr<const void> function_;
  Run run_;
  std::span<const CellKind> parameters_;
  CellKind result_;
};

// A plain function as a lambda, so that the loop inlines it.
template <auto function>
inline constexpr auto as_lambda = []<class Result, class... Parameters>(Result (*)(Parameters...)) {
  return [](Parameters... arguments) -> Result { return function(arguments...); };
}(function);

}  // namespace firesteel::functions
