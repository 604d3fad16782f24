#include "runtime/python/re/translation.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/text/ascii.h"
#include "runtime/text/utf8.h"

namespace firesteel::python {

using namespace runtime;

namespace {

constexpr size_t max_pattern_size = 100'000;
constexpr int max_nesting = 100;
constexpr int64_t max_repeat = 65'535;           // PCRE2's limit
constexpr int64_t unbounded = int64_t{1} << 30;  // a count or a width

struct Untranslatable {};

void require(bool condition) {
  if (!condition) throw Untranslatable{};
}

// A part of the pattern, translated.
struct Piece {
  std::string text;
  int64_t min_width = 0;
  int64_t max_width = 0;
  enum class Kind : uint8_t { Character, Group, Unrepeatable } kind = Kind::Unrepeatable;
  PatternShape shape = PatternShape::Other;
};

struct Repeat {
  int64_t min;
  int64_t max;
};

class Translator {
 public:
  Translator(std::string_view pattern, int64_t flags, Subjects subjects)
      : pattern_(pattern), flags_(flags), subjects_(subjects) {}

  Translation run() {
    read_global_flags();
    using namespace re_flag;
    require((flags_ & ~(ignore_case | multiline | dot_all | unicode | verbose | ascii)) == 0);
    require(!has(ascii) || !has(unicode));
    Piece whole = alternatives();
    require(at_end());
    return {std::move(whole.text), std::move(group_names_), whole.shape};
  }

 private:
  bool has(int64_t flag) const { return (flags_ & flag) != 0; }
  bool at_end() const { return at_ == pattern_.size(); }
  char peek(size_t ahead = 0) const { return at_ + ahead < pattern_.size() ? pattern_[at_ + ahead] : '\0'; }

