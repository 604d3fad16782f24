// ast.literal_eval, for what repr() writes of lists, tuples, dicts, strings and numbers. Anything else exits.

#include <charconv>

#include "runtime/number/float_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"

namespace firesteel::python {

using namespace runtime;

namespace {

class LiteralReader {
 public:
  LiteralReader(Context& context, std::string_view text) : context_(context), rest_(text) {}

  Value read_all() {
    const Value value = read(0);
    return context_.failed() || !rest_.empty() ? context_.exit() : value;
  }

 private:
  static constexpr int max_depth = 20;

  bool take(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Value read(int depth) {
    if (depth > max_depth) return context_.exit();
    if (take("'")) return read_string('\'');
    if (take("\"")) return read_string('"');
    if (take("[") || take("(")) return read_sequence(rest_.data()[-1] == '[', depth + 1);
    if (take("{")) return read_dict(depth + 1);
    if (take("None")) return Value::none();
    if (take("True")) return Value::boolean(true);
    if (take("False")) return Value::boolean(false);
    return read_number();
  }

  // Returns whether a comma came last.
  bool read_items(std::string_view closing, auto read_item) {
    bool after_comma = true;
    while (!context_.failed() && !take(closing)) {
      after_comma ? read_item() : void(context_.exit());
      after_comma = take(",");
    }
    return after_comma;
  }

  Value read_sequence(bool is_list, int depth) {
    List* list = List::make(context_, 4);
    const bool after_comma = read_items(is_list ? "]" : ")", [&] { list->append(context_, read(depth)); });
    if (is_list) return Value::object(list);
    return list->size == 1 && !after_comma ? list->items[0] : Value::object(Tuple::make(context_, list->view()));
  }

  Value read_dict(int depth) {
    Dict* dict = Dict::make(context_, 8);
    read_items("}", [&] {
      const Value key = read(depth);
      const Value value = take(":") ? read(depth) : context_.exit();
      if (!context_.failed()) dict->set(context_, key, value);
    });
    return Value::object(dict);
  }

  Value read_string(char quote) {
    constexpr std::string_view letters = "\\'\"nrt";
    constexpr std::string_view meanings = "\\'\"\n\r\t";
    TextBuilder out(context_.arena());
    for (size_t at = 0; at < rest_.size() && static_cast<uint8_t>(rest_[at]) >= ' '; ++at) {
      if (rest_[at] == quote) {
        rest_.remove_prefix(at + 1);
        return Str{out.view()}.boxed();
      }
      if (rest_[at] != '\\') {
        out.append(rest_[at]);
        continue;
      }
      const size_t letter = ++at < rest_.size() ? letters.find(rest_[at]) : not_found;
      if (letter == not_found) break;
      out.append(meanings[letter]);
    }
    return context_.exit();
  }

  Value read_number() {
    const std::string_view text = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    rest_.remove_prefix(text.size());
    if (text.find_first_of(".eE") != not_found) {
      const std::optional<double> value = parse_double(text);
      return value ? Value::floating(*value) : context_.exit();
    }
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    const bool has_leading_zero = text.size() > 1 && (text[0] == '0' || text.starts_with("-0"));
    return error == std::errc() && end == text.end() && !has_leading_zero ? Value::integer(value) : context_.exit();
  }

  Context& context_;
  std::string_view rest_;
};

using Literal = Among<(number_kinds | Kind::None | Kind::Str | Kind::Tuple | Kind::List | Kind::Dict).bits()>;

Literal literal_eval(Context& context, Str text) { return LiteralReader(context, text.text).read_all(); }

}  // namespace

void declare_literals(Table& table) {
  table.function<literal_eval>("ast.literal_eval(node_or_string)")
      .samples("node_or_string",
               R"(["['a', \"it's\",]", "{'k': (1,), 2: (-1.5e3)}", '[None, True]', '007', '1+2', '[', ''])");
}

}  // namespace firesteel::python
