#pragma once

// Text in other encodings than UTF-8. As in Java, bad bytes become U+FFFD, and a character without bytes becomes "?".

#include "formats/io/bytes.h"

struct UConverter;

namespace firesteel::formats {

class Charset {
 public:
  Charset() = default;
  // Throws for a name that Spark does not take.
  explicit Charset(std::string_view name);

  const std::string& name() const { return name_; }
  bool is_utf8() const { return name_ == "UTF-8"; }
  bool extends_ascii() const { return !name_.starts_with("UTF-16") && !name_.starts_with("UTF-32"); }

 private:
  std::string name_ = "UTF-8";
};

// Converts between a charset and UTF-8, in one direction.
class Transcoder {
 public:
  static Transcoder decoder(const Charset& charset);
  static Transcoder encoder(const Charset& charset);

  // Converts the next part of a text. The result lasts until the next call.
  std::string_view convert(std::string_view bytes, bool is_last);

 private:
  Transcoder(const std::string& from, const std::string& to);

  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  static constexpr size_t pivot_size = 1024;

  Converter from_;
  Converter to_;
  std::unique_ptr<char16_t[]> pivot_;
  char16_t* pivot_read_;
  char16_t* pivot_written_;
  bool starts_text_ = true;
  std::string output_;
};

std::unique_ptr<ByteSource> decoded(std::unique_ptr<ByteSource> source, const Charset& charset);
std::unique_ptr<ByteSink> encoded(std::unique_ptr<ByteSink> sink, const Charset& charset);

}  // namespace firesteel::formats
