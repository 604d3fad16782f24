// LIKE and regular expressions.

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "functions/prepared.h"
#include "functions/registry.h"
#include "runtime/regex/regex.h"
#include "runtime/spark/java_pattern.h"
#include "runtime/spark/java_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/case_mapping.h"

namespace firesteel::functions {
namespace {

using runtime::GroupSpan;
using runtime::Regex;
using runtime::TextBuilder;
using Text = std::string_view;

// A LIKE pattern, as characters and these two.
enum Wildcard : char32_t { AnyOne = runtime::max_code_point + 1, AnyRun };

std::u32string split_like(Text pattern, char32_t escape) {
  std::u32string parts;
  for (size_t at = 0; at < pattern.size();) {
    const char32_t c = runtime::decode_next(pattern, at);
    if (c != escape) {
      parts += c == '_' ? AnyOne : c == '%' ? AnyRun : c;
      continue;
    }
    if (at == pattern.size()) {
      throw analysis_error(
          "INVALID_FORMAT.ESC_AT_THE_END",
          fmt::format("The format is invalid: '{}'. The escape character is not allowed to end with.", pattern));
    }
    parts += runtime::decode_next(pattern, at);
    if (parts.back() != '_' && parts.back() != '%' && parts.back() != escape) {
      throw analysis_error(
          "INVALID_FORMAT.ESC_IN_THE_MIDDLE",
          fmt::format("The format is invalid: '{}'. The escape character may precede only '_', '%' or itself.",
                      pattern));
    }
  }
  return parts;
}

// On a mismatch only the last % has to take more.
bool matches_like(Text text, const std::u32string& parts) {
  size_t at = 0;
  size_t part = 0;
  std::optional<std::pair<size_t, size_t>> retry;
  while (at < text.size()) {
    if (part < parts.size() && parts[part] == AnyRun) {
      retry = {at, ++part};
      continue;
    }
    const char32_t c = runtime::decode_next(text, at);
    if (part < parts.size() && (parts[part] == AnyOne || parts[part] == c)) {
      ++part;
      continue;
    }
    if (!retry) return false;
    retry->first += runtime::sequence_size(text[retry->first]);
    std::tie(at, part) = *retry;
  }
  return parts.find_first_not_of(AnyRun, part) == std::u32string::npos;
}

ExprPtr like(Call& call) {
  const std::string escape =
      call.size() == 3 && call.constant(2, TypeId::String) != Value() ? call.constant(2, TypeId::String).text() : "\\";
  if (runtime::count_code_points(escape) != 1) {
    throw analysis_error("INVALID_ESCAPE_CHAR",
                         fmt::format("`EscapeChar` should be a string literal of length one, but got \"{}\".", escape));
  }
  Exprs texts = {call.as(0, TypeId::String), call.as(1, TypeId::String)};
  if (call.name() == "like") {
    call.set_text(fmt::format("{} LIKE {}{}", call.text(0), call.text(1),
                              escape == "\\" ? "" : fmt::format(" ESCAPE '{}'", escape)));
  } else {
    call.show_as("ilike", 2);
    for (ExprPtr& text : texts) text = call.invoke("lower", {text});
  }
  const Value* constant = literal_value(texts[1]);
  if (constant != nullptr && !constant->is_null() && constant->text().find(escape) == Text::npos)
    return call.sql("$0 LIKE $1", texts, TypeId::Boolean);
  const Prepared<std::u32string> pattern(
      texts[1], [c = *runtime::CodePoints(escape).begin()](Text text) { return split_like(text, c); });
  return call.rows(
      texts, TypeId::Boolean, [pattern](Text text, Text source) { return matches_like(text, pattern(source)); },
      pattern.may_fail());
}

ExprPtr like_several(Call& call) {
  call.show_as(call.name(), 1);
  Exprs tests;
  for (size_t i = 1; i < call.size(); ++i) {
    const ExprPtr test = call.invoke("like", {call[0], call[i]});
    tests.push_back(call.name().starts_with("not") ? call.invoke("not", {test}) : test);
  }
  ExprPtr result = tests[0];
  for (size_t i = 1; i < tests.size(); ++i)
    result = call.invoke(call.name().ends_with("any") ? "or" : "and", {result, tests[i]});
  return retype(result, TypeId::Boolean, true);
}

Regex compile(Text function, Text pattern) {
  const std::optional<std::string> translated = runtime::spark::translate_java_pattern(pattern);
  if (!translated) {
    throw Error(ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.PATTERN",
                fmt::format("The value of parameter(s) `regexp` in `{}` is invalid: '{}'.", function, pattern));
  }
  auto compiled = Regex::compile(*translated);
  if (const auto* problem = std::get_if<std::string>(&compiled))
    throw unsupported(fmt::format("the regular expression '{}' ({})", pattern, *problem));
  return std::get<Regex>(std::move(compiled));
}

// The second argument, in all these functions.
Prepared<Regex> regex_of(const Call& call) {
  return {call.as(1, TypeId::String), [function = call.name()](Text pattern) { return compile(function, pattern); }};
}

// Finds one match after another, as Java's Matcher does.
class Matches {
 public:
  Matches(const Regex& regex, Text text) : regex_(regex), text_(text) {}

