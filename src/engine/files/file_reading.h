#pragma once

// Files as streams of bytes, for the readers of text.

#include <span>

#include "engine/files/file_system.h"
#include "formats/io/window.h"

namespace firesteel::engine {

// Gives each piece its `open`, which does not decompress. `sizes` has the size of each piece's file as it was listed.
// Pieces are best opened in their order: in an object store, those that come next are fetched meanwhile.
void connect_pieces(std::span<formats::Piece> pieces, std::span<const uint64_t> sizes, const plan::Settings& settings,
                    const Cancellation& cancellation);

// The bytes of one file, from an offset on. In an object store, those up to `end` are fetched ahead of their use.
std::unique_ptr<formats::ByteSource> read_file(const FileInfo& file, uint64_t offset, uint64_t end,
                                               const plan::Settings& settings, const Cancellation& cancellation);

}  // namespace firesteel::engine
