#pragma once

#include <memory>
#include <span>

#include "engine/files/options.h"
#include "engine/lowering/lowering.h"
#include "plan/file_set.h"

namespace firesteel::engine {

// The rows of some files, in the order of the files.
struct FileRows {
  std::string from;
  Texts values;                    // SQL for each field that was asked for
  std::string file;                // SQL for a bigint: the file's position
  std::string row;                 // SQL for a bigint below 2^40 that grows along the file
  std::vector<uint64_t> row_ends;  // for each file, a bound on `row`
};

// How one kind of file is read, given its options.
class FileReader {
 public:
  virtual ~FileReader() = default;

  virtual std::vector<Field> infer_schema(Lowering& lowering, std::span<const plan::DataFile> files) = 0;
  // `wanted` are indexes into the data fields of `files`, which has at least one file.
  virtual FileRows scan(Lowering& lowering, const plan::FileSet& files, const std::vector<size_t>& wanted) = 0;
};

// How one kind of file is written, given its options and fields.
class FileWriter {
 public:
  virtual ~FileWriter() = default;

  virtual std::string extension() const = 0;
  // Writes the rows of a fragment in its order. `values` is SQL for each field.
  virtual void write(Query& query, const Fragment& rows, const Texts& values, const std::string& path) = 0;
};

// These take the options that they honour. An empty format is the session's default.
std::unique_ptr<FileReader> make_reader(const std::string& format, FileOptions& options,
                                        const plan::Settings& settings);
std::unique_ptr<FileWriter> make_writer(const std::string& format, std::vector<Field> fields, FileOptions& options,
                                        const plan::Settings& settings);
std::string format_name(const std::string& format, const plan::Settings& settings);

}  // namespace firesteel::engine
