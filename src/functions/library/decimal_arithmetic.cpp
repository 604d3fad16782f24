#include <algorithm>

#include "functions/library/arithmetic.h"

namespace firesteel::functions {
namespace {

using enum Operator;
using runtime::Int256;
using runtime::powers_of_ten;
using MaybeDecimal = std::optional<Int128>;
constexpr int max_precision = DataType::max_decimal_precision;
constexpr int long_digits = runtime::max_digits<int64_t>;

// As a decimal type, but of any size.
struct Digits {
  int precision;
  int scale;
};

// Enough for every result, apart from the fraction of a quotient.
Digits exact_digits(Operator op, const DataType& a, const DataType& b) {
  const int whole_a = a.precision() - a.scale();
  const int whole_b = b.precision() - b.scale();
  const int scale = std::max(a.scale(), b.scale());
  switch (op) {
    case Add:
    case Subtract: return {std::max(whole_a, whole_b) + scale + 1, scale};
    case Multiply: return {a.precision() + b.precision() + 1, a.scale() + b.scale()};
    case Divide: {
      const int quotient_scale = std::max(6, a.scale() + b.precision() + 1);
      return {whole_a + b.scale() + quotient_scale, quotient_scale};
    }
    case IntegralDivide: return {std::max(whole_a + b.scale(), 1), 0};
    default: return {std::min(whole_a, whole_b) + scale, scale};
  }
}

// Past 38 digits Spark gives up those of the fraction, but keeps six.
DataType result_type(Digits exact) {
  if (exact.precision <= max_precision) return DataType::decimal(exact.precision, exact.scale);
  return DataType::decimal(max_precision,
                           std::max(max_precision - (exact.precision - exact.scale), std::min(exact.scale, 6)));
}

// For results that cannot outgrow an Integer.
template <class Integer, class Operand = Integer>
RowLoop exact_loop(Operator op, int shift_a, int shift_b) {
  if (op == Multiply) return [](Operand a, Operand b) { return Integer{a} * b; };
  const Integer factor_a = powers_of_ten<Integer>[shift_a];
  const Integer factor_b = powers_of_ten<Integer>[shift_b] * (op == Subtract ? -1 : 1);
  return [factor_a, factor_b](Operand a, Operand b) { return a * factor_a + b * factor_b; };
}

struct CheckedArithmetic {
  Operator op;
  EvalMode mode;
  int scale_a;
  int scale_b;
  DecimalTarget target;

  MaybeDecimal operator()(Int128 a, Int128 b) const {
    if (op >= Divide && b == 0) return zero_divisor(op, mode);
    if (op == Divide) return divide(a, b);
    if (op == Multiply) return target.fit_wide(Int256{a} * b, scale_a + scale_b);
    const int scale = std::max(scale_a, scale_b);
    const Int256 left = Int256{a} * powers_of_ten<Int128>[scale - scale_a];
    const Int256 right = Int256{b} * powers_of_ten<Int128>[scale - scale_b];
    if (op <= Subtract) return target.fit_wide(op == Add ? left + right : left - right, scale);
    const Int256 quotient = runtime::divide_rounding(left, right, runtime::Rounding::Down);
    if (op == IntegralDivide) return target.fit_wide(quotient, 0);
    const Int256 remainder = left - quotient * right;
    return target.fit_wide(op == PositiveRemainder && remainder < 0 && right > 0 ? remainder + right : remainder,
                           scale);
  }

  MaybeDecimal divide(Int128 a, Int128 b) const {
    const int shift = target.scale() - scale_a + scale_b;
    const std::optional<Int256> dividend = runtime::add_zeros(Int256{a}, std::max(shift, 0));
    if (!dividend) return target.out_of_range("The quotient");
    const Int256 divisor = Int256{b} * powers_of_ten<Int128>[std::max(-shift, 0)];
    return target.fit_wide(runtime::divide_rounding(*dividend, divisor, runtime::Rounding::HalfUp), target.scale());
  }
};

// Most values are far smaller than their type allows, and then need neither 256 bits nor a check.
RowLoop checked_loop(const CheckedArithmetic& slow) {
  const auto is_small = [](Int128 value) { return value == static_cast<int64_t>(value); };
  if (slow.op == Multiply) {
    const int scale = slow.scale_a + slow.scale_b;
    return [slow, is_small, scale](Int128 a, Int128 b) {
      if (!is_small(a) || !is_small(b)) [[unlikely]]
        return slow(a, b);
      const Int128 product = Int128{static_cast<int64_t>(a)} * static_cast<int64_t>(b);
      return scale == slow.target.scale() ? product : slow.target.fit(product, scale);
    };
  }
  const int scale = std::max(slow.scale_a, slow.scale_b);
  if (slow.op > Subtract || scale - std::min(slow.scale_a, slow.scale_b) > long_digits) return slow;
  const int64_t factor_a = powers_of_ten<int64_t>[scale - slow.scale_a];
  const int64_t factor_b = powers_of_ten<int64_t>[scale - slow.scale_b] * (slow.op == Subtract ? -1 : 1);
  return [=](Int128 a, Int128 b) {
    return is_small(a) && is_small(b) ? slow.target.fit(a * factor_a + b * factor_b, scale) : slow(a, b);
  };
}

}  // namespace

ExprPtr decimal_arithmetic(Call& call, Operator op, EvalMode mode, const ExprPtr& left, const ExprPtr& right) {
  const DataType& a = left->type;
  const DataType& b = right->type;
  const Digits exact = exact_digits(op, a, b);
  const DataType type = result_type(exact);
  const int nullable = op >= Divide || mode != EvalMode::Ansi ? Nullable : 0;
  if (op <= Multiply && exact.precision <= max_precision) {
    const auto make_loop = exact.precision <= long_digits                          ? exact_loop<int64_t>
                           : std::max(a.precision(), b.precision()) <= long_digits ? exact_loop<Int128, int64_t>
                                                                                   : exact_loop<Int128>;
    return call.rows({left, right}, type, make_loop(op, exact.scale - a.scale(), exact.scale - b.scale()), nullable);
  }
  const bool safe = (op == Divide || op == Remainder) && exact.precision <= max_precision && !is_risky_divisor(right);
  const ExprPtr result = call.rows({left, right}, type, checked_loop({op, mode, a.scale(), b.scale(), {type, mode}}),
                                   nullable | (mode == EvalMode::Ansi && !safe ? MayFail : 0));
  return op == IntegralDivide ? cast(result, TypeId::Long, EvalMode::Legacy, call.context()) : result;
}

}  // namespace firesteel::functions
