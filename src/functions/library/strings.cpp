#include <fmt/core.h>

#include <algorithm>

#include "functions/library/collections.h"
#include "functions/registry.h"
#include "runtime/text/ascii.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/character_count.h"
#include "runtime/text/search.h"
#include "runtime/text/unicode.h"

namespace firesteel::functions {
namespace {

using runtime::CodePoints;
using runtime::count_code_points;
using runtime::find_bytes;
using runtime::prefix_size;
using runtime::TextBuilder;
using Text = std::string_view;
constexpr size_t npos = Text::npos;

// Some functions work on bytes where all their text is binary.
DataType text_type(const Call& call, std::initializer_list<size_t> texts) {
  const auto is_binary = [&](size_t index) { return index >= call.size() || call.type(index).is(TypeId::Binary); };
  return std::ranges::all_of(texts, is_binary) ? TypeId::Binary : TypeId::String;
}

// Counts characters in a string, and bytes in a binary value.
struct Units {
  bool are_bytes;

  explicit Units(const DataType& type) : are_bytes(type.is(TypeId::Binary)) {}
  int64_t count(Text text) const { return static_cast<int64_t>(are_bytes ? text.size() : count_code_points(text)); }
  Text first(Text text, int64_t count) const {
    return count <= 0 ? "" : text.substr(0, are_bytes ? count : prefix_size(text, count));
  }