  bool take(std::string_view text) {
    if (!pattern_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  char32_t take_character() {
    require(!at_end());
    return decode_next(pattern_, at_);
  }

  // Reads `min_count` to `max_count` digits.
  int64_t take_number(int base, size_t min_count, size_t max_count) {
    int64_t value = 0;
    size_t count = 0;
    for (; count < max_count && digit_value(peek()) < base; ++count) {
      value = std::min(value * base + digit_value(pattern_[at_++]), unbounded - 1);
    }
    require(count >= min_count);
    return value;
  }

  std::string take_name(std::string_view terminator) {
    const size_t start = at_;
    while (is_ascii_alnum(peek()) || peek() == '_') ++at_;
    std::string name(pattern_.substr(start, at_ - start));
    require(!name.empty() && !is_ascii_digit(name[0]) && take(terminator));
    return name;
  }

  int64_t take_flags() {
    using namespace re_flag;
    constexpr std::string_view letters = "imsuxa";
    constexpr int64_t values[] = {ignore_case, multiline, dot_all, unicode, verbose, ascii};
    int64_t flags = 0;
    while (letters.find(peek()) != std::string_view::npos) flags |= values[letters.find(pattern_[at_++])];
    return flags;
  }

  // Comments end at `terminator` unless a backslash precedes it.
  bool skip_past(char32_t terminator) {
    while (!at_end()) {
      const char32_t c = take_character();
      if (c == terminator) return true;
      if (c == '\\') take_character();
    }
    return false;
  }

  void skip_comments() {
    while (true) {
      if (take("(?#")) {
        require(skip_past(')'));
      } else if (has(re_flag::verbose) && take("#")) {
        skip_past('\n');
      } else if (has(re_flag::verbose) && is_ascii_space(peek())) {
        ++at_;
      } else {
        return;
      }
    }
  }

  void read_global_flags() {
    while (true) {
      skip_comments();
      const size_t start = at_;
      const int64_t flags = take("(?") ? take_flags() : 0;
      if (flags == 0 || !take(")")) {
        at_ = start;
        return;
      }
      flags_ |= flags;
    }
  }

  Piece alternatives() {
    Piece all = sequence();
    while (take("|")) {
      const Piece next = sequence();
      all.text += "|" + next.text;
      all.shape = PatternShape::Other;
      all.min_width = std::min(all.min_width, next.min_width);
      all.max_width = std::max(all.max_width, next.max_width);
    }
    return all;
  }

  Piece sequence() {
    Piece all;
    for (skip_comments(); !at_end() && peek() != '|' && peek() != ')'; skip_comments()) {
      require(!take_repeat());
      Piece item = atom();
      skip_comments();
      if (const std::optional<Repeat> repeat = take_repeat()) apply(*repeat, item);
      all.shape = all.text.empty() ? item.shape : PatternShape::Other;
      all.text += item.text;
      all.min_width = std::min(all.min_width + item.min_width, unbounded);
      all.max_width = std::min(all.max_width + item.max_width, unbounded);
    }
    return all;
  }

  std::optional<Repeat> take_repeat() {
    if (take("*")) return Repeat{0, unbounded};
    if (take("+")) return Repeat{1, unbounded};
    if (take("?")) return Repeat{0, 1};
    const size_t start = at_;
    if (peek(1) == '}' || !take("{")) return std::nullopt;
    Repeat repeat{};
    repeat.min = repeat.max = take_number(10, 0, max_pattern_size);
    if (take(",")) repeat.max = is_ascii_digit(peek()) ? take_number(10, 1, max_pattern_size) : unbounded;
    if (take("}")) return repeat;
    at_ = start;  // The brace is a literal.
    return std::nullopt;
  }

  void apply(Repeat repeat, Piece& item) {
    require(item.kind != Piece::Kind::Unrepeatable && repeat.min <= repeat.max && repeat.min <= max_repeat);
    // Both engines end a loop after an empty round, but PCRE2 unrolls counted ones, and `re` goes on after a first.
    require(item.min_width > 0 || repeat.max <= 1 || (repeat.min == 0 && repeat.max == unbounded));
    item.text +=
        repeat.max == unbounded ? fmt::format("{{{},}}", repeat.min) : fmt::format("{{{},{}}}", repeat.min, repeat.max);
    const bool is_run = item.shape == PatternShape::Character && repeat.min == 1 && repeat.max == unbounded;
    item.shape = is_run ? PatternShape::Run : PatternShape::Other;
    if (take("?")) {
      item.text += '?';
      item.shape = PatternShape::Other;
    } else if (take("+")) {
      require(item.kind == Piece::Kind::Character);  // On groups, CPython's patch releases differ.
      item.text += '+';
    }
    item.min_width = std::min(item.min_width * repeat.min, unbounded);
    item.max_width = std::min(item.max_width * repeat.max, unbounded);
  }

  Piece atom() {
    const char32_t c = take_character();
    CharacterSet set;
    switch (c) {
      case '(': return group();
      case '[': return bracketed_set();
      case '\\': return escape();
      case '^': return {has(re_flag::multiline) ? R"((?<![^\n]))" : R"(\A)"};
      case '$': return {has(re_flag::multiline) ? R"((?![^\n]))" : R"(\Z)"};
      case '.':
        if (!has(re_flag::dot_all)) set.add('\n');
        set.negate();
        break;
      default: set.add(c);
    }
    return character(std::move(set));
  }

  Piece character(CharacterSet set) const {
    require(!has(re_flag::ignore_case) || set.add_other_cases(has(re_flag::ascii)));
    return {set.to_pcre2(subjects_), 1, 1, Piece::Kind::Character, PatternShape::Character};
  }

  // After a backslash.
  bool take_class(CharacterSet& set) {
    if (std::string_view("dDsSwW").find(peek()) == std::string_view::npos) return false;
    set.add_class(pattern_[at_++], has(re_flag::ascii));
    return true;
  }

  // After a backslash.
  char32_t take_escaped_character() {
    if (digit_value(peek()) < 8) return at_most(0xFF, take_number(8, 1, 3));
    const char32_t c = take_character();
    switch (c) {
      case 'a': return '\a';
      case 'b': return '\b';
      case 'f': return '\f';
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'v': return '\v';
      case 'x': return take_number(16, 2, 2);
      case 'u': return take_number(16, 4, 4);
      case 'U': return at_most(max_code_point, take_number(16, 8, 8));
      default: require(!is_ascii_alnum(c)); return c;
    }
  }

  static char32_t at_most(char32_t limit, int64_t value) {
    require(value <= limit);
    return static_cast<char32_t>(value);
  }

  Piece escape() {
    if (take("A")) return {R"(\A)"};
    if (take("Z")) return {R"(\z)"};
    if (take("b")) return {word_boundary()};
    if (take("B")) return {fmt::format(R"((?!{}|\A\z))", word_boundary())};  // Never in an empty string.
    const bool is_octal =
        peek() == '0' || std::max({digit_value(peek()), digit_value(peek(1)), digit_value(peek(2))}) < 8;
    if (is_ascii_digit(peek()) && !is_octal) return back_reference(take_number(10, 1, 2));
    CharacterSet set;
    if (!take_class(set)) set.add(take_escaped_character());
    return character(std::move(set));
  }

  std::string word_boundary() const {
    if (subjects_ == Subjects::Ascii || has(re_flag::ascii)) return R"(\b)";
    CharacterSet word;
    word.add_class('w', false);
    return fmt::format("(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", word.to_pcre2(subjects_));
  }

  Piece back_reference(size_t number) const {
    require(number < closed_groups_.size() && closed_groups_[number] && lookbehinds_ == 0);
    require(!has(re_flag::ignore_case) || subjects_ == Subjects::Ascii);
    return {fmt::format("(?{}:\\g{{{}}})", has(re_flag::ignore_case) ? "i" : "", number), *closed_groups_[number],
            unbounded, Piece::Kind::Group};
  }

  Piece bracketed_set() {
    CharacterSet set;
    if (take("^")) set.negate();
    // Nothing if it was a class.
    const auto take_member = [&]() -> std::optional<char32_t> {
      if (!take("\\")) return take_character();
      return take_class(set) ? std::nullopt : std::optional(take_escaped_character());
    };
    do {
      const std::optional<char32_t> first = take_member();
      if (peek(1) != ']' && take("-")) {
        const std::optional<char32_t> last = take_member();
        require(first && last && *first <= *last);
        set.add(*first, *last);
      } else if (first) {
        set.add(*first);
      }
    } while (!take("]"));
    return character(std::move(set));
  }

  Piece group() {
    if (!take("?")) return capture("");
    if (take("P<")) return capture(take_name(">"));
    if (take("P=")) return back_reference(std::ranges::find(group_names_, take_name(")")) - group_names_.begin());
    if (take(">")) return enclosed("(?>");
    for (const std::string_view kind : {"=", "!", "<=", "<!"}) {
      if (take(kind)) return lookaround(kind);
    }
    return with_flags();
  }

  Piece enclosed(std::string_view opening) {
    require(++nesting_ <= max_nesting);
    Piece inside = alternatives();
    require(take(")"));
    --nesting_;
    inside.text = fmt::format("{}{})", opening, inside.text);
    inside.kind = Piece::Kind::Group;
    inside.shape = PatternShape::Other;
    return inside;
  }

  Piece capture(std::string name) {
    require(name.empty() || std::ranges::find(group_names_, name) == group_names_.end());
    const size_t number = group_names_.size();
    group_names_.push_back(std::move(name));
    closed_groups_.emplace_back();
    Piece piece = enclosed("(");
    closed_groups_[number] = piece.min_width;
    return piece;
  }

  Piece lookaround(std::string_view kind) {
    const int behind = kind.starts_with('<') ? 1 : 0;
    const size_t groups_before = group_names_.size();
    lookbehinds_ += behind;
    Piece inside = enclosed(fmt::format("(?{}", kind));
    lookbehinds_ -= behind;
    require(behind == 0 || (inside.min_width == inside.max_width && inside.max_width < unbounded));
    // `re` can leave groups set by a failed attempt.
    require(!kind.ends_with('!') || group_names_.size() == groups_before);
    return {std::move(inside.text)};
  }

  Piece with_flags() {
    const int64_t added = take_flags();
    const bool removes = take("-");
    const int64_t removed = removes ? take_flags() : 0;
    require(take(":") && removes == (removed != 0) && (added & removed) == 0);
    require(((added | removed) & (re_flag::ascii | re_flag::unicode)) == 0);
    const int64_t outer = std::exchange(flags_, (flags_ | added) & ~removed);
    Piece inside = enclosed("(?:");
    flags_ = outer;
    return inside;
  }

  std::string_view pattern_;
  size_t at_ = 0;
  int64_t flags_;
  Subjects subjects_;
  int nesting_ = 0;
  int lookbehinds_ = 0;
  std::vector<std::string> group_names_{""};
  std::vector<std::optional<int64_t>> closed_groups_{std::nullopt};  // the least width of each
};

}  // namespace

std::optional<Translation> translate_pattern(std::string_view pattern, int64_t flags, Subjects subjects) {
  if (pattern.size() > max_pattern_size) return std::nullopt;
  try {
    return Translator(pattern, flags, subjects).run();
  } catch (const Untranslatable&) {
    return std::nullopt;
  }
}

}  // namespace firesteel::python
