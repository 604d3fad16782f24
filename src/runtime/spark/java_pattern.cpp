// The two syntaxes look alike but differ in line ends, case, classes and word boundaries. So nothing is passed through:
// each construct is written out with Java's meaning, and PCRE2 sees no flags.

#include "runtime/spark/java_pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "common/error.h"
#include "runtime/text/ascii.h"
#include "runtime/text/utf8.h"

namespace firesteel::runtime::spark {
namespace {

struct InvalidPattern {};

constexpr int max_nesting = 200;
constexpr std::string_view line_ends = R"(\n\r\x{85}\x{2028}\x{2029})";
constexpr std::string_view word_character = R"([\p{L}\p{Nd}\p{Mn}_])";

// The inside of a class, for each name that \p takes besides the general categories and scripts.
constexpr std::pair<std::string_view, std::string_view> named_classes[] = {
    {"Lower", "a-z"},
    {"Upper", "A-Z"},
    {"ASCII", R"(\x00-\x7f)"},
    {"Alpha", "a-zA-Z"},
    {"Digit", "0-9"},
    {"Alnum", "a-zA-Z0-9"},
    {"Punct", R"(!-/:-@\[-`{-~)"},
    {"Graph", "!-~"},
    {"Print", " -~"},
    {"Blank", R"( \t)"},
    {"Cntrl", R"(\x00-\x1f\x7f)"},
    {"XDigit", "0-9a-fA-F"},
    {"Space", R"(\s)"},
    {"IsAlphabetic", R"(\p{Alphabetic})"},
    {"IsLetter", R"(\p{L})"},
    {"IsDigit", R"(\p{Nd})"},
    {"IsPunctuation", R"(\p{P})"},
    {"IsWhite_Space", R"(\p{White_Space})"},
    {"IsWhiteSpace", R"(\p{White_Space})"},
    {"InBasicLatin", R"(\x00-\x7f)"},
    {"InCombiningDiacriticalMarks", R"(\x{300}-\x{36f})"}};
constexpr std::string_view scripts[] = {"Latin",  "Greek",  "Cyrillic", "Han",  "Hiragana",  "Katakana",
                                        "Hangul", "Arabic", "Hebrew",   "Thai", "Devanagari"};

std::string quoted(char32_t c) {
  return is_ascii_alnum(c) ? std::string(1, static_cast<char>(c))
                           : fmt::format("\\x{{{:x}}}", static_cast<uint32_t>(c));
}

// A union of what fits between brackets and of whole patterns for one character.
struct CharacterSet {
  std::string inside;
  std::string others;

  void add_pattern(std::string_view pattern) { others += fmt::format("|{}", pattern); }
  bool empty() const { return inside.empty() && others.empty(); }
  std::string pattern() const {
    if (others.empty()) return fmt::format("[{}]", inside);
    return fmt::format("(?>{})", inside.empty() ? others.substr(1) : fmt::format("[{}]{}", inside, others));
  }
  std::string complement() const {
    return others.empty() ? fmt::format("[^{}]", inside) : fmt::format("(?:(?!{})(?s:.))", pattern());
  }
};

class Translator {
 public:
  explicit Translator(std::string_view pattern) { expand_quotes(pattern); }

  std::string translate() {
    std::string result = alternatives(0);
    if (!at_end()) throw InvalidPattern();
    return result;
  }

 private:
  // Java first turns what lies between \Q and \E into single escapes.
  void expand_quotes(std::string_view pattern) {
    bool quoting = false;
    for (size_t at = 0; at < pattern.size();) {
      if (pattern.substr(at).starts_with(quoting ? "\\E" : "\\Q")) {
        quoting = !quoting;
        at += 2;
        continue;
      }
      const char32_t c = decode_next(pattern, at);
      if (quoting) {
        for (const char digit : fmt::format("\\x{{{:x}}}", static_cast<uint32_t>(c)))
          text_ += static_cast<char32_t>(digit);
        continue;
      }
      text_ += c;
      if (c == '\\' && at < pattern.size()) text_ += decode_next(pattern, at);
    }
  }