  // From 1, or from the end if `position` is negative.
  Text substring(Text text, int64_t position, int64_t length) const {
    const int64_t start = position > 0 ? position - 1 : position < 0 ? count(text) + position : 0;
    return first(text.substr(first(text, start).size()), length + std::min<int64_t>(start, 0));
  }
};

void check_size(int64_t bytes) {
  if (bytes > static_cast<int64_t>(TextCell::max_size)) throw_overflow();
}

Text initcap(Text text, Arena& arena) {
  TextBuilder out(arena, text.size());
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    const char32_t c = runtime::decode_next(text, at);
    if (start == 0 || text[start - 1] == ' ') {
      runtime::append_title(out, c);
    } else if (c < 0x80) {
      out.append(runtime::to_ascii_lower(static_cast<char>(c)));
    } else {
      runtime::append_lower(out, text, start);
    }
  }
  return out.view();
}

ExprPtr length(Call& call) {
  const DataType type = text_type(call, {0});
  if (type.is(TypeId::Binary)) return call.invoke("octet_length", {call[0]});
  return call.rows([](Text text) { return static_cast<int32_t>(runtime::count_characters(text)); });
}

ExprPtr size_in_bytes(Call& call) {
  return call.rows({call.as(0, text_type(call, {0}))}, TypeId::Int,
                   [factor = call.name() == "bit_length" ? 8U : 1U](Text text) {
                     return static_cast<int32_t>(text.size() * factor);
                   });
}

int32_t first_code_point(Text text) { return text.empty() ? 0 : static_cast<int32_t>(*CodePoints(text).begin()); }

Text character(int64_t code, Arena& arena) {
  TextBuilder out(arena);
  if (code >= 0) out.append_code_point(code & 0xFF);
  return out.view();
}

ExprPtr concat(Call& call) {
  const Exprs arguments = call.arguments();
  const auto has_type = [](TypeId id) { return [id](const ExprPtr& value) { return value->type.is(id); }; };
  if (std::ranges::any_of(arguments, has_type(TypeId::Array))) return concat_arrays(call);
  const DataType type =
      !arguments.empty() && std::ranges::all_of(arguments, has_type(TypeId::Binary)) ? TypeId::Binary : TypeId::String;
  return call.dynamic(call.all_as(type), type, [](const Row& row) {
    TextBuilder out(row.arena, 128);
    for (size_t i = 0; i < row.size(); ++i) out.append(row[i].text());
    row.result.set_text(out.view());
  });
}

ExprPtr concat_ws(Call& call) {
  Exprs arguments;
  for (size_t i = 0; i < call.size(); ++i) {
    arguments.push_back(
        call.as(i, i > 0 && call.type(i).is(TypeId::Array) ? DataType::array(TypeId::String) : TypeId::String));
  }
  return call.dynamic(
      arguments, TypeId::String,
      [](const Row& row) {
        if (row[0].is_null()) return row.result.set_null();
        TextBuilder out(row.arena, 128);
        Text separator;
        for (size_t i = 1; i < row.size(); ++i) {
          const bool is_array = !row[i].is_null() && !row.columns[i].children.empty();
          for (const Ref part : is_array ? row[i].elements() : Elements{row[i], 1}) {
            if (part.is_null()) continue;
            out.append(std::exchange(separator, row[0].text()));
            out.append(part.text());
          }
        }
        row.result.set_text(out.view());
      },
      SeesNulls | (arguments[0]->nullable ? Nullable : NeverNull));
}

ExprPtr substring(Call& call) {
  call.set_default(2, integer_literal(INT32_MAX));
  const DataType type = text_type(call, {0});
  return call.rows({call.as(0, type), call.as(1, TypeId::Int), call.as(2, TypeId::Int)}, type,
                   [units = Units(type)](Text text, int32_t position, int32_t length) {
                     return units.substring(text, position, length);
                   });
}

ExprPtr left(Call& call) { return call.invoke("substring", {call[0], integer_literal(1), call.as(1, TypeId::Int)}); }
Text right(Text text, int32_t count) {
  return text.substr(text.size() - runtime::suffix_size(text, std::max(count, 0)));
}

ExprPtr overlay(Call& call) {
  call.set_default(3, integer_literal(-1));
  const DataType type = text_type(call, {0, 1});
  return call.rows(
      {call.as(0, type), call.as(1, type), call.as(2, TypeId::Int), call.as(3, TypeId::Int)}, type,
      [units = Units(type)](Text text, Text insert, int64_t position, int64_t length, Arena& arena) {
        TextBuilder out(arena);
        out.append(units.first(text, position - 1));
        out.append(insert);
        out.append(units.substring(text, position + (length >= 0 ? length : units.count(insert)), INT32_MAX));
        return out.view();
      });
}

ExprPtr trim_by(Call& call, const ExprPtr& text, const ExprPtr& characters) {
  const bool at_start = call.name() != "rtrim";
  const bool at_end = call.name() != "ltrim";
  return call.rows({text, characters}, TypeId::String, [at_start, at_end](Text rest, Text set) {
    const auto in_set = [set](Text c) { return set.size() == 1 ? c[0] == set[0] : set.find(c) != npos; };
    while (at_start && !rest.empty() && in_set(rest.substr(0, runtime::sequence_size(rest[0]))))
      rest.remove_prefix(runtime::sequence_size(rest[0]));
    while (at_end && !rest.empty() && in_set(rest.substr(runtime::previous_offset(rest, rest.size()))))
      rest = rest.substr(0, runtime::previous_offset(rest, rest.size()));
    return rest;
  });
}

ExprPtr trim(Call& call) {
  const Exprs texts = call.all_as(TypeId::String);
  if (call.size() == 1) return trim_by(call, texts[0], text_literal(" "));
  if (call.name() == "btrim") return trim_by(call, texts[0], texts[1]);
  const Text side = call.name() == "trim" ? "BOTH" : call.name() == "ltrim" ? "LEADING" : "TRAILING";
  call.set_text(fmt::format("TRIM({} {} FROM {})", side, call.text(0), call.text(1)));
  return trim_by(call, texts[1], texts[0]);
}

ExprPtr pad(Call& call) {
  const DataType type = text_type(call, {0, 2});
  call.set_default(2, plan::literal(type, {std::string(1, type.is(TypeId::Binary) ? '\0' : ' ')}));
  return call.rows(
      {call.as(0, type), call.as(1, TypeId::Int), call.as(2, type)}, type,
      [units = Units(type), on_left = call.name() == "lpad"](Text text, int32_t length, Text padding, Arena& arena) {
        int64_t missing = length - units.count(text);
        if (missing <= 0 || padding.empty()) return units.first(text, length);
        const int64_t step = units.count(padding);
        check_size(missing / step * static_cast<int64_t>(padding.size()));
        TextBuilder out(arena, length);
        if (!on_left) out.append(text);
        for (; missing > 0; missing -= step) out.append(missing >= step ? padding : units.first(padding, missing));
        if (on_left) out.append(text);
        return out.view();
      });
}

Text repeat(Text text, int32_t times, Arena& arena) {
  if (times <= 0 || text.empty()) return "";
  check_size(static_cast<int64_t>(text.size()) * times);
  TextBuilder out(arena, text.size() * times);
  for (int32_t i = 0; i < times; ++i) out.append(text);
  return out.view();
}

Text spaces(int32_t count, Arena& arena) { return repeat(" ", count, arena); }

ExprPtr reverse(Call& call) {
  if (call.type(0).is(TypeId::Array)) return reverse_array(call);
  const DataType type = text_type(call, {0});
  return call.rows({call.as(0, type)}, type, [units = Units(type)](Text text, Arena& arena) {
    TextBuilder out(arena, text.size());
    for (size_t end = text.size(), start = 0; end > 0; end = start) {
      start = units.are_bytes ? end - 1 : runtime::previous_offset(text, end);
      out.append(text.substr(start, end - start));
    }
    return out.view();
  });
}

ExprPtr replace(Call& call) {
  call.set_default(2, text_literal(""));
  return call.rows([](Text text, Text old, Text replacement, Arena& arena) {
    if (old.empty()) return text;
    TextBuilder out(arena, text.size());
    for (size_t at = 0; (at = find_bytes(text, old)) != npos; text.remove_prefix(at + old.size())) {
      out.append(text.substr(0, at));
      out.append(replacement);
    }
    out.append(text);
    return out.view();
  });
}

Text translate(Text text, Text from, Text to, Arena& arena) {
  const Units units(TypeId::String);
  TextBuilder out(arena, text.size());
  for (size_t at = 0; at < text.size(); at += runtime::sequence_size(text[at])) {
    const Text c = text.substr(at, runtime::sequence_size(text[at]));
    const size_t found = from.find(c);
    const Text image = found == npos ? c : units.substring(to, units.count(from.substr(0, found)) + 1, 1);
    if (found == npos || image != Text("\0", 1)) out.append(image);
  }
  return out.view();
}

// A negative `start` counts from the end, and the search then goes backwards. Occurrences may overlap.
int32_t nth_position(Text text, Text sought, int32_t start, int32_t occurrence) {
  if (occurrence < 1) {
    throw Error(
        ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.OCCURRENCE",
        fmt::format(
            "The value of parameter(s) `occurrence` in `instr` is invalid: expects a positive integer, but got {}.",
            occurrence));
  }
  if (start == 0 || sought.empty()) return start == 0 ? 0 : 1;
  const int64_t first = start > 0 ? start - 1 : static_cast<int64_t>(count_code_points(text)) + start;
  if (first < 0) return 0;
  size_t at =
      start > 0 ? find_bytes(text, sought, prefix_size(text, first)) : text.rfind(sought, prefix_size(text, first));
  while (at != npos && --occurrence > 0)
    at = start > 0 ? find_bytes(text, sought, at + 1) : at == 0 ? npos : text.rfind(sought, at - 1);
  return at == npos ? 0 : static_cast<int32_t>(count_code_points(text.substr(0, at))) + 1;
}

int32_t position_from(Text text, Text sought, int32_t start) {
  return start < 1 ? 0 : nth_position(text, sought, start, 1);
}

ExprPtr instr(Call& call) {
  if (call.size() == 2) return call.rows([](Text text, Text sought) { return position_from(text, sought, 1); });
  call.set_default(3, integer_literal(1));
  return call.rows(as_lambda<nth_position>, MayFail);
}

ExprPtr locate(Call& call) {
  call.set_default(2, integer_literal(1));
  ExprPtr found = call.rows([](Text sought, Text text, int32_t start) { return position_from(text, sought, start); });
  if (!call[2]->nullable) return found;
  return call.sql("CASE WHEN $0 IS NULL THEN 0 ELSE $1 END", {call[2], found}, TypeId::Int,
                  call[0]->nullable || call[1]->nullable ? Nullable : NeverNull);
}

Text substring_index(Text text, Text delimiter, int32_t count) {
  if (count == 0 || delimiter.empty()) return "";
  size_t at = count > 0 ? npos : text.size();
  for (int64_t left = std::abs(int64_t{count}); left > 0; --left) {
    at = count > 0 ? find_bytes(text, delimiter, at + 1) : at == 0 ? npos : text.rfind(delimiter, at - 1);
    if (at == npos) return text;
  }
  return count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size());
}

