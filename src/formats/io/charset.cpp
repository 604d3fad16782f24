#include "formats/io/charset.h"

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/error.h"
#include "common/names.h"

namespace firesteel::formats {
namespace {

void check(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw internal_error(fmt::format("ICU failed to convert text: {}", u_errorName(status)));
}

UConverter* open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  UConverter* converter = ucnv_open(name.c_str(), &status);
  check(status);
  return converter;
}

class Decoder final : public ByteSource {
 public:
  Decoder(std::unique_ptr<ByteSource> source, const Charset& charset)
      : source_(std::move(source)), transcoder_(Transcoder::decoder(charset)) {}

  size_t read(char* into, size_t most) override {
    while (ready_.empty() && !has_ended_) {
      const size_t size = source_->read(input_.data(), input_.size());
      has_ended_ = size == 0;
      ready_ = transcoder_.convert({input_.data(), size}, has_ended_);
    }
    const size_t size = ready_.copy(into, most);
    ready_.remove_prefix(size);
    return size;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  Transcoder transcoder_;
  std::string_view ready_;
  bool has_ended_ = false;
  std::array<char, size_t{64} << 10> input_;
};

class Encoder final : public ByteSink {
 public:
  Encoder(std::unique_ptr<ByteSink> sink, const Charset& charset)
      : sink_(std::move(sink)), transcoder_(Transcoder::encoder(charset)) {}

  void write(std::string_view bytes) override { sink_->write(transcoder_.convert(bytes, false)); }
  void finish() override {
    sink_->write(transcoder_.convert("", true));
    sink_->finish();
  }

 private:
  std::unique_ptr<ByteSink> sink_;
  Transcoder transcoder_;
};

}  // namespace

Charset::Charset(std::string_view name) : name_(ascii_upper(name)) {
  constexpr std::array names = {"ISO-8859-1", "US-ASCII", "UTF-16", "UTF-16BE", "UTF-16LE", "UTF-32", "UTF-8"};
  if (std::ranges::find(names, name_) != names.end()) return;
  throw Error(ErrorKind::IllegalArgument, "INVALID_PARAMETER_VALUE.CHARSET",
              fmt::format("The value of parameter(s) `charset` is invalid: expects one of the iso-8859-1, us-ascii, "
                          "utf-16, utf-16be, utf-16le, utf-32, utf-8, but got {}.",
                          name));
}

Transcoder::Transcoder(const std::string& from, const std::string& to)
    : from_(open_converter(from), ucnv_close),
      to_(open_converter(to), ucnv_close),
      pivot_(std::make_unique<char16_t[]>(pivot_size)),
      pivot_read_(pivot_.get()),
      pivot_written_(pivot_.get()) {}

Transcoder Transcoder::decoder(const Charset& charset) { return {charset.name(), "UTF-8"}; }

Transcoder Transcoder::encoder(const Charset& charset) {
  // Java writes both in big-endian order, and only UTF-16 with a byte order mark.
  const std::string& name = charset.name();
  Transcoder transcoder("UTF-8", name == "UTF-16" ? "UTF-16BE,version=1" : name == "UTF-32" ? "UTF-32BE" : name);
  UErrorCode status = U_ZERO_ERROR;
  if (charset.extends_ascii()) ucnv_setSubstChars(transcoder.to_.get(), "?", 1, &status);
  check(status);
  return transcoder;
}

std::string_view Transcoder::convert(std::string_view bytes, bool is_last) {
  constexpr size_t most_growth = 4;
  constexpr size_t held_back = 16;
  output_.resize(std::max(output_.size(), (bytes.size() + held_back) * most_growth));
  char* written = output_.data();
  const char* read = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(to_.get(), from_.get(), &written, written + output_.size(), &read, read + bytes.size(), pivot_.get(),
                 &pivot_read_, &pivot_written_, pivot_.get() + pivot_size,
                 static_cast<UBool>(std::exchange(starts_text_, is_last)), static_cast<UBool>(is_last), &status);
  check(status);
  return {output_.data(), written};
}

std::unique_ptr<ByteSource> decoded(std::unique_ptr<ByteSource> source, const Charset& charset) {
  return std::make_unique<Decoder>(std::move(source), charset);
}

std::unique_ptr<ByteSink> encoded(std::unique_ptr<ByteSink> sink, const Charset& charset) {
  if (charset.is_utf8()) return sink;
  return std::make_unique<Encoder>(std::move(sink), charset);
}

}  // namespace firesteel::formats
