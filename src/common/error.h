#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace firesteel {

// Decides which PySpark exception class the user sees.
enum class ErrorKind {
  Analysis,
  Parse,
  Arithmetic,
  ArrayIndexOutOfBounds,
  DateTime,
  IllegalArgument,
  NumberFormat,
  Runtime,      // SparkRuntimeException
  Execution,    // SparkException
  Python,       // raised by a UDF; the message ends in its traceback
  Unsupported,  // valid in Spark, but not built here
  Interrupted,
  Internal,  // a bug of ours
};

// Ends a query. `what()` reads as Spark's does: "[CONDITION] message".
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, std::string condition, std::string_view message);

  ErrorKind kind() const { return kind_; }
  // Spark's error condition, such as "DIVIDE_BY_ZERO". Empty where Spark has none.
  const std::string& condition() const { return condition_; }

 private:
  ErrorKind kind_;
  std::string condition_;
};

Error analysis_error(std::string condition, std::string_view message);
// `feature` completes the sentence "Firesteel does not support ... yet".
Error unsupported(std::string_view feature);
Error internal_error(std::string_view message);

}  // namespace firesteel
