#pragma once

// The texts that Spark keeps in the metadata of a table's columns.

#include <optional>
#include <string>
#include <string_view>

#include "common/data_type.h"

namespace firesteel::plan {

inline constexpr std::string_view comment_key = "comment";
inline constexpr std::string_view default_key = "CURRENT_DEFAULT";                  // an expression in SQL
inline constexpr std::string_view sized_string_key = "__CHAR_VARCHAR_TYPE_STRING";  // such as "varchar(10)"

std::optional<std::string> metadata_text(const Field& field, std::string_view key);
// Without a text, removes the key.
void set_metadata(Field& field, std::string_view key, const std::optional<std::string>& text);

// CHAR(n) or VARCHAR(n).
struct SizedString {
  int64_t length;
  bool is_padded;
};

std::optional<SizedString> sized_string(const Field& field);

}  // namespace firesteel::plan
