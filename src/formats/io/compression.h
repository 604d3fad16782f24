#pragma once

#include "formats/io/bytes.h"

namespace firesteel::formats {

enum class Compression : uint8_t { None, Gzip, Deflate };

// These refuse the codecs that Spark has and we do not. As in Spark, a file's extension says how it is compressed.
Compression compression_of_file(std::string_view path);
Compression compression_named(std::string_view name);

std::string_view extension_of(Compression compression);

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> source, Compression compression);
std::unique_ptr<ByteSink> compressed(std::unique_ptr<ByteSink> sink, Compression compression);

}  // namespace firesteel::formats
