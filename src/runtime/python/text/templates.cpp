// format(), str.format and the % operator.

#include <charconv>
#include <cmath>
#include <vector>

#include "runtime/number/integer_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/decimal/decimal.h"
#include "runtime/python/numbers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/format_spec.h"
#include "runtime/python/text/repr.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"

namespace firesteel::python {

using namespace runtime;

namespace {

struct Template;

struct Field {
  std::string_view before;  // literal text
  bool has_value = false;
  std::string_view keyword;
  size_t position = 0;  // if there is no keyword
  char conversion = 0;  // 's', 'r' or 'a'
  FormatSpec spec;
  std::shared_ptr<const Template> nested_spec;  // as in {:>{width}}
};

struct Template {
  std::vector<Field> fields;
  size_t positions = 0;  // how many were taken in turn
};

Value converted(Context& context, Value value, char conversion) {
  if (conversion == 0) return value;
  return (conversion == 's' ? str_of : conversion == 'r' ? repr_of : ascii_of)(context, value).boxed();
}

Str format(Context& context, Value value, Prepared<FormatSpec> spec) {
  TextBuilder out(context.arena());
  append_formatted(context, value, *spec, out);
  return {out.view(), value.is(number_kinds) && spec->fill < 0x80};
}

// A missing key is an error, or calls a factory, so it is left to the interpreter.
Value look_up(Context& context, const Dict& dict, std::string_view key) {
  const Value* found = dict.find(context, Str{key}.boxed());
  return found != nullptr ? *found : context.exit();
}

class BraceParser {
 public:
  bool parse(std::string_view text, Template& result, bool is_nested = false) {
    while (!text.empty()) {
      const size_t brace = text.find_first_of("{}");
      const bool doubled = brace != not_found && text.substr(brace + 1).starts_with(text[brace]);
      Field& field = result.fields.emplace_back(Field{.before = text.substr(0, doubled ? brace + 1 : brace)});
      if (brace == not_found) break;
      const size_t end = doubled ? brace + 1 : closing_brace(text, brace);
      if (end == not_found || (!doubled && !parse_field(text.substr(brace + 1, end - brace - 1), field, is_nested)))
        return false;
      text.remove_prefix(end + 1);
    }
    return true;
  }

 private:
  static size_t closing_brace(std::string_view text, size_t opening) {
    int depth = 0;
    for (size_t at = opening; at < text.size() && depth >= 0; ++at) {
      depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
      if (depth == 0) return at;
    }
    return not_found;
  }

  bool parse_field(std::string_view text, Field& field, bool is_nested) {
    field.has_value = true;
    const std::string_view name = text.substr(0, text.find_first_of("!:"));
    if (!parse_name(name, field)) return false;
    text.remove_prefix(name.size());
    if (text.starts_with("!s") || text.starts_with("!r") || text.starts_with("!a")) {
      field.conversion = text[1];
      text.remove_prefix(2);
    }
    if (text.empty()) return true;
    if (text[0] != ':') return false;
    field.spec = FormatSpec::parse(text.substr(1));
    if (text.find('{') == not_found) return true;
    const auto nested = std::make_shared<Template>();
    field.nested_spec = nested;
    return !is_nested && parse(text.substr(1), *nested, true);
  }

  bool parse_name(std::string_view name, Field& field) {
    if (name.empty()) {
      field.position = next_position_++;
      return !has_numbers_;
    }
    if (is_ascii_digit(name[0])) {
      has_numbers_ = true;
      const auto [end, error] = std::from_chars(name.begin(), name.end(), field.position);
      return end == name.end() && error == std::errc() && next_position_ == 0;
    }
    field.keyword = name;
    return is_ascii(name) && name.find_first_of(".[{") == not_found;
  }

