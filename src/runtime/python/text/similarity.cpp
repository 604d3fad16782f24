// difflib.SequenceMatcher.ratio for two strings, with no junk.

#include <algorithm>
#include <span>

#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Characters = std::span<const char32_t>;

constexpr size_t max_length = 2000;
constexpr size_t junk_heuristic_from = 200;

Characters decoded(Context& context, Str text) {
  auto* characters = context.allocate_array<char32_t>(text.text.size());
  size_t count = 0;
  for (const char32_t c : CodePoints(text.text)) characters[count++] = c;
  return {characters, count};
}

// Takes the longest common run, the earliest in `a` and then in `b`, and does the same on both its sides.
size_t count_matching(Characters a, Characters b, uint32_t* runs) {
  size_t longest = 0;
  size_t a_end = 0;
  size_t b_end = 0;
  std::fill_n(runs, b.size(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    uint32_t before = 0;
    for (size_t j = 0; j < b.size(); ++j) {
      before = std::exchange(runs[j], a[i] == b[j] ? before + 1 : 0);
      if (runs[j] <= longest) continue;
      longest = runs[j];
      a_end = i + 1;
      b_end = j + 1;
    }
  }
  if (longest == 0) return 0;
  return longest + count_matching(a.first(a_end - longest), b.first(b_end - longest), runs) +
         count_matching(a.subspan(a_end), b.subspan(b_end), runs);
}

double similarity(Context& context, Str first, Str second) {
  const Characters a = decoded(context, first);
  const Characters b = decoded(context, second);
  if (a.size() > max_length || b.size() >= junk_heuristic_from) return context.exit();
  if (a.empty() && b.empty()) return 1;
  const size_t matching = count_matching(a, b, context.allocate_array<uint32_t>(b.size()));
  return 2 * static_cast<double>(matching) / static_cast<double>(a.size() + b.size());
}

}  // namespace

void declare_similarity(Table& table) { table.function<similarity>("native.similarity(a, b, /)"); }

}  // namespace firesteel::python
