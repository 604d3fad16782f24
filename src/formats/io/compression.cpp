#include "formats/io/compression.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "common/error.h"
#include "common/names.h"

namespace firesteel::formats {
namespace {

using Buffer = std::array<char, size_t{64} << 10>;

// zlib counts in 32 bits.
uInt clamped(size_t size) { return static_cast<uInt>(std::min<size_t>(size, UINT_MAX)); }

int window_bits(Compression compression) {
  constexpr int gzip_header = 16;
  return MAX_WBITS + (compression == Compression::Gzip ? gzip_header : 0);
}

class Inflater final : public ByteSource {
 public:
  Inflater(std::unique_ptr<ByteSource> source, Compression compression) : source_(std::move(source)) {
    if (inflateInit2(&stream_, window_bits(compression)) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&stream_); }

  size_t read(char* into, size_t most) override {
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = clamped(most);
    while (stream_.avail_out == clamped(most)) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<const Bytef*>(input_.data());
        stream_.avail_in = clamped(source_->read(input_.data(), input_.size()));
        if (stream_.avail_in == 0 && stream_.total_in == 0) return 0;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);  // Another stream may follow.
      } else if (status != Z_OK) {
        throw BadFile(
            fmt::format("It cannot be decompressed: {}.", stream_.msg != nullptr ? stream_.msg : "it ends too early"));
      }
    }
    return clamped(most) - stream_.avail_out;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  z_stream stream_{};
  Buffer input_;
};

class Deflater final : public ByteSink {
 public:
  Deflater(std::unique_ptr<ByteSink> sink, Compression compression) : sink_(std::move(sink)) {
    constexpr int default_memory_level = 8;
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits(compression), default_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
  }
  ~Deflater() override { deflateEnd(&stream_); }

  void write(std::string_view bytes) override {
    for (; !bytes.empty(); bytes.remove_prefix(clamped(bytes.size()))) {
      stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
      stream_.avail_in = clamped(bytes.size());
      drain(Z_NO_FLUSH);
    }
  }

  void finish() override {
    drain(Z_FINISH);
    sink_->finish();
  }

 private:
  void drain(int flush) {
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
      stream_.avail_out = clamped(output_.size());
      deflate(&stream_, flush);
      sink_->write({output_.data(), output_.size() - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<ByteSink> sink_;
  z_stream stream_{};
  Buffer output_;
};

}  // namespace

Compression compression_of_file(std::string_view path) {
  if (path.ends_with(".gz") || path.ends_with(".gzip")) return Compression::Gzip;
  if (path.ends_with(".deflate")) return Compression::Deflate;
  for (const std::string_view extension : {".bz2", ".lz4", ".snappy", ".zst", ".zstd"}) {
    if (path.ends_with(extension)) throw unsupported(fmt::format("reading {} files ({})", extension, path));
  }
  return Compression::None;
}

Compression compression_named(std::string_view name) {
  const std::string codec = ascii_lower(name);
  if (codec == "none" || codec == "uncompressed") return Compression::None;
  if (codec == "gzip" || name == "org.apache.hadoop.io.compress.GzipCodec") return Compression::Gzip;
  if (codec == "deflate") return Compression::Deflate;
  throw unsupported(fmt::format("writing text with the codec \"{}\"", name));
}

std::string_view extension_of(Compression compression) {
  if (compression == Compression::None) return "";
  return compression == Compression::Gzip ? ".gz" : ".deflate";
}

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> source, Compression compression) {
  if (compression == Compression::None) return source;
  return std::make_unique<Inflater>(std::move(source), compression);
}

std::unique_ptr<ByteSink> compressed(std::unique_ptr<ByteSink> sink, Compression compression) {
  if (compression == Compression::None) return sink;
  return std::make_unique<Deflater>(std::move(sink), compression);
}

}  // namespace firesteel::formats
