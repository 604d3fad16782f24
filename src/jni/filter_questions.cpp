#include "jni/filter_questions.h"

#include <cstring>
#include <utility>

#include "common/error.h"
#include "compiler/input_filter.h"

namespace firesteel::jni {
namespace {

using compiler::ResultTest;

enum class Tag : uint8_t { Unknown, Null, Boolean, Integer, Decimal, Floating, Text };

class Question {
 public:
  explicit Question(std::string_view bytes) : rest_(bytes) {}

  bool has_more() const { return !rest_.empty(); }

  ResultTest test() {
    ResultTest test{number<uint8_t, ResultTest::Op>(), value().value_or(Value())};
    test.operands.resize(number<uint32_t>());
    for (ResultTest& operand : test.operands) operand = this->test();
    return test;
  }

  std::vector<std::optional<Value>> row() {
    std::vector<std::optional<Value>> arguments(number<uint32_t>());
    for (std::optional<Value>& argument : arguments) argument = value();
    return arguments;
  }

 private:
  std::string_view take(size_t size) {
    if (size > rest_.size()) throw internal_error("a question about a filter is cut short");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  template <class Stored, class Result = Stored>
  Result number() {
    Stored stored;
    take(sizeof stored).copy(reinterpret_cast<char*>(&stored), sizeof stored);
    return static_cast<Result>(stored);
  }

  std::optional<Value> value() {
    switch (number<Tag>()) {
      case Tag::Unknown: break;
      case Tag::Null: return Value();
      case Tag::Boolean: return Value{number<uint8_t, bool>()};
      case Tag::Integer: return Value{number<int64_t>()};
      case Tag::Decimal: return Value{number<Int128>()};
      case Tag::Floating: return Value{number<double>()};
      case Tag::Text: return Value{std::string(take(number<uint32_t>()))};
    }
    return std::nullopt;
  }

  std::string_view rest_;
};

template <class Number>
void append(std::string& answer, Tag tag, Number number) {
  answer += static_cast<char>(tag);
  answer.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// An end of a range is a number, and a decimal there has at most 18 digits.
void append_end(std::string& answer, const std::optional<Value>& end) {
  if (!end) return append(answer, Tag::Unknown, int64_t{0});
  if (const auto* floating = std::get_if<double>(&end->content)) return append(answer, Tag::Floating, *floating);
  const auto* unscaled = std::get_if<Int128>(&end->content);
  append(answer, Tag::Integer, unscaled != nullptr ? static_cast<int64_t>(*unscaled) : end->integer());
}

}  // namespace

std::string rows_to_keep(const compiler::Program& program, std::string_view question) {
  Question reader(question);
  const ResultTest test = reader.test();
  std::string answer;
  while (reader.has_more()) answer += static_cast<char>(compiler::must_keep(program, test, reader.row()));
  return answer;
}

std::string ranges_to_keep(const compiler::Program& program, std::string_view question, size_t argument) {
  Question reader(question);
  const ResultTest test = reader.test();
  const std::optional<compiler::KeptValues> kept = compiler::values_to_keep(program, test, reader.row(), argument);
  if (!kept) return {};
  std::string answer(1, static_cast<char>(kept->null));
  for (const auto& [low, high] : kept->ranges) {
    append_end(answer, low);
    append_end(answer, high);
  }
  return answer;
}

}  // namespace firesteel::jni