  // Null after the last.
  const GroupSpan* next() {
    const runtime::RegexMatch match = regex_.search(text_, start_);
    if (match.status == runtime::MatchStatus::GaveUp) {
      throw Error(ErrorKind::Runtime, "FIRESTEEL_LIMIT", "A regular expression took too many steps on one value.");
    }
    if (match.status == runtime::MatchStatus::NotFound) return nullptr;
    start_ = match.groups[0].end;
    if (match.groups[0].begin == start_) start_ += start_ < text_.size() ? runtime::sequence_size(text_[start_]) : 1;
    return match.groups;
  }

 private:
  const Regex& regex_;
  Text text_;
  size_t start_ = 0;
};

ExprPtr rlike(Call& call) {
  call.show_as(ascii_upper(call.name()));
  const Prepared<Regex> regex = regex_of(call);
  return call.rows([regex](Text text, Text pattern) { return Matches(regex(pattern), text).next() != nullptr; },
                   regex.may_fail());
}

Text group_of(const Regex& regex, const GroupSpan* groups, int32_t index, Text text) {
  if (static_cast<uint32_t>(index) <= regex.group_count()) return groups[index].in(text);
  throw Error(ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
              fmt::format("The value of parameter(s) `idx` in `regexp_extract` is invalid: Expects group index between "
                          "0 and {}, but got {}.",
                          regex.group_count(), index));
}

int extraction_may_fail(const Call& call, const Prepared<Regex>& regex) {
  const Value* index = literal_value(call.as(2, TypeId::Int)) != nullptr ? literal_value(call[2]) : nullptr;
  const auto* number = index != nullptr ? std::get_if<int64_t>(&index->content) : nullptr;
  return regex.constant() != nullptr && number != nullptr && *number >= 0 && *number <= regex.constant()->group_count()
             ? 0
             : MayFail;
}

ExprPtr regexp_extract(Call& call) {
  call.set_default(2, integer_literal(1));
  const Prepared<Regex> regex = regex_of(call);
  return call.rows(
      [regex](Text text, Text pattern, int32_t index) {
        const Regex& compiled = regex(pattern);
        const GroupSpan* groups = Matches(compiled, text).next();
        return groups != nullptr ? group_of(compiled, groups, index, text) : "";
      },
      extraction_may_fail(call, regex));
}

Exprs text_pattern_and_number(const Call& call) {
  return {call.as(0, TypeId::String), call.as(1, TypeId::String), call.as(2, TypeId::Int)};
}

ExprPtr regexp_extract_all(Call& call) {
  call.set_default(2, integer_literal(1));
  const Prepared<Regex> regex = regex_of(call);
  return call.dynamic(
      text_pattern_and_number(call), DataType::array(TypeId::String),
      [regex](const Row& row) {
        const Regex& compiled = regex(row[1].text());
        std::vector<Text> found;
        Matches matches(compiled, row[0].text());
        while (const GroupSpan* groups = matches.next())
          found.push_back(group_of(compiled, groups, row[2].as<int32_t>(), row[0].text()));
        row.result.set_text_list(found);
      },
      extraction_may_fail(call, regex));
}

ExprPtr regexp_count(Call& call) {
  const ExprPtr all = call.invoke("regexp_extract_all", {call[0], call[1], integer_literal(0)});
  return call.invoke("array_size", {all});
}

ExprPtr regexp_substr(Call& call) {
  return call.invoke("nullif",
                     {call.invoke("regexp_extract", {call[0], call[1], integer_literal(0)}), text_literal("")});
}

// Spark takes a group's index here, but does not use it.
ExprPtr regexp_instr(Call& call) {
  call.set_default(2, integer_literal(0));
  const Prepared<Regex> regex = regex_of(call);
  return call.rows(
      [regex](Text text, Text pattern, int32_t /*index*/) {
        const GroupSpan* groups = Matches(regex(pattern), text).next();
        return groups == nullptr
                   ? 0
                   : static_cast<int32_t>(runtime::spark::utf16_size(text.substr(0, groups[0].begin))) + 1;
      },
      regex.may_fail());
}

// The group that the text after a dollar sign names, or -1.
int take_group(Text& rest, const Regex& regex) {
  if (rest.starts_with('{') && rest.find('}') != Text::npos) {
    const std::string name(rest.substr(1, rest.find('}') - 1));
    rest.remove_prefix(name.size() + 2);
    return regex.group_named(name);
  }
  int group = -1;
  for (; !rest.empty() && runtime::is_ascii_digit(rest[0]); rest.remove_prefix(1)) {
    const int longer = std::max(group, 0) * 10 + (rest[0] - '0');
    if (longer > static_cast<int>(regex.group_count())) break;
    group = longer;
  }
  return group;
}

// False if the replacement is not valid.
bool append_replacement(TextBuilder& out, Text rest, const Regex& regex, const GroupSpan* groups, Text text) {
  while (!rest.empty()) {
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c == '$') {
      const int group = take_group(rest, regex);
      if (group < 0) return false;
      out.append(groups[group].in(text));
    } else if (c == '\\') {
      if (rest.empty()) return false;
      out.append(rest[0]);
      rest.remove_prefix(1);
    } else {
      out.append(c);
    }
  }
  return true;
}

ExprPtr regexp_replace(Call& call) {
  call.set_default(3, integer_literal(1));
  const Value position = call.constant(3, TypeId::Int);
  if (!position.is_null() && position.integer() < 1) {
    throw call.mismatch(
        "VALUE_OUT_OF_RANGE",
        fmt::format("The `position` must be between (0, 2147483647] (current value = {}).", position.integer()));
  }
  const Prepared<Regex> regex = regex_of(call);
  const Value* constant = call.type(2).is(TypeId::String) ? literal_value(call[2]) : nullptr;
  const bool is_plain =
      constant != nullptr && !constant->is_null() && constant->text().find_first_of("$\\") == Text::npos;
  return call.rows(
      [regex](Text whole, Text pattern, Text replacement, int32_t from, Arena& arena) {
        const Regex& compiled = regex(pattern);
        const Text text = whole.substr(runtime::prefix_size(whole, from - 1));
        if (from > 1 && text.empty()) return whole;
        TextBuilder out(arena, whole.size());
        out.append(whole.substr(0, whole.size() - text.size()));
        size_t copied = 0;
        Matches matches(compiled, text);
        while (const GroupSpan* groups = matches.next()) {
          out.append(text.substr(copied, groups[0].begin - copied));
          copied = groups[0].end;
          if (append_replacement(out, replacement, compiled, groups, text)) continue;
          throw Error(
              ErrorKind::Runtime, "INVALID_REGEXP_REPLACE",
              fmt::format(
                  R"(Could not perform regexp_replace for source = "{}", pattern = "{}", replacement = "{}" and position = {}.)",
                  whole, pattern, replacement, from));
        }
        out.append(text.substr(copied));
        return out.view();
      },
      is_plain ? regex.may_fail() : MayFail);
}

// Into at most `limit` parts, if that is positive.
std::vector<Text> split_text(Text text, Text pattern, const Regex& regex, int32_t limit) {
  std::vector<Text> parts;
  parts.reserve(16);
  const bool is_one_plain_byte = pattern.size() == 1 && Text(".$|()[{^?*+\\").find(pattern[0]) == Text::npos;
  Matches matches(regex, text);
  size_t start = 0;
  while (limit <= 0 || parts.size() + 1 < static_cast<size_t>(limit)) {
    GroupSpan cut{Text::npos, 0};
    if (is_one_plain_byte) {
      cut.begin = text.find(pattern[0], start);
      cut.end = cut.begin + 1;
    } else if (const GroupSpan* groups = matches.next()) {
      cut = groups[0];
    }
    if (!cut.matched() || (pattern.empty() && cut.end == text.size())) break;
    if (cut.end > 0) parts.push_back(text.substr(start, cut.begin - start));
    start = cut.end;
  }
  parts.push_back(text.substr(start));
  return parts;
}

ExprPtr split(Call& call) {
  call.set_default(2, integer_literal(-1));
  const Prepared<Regex> regex = regex_of(call);
  return call.dynamic(
      text_pattern_and_number(call), DataType::array(TypeId::String, false),
      [regex](const Row& row) {
        row.result.set_text_list(split_text(row[0].text(), row[1].text(), regex(row[1].text()), row[2].as<int32_t>()));
      },
      regex.may_fail());
}

constexpr Function functions[] = {
    {"like", 2, 3, like},
    {"ilike", 2, 3, like},
    {"likeany, likeall, notlikeany, notlikeall", 2, any_number, like_several},
    {"rlike, regexp, regexp_like", 2, 2, rlike},
    {"regexp_extract", 2, 3, regexp_extract},
    {"regexp_extract_all", 2, 3, regexp_extract_all},
    {"regexp_count", 2, 2, regexp_count},
    {"regexp_substr", 2, 2, regexp_substr},
    {"regexp_instr", 2, 3, regexp_instr},
    {"regexp_replace", 3, 4, regexp_replace},
    {"split", 2, 3, split},
};

}  // namespace

const Family pattern_family{"Patterns", functions};

}  // namespace firesteel::functions