Text split_part(Text text, Text delimiter, int32_t part) {
  if (part == 0) throw zero_index();
  const auto end_of_part = [delimiter](Text rest) { return delimiter.empty() ? npos : find_bytes(rest, delimiter); };
  int64_t skipped = part > 0 ? part - 1 : int64_t{part} + 1;
  for (Text rest = text; part < 0 && end_of_part(rest) != npos; ++skipped)
    rest.remove_prefix(end_of_part(rest) + delimiter.size());
  for (; skipped > 0 && end_of_part(text) != npos; --skipped) text.remove_prefix(end_of_part(text) + delimiter.size());
  return skipped == 0 ? text.substr(0, end_of_part(text)) : "";
}

// DuckDB compares bytes too, and turns a prefix into a range that it can push into a scan.
ExprPtr has_part(Call& call) {
  const Text function = call.name() == "contains" ? "contains" : call.name() == "startswith" ? "prefix" : "suffix";
  if (text_type(call, {0, 1}).is(TypeId::String))
    return call.sql(fmt::format("{}($0, $1)", function), call.all_as(TypeId::String), TypeId::Boolean);
  return call.rows(
      [function](Bytes whole, Bytes part) {
        return function == "contains" ? find_bytes(whole, part) != npos
               : function == "prefix" ? whole.starts_with(part)
                                      : whole.ends_with(part);
      },
      Nullable);
}

