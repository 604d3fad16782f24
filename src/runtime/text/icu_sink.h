#pragma once

#include <unicode/bytestream.h>
#include <unicode/stringpiece.h>

#include <new>
#include <string_view>

#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

// Lets ICU write into a TextBuilder.
class IcuSink final : public icu::ByteSink {
 public:
  explicit IcuSink(TextBuilder& out) : out_(out) {}
  void Append(const char* bytes, int32_t size) override { out_.append({bytes, static_cast<size_t>(size)}); }

 private:
  TextBuilder& out_;
};

inline icu::StringPiece icu_text(std::string_view text) { return {text.data(), static_cast<int32_t>(text.size())}; }

// With valid arguments and its data linked in, ICU fails only for lack of memory.
inline void check_icu(UErrorCode status) {
  if (U_FAILURE(status)) throw std::bad_alloc();
}

}  // namespace firesteel::runtime