  bool has_flag(char flag) const { return flags_.find(flag) != std::string::npos; }
  bool at_end() const { return at_ == text_.size(); }
  char32_t peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : 0; }

  char32_t next() {
    if (at_end()) throw InvalidPattern();
    return text_[at_++];
  }

  bool take(std::u32string_view expected) {
    if (text_.compare(at_, expected.size(), expected) != 0) return false;
    at_ += expected.size();
    return true;
  }

  void skip_comments() {
    while (has_flag('x') && (is_ascii_space(peek()) || peek() == '#')) {
      if (next() != '#') continue;
      while (!at_end() && peek() != '\n' && peek() != '\r') ++at_;
    }
  }

  std::string name_until(char32_t end) {
    std::string name;
    for (char32_t c = next(); c != end; c = next()) name += c < 0x80 ? static_cast<char>(c) : '?';
    return name;
  }

  std::string group_name() {
    std::string name = name_until('>');
    if (name.empty() || !is_ascii_letter(name[0]) || !std::ranges::all_of(name, is_ascii_alnum)) throw InvalidPattern();
    return name;
  }

  char32_t number(int base, size_t fewest, size_t most) {
    char32_t value = 0;
    size_t count = 0;
    for (; count < most && digit_value(peek()) < base; ++count) value = value * base + digit_value(next());
    if (count < fewest) throw InvalidPattern();
    return value;
  }

  std::string alternatives(int depth) {
    if (depth > max_nesting) throw unsupported("a regular expression that is nested this deep");
    std::string result;
    for (skip_comments(); !at_end() && peek() != ')'; skip_comments()) {
      if (take(U"|")) {
        result += '|';
        continue;
      }
      const std::string item = atom(depth);
      if (!item.empty()) result += item + quantifier();
    }
    return result;
  }

  std::string quantifier() {
    skip_comments();
    std::string result;
    if (peek() == '*' || peek() == '+' || peek() == '?') {
      result = static_cast<char>(next());
    } else if (take(U"{")) {
      const uint32_t min = number(10, 1, 9);
      result = fmt::format("{{{}", min);
      if (take(U",")) result += ',';
      if (result.ends_with(',') && peek() != '}') {
        const uint32_t max = number(10, 1, 9);
        if (max < min) throw InvalidPattern();
        result += std::to_string(max);
      }
      if (next() != '}') throw InvalidPattern();
      result += '}';
    }
    if (!result.empty() && (peek() == '?' || peek() == '+')) result += static_cast<char>(next());
    return result;
  }

  std::string_view line_end_set() const { return has_flag('d') ? "\\n" : line_ends; }

  std::string end_of_line(bool of_any_line) const {
    if (has_flag('d')) return of_any_line ? R"((?=\n|\z))" : R"((?=\n?\z))";
    const std::string one = fmt::format(R"((?!(?<=\r)\n)[{}])", line_ends);
    return of_any_line ? fmt::format(R"((?=\z|{}))", one) : fmt::format(R"((?=(?:\r\n|{})?\z))", one);
  }

  // Empty for a group that only sets flags.
  std::string atom(int depth) {
    switch (const char32_t c = next()) {
      case '(': return group(depth);
      case '[': return character_class(depth);
      case '\\': return escape();
      case '.': return has_flag('s') ? "(?s:.)" : fmt::format("[^{}]", line_end_set());
      case '$': return end_of_line(has_flag('m'));
      case '^':
        if (!has_flag('m')) return "(?:\\A)";
        return fmt::format(R"((?:(?!\z)(?<![^{}])(?!(?<=\r)\n)))", line_end_set());
      case '{':
        if (is_ascii_digit(peek()))
          throw unsupported("a repetition of a repetition, or of nothing, in a regular expression");
        [[fallthrough]];
      case '*':
      case '+':
      case '?': throw InvalidPattern();
      default: return literal(c);
    }
  }

  std::string literal(char32_t c) const {
    if (!has_flag('i') && !is_surrogate(c)) return quoted(c);
    CharacterSet set;
    add_range(set, c, c);
    return set.pattern();
  }

