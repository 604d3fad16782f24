#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/value.h"
#include "plan/vocabulary.h"

namespace firesteel::plan {

struct StoredTable;

struct DataFile {
  std::string path;  // absolute
  uint64_t size;
  std::vector<Value> partition_values;
};

std::string file_uri(std::string_view path);

// What a reader found when its DataFrame was made.
struct FileSet {
  std::string format;
  Options options;
  std::vector<std::string> roots;  // absolute, with globs expanded
  std::vector<DataFile> files;     // in the order in which their rows come
  std::vector<Field> data_fields;
  std::vector<Field> partition_fields;       // from folders named key=value
  std::vector<size_t> shown_fields;          // the DataFrame's columns, as indexes into both of those in turn
  std::shared_ptr<const StoredTable> table;  // whose files are listed for each query
  // By data field: structs of which a query reads only the marked fields, and does not ask whether they are null.
  std::map<size_t, std::vector<bool>> fields_read;
};

}  // namespace firesteel::plan
