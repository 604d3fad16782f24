// Decimals from and to text, floats and columns.

#include <algorithm>
#include <cmath>

#include "runtime/decimal/decimal_text.h"
#include "runtime/python/decimal/decimal.h"
#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/format_spec.h"
#include "runtime/python/text/number_parsing.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

Int128 narrow_coefficient(Context& context, const Decimal& number) {
  return number.has_more_digits_than(max_digits<Int128>) ? context.exit() : static_cast<Int128>(number.coefficient());
}

// Without the spaces around it and the underscores in it.
std::string_view tidied(Context& context, std::string_view text) {
  text = with_ascii_digits(context, text);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  TextBuilder out(context.arena(), text.size());
  for (const char c : text) {
    if (c != '_') out.append(to_ascii_lower(c));
  }
  return out.view();
}

const Decimal* from_str(Context& context, Str text) {
  std::optional<ParsedDecimal> parsed = parse_decimal(text.text);
  if (!parsed) {
    const std::string_view plain = tidied(context, text.text);
    if (context.failed()) return nullptr;
    if (plain.find("nan") != not_found || plain.find("inf") != not_found)
      return context.exit("a Decimal that is not finite");
    parsed = parse_decimal(plain);
  }
  if (!parsed) return context.raise(Raise::DecimalInvalidOperation, "[<class 'decimal.ConversionSyntax'>]");
  if (parsed->dropped > 0) return context.exit("a Decimal of more than 38 digits");
  return kept(context, Decimal::of(parsed->negative, parsed->digits, -parsed->scale));
}

const Decimal* from_int(Context& context, int64_t value) { return kept(context, Decimal::of(value)); }
const Decimal* from_float(Context& context, OneOf<Kind::Float> value) {
  return kept(context, decimal_from_float(context, value.as_float()));
}
const Decimal* unchanged(const Decimal& number) { return &number; }

void append_text(Context& context, Value self, TextBuilder& out) {
  const Decimal& number = self.as<Decimal>();
  if (number.negative) out.append('-');
  append_decimal(out, narrow_coefficient(context, number), -number.exponent);
}

void append_constructor(Context& context, Value self, TextBuilder& out) {
  out.append("Decimal('");
  append_text(context, self, out);
  out.append("')");
}

// For the others, decimal has rules of its own, or ones that changed between versions.
bool is_as_for_floats(const FormatSpec& spec) {
  const bool has_odd_zeros = spec.text.find("00") != not_found || (spec.zero_padded && spec.width == 0) ||
                             (spec.align != 0 && spec.text.find('0') < spec.text.find_first_of("123456789."));
  return spec.is_standard && !spec.alternate && !spec.unsigned_zero && spec.grouping != '_' && spec.fill != 0 &&
         !has_odd_zeros;
}

void append_with_spec(Context& context, Value self, std::string_view spec_text, TextBuilder& out) {
  const FormatSpec spec = FormatSpec::parse(spec_text);
  const bool is_fixed = spec.type == 'f' || spec.type == 'F' || spec.type == '%';
  if (!is_as_for_floats(spec) || (!is_fixed && (spec.type != 0 || spec.precision >= 0))) {
    context.exit("an unusual format for a Decimal");
    return;
  }
  Decimal number = self.as<Decimal>();
  if (spec.type == '%') number.exponent += 2;
  if (spec.precision >= 0) number = with_exponent(context, number, -spec.precision, Rounding::HalfEven);
  TextBuilder digits(context.arena());
  (is_fixed ? append_plain_decimal : append_decimal)(digits, narrow_coefficient(context, number), -number.exponent);
  if (spec.type == '%') digits.append('%');
  append_decimal_number(number.negative, digits.view(), spec, out);
}

Value from_cell(Context& context, const DataType& type, Int128 cell) {
  return Value::object(kept(context, Decimal::of(cell, -type.scale())));
}

std::optional<Int128> to_cell(Context& context, Value self, const DataType& type, Contract contract) {
  const Decimal& number = self.as<Decimal>();
  if (contract == Contract::Pandas && -number.exponent > type.scale()) return context.exit();
  const Rounding mode = contract == Contract::Pickle ? Rounding::HalfUp : Rounding::HalfEven;
  const Decimal scaled = with_exponent(context, number, -type.scale(), mode);
  if (scaled.has_more_digits_than(type.precision())) return context.exit();
  return static_cast<Int128>(scaled.signed_coefficient());
}

}  // namespace

Decimal decimal_from_float(Context& context, double value) {
  if (!(std::fabs(value) < 1e38)) return context.exit();
  if (value == std::trunc(value)) return Decimal::of(std::signbit(value), static_cast<Int128>(std::fabs(value)), 0);
  int exponent = 0;
  const auto bits = static_cast<uint64_t>(std::ldexp(std::frexp(std::fabs(value), &exponent), 53));
  const int halvings = 53 - exponent - std::countr_zero(bits);
  Int256 coefficient = bits >> std::countr_zero(bits);
  // A half is five tenths.
  for (int i = 0; i < halvings; ++i) {
    if (coefficient >= powers_of_ten<Int256>[max_digits<Int256> - 1]) return context.exit();
    coefficient *= 5;
  }
  return Decimal::of(value < 0, coefficient, -halvings);
}

double to_float(Context& context, const Decimal& number) {
  const double size = decimal_to_double(narrow_coefficient(context, number), -number.exponent);
  return number.negative ? -size : size;
}

void declare_decimal_conversion(Table& table) {
  KindHooks& hooks = table.kind(Kind::Decimal);
  hooks.name = "decimal.Decimal";
  hooks.samples =
      "[decimal.Decimal(s) for s in ('0', '-0.00', '0E-8', '1', '0.125', '-2.675', '19.99', '1E+3', '7e-30', '0.01', "
      "'9999999999999999999999999999.5', '12345678901234567890123456789012345678', '-3', '10', '1.0')]";
  hooks.repr = append_constructor;
  hooks.str = append_text;
  hooks.format = append_with_spec;
  hooks.from_cell = from_cell;
  hooks.to_cell = to_cell;

  table.function<from_int>("decimal.Decimal(value=0)").rejects_none();
  table.function<from_str>("decimal.Decimal(value)")
      .samples("value", R"(['1.50', ' -.5e3\n', '1_0', '_1', '٣.٥', '-0', '', 'abc', '1e', '1 0', 'NaN', '1e999999'])");
  table.function<from_float>("decimal.Decimal(value)");
  table.function<unchanged>("decimal.Decimal(value)");
  table.function<to_float>("float(x, /)");
}

}  // namespace firesteel::python
