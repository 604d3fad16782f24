#pragma once

// Typed values to and from JSON, as Spark converts them.

#include <optional>
#include <string>
#include <string_view>

#include "functions/dynamic_rows.h"
#include "plan/vocabulary.h"
#include "runtime/spark/time_pattern.h"

namespace firesteel::functions {

// Both classes refuse the options that they do not honour.

class JsonParser {
 public:
  JsonParser(DataType type, const plan::Options& options, runtime::TimeZone zone);

  bool can_fail() const { return fails_fast_; }
  // A field that does not fit its type is null, and a broken text gives a struct of nulls.
  Value parse(std::string_view text, Arena& arena) const;

 private:
  class Reading;

  DataType type_;
  runtime::TimeZone zone_;
  std::optional<runtime::spark::TimeParser> dates_;
  std::optional<runtime::spark::TimeParser> timestamps_;
  std::string corrupt_field_ = "_corrupt_record";
  bool fails_fast_ = false;
};

class JsonPrinter {
 public:
  JsonPrinter(const plan::Options& options, runtime::TimeZone zone, std::string zone_name);

  void append(runtime::TextBuilder& out, const DataType& type, Ref value) const;

 private:
  void append_nested(runtime::TextBuilder& out, const DataType& type, Ref value) const;

  runtime::TimeZone zone_;
  std::string zone_name_;
  runtime::spark::TimeFormatter dates_{"yyyy-MM-dd"};
  runtime::spark::TimeFormatter timestamps_{"yyyy-MM-dd'T'HH:mm:ss.SSSXXX"};
  runtime::spark::TimeFormatter local_timestamps_{"yyyy-MM-dd'T'HH:mm:ss.SSS"};
  bool skips_nulls_ = true;
};

}  // namespace firesteel::functions
