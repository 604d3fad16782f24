#include "functions/library/arithmetic.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "common/owned_column.h"
#include "functions/library/calendar_intervals.h"
#include "functions/registry.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

using enum Operator;
using MaybeLong = std::optional<int64_t>;
using MaybeDouble = std::optional<double>;

constexpr std::string_view numeric_or_interval =
    R"(("NUMERIC" or "INTERVAL DAY TO SECOND" or "INTERVAL YEAR TO MONTH" or "INTERVAL"))";

std::string_view symbol_of(Operator op) {
  static constexpr std::array symbols = {"+", "-", "*", "/", "div", "%", "pmod"};
  return symbols[static_cast<size_t>(op)];
}

// What becomes of an integer result that does not fit its type.
struct IntegerOverflow {
  Operator op;
  EvalMode mode;
  DataType type;

  [[gnu::cold]] MaybeLong operator()(int64_t left, int64_t right, int64_t wrapped) const {
    if (mode != EvalMode::Ansi) return mode == EvalMode::Legacy ? MaybeLong(wrapped) : std::nullopt;
    static constexpr std::array alternatives = {"try_add", "try_subtract", "try_multiply", "", "try_divide"};
    const std::string_view alternative = alternatives[static_cast<size_t>(op)];
    if (is_interval(type)) {
      throw Error(
          ErrorKind::Arithmetic, "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION",
          fmt::format(
              "Integer overflow while operating with intervals. Use `{}` to tolerate overflow and return NULL instead.",
              alternative));
    }
    if (type.id() >= TypeId::Int) throw_overflow(alternative);
    throw Error(ErrorKind::Arithmetic, "BINARY_ARITHMETIC_OVERFLOW",
                fmt::format("{}S {} {}S caused overflow. Use `{}` to ignore overflow problem and return NULL.", left,
                            symbol_of(op), right, alternative));
  }
};

template <Operator op>
RowLoop checked_loop(const IntegerOverflow& on_overflow) {
  return [on_overflow, range = IntegerRange(on_overflow.type)](int64_t a, int64_t b) -> MaybeLong {
    int64_t result = 0;
    const bool overflows = op == Add        ? __builtin_add_overflow(a, b, &result)
                           : op == Subtract ? __builtin_sub_overflow(a, b, &result)
                                            : __builtin_mul_overflow(a, b, &result);
    return overflows || !range.holds(result) ? on_overflow(a, b, result) : result;
  };
}

int64_t remainder_of(int64_t a, int64_t b) { return b == -1 ? 0 : a % b; }

RowLoop integer_loop(Operator op, EvalMode mode, const DataType& type) {
  const IntegerOverflow on_overflow{op, mode, type};
  switch (op) {
    case Add: return checked_loop<Add>(on_overflow);
    case Subtract: return checked_loop<Subtract>(on_overflow);
    case Multiply: return checked_loop<Multiply>(on_overflow);
    case IntegralDivide:
      return [on_overflow, mode](int64_t a, int64_t b) -> MaybeLong {
        if (b == 0) return zero_divisor(IntegralDivide, mode);
        return a == INT64_MIN && b == -1 ? on_overflow(a, b, a) : a / b;
      };
    default:
      return [op, mode, is_long = type.is(TypeId::Long)](int64_t a, int64_t b) -> MaybeLong {
        if (b == 0) return zero_divisor(op, mode);
        const int64_t remainder = remainder_of(a, b);
        if (op == Remainder || remainder >= 0) return remainder;
        const uint64_t sum = static_cast<uint64_t>(remainder) + static_cast<uint64_t>(b);  // wraps, as in Java
        return remainder_of(is_long ? static_cast<int64_t>(sum) : static_cast<int32_t>(sum), b);
      };
  }
}

// A float result is the double one rounded, as a double has more than twice the digits.
RowLoop floating_loop(Operator op, EvalMode mode, bool is_float) {
  if (op == Divide)
    return
        [mode](double a, double b) -> MaybeDouble { return b == 0 ? zero_divisor(Divide, mode) : MaybeDouble(a / b); };
  if (op <= Multiply) return [op](double a, double b) { return op == Add ? a + b : op == Subtract ? a - b : a * b; };
  return [op, mode, is_float](double a, double b) -> MaybeDouble {
    if (b == 0) return zero_divisor(op, mode);
    const double remainder = std::fmod(a, b);
    if (op == Remainder || !(remainder < 0)) return remainder;
    return std::fmod(is_float ? static_cast<float>(remainder + b) : remainder + b, b);
  };
}

