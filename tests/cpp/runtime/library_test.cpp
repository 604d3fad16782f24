// Feeds random text and numbers, and what earlier calls made of them, to the entries of Python's library. Whether the
// answers are CPython's is tested in Python; this is for the sanitizers, and for what the compiler takes on trust.

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "runtime/python/table.h"
#include "runtime/text/utf8.h"

namespace firesteel::python {
namespace {

constexpr auto fragments = std::to_array<std::string_view>({"\\",
                                                            "(",
                                                            ")",
                                                            "(?",
                                                            "P<a>",
                                                            "[",
                                                            "]",
                                                            "^",
                                                            "{",
                                                            "}",
                                                            "*",
                                                            "?",
                                                            "|",
                                                            "%",
                                                            "%Y",
                                                            "%d",
                                                            "%z",
                                                            ":",
                                                            ".",
                                                            ",",
                                                            "-",
                                                            "+",
                                                            "\"",
                                                            "'",
                                                            "&#",
                                                            "&",
                                                            ";",
                                                            "=",
                                                            "//",
                                                            " ",
                                                            "\n",
                                                            "0",
                                                            "1",
                                                            "9",
                                                            "2024",
                                                            "01-01",
                                                            "T",
                                                            "e",
                                                            "f",
                                                            "x",
                                                            "u",
                                                            "g<",
                                                            "d83d",
                                                            "_",
                                                            "é",
                                                            "٣",
                                                            "😀",
                                                            "99999999999999999999",
                                                            "sixteen or more bytes"});
constexpr auto integers = std::to_array<int64_t>({0, 1, 2, 3, 7, 16, 130, 2024, -1, -2, INT64_MAX, INT64_MIN});
constexpr auto floats = std::to_array<double>({0.0, -0.5, 2.675, 1e19, -1e308, 5e-324, HUGE_VAL, NAN});

class Round {
 public:
  explicit Round(uint32_t seed) : random_(seed) {
    pool_ = {Value::none(), Value::boolean(true)};
    for (const int64_t each : integers) pool_.push_back(Value::integer(each));
    for (const double each : floats) pool_.push_back(Value::floating(each));
    for (int i = 0; i < 40; ++i) {
      std::string text;
      for (size_t count = random_() % 8; count > 0; --count) text += fragments[random_() % fragments.size()];
      // Of its exact size, so that a sanitizer sees a read past the end.
      const auto& bytes = texts_.emplace_back(text.begin(), text.end());
      const std::string_view view(bytes.empty() ? "" : bytes.data(), bytes.size());
      pool_.push_back(i % 5 == 0 ? Bytes{view}.boxed() : Str{view}.boxed());
    }
  }

  // Returns whether there was a result.
  bool call(const Entry& entry) {
    context_.recover();
    std::vector<Value> arguments;
    for (const Parameter& parameter : entry.parameters) {
      const std::optional<Value> argument = argument_for(parameter.type);
      if (!argument) return false;
      arguments.push_back(*argument);
    }
    const Value result = entry.thunk(context_, arguments.data(), arguments.size());
    if (result.is(Kind::Failed)) return false;
    EXPECT_TRUE(result.is(entry.result.kinds)) << entry.signature;
    if (result.is(Kind::Str)) {
      const Str text = Str::from(result);
      EXPECT_TRUE(text.known_ascii ? runtime::is_ascii(text.text) : runtime::is_valid_utf8(text.text))
          << entry.signature;
    }
    pool_.push_back(result);
    return true;
  }

 private:
  std::optional<Value> argument_for(const ParameterType& type) {
    const size_t start = random_();
    const size_t stride = 7919;
    for (size_t i = 0; i < pool_.size(); ++i) {
      const Value value = pool_[(start + i * stride) % pool_.size()];
      if (!value.is(type.kinds)) continue;
      if (type.prepare == nullptr) return value;
      const void* prepared = type.prepare(context_, Str::from(value).text);
      return prepared != nullptr ? std::optional(Value::pointer(Kind::Prepared, prepared)) : std::nullopt;
    }
    return std::nullopt;
  }

  std::mt19937 random_;
  Context context_{11, nullptr, size_t{4} << 20};
  std::vector<std::vector<char>> texts_;
  std::vector<Value> pool_;
};

TEST(Library, ResultsAreWhatTheirEntriesDeclare) {
  size_t results = 0;
  const uint32_t rounds = 100;
  for (uint32_t seed = 0; seed < rounds; ++seed) {
    Round round(seed);
    for (int pass = 0; pass < 2; ++pass) {
      for (const Entry& entry : library().entries()) {
        if (entry.name.starts_with("native.")) continue;
        try {
          results += round.call(entry) ? 1 : 0;
        } catch (const RowTooLarge&) {
          continue;
        }
      }
    }
  }
  EXPECT_GT(results, rounds * library().entries().size() / 2);
}

}  // namespace
}  // namespace firesteel::python
