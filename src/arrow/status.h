#pragma once

#include <nanoarrow/nanoarrow.h>

#include <cerrno>
#include <new>
#include <string>

#include "common/error.h"

namespace firesteel::arrow {

inline Error invalid_data(const std::string& problem) {
  return {ErrorKind::IllegalArgument, "INVALID_ARROW_DATA", "The Arrow data is not valid: " + problem};
}

// For calls that fail only when memory runs out or we misuse them.
inline void must(ArrowErrorCode code) {
  if (code == ENOMEM) throw std::bad_alloc();
  if (code != NANOARROW_OK) throw internal_error("nanoarrow failed with code " + std::to_string(code) + ".");
}

// For calls that read what someone else wrote.
inline void check_input(ArrowErrorCode code, const ArrowError& error) {
  if (code != NANOARROW_OK) throw invalid_data(error.message);
}

}  // namespace firesteel::arrow
