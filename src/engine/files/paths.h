#pragma once

// Paths as Spark's users write them, and the key=value folders of partitioned data.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace firesteel::engine {

// "/folder/name" or "s3a://bucket/folder/name", without a slash at the end. Refuses a scheme that is not built.
std::string absolute_path(std::string_view written);

// The rest take such a path.
bool is_remote(std::string_view path);
// "/" or the bucket.
std::string_view root_of(std::string_view path);
// That of a root is the root.
std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);
std::string child_of(std::string_view folder, std::string_view relative);
// What follows the folder in the path, which is empty for the folder itself, and absent for a path outside it.
std::optional<std::string_view> relative_to(std::string_view folder, std::string_view path);
bool has_part(std::string_view relative, const std::function<bool(std::string_view name)>& test);
// As Spark shows it in messages.
std::string qualified(std::string_view path);

// For names that no other writer chooses.
std::string random_id();
inline constexpr size_t random_id_size = 36;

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