  std::string group(int depth) {
    const std::string outer_flags = flags_;
    std::string opening = "(";
    if (take(U"?")) {
      opening = special_group();
      if (opening.empty()) return "";
    }
    if (opening == "(" || opening.starts_with("(?P")) ++groups_;
    const std::string inside = alternatives(depth + 1);
    next();
    flags_ = outer_flags;
    return opening + inside + ")";
  }

  std::string special_group() {
    for (const std::string_view kind : {"=", "!", ">", "<=", "<!"}) {
      if (take(std::u32string(kind.begin(), kind.end()))) return fmt::format("(?{}", kind);
    }
    if (take(U"<")) return fmt::format("(?P<{}>", group_names_.emplace_back(group_name()));
    for (bool sets = true;;) {
      const char32_t c = next();
      if (c == ')' || c == ':') return c == ':' ? "(?:" : "";
      if (c == 'U' || c == 'c')
        throw unsupported(fmt::format("the flag (?{}) in a regular expression", static_cast<char>(c)));
      if (c == '-' && std::exchange(sets, false)) continue;
      if (std::u32string_view(U"imsdux").find(c) == std::u32string_view::npos) throw InvalidPattern();
      std::erase(flags_, static_cast<char>(c));
      if (sets) flags_ += static_cast<char>(c);
    }
  }

  std::string back_reference(std::string_view group) const {
    return fmt::format("(?{}:\\g{{{}}})", has_flag('i') ? "i" : "", group);
  }

  std::string escape() {
    if (CharacterSet set; add_class_escape(set)) return set.pattern();
    if (take(U"A")) return "(?:\\A)";
    if (take(U"z")) return "(?:\\z)";
    if (take(U"Z")) return end_of_line(false);
    if (take(U"R")) return fmt::format(R"((?:\r\n|[\x0b\f{}]))", line_ends);
    if (take(U"k<")) {
      const std::string name = group_name();
      if (std::ranges::count(group_names_, name) == 0) throw InvalidPattern();
      return back_reference(name);
    }
    if (peek() == 'G' || peek() == 'X' || take(U"b{")) throw unsupported(R"(\G, \X or \b{g} in a regular expression)");
    if (take(U"b")) return fmt::format("(?(?<={0})(?!{0})|(?={0}))", word_character);
    if (take(U"B")) return fmt::format("(?(?<={0})(?={0})|(?!{0}))", word_character);
    if (peek() < '1' || peek() > '9') return literal(escaped_character());
    uint32_t group = digit_value(next());
    while (is_ascii_digit(peek()) && group * 10 + digit_value(peek()) <= groups_)
      group = group * 10 + digit_value(next());
    return back_reference(std::to_string(group));
  }

  char32_t escaped_character() {
    switch (const char32_t c = next()) {
      case 't': return '\t';
      case 'n': return '\n';
      case 'r': return '\r';
      case 'f': return '\f';
      case 'a': return '\a';
      case 'e': return 0x1B;
      case 'c': return next() ^ 64;
      case '0': return number(8, 1, peek() <= '3' ? 3 : 2);
      case 'N': throw unsupported(R"(\N{name} in a regular expression)");
      case 'u': {
        const char32_t high = number(16, 4, 4);
        const bool starts_pair =
            high >= 0xD800 && high < 0xDC00 && (peek(2) | 0x20) == 'd' && digit_value(peek(3)) >= 12;
        return starts_pair && take(U"\\u") ? 0x10000 + ((high - 0xD800) << 10) + (number(16, 4, 4) - 0xDC00) : high;
      }
      case 'x': {
        if (!take(U"{")) return number(16, 2, 2);
        const char32_t value = number(16, 1, 8);
        if (next() != '}' || value > max_code_point) throw InvalidPattern();
        return value;
      }
      default:
        if (is_ascii_alnum(c)) throw InvalidPattern();
        return c;
    }
  }

