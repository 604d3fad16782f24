#include "engine/files/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <random>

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

std::string normalized(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// `rest` follows the colon. No message repeats it, as it may hold a password.
std::string store_url(std::string_view scheme, std::string_view rest) {
  const bool is_azure = scheme == "abfs" || scheme == "abfss" || scheme == "wasb" || scheme == "wasbs";
  if (!is_azure && scheme != "s3" && scheme != "s3a" && scheme != "s3n" && scheme != "gs")
    throw unsupported(fmt::format("{}:// paths", scheme));
  const std::string_view bucket = rest.starts_with("//") ? rest.substr(2, rest.find('/', 2) - 2) : "";
  const auto belongs = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || (is_azure && (c == '@' || c == '$'));
  };
  if (bucket.empty() || !std::ranges::all_of(bucket, belongs) || (is_azure && std::ranges::count(bucket, '@') != 1)) {
    throw Error(ErrorKind::IllegalArgument, "",
                fmt::format("A path must start with {}://{}. Credentials belong in the settings.", scheme,
                            is_azure ? "CONTAINER@HOST" : "BUCKET"));
  }
  const std::string key = normalized(fmt::format("/.{}", rest.substr(2 + bucket.size())));
  return fmt::format("{}://{}{}", scheme, bucket, key == "/" ? "" : key);
}

}  // namespace

std::string absolute_path(std::string_view written) {
  if (written.empty()) throw Error(ErrorKind::IllegalArgument, "", "Can not create a Path from an empty string");
  if (written.find('\0') != std::string_view::npos)
    throw Error(ErrorKind::IllegalArgument, "", "A path cannot hold a NUL character.");
  const std::string_view scheme = written.substr(0, written.find(":/"));
  if (scheme.size() < written.size() &&
      std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    written.remove_prefix(scheme.size() + 1);
    if (scheme != "file") return store_url(scheme, written);
    if (written.starts_with("//") && !written.starts_with("///")) throw unsupported("a file: URL with a host");
  }
  return normalized(std::filesystem::absolute(written));
}

bool is_remote(std::string_view path) { return !path.starts_with('/'); }

std::string_view root_of(std::string_view path) {
  return path.substr(0, is_remote(path) ? path.find('/', path.find("//") + 2) : 1);
}

std::string_view parent_of(std::string_view path) {
  return path.substr(0, std::max(path.rfind('/'), root_of(path).size()));
}

std::string_view name_of(std::string_view path) { return relative_to(parent_of(path), path).value(); }

std::string child_of(std::string_view folder, std::string_view relative) {
  return fmt::format("{}{}{}", folder, folder == "/" || relative.empty() ? "" : "/", relative);
}

std::optional<std::string_view> relative_to(std::string_view folder, std::string_view path) {
  if (!path.starts_with(folder)) return std::nullopt;
  path.remove_prefix(folder.size());
  if (path.empty() || folder == "/") return path;
  return path.starts_with('/') ? std::optional(path.substr(1)) : std::nullopt;
}

bool has_part(std::string_view relative, const std::function<bool(std::string_view name)>& test) {
  for (size_t begin = 0, end = 0; begin < relative.size(); begin = end + 1) {
    end = std::min(relative.find('/', begin), relative.size());
    if (test(relative.substr(begin, end - begin))) return true;
  }
  return false;
}

std::string qualified(std::string_view path) { return fmt::format("{}{}", is_remote(path) ? "" : "file:", path); }

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:08x}{:04x}", random(), random() & 0xffff, random() & 0xfff,
                     random() & 0xfff, random(), random() & 0xffff);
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
