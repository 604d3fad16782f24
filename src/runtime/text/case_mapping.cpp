#include "runtime/text/case_mapping.h"

#include <unicode/casemap.h>
#include <unicode/uchar.h>

#include <array>

#include "runtime/text/ascii.h"
#include "runtime/text/icu_sink.h"
#include "runtime/text/unicode.h"
#include "runtime/text/western_case.h"

namespace firesteel::runtime {
namespace {

constexpr char32_t capital_sigma = 0x3A3;

enum class Mapping { Upper, Lower, Fold, Title };

void map_with_icu(Mapping mapping, std::string_view text, TextBuilder& out) {
  IcuSink sink(out);
  UErrorCode status = U_ZERO_ERROR;
  switch (mapping) {
    case Mapping::Upper: icu::CaseMap::utf8ToUpper("", 0, icu_text(text), sink, nullptr, status); break;
    case Mapping::Lower: icu::CaseMap::utf8ToLower("", 0, icu_text(text), sink, nullptr, status); break;
    case Mapping::Fold: icu::CaseMap::utf8Fold(0, icu_text(text), sink, nullptr, status); break;
    case Mapping::Title:
      icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, nullptr, icu_text(text),
                                sink, nullptr, status);
  }
  check_icu(status);
}

void map_with_icu(Mapping mapping, char32_t c, TextBuilder& out) {
  char bytes[4];
  map_with_icu(mapping, {bytes, encode_utf8(c, bytes)}, out);
}

// What each two-byte character becomes, where that is two bytes in any context; else zeros.
using TwoByteTable = std::array<std::array<char, 2>, 0x800>;

TwoByteTable make_two_byte_table(Mapping mapping) {
  TwoByteTable table{};
  Arena arena;
  for (char32_t c = 0x80; c < table.size(); ++c) {
    TextBuilder mapped(arena, 8);
    map_with_icu(mapping, c, mapped);
    if (mapped.size() == 2 && c != capital_sigma) table[c] = {mapped.view()[0], mapped.view()[1]};
  }
  return table;
}

template <Mapping mapping>
const TwoByteTable& two_byte_table() {
  static const TwoByteTable table = make_two_byte_table(mapping);
  return table;
}

template <Mapping mapping>
void append_mapped(TextBuilder& out, char32_t c) {
  const TwoByteTable& table = two_byte_table<mapping>();
  if (c < table.size() && table[c][0] != 0) return out.append({table[c].data(), 2});
  map_with_icu(mapping, c, out);
}

// Flips the case of the ASCII letters from `first` on, in all bytes of a word at once.
template <char first, class Word>
Word flip_letters(Word word) {
  constexpr auto ones = static_cast<Word>(0x0101010101010101);
  const Word low = word & (ones * 0x7F);
  const Word letters = (low + ones * (0x80 - first)) & ~(low + ones * (0x80 - first - 26)) & ~word & (ones * 0x80);
  return word ^ (letters >> 2);
}

template <char first>
void flip_letters(std::string_view text, char* out) {
  const auto flip = [&]<class Word>(size_t at) {
    const Word word = flip_letters<first>(load_unaligned<Word>(text.data() + at));
    std::memcpy(out + at, &word, sizeof word);
  };
  const size_t size = text.size();
  if (size >= 8) {
#pragma clang loop vectorize(disable) unroll(disable)  // Most text is short.
    for (size_t at = 0; at + 8 < size; at += 8) flip.template operator()<uint64_t>(at);
    flip.template operator()<uint64_t>(size - 8);
  } else if (size >= 4) {
    flip.template operator()<uint32_t>(0);
    flip.template operator()<uint32_t>(size - 4);
  } else {
    for (size_t at = 0; at < size; ++at) flip.template operator()<uint8_t>(at);
  }
}

// Maps the other characters of `text` into `out`, unless one would change the size.
bool map_in_place(const TwoByteTable& table, std::string_view text, char* out) {
  for (size_t at = 0; at < text.size();) {
    if (text.size() - at >= 8) {
      const uint64_t high = load_unaligned<uint64_t>(text.data() + at) & high_bit_of_each_byte;
      at += std::countr_zero(high) / 8;
      if (high == 0) continue;
    }
    const size_t start = at;
    const char32_t c = decode_next(text, at);
    if (c < 0x80) continue;
    if (c >= table.size() || table[c][0] == 0) return false;
    std::memcpy(out + start, table[c].data(), 2);
  }
  return true;
}

template <Mapping mapping>
std::string_view map_case(std::string_view text, Arena& arena) {
  TextBuilder out(arena, text.size() + copy_slack);
  char* bytes = out.extend(text.size());
  if (map_western < mapping == Mapping::Upper > (text, bytes)) return out.view();
  flip_letters<(mapping == Mapping::Upper ? 'a' : 'A')>(text, bytes);
  if (map_in_place(two_byte_table<mapping>(), text, bytes)) return out.view();
  TextBuilder general = out;
  general.truncate(0);
  map_with_icu(mapping, text, general);
  return general.view();
}

template <char first>
std::string_view map_ascii_case(std::string_view bytes, Arena& arena) {
  TextBuilder out(arena, bytes.size());
  flip_letters<first>(bytes, out.extend(bytes.size()));
  return out.view();
}

bool is_final_sigma(std::string_view text, size_t offset) {
  bool follows_letter = false;
  for (size_t at = offset; at > 0;) {
    const char32_t c = decode_previous(text, at);
    if (is_case_ignorable(c)) continue;
    follows_letter = is_cased(c);
    break;
  }
  if (!follows_letter) return false;
  for (const char32_t c : CodePoints(text.substr(offset + 2))) {
    if (!is_case_ignorable(c)) return !is_cased(c);
  }
  return true;
}

}  // namespace

std::string_view to_upper(std::string_view text, Arena& arena) { return map_case<Mapping::Upper>(text, arena); }
std::string_view to_lower(std::string_view text, Arena& arena) { return map_case<Mapping::Lower>(text, arena); }
std::string_view fold_case(std::string_view text, Arena& arena) { return map_case<Mapping::Fold>(text, arena); }
std::string_view to_ascii_upper(std::string_view bytes, Arena& arena) { return map_ascii_case<'a'>(bytes, arena); }
std::string_view to_ascii_lower(std::string_view bytes, Arena& arena) { return map_ascii_case<'A'>(bytes, arena); }

void append_upper(TextBuilder& out, char32_t c) {
  if (c < 0x80) return out.append(to_ascii_upper(static_cast<char>(c)));
  append_mapped<Mapping::Upper>(out, c);
}

void append_title(TextBuilder& out, char32_t c) {
  if (c < 0x80) return out.append(to_ascii_upper(static_cast<char>(c)));
  append_mapped<Mapping::Title>(out, c);
}

void append_lower(TextBuilder& out, std::string_view text, size_t offset) {
  size_t end = offset;
  const char32_t c = decode_next(text, end);
  if (c < 0x80) return out.append(to_ascii_lower(static_cast<char>(c)));
  if (c == capital_sigma) return out.append(is_final_sigma(text, offset) ? "ς" : "σ");
  append_mapped<Mapping::Lower>(out, c);
}

char32_t simple_lower(char32_t c) { return u_tolower(static_cast<UChar32>(c)); }

}  // namespace firesteel::runtime