ExprPtr elt(Call& call) {
  const Exprs arguments = call.arguments();
  const bool all_binary = std::all_of(arguments.begin() + 1, arguments.end(),
                                      [](const ExprPtr& value) { return value->type.is(TypeId::Binary); });
  const ExprPtr choices = call.invoke("array", call.all_as(all_binary ? TypeId::Binary : TypeId::String, 1));
  const ExprPtr index = call.invoke("-", {call.as(0, TypeId::Int), integer_literal(1)});
  const ExprPtr chosen = call.invoke("array item", {choices, index});
  return retype(chosen, chosen->type, true);
}

int32_t find_in_set(Text word, Text list) {
  for (int32_t position = 1;; ++position) {
    const size_t comma = list.find(',');
    if (list.substr(0, comma) == word) return position;
    if (comma == npos) return 0;
    list.remove_prefix(comma + 1);
  }
}

ExprPtr mask(Call& call) {
  std::array<std::optional<std::string>, 4> covers;  // for capitals, small letters, digits and the rest
  for (size_t i = 0; i < covers.size(); ++i) {
    call.set_default(i + 1, i < 3 ? text_literal(Text("Xxn").substr(i, 1)) : plan::literal(TypeId::Null, {}));
    const Value cover = call.constant(i + 1, TypeId::String);
    if (cover.is_null()) continue;
    if (count_code_points(cover.text()) != 1)
      throw call.mismatch("INPUT_SIZE_NOT_ONE", fmt::format("Length of {} should be 1.", call.text(i + 1)));
    covers[i] = cover.text();
  }
  return call.rows(
      [covers](Text text, Arena& arena) {
        TextBuilder out(arena, text.size());
        for (const char32_t c : CodePoints(text)) {
          const runtime::Category category = runtime::category_of(c);
          const auto& cover = covers[category == runtime::Category::Lu   ? 0
                                     : category == runtime::Category::Ll ? 1
                                     : category == runtime::Category::Nd ? 2
                                                                         : 3];
          cover ? out.append(*cover) : out.append_code_point(c);
        }
        return out.view();
      },
      Nullable);
}

constexpr Function functions[] = {
    row_function<runtime::to_upper>("upper, ucase"),
    row_function<runtime::to_lower>("lower, lcase"),
    row_function<initcap>("initcap"),
    {"length, len, char_length, character_length", 1, 1, length},
    {"octet_length", 1, 1, size_in_bytes},
    {"bit_length", 1, 1, size_in_bytes},
    row_function<first_code_point>("ascii"),
    row_function<character>("char, chr"),
    {"concat", 0, any_number, concat},
    {"concat_ws", 1, any_number, concat_ws},
    {"substring, substr", 2, 3, substring},
    {"left", 2, 2, left},
    row_function<right, Nullable>("right"),
    {"overlay", 3, 4, overlay},
    {"trim", 1, 2, trim},
    {"btrim", 1, 2, trim},
    {"ltrim", 1, 2, trim},
    {"rtrim", 1, 2, trim},
    {"lpad", 2, 3, pad},
    {"rpad", 2, 3, pad},
    row_function<repeat>("repeat"),
    row_function<spaces>("space"),
    {"reverse", 1, 1, reverse},
    {"replace", 2, 3, replace},
    row_function<translate>("translate"),
    {"instr", 2, 4, instr},
    {"locate, position", 2, 3, locate},
    row_function<substring_index>("substring_index"),
    row_function<split_part, Nullable | MayFail>("split_part"),
    {"contains", 2, 2, has_part},
    {"startswith", 2, 2, has_part},
    {"endswith", 2, 2, has_part},
    {"elt", 2, any_number, elt},
    row_function<find_in_set>("find_in_set"),
    {"mask", 1, 5, mask},
};

}  // namespace

const Family string_family{"Strings", functions};

}  // namespace firesteel::functions
