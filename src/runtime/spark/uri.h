#pragma once

#include <optional>
#include <string_view>

namespace firesteel::runtime::spark {

// The parts of the text, with their escapes.
struct Uri {
  using Part = std::optional<std::string_view>;
  Part scheme;
  Part authority;
  Part user;
  Part host;  // only if the authority is a valid name or address, with perhaps a user and a port
  Part path;
  Part query;
  Part fragment;
};

// As java.net.URI, which follows RFC 2396. Nothing for what that rejects.
std::optional<Uri> parse_uri(std::string_view text);

}  // namespace firesteel::runtime::spark
