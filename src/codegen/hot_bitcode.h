#pragma once

// src/runtime/python/hot as bitcode, which the build embeds.

#include <span>
#include <string_view>

namespace firesteel::codegen {

struct NativeSymbol {
  const char* name;
  const void* address;
};

std::string_view hot_bitcode();
// The thunks that the bitcode defines, and everything that it calls. Our symbols are hidden, so dlsym cannot find them.
std::span<const NativeSymbol> hot_symbols();

}  // namespace firesteel::codegen