ExprPtr primitive_arithmetic(Call& call, Operator op, EvalMode mode, const Exprs& sides, const DataType& type) {
  const bool divides = op >= Divide;
  const bool risky = divides ? is_risky_divisor(sides[1]) : !type.is_floating();
  const int properties =
      (divides || mode == EvalMode::Try ? Nullable : 0) | (risky && mode == EvalMode::Ansi ? MayFail : 0);
  const bool duckdb_agrees = !risky && (type.is_floating() ? op <= Divide : op == Remainder);
  if (duckdb_agrees && (sides[0]->has(plan::HasColumn) || sides[1]->has(plan::HasColumn))) {
    return call.sql(fmt::format("$0 {} $1", symbol_of(op)), guard_after_nulls(sides), type, properties);
  }
  return call.rows(sides, type,
                   type.is_floating() ? floating_loop(op, mode, type.is(TypeId::Float)) : integer_loop(op, mode, type),
                   properties);
}

Error wrong_operands(const Call& call, std::string_view required, const DataType& type) {
  return call.mismatch("BINARY_OP_WRONG_TYPE", fmt::format("the binary operator requires the input type {}, not {}.",
                                                           required, quoted_type(type)));
}

DataType operand_type(const Call& call) {
  const auto as_number = [&](const DataType& type) {
    return type.is(TypeId::String) && !call.ansi() ? TypeId::Double : type;
  };
  const DataType left = as_number(call.type(0));
  const DataType right = as_number(call.type(1));
  if (const std::optional<DataType> type = common_type(left, right, call.ansi())) return *type;
  throw call.different_types(left, right);
}

// Beside a decimal, an integer literal has only the digits that it needs.
ExprPtr decimal_operand(const Call& call, size_t index, const DataType& common) {
  const DataType& type = call.type(index);
  if (type.is(TypeId::Null)) return call.cast(call[index], common);
  const bool is_small = type.is_integral() && !type.is(TypeId::Byte) && call.is_written_literal(index) &&
                        !literal_value(call[index])->is_null();
  return call.cast(call[index],
                   is_small ? DataType::decimal(runtime::count_digits(Int128{literal_value(call[index])->integer()}), 0)
                            : decimal_for(type));
}

ExprPtr bind_operator(Call& call, Operator op, EvalMode mode) {
  if (ExprPtr result = calendar_interval_arithmetic(call, op)) return result;
  if (ExprPtr result = time_arithmetic(call, op)) return result;
  DataType type = operand_type(call);
  if (type.is(TypeId::Decimal))
    return decimal_arithmetic(call, op, mode, decimal_operand(call, 0, type), decimal_operand(call, 1, type));
  if (is_interval(type) && (op <= Subtract || op == IntegralDivide)) {
    const EvalMode strict = mode == EvalMode::Try ? mode : EvalMode::Ansi;
    return primitive_arithmetic(call, op, strict, call.all_as(type), op == IntegralDivide ? TypeId::Long : type);
  }
  if (!type.is_numeric() && !type.is(TypeId::Null)) throw wrong_operands(call, numeric_or_interval, type);
  if (op == IntegralDivide) {
    if (type.is_floating())
      throw call.type(0).is_integral() || call.type(1).is_integral()
          ? call.different_types(call.type(0), call.type(1))
          : wrong_operands(call, R"(("BIGINT" or "DECIMAL"))", type);
    type = TypeId::Long;
  } else if (op == Divide || type.is(TypeId::Null)) {
    return primitive_arithmetic(
        call, op, mode, {call.cast(call[0], TypeId::Double), call.cast(call[1], TypeId::Double)}, TypeId::Double);
  }
  return primitive_arithmetic(call, op, mode, call.all_as(type), type);
}

template <Operator op>
ExprPtr arithmetic(Call& call) {
  if (call.name() != "mod" && op != PositiveRemainder) call.show_infix(symbol_of(op));
  return bind_operator(call, op, call.mode());
}