  std::string property(std::string_view name) const {
    const std::string_view bare = name.substr(name.starts_with("Is") ? 2 : 0);
    if (has_flag('i') && (name == "Lower" || name == "Upper")) return "a-zA-Z";
    if (has_flag('i') && (bare == "Ll" || bare == "Lu" || bare == "Lt")) return "\\p{L&}";
    for (const auto& [known, inside] : named_classes) {
      if (name == known) return std::string(inside);
    }
    const bool is_category = bare.size() == 1 ? is_ascii_upper(bare[0])
                                              : bare.size() == 2 && is_ascii_upper(bare[0]) && is_ascii_lower(bare[1]);
    if (is_category) return fmt::format("\\p{{{}}}", bare);
    if (bare != name && std::ranges::count(scripts, bare) > 0) return fmt::format("\\p{{sc={}}}", bare);
    throw unsupported(fmt::format("\\p{{{}}} in a regular expression", name));
  }

  // After a backslash: \d, \p{L} and their kin.
  bool add_class_escape(CharacterSet& set) {
    const char32_t kind = peek();
    if (std::u32string_view(U"dDsSwWhHvV").find(kind) != std::u32string_view::npos) {
      set.inside += {'\\', static_cast<char>(next())};
      return true;
    }
    if (!take(U"p") && !take(U"P")) return false;
    const CharacterSet named{property(take(U"{") ? name_until('}') : quoted(next()))};
    kind == 'p' ? set.inside.append(named.inside) : set.others.append("|" + named.complement());
    return true;
  }

  void add_range(CharacterSet& set, char32_t first, char32_t last) const {
    if (last < first) throw InvalidPattern();
    // A string holds no half of a surrogate pair.
    const auto range = [](char32_t low, char32_t high) {
      low = is_surrogate(low) ? 0xE000 : low;
      high = is_surrogate(high) ? 0xD7FF : high;
      return low > high ? "" : low == high ? quoted(low) : quoted(low) + "-" + quoted(high);
    };
    if (range(first, last).empty()) return set.add_pattern("(?!)");
    if (has_flag('i') && has_flag('u')) return set.add_pattern(fmt::format("(?i:[{}])", range(first, last)));
    set.inside += range(first, last);
    if (!has_flag('i')) return;
    for (const char32_t a : {U'a', U'A'}) {
      const char32_t low = std::max(first, a);
      const char32_t high = std::min<char32_t>(last, a + 25);
      if (low <= high) set.inside += range(low ^ 0x20, high ^ 0x20);
    }
  }

  void add_class_item(CharacterSet& set, int depth) {
    if (take(U"[")) return set.add_pattern(character_class(depth + 1));
    const bool escaped = take(U"\\");
    if (escaped && add_class_escape(set)) return;
    const char32_t first = escaped ? escaped_character() : next();
    if (peek() != '-' || peek(1) == ']' || peek(1) == '[') return add_range(set, first, first);
    ++at_;
    add_range(set, first, take(U"\\") ? escaped_character() : next());
  }

  std::string character_class(int depth) {
    if (depth > max_nesting) throw unsupported("a regular expression that is nested this deep");
    const bool negated = take(U"^");
    std::string required;  // by the sides before each &&
    CharacterSet set;
    for (skip_comments(); (set.empty() && required.empty()) || !take(U"]"); skip_comments()) {
      if (!take(U"&&")) {
        add_class_item(set, depth);
      } else if (!set.empty()) {
        required += fmt::format("(?={})", std::exchange(set, {}).pattern());
      }
    }
    if (set.empty()) throw unsupported("&& at the end of a class in a regular expression");
    if (!required.empty()) set = {.others = "|" + required + set.pattern()};
    return negated ? set.complement() : set.pattern();
  }

  std::u32string text_;
  size_t at_ = 0;
  std::string flags_;
  uint32_t groups_ = 0;
  std::vector<std::string> group_names_;
};

}  // namespace

std::optional<std::string> translate_java_pattern(std::string_view pattern) {
  try {
    return Translator(pattern).translate();
  } catch (const InvalidPattern&) {
    return std::nullopt;
  }
}

}  // namespace firesteel::runtime::spark
