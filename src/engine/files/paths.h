#pragma once

// Paths as Spark's users write them, and the key=value folders of partitioned data.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace firesteel::engine {

// Absolute. Takes a file: URL too, and refuses other schemes.
std::filesystem::path local_path(std::string_view path);

// What readers pass over: _SUCCESS, .crc files and the like.
bool is_hidden(std::string_view name);

struct PartitionFolder {
  std::string column;
  std::optional<std::string> value;
};

// Whatever the column and value, this is one harmless part of a path.
std::string folder_name(const PartitionFolder& folder);
std::optional<PartitionFolder> parse_folder_name(std::string_view name);

}  // namespace firesteel::engine