  size_t next_position_ = 0;
  bool has_numbers_ = false;
};

struct BraceTemplate : Template {
  static std::unique_ptr<BraceTemplate> prepare(Context& context, std::string_view text) {
    auto result = std::make_unique<BraceTemplate>();
    if (BraceParser().parse(text, *result)) return result;
    return context.exit("a format string that is malformed, or has an attribute or an index in a field");
  }
};

Str fill_braces(Context& context, const Template& pattern, std::span<const Value> arguments, const Dict& keywords) {
  TextBuilder out(context.arena(), 64);
  for (const Field& field : pattern.fields) {
    out.append(field.before);
    if (!field.has_value) continue;
    if (field.keyword.empty() && field.position >= arguments.size()) return context.raise(Raise::IndexError);
    Value value = field.keyword.empty() ? arguments[field.position] : look_up(context, keywords, field.keyword);
    value = converted(context, value, field.conversion);
    if (context.failed()) return {};
    if (field.nested_spec) {
      const Str spec = fill_braces(context, *field.nested_spec, arguments, keywords);
      if (!context.failed()) append_formatted(context, value, FormatSpec::parse(spec.text), out);
    } else {
      append_formatted(context, value, field.spec, out);
    }
    if (context.failed()) return {};
  }
  return {out.view()};
}

Str format_with(Context& context, Prepared<BraceTemplate> pattern, const Tuple& arguments, const Dict& keywords) {
  return fill_braces(context, *pattern, arguments.view(), keywords);
}

Str format_map(Context& context, Prepared<BraceTemplate> pattern, const Dict& keywords) {
  const Str result = fill_braces(context, *pattern, {}, keywords);
  return context.failed() ? context.exit() : result;
}

// %[(key)][flags][width][.precision]type, as the spec that does the same. `text` starts after the percent sign.
bool parse_conversion(std::string_view& text, Field& field) {
  FormatSpec& spec = field.spec;
  if (text.starts_with('(')) {
    const size_t end = text.find_first_of("()", 1);
    if (end == not_found || end == 1 || text[end] != ')') return false;
    field.keyword = text.substr(1, end - 1);
    text.remove_prefix(end + 1);
  }
  const std::string_view flags = text.substr(0, text.find_first_not_of("-+ #0"));
  const size_t end = text.find_first_not_of("0123456789.", flags.size());
  if (end == not_found) return false;
  spec = FormatSpec::parse(text.substr(flags.size(), end - flags.size()));
  const char type = text[end];
  text.remove_prefix(end + 1);

  const auto has = [&](char flag) { return flags.find(flag) != not_found; };
  spec.align = has('-') ? '<' : '>';
  if (type == 's' || type == 'r' || type == 'a') {
    field.conversion = type;
    return spec.is_standard;
  }
  spec.type = type == 'i' || type == 'u' ? 'd' : type;
  spec.sign = has('+') ? '+' : has(' ') ? ' ' : '\0';
  spec.alternate = has('#');
  if (has('0') && !has('-')) {
    spec.fill = '0';
    spec.align = '=';
  }
  return spec.is_standard && std::string_view("doxXeEfFgG").find(spec.type) != not_found;
}

struct PercentTemplate : Template {
  static std::unique_ptr<PercentTemplate> prepare(Context& context, std::string_view text) {
    auto result = std::make_unique<PercentTemplate>();
    while (!text.empty()) {
      const size_t percent = text.find('%');
      const bool doubled = percent != not_found && text.substr(percent).starts_with("%%");
      Field& field = result->fields.emplace_back(Field{.before = text.substr(0, doubled ? percent + 1 : percent)});
      if (percent == not_found) break;
      text.remove_prefix(percent + (doubled ? 2 : 1));
      if (doubled) continue;
      if (!parse_conversion(text, field)) return context.exit("a % format that is malformed or unusual");
      field.has_value = true;
      if (field.keyword.empty()) field.position = result->positions++;
    }
    return result;
  }
};

// Here a precision is the least number of digits.
void append_percent_int(Context& context, int64_t value, const FormatSpec& spec, TextBuilder& out) {
  if (spec.precision < 0 || spec.type != 'd') return append_formatted_int(context, value, spec, out);
  TextBuilder digits(context.arena());
  append_zero_padded(digits, magnitude(value), spec.precision);
  append_decimal_number(value < 0, digits.view(), spec, out);
}

void append_percent_number(Context& context, Value value, const FormatSpec& spec, TextBuilder& out) {
  if (value.is(Kind::None | Kind::Str)) {
    context.raise(Raise::TypeError);
  } else if (std::string_view("doxX").find(spec.type) == not_found && value.is(number_kinds | Kind::Decimal)) {
    append_formatted_float(context, value.is(Kind::Decimal) ? to_float(context, value.as<Decimal>()) : value.to_float(),
                           spec, out);
  } else if (value.is(integer_kinds)) {
    append_percent_int(context, value.as_int(), spec, out);
  } else if (value.is(Kind::Float) && spec.type == 'd') {
    const int64_t whole = truncate_to_int(context, value.as_float());
    if (!context.failed()) append_percent_int(context, whole, spec, out);
  } else {
    context.exit();
  }
}

Str interpolate(Context& context, Prepared<PercentTemplate> pattern, Value operand) {
  const bool by_key = operand.is(Kind::Dict) && pattern->positions == 0;
  const std::span<const Value> arguments =
      operand.is(Kind::Tuple) ? operand.as<Tuple>().view() : std::span(&operand, 1);
  if (!by_key && arguments.size() != pattern->positions) return context.exit();
  TextBuilder out(context.arena(), 64);
  for (const Field& field : pattern->fields) {
    out.append(field.before);
    if (!field.has_value) continue;
    if (!by_key && !field.keyword.empty()) return context.exit();
    Value value = by_key ? look_up(context, operand.as<Dict>(), field.keyword) : arguments[field.position];
    value = converted(context, value, field.conversion);
    if (context.failed()) return {};
    field.conversion != 0 ? append_formatted_str(context, Str::from(value), field.spec, out)
                          : append_percent_number(context, value, field.spec, out);
    if (context.failed()) return {};
  }
  return {out.view()};
}

}  // namespace

void declare_templates(Table& table) {
  table.function<str_of>("format(value, /)");
  table.function<format>("format(value, spec, /)")
      .samples("spec", "['', '.2f', '>8', '*^7', '+08,.1f', '05d', '#x', '.3g', '.1%', 'e', '_b', '.2', '%Y-%m']");
  table.method<format_with>("str.format(*args, **kwargs)")
      .samples("self", "['{}', '{} {!r}', '{{{0}}}{0:>6}', '{1}{0}', '{:{}}', '{a}', 'é{!s:.2}']");
  table.method<format_map>("str.format_map(mapping, /)").samples("self", "['{a}', '{a!r:>5}{b}', '{}']");
  table.function<interpolate>("operator.mod(a, b, /)")
      .samples("a", "['%s', '%r|%s', '%5d%%', '%-6s|', '%08.2f', '%+x', '%g', '%(a)s', 'none']");
}

}  // namespace firesteel::python
