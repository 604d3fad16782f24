#include "runtime/python/table.h"

#include <algorithm>
#include <charconv>

#include "common/error.h"

namespace firesteel::python {
namespace {

using Passing = Parameter::Passing;

Error bad_entry(std::string_view signature, std::string_view problem) {
  return internal_error("the library entry " + std::string(signature) + " " + std::string(problem));
}

std::vector<std::string_view> split_parameters(std::string_view list) {
  std::vector<std::string_view> parts;
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '\'') quoted = !quoted;
    if (quoted || list[i] != ',') continue;
    parts.push_back(list.substr(start, i - start));
    start = i + 2;
  }
  if (start < list.size()) parts.push_back(list.substr(start));
  return parts;
}

std::optional<Value> parse_literal(std::string_view text) {
  if (text == "None") return Value::none();
  if (text == "True" || text == "False") return Value::boolean(text == "True");
  if (text.starts_with('\'')) return Str{text.substr(1, text.size() - 2), true}.boxed();
  if (text.starts_with("b'")) return Bytes{text.substr(2, text.size() - 3)}.boxed();
  const char* end = text.data() + text.size();
  if (int64_t integer = 0; std::from_chars(text.begin(), end, integer).ptr == end) return Value::integer(integer);
  if (double number = 0; std::from_chars(text.begin(), end, number).ptr == end) return Value::floating(number);
  return std::nullopt;
}

void parse_parameters(Entry& entry, std::string_view list) {
  Passing passing = Passing::Either;
  for (const std::string_view part : split_parameters(list)) {
    if (part == "/") {
      for (Parameter& earlier : entry.parameters) earlier.passing = Passing::Position;
    } else if (part.starts_with("**")) {
      entry.parameters.push_back({.name = part.substr(2), .passing = Passing::ExtraKeywords});
    } else if (part.starts_with('*')) {
      if (part != "*") entry.parameters.push_back({.name = part.substr(1), .passing = Passing::ExtraPositions});
      passing = Passing::Keyword;
    } else {
      const size_t equals = part.find('=');
      Parameter parameter{.name = part.substr(0, equals), .passing = passing};
      if (equals != std::string_view::npos) {
        parameter.default_value = parse_literal(part.substr(equals + 1));
        if (!parameter.default_value) throw bad_entry(entry.signature, "has a default that is not a literal");
      }
      entry.parameters.push_back(parameter);
    }
  }
}

int lateness(const Entry* entry) {
  constexpr int last = 100;
  if (entry->result.kinds.empty()) return last;
  return static_cast<int>(std::ranges::count(entry->parameters, KindSet::any(), [](auto& p) { return p.type.kinds; }));
}

void insert_in_order(std::vector<const Entry*>& overloads, const Entry* entry) {
  overloads.insert(std::ranges::upper_bound(overloads, lateness(entry), {}, lateness), entry);
}

}  // namespace

Entry& Entry::samples(std::string_view parameter, std::string_view values) {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  if (found == parameters.end()) throw bad_entry(signature, "has samples for a parameter that it lacks");
  found->samples = values;
  return *this;
}

Entry& Table::add(Entry::Form form, std::string_view signature, const NativeFunction& function) {
  const size_t open = signature.find('(');
  Entry& entry = entries_.emplace_back(Entry{.form = form,
                                             .signature = signature,
                                             .name = signature.substr(0, open),
                                             .result = function.result,
                                             .thunk = function.thunk,
                                             .can_fail = function.can_fail});
  if (form != Entry::Form::Function) entry.parameters.push_back({.name = "self", .passing = Passing::Position});
  if (open != std::string_view::npos) parse_parameters(entry, signature.substr(open + 1, signature.size() - open - 2));
  if (entry.parameters.size() != function.parameters.size()) {
    throw bad_entry(signature, "has not as many parameters as its function");
  }
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    Parameter& parameter = entry.parameters[i];
    parameter.type = function.parameters[i];
    if (parameter.default_value && !parameter.default_value->is(parameter.type.kinds)) {
      throw bad_entry(signature, "has a default that its function does not take");
    }
  }

  const std::string_view member = entry.name.substr(entry.name.rfind('.') + 1);
  if (form != Entry::Form::Attribute) insert_in_order(functions_[entry.name], &entry);
  if (form == Entry::Form::Method) insert_in_order(methods_[member], &entry);
  if (form == Entry::Form::Attribute) insert_in_order(attributes_[member], &entry);
  return entry;
}

Overloads Table::find(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? Overloads() : Overloads(found->second);
}

}  // namespace firesteel::python
