#include <algorithm>
#include <numeric>

#include "functions/registry.h"
#include "runtime/spark/java_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/utf8.h"

namespace firesteel::functions {
namespace {

using runtime::CodePoints;
using runtime::count_code_points;
using Text = std::string_view;

int32_t edit_distance(Text a, Text b) {
  std::vector<int32_t> distances(count_code_points(b) + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const char32_t from : CodePoints(a)) {
    int32_t diagonal = distances[0]++;
    size_t i = 0;
    for (const char32_t to : CodePoints(b)) {
      const int32_t best = std::min({distances[i] + 1, distances[i + 1] + 1, diagonal + (from != to ? 1 : 0)});
      diagonal = std::exchange(distances[++i], best);
    }
  }
  return distances.back();
}

ExprPtr levenshtein(Call& call) {
  if (call.size() == 2) return call.rows(as_lambda<edit_distance>);
  return call.rows([](Text a, Text b, int32_t limit) {
    const int32_t distance = edit_distance(a, b);
    return distance <= limit ? distance : -1;
  });
}

Text soundex(Text text, Arena& arena) {
  // For each letter: 0 for a vowel, which parts equal sounds, and 7 for H and W, which do not.
  static constexpr Text codes = "01230127022455012623017202";
  const auto code_of = [](char c) {
    return runtime::is_ascii_letter(c) ? codes[runtime::to_ascii_upper(c) - 'A'] : '0';
  };
  if (text.empty() || !runtime::is_ascii_letter(text[0])) return text;
  std::string result(1, runtime::to_ascii_upper(text[0]));
  char last = code_of(text[0]);
  for (const char c : text.substr(1)) {
    const char code = code_of(c);
    if (code != '7' && std::exchange(last, code) != code && code != '0') result += code;
  }
  result.resize(4, '0');
  return arena.copy(result);
}

bool luhn_check(Text digits) {
  int64_t sum = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const char c = digits[digits.size() - 1 - i];
    if (!runtime::is_ascii_digit(c)) return false;
    const int value = (c - '0') << (i % 2);
    sum += value > 9 ? value - 9 : value;
  }
  return !digits.empty() && sum % 10 == 0;
}

double jaro_winkler(Text first, Text second) {
  if (first == second) return 1;
  const std::u16string a = runtime::spark::to_utf16(first);
  const std::u16string b = runtime::spark::to_utf16(second);
  const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
  std::u16string shared;
  std::vector<bool> is_taken(b.size());
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t k = i - std::min(i, reach); k < std::min(i + reach + 1, b.size()); ++k) {
      if (is_taken[k] || a[i] != b[k]) continue;
      is_taken[k] = true;
      shared += a[i];
      break;
    }
  }
  if (shared.empty()) return 0;
  double misplaced = 0;
  for (size_t k = 0, i = 0; k < b.size(); ++k) misplaced += is_taken[k] && b[k] != shared[i++] ? 1 : 0;
  const auto count = static_cast<double>(shared.size());
  const double jaro = (count / static_cast<double>(a.size()) + count / static_cast<double>(b.size()) +
                       (count - misplaced / 2) / count) /
                      3;
  const auto prefix = static_cast<double>(std::ranges::mismatch(a, b).in1 - a.begin());
  return jaro + std::min(prefix, 4.0) * 0.1 * (1 - jaro);
}

constexpr Function functions[] = {
    {"levenshtein", 2, 3, levenshtein},
    row_function<jaro_winkler, Nullable>("jaro_winkler_similarity"),
    row_function<soundex>("soundex"),
    row_function<luhn_check, Nullable>("luhn_check"),
};

}  // namespace

const Family likeness_family{"Likeness and check digits", functions};

}  // namespace firesteel::functions
