#include "runtime/text/unicode.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "runtime/text/icu_sink.h"

namespace firesteel::runtime {
namespace {

static_assert(static_cast<int>(Category::Pf) == U_FINAL_PUNCTUATION);
static_assert(static_cast<int>(NumericType::Numeric) == U_NT_NUMERIC);

bool has(char32_t c, UProperty property) { return u_hasBinaryProperty(static_cast<UChar32>(c), property) != 0; }

const icu::Normalizer2* normalizer_for(NormalForm form, UErrorCode& status) {
  switch (form) {
    case NormalForm::Nfc: return icu::Normalizer2::getNFCInstance(status);
    case NormalForm::Nfd: return icu::Normalizer2::getNFDInstance(status);
    case NormalForm::Nfkc: return icu::Normalizer2::getNFKCInstance(status);
    case NormalForm::Nfkd: return icu::Normalizer2::getNFKDInstance(status);
  }
  __builtin_unreachable();
}

}  // namespace

Category category_of(char32_t c) { return static_cast<Category>(u_charType(static_cast<UChar32>(c))); }

std::string_view category_name(Category category) {
  constexpr std::string_view names = "CnLuLlLtLmLoMnMeMcNdNlNoZsZlZpCcCfCoCsPdPsPePcPoSmScSkSoPiPf";
  return names.substr(static_cast<size_t>(category) * 2, 2);
}

NumericType numeric_type_of(char32_t c) {
  return static_cast<NumericType>(u_getIntPropertyValue(static_cast<UChar32>(c), UCHAR_NUMERIC_TYPE));
}

int decimal_digit_value(char32_t c) {
  return category_of(c) == Category::Nd ? u_charDigitValue(static_cast<UChar32>(c)) : -1;
}

bool is_lowercase(char32_t c) { return has(c, UCHAR_LOWERCASE); }
bool is_uppercase(char32_t c) { return has(c, UCHAR_UPPERCASE); }
bool is_cased(char32_t c) { return has(c, UCHAR_CASED); }
bool is_case_ignorable(char32_t c) { return has(c, UCHAR_CASE_IGNORABLE); }
bool is_identifier_start(char32_t c) { return has(c, UCHAR_XID_START); }
bool is_identifier_continue(char32_t c) { return has(c, UCHAR_XID_CONTINUE); }
int combining_class(char32_t c) { return u_getCombiningClass(static_cast<UChar32>(c)); }

std::optional<UnicodeVersion> unicode_age(char32_t c) {
  UVersionInfo version;
  u_charAge(static_cast<UChar32>(c), version);
  if (version[0] == 0) return std::nullopt;
  return version[0] * 10 + version[1];
}

std::string_view normalize(std::string_view text, NormalForm form, Arena& arena) {
  if (is_ascii(text)) return text;
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = normalizer_for(form, status);
  check_icu(status);
  TextBuilder out(arena, text.size() + text.size() / 2);
  IcuSink sink(out);
  normalizer->normalizeUTF8(0, icu_text(text), sink, nullptr, status);
  check_icu(status);
  return out.view();
}

}  // namespace firesteel::runtime