// For the operators on times, which know no modes.
ExprPtr null_on_failure(Call& call, const ExprPtr& result) {
  const auto* operation = result->as<plan::Call>();
  if (operation == nullptr || !operation->routine->can_fail) return retype(result, result->type, true);
  return call.dynamic(
      result->children, result->type,
      [routine = operation->routine, type = result->type](const Row& row) {
        std::vector<ColumnView> columns(row.columns.begin(), row.columns.end());
        std::vector<uint32_t> cells(columns.size());
        for (size_t i = 0; i < columns.size(); ++i) {
          cells[i] = columns[i].cell_of(row.index);
          columns[i].selection = &cells[i];
        }
        OwnedColumn value(type, 1);
        try {
          routine->native({columns, 1}, value);
        } catch (const Error&) {
          return row.result.set_null();
        }
        copy_rows(type, value.view(), 0, *row.result.column, row.result.row, 1);
      },
      Nullable);
}

template <Operator op>
ExprPtr try_arithmetic(Call& call) {
  const auto is_time = [](const DataType& type) {
    return is_datetime(type) || is_interval(type) || type.is(TypeId::CalendarInterval);
  };
  const bool has_time = is_time(call.type(0)) || is_time(call.type(1));
  if (has_time || (!call.type(0).is(TypeId::String) && !call.type(1).is(TypeId::String))) {
    const std::string text = call.text();
    const ExprPtr result = bind_operator(call, op, EvalMode::Try);
    call.set_text(text);
    return has_time ? null_on_failure(call, result) : result;
  }
  const DataType type = operand_type(call);
  if (!type.is_numeric()) throw wrong_operands(call, numeric_or_interval, type);
  const auto tried = [&](size_t side) { return cast(call[side], type, EvalMode::Try, call.context()); };
  return call.invoke(call.name(), {tried(0), tried(1)});
}

ExprPtr number_or_interval(const Call& call) {
  if (is_interval(call.type(0))) return call[0];
  if (!casts_implicitly(call.type(0), TypeId::Double, call.ansi())) throw call.wrong_type(0, numeric_or_interval);
  return call.number(0);
}

ExprPtr flip_sign(Call& call, bool only_negative) {
  const ExprPtr value = number_or_interval(call);
  const DataType& type = value->type;
  if (type.is_floating())
    return call.rows({value}, type, [only_negative](double x) { return only_negative ? std::abs(x) : -x; });
  if (type.is(TypeId::Decimal))
    return call.rows({value}, type, [only_negative](Int128 x) { return only_negative && x > 0 ? x : -x; });
  const bool strict = call.ansi() || is_interval(type);
  return call.rows(
      {value}, type,
      [only_negative, strict, min = IntegerRange(type).min()](int64_t x) {
        if (x == min && strict) throw_overflow();
        return x == min || (only_negative && x > 0) ? x : -x;
      },
      strict ? MayFail : 0);
}

ExprPtr absolute(Call& call) { return flip_sign(call, true); }

ExprPtr negative(Call& call) {
  return call.type(0).is(TypeId::CalendarInterval) ? negate_calendar_interval(call) : flip_sign(call, false);
}

ExprPtr minus(Call& call) {
  if (call.size() == 2) return arithmetic<Subtract>(call);
  call.set_text(fmt::format("(- {})", call.text(0)));
  return negative(call);
}

ExprPtr positive(Call& call) {
  call.set_text(fmt::format("(+ {})", call.text(0)));
  return call.type(0).is(TypeId::CalendarInterval) ? call[0] : number_or_interval(call);
}

ExprPtr bitwise(Call& call) {
  call.show_infix(call.name());
  DataType type = operand_type(call);
  if (type.is(TypeId::Null)) type = TypeId::Int;
  if (!type.is_integral()) {
    throw call.type(0) == call.type(1) ? wrong_operands(call, R"("INTEGRAL")", type)
                                       : call.different_types(call.type(0), call.type(1));
  }
  return call.rows(call.all_as(type), type, [op = call.name()[0]](int64_t a, int64_t b) {
    return op == '&' ? a & b : op == '|' ? a | b : a ^ b;
  });
}

ExprPtr integral(const Call& call) {
  if (call.type(0).is(TypeId::Null)) return call.as(0, TypeId::Int);
  if (!call.type(0).is_integral()) throw call.wrong_type(0, R"("INTEGRAL")");
  return call[0];
}

ExprPtr bitwise_not(Call& call) {
  call.set_text("~" + call.text(0));
  const ExprPtr value = integral(call);
  return call.rows({value}, value->type, [](int64_t x) { return ~x; });
}

