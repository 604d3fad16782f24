#include "engine/files/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "common/error.h"

namespace firesteel::engine {
namespace {

constexpr std::string_view null_value = "__HIVE_DEFAULT_PARTITION__";

std::string escape(std::string_view text) {
  constexpr std::string_view special = "\"#%'*/:=?\\\x7f{[]^";
  std::string escaped;
  for (const char c : text) {
    const bool is_special = static_cast<unsigned char>(c) < ' ' || special.find(c) != std::string_view::npos;
    escaped += is_special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char code = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code < 0x80;
    plain += is_escape ? static_cast<char>(code) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

}  // namespace

std::filesystem::path local_path(std::string_view path) {
  if (path.empty()) throw Error(ErrorKind::IllegalArgument, "", "Can not create a Path from an empty string");
  if (path.find('\0') != std::string_view::npos)
    throw Error(ErrorKind::IllegalArgument, "", "A path cannot hold a NUL character.");
  const std::string_view scheme = path.substr(0, path.find(":/"));
  if (scheme.size() < path.size() &&
      std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    if (scheme != "file") throw unsupported(fmt::format("{}:// paths", scheme));
    path.remove_prefix(scheme.size() + 1);
    if (path.starts_with("//") && !path.starts_with("///")) throw unsupported("a file: URL with a host");
  }
  const std::filesystem::path normal = std::filesystem::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string_view::npos) ||
         name.ends_with("._COPYING_");
}

std::string folder_name(const PartitionFolder& folder) {
  return escape(folder.column) + "=" +
         (folder.value && !folder.value->empty() ? escape(*folder.value) : std::string(null_value));
}

std::optional<PartitionFolder> parse_folder_name(std::string_view name) {
  const size_t equals = name.find('=');
  if (equals == std::string_view::npos || equals == 0) return std::nullopt;
  const std::string_view value = name.substr(equals + 1);
  return PartitionFolder{unescape(name.substr(0, equals)),
                         value == null_value ? std::nullopt : std::optional(unescape(value))};
}

}  // namespace firesteel::engine
