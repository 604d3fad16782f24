#pragma once

#include <string>
#include <string_view>

#include "common/error.h"

namespace firesteel {

// For what only Apache Spark can do, such as a connector. python/firesteel/client/jvm.py says the same.
inline Error needs_jvm(std::string_view feature) {
  return {ErrorKind::Unsupported, "FIRESTEEL_UNSUPPORTED",
          "Firesteel does not support " + std::string(feature) +
              " without a JVM: run this job on Spark with `firesteel submit`."};
}

}  // namespace firesteel