enum class Shift { Left, Right, RightUnsigned };

template <Shift direction>
ExprPtr shift(Call& call) {
  if (!call.name().starts_with("shift")) call.show_infix(call.name());
  const bool is_long = call.type(0).is(TypeId::Long);
  const DataType type = is_long ? TypeId::Long : TypeId::Int;
  return call.rows({call.as(0, type), call.as(1, TypeId::Int)}, type, [is_long](int64_t value, int32_t count) {
    count &= is_long ? 63 : 31;
    const uint64_t bits = is_long ? static_cast<uint64_t>(value) : static_cast<uint32_t>(value);
    return direction == Shift::Right ? value >> count
                                     : static_cast<int64_t>(direction == Shift::Left ? bits << count : bits >> count);
  });
}

ExprPtr bit_count(Call& call) {
  const ExprPtr value = call.type(0).is(TypeId::Boolean) ? call[0] : integral(call);
  return call.rows({value}, TypeId::Int, [](int64_t x) { return std::popcount(static_cast<uint64_t>(x)); });
}

ExprPtr bit_get(Call& call) {
  const ExprPtr value = integral(call);
  const int64_t width = 8 * static_cast<int64_t>(cell_size(storage_of(value->type)));
  return call.rows(
      {value, call.as(1, TypeId::Int)}, TypeId::Byte,
      [width](int64_t bits, int32_t position) {
        if (position >= 0 && position < width) return (bits >> position) & 1;
        throw Error(ErrorKind::IllegalArgument, "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
                    fmt::format("The value of parameter(s) `pos` in `bit_get` is invalid: expects an integer value in "
                                "[0, {}), but got {}.",
                                width, position));
      },
      MayFail);
}

constexpr Function functions[] = {
    {"+", 2, 2, arithmetic<Add>},
    {"-", 1, 2, minus},
    {"*", 2, 2, arithmetic<Multiply>},
    {"/", 2, 2, arithmetic<Divide>},
    {"div", 2, 2, arithmetic<IntegralDivide>},
    {"%, mod", 2, 2, arithmetic<Remainder>},
    {"pmod", 2, 2, arithmetic<PositiveRemainder>},
    {"try_add", 2, 2, try_arithmetic<Add>},
    {"try_subtract", 2, 2, try_arithmetic<Subtract>},
    {"try_multiply", 2, 2, try_arithmetic<Multiply>},
    {"try_divide", 2, 2, try_arithmetic<Divide>},
    {"try_mod", 2, 2, try_arithmetic<Remainder>},
    {"abs", 1, 1, absolute},
    {"negative", 1, 1, negative},
    {"positive", 1, 1, positive},
    {"&", 2, 2, bitwise},
    {"|", 2, 2, bitwise},
    {"^", 2, 2, bitwise},
    {"~", 1, 1, bitwise_not},
    {"shiftleft, <<", 2, 2, shift<Shift::Left>},
    {"shiftright, >>", 2, 2, shift<Shift::Right>},
    {"shiftrightunsigned, >>>", 2, 2, shift<Shift::RightUnsigned>},
    {"bit_count", 1, 1, bit_count},
    {"bit_get, getbit", 2, 2, bit_get},
};

}  // namespace

const Family arithmetic_family{"Arithmetic", functions};

std::nullopt_t zero_divisor(Operator op, EvalMode mode) {
  if (mode != EvalMode::Ansi) return std::nullopt;
  const bool is_remainder = op >= Remainder;
  throw Error(ErrorKind::Arithmetic, is_remainder ? "REMAINDER_BY_ZERO" : "DIVIDE_BY_ZERO",
              fmt::format("{} by zero. Use `{}` to tolerate divisor being 0 and return NULL instead.{}",
                          is_remainder ? "Remainder" : "Division", is_remainder ? "try_mod" : "try_divide", ansi_hint));
}

bool is_risky_divisor(const ExprPtr& divisor) {
  const Value* value = literal_value(divisor);
  if (value == nullptr || value->is_null()) return true;
  if (divisor->type.is_floating()) return value->floating() == 0;
  return divisor->type.is(TypeId::Decimal) ? value->unscaled() == 0 : value->integer() == 0 || value->integer() == -1;
}

}  // namespace firesteel::functions
