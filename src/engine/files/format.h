#pragma once

#include <memory>
#include <span>

#include "engine/lowering/lowering.h"
#include "formats/io/bytes.h"
#include "formats/options.h"
#include "plan/file_set.h"

namespace firesteel::engine {

// How Spark shares out a large file among partitions.
struct FileExtent {
  enum class Split : uint8_t { Evenly, AtOffsets, Never };

  uint64_t row_end;  // a bound on FileRows::row, which for AtOffsets counts bytes
  Split split;
};

// The rows of some files, in the order of the files.
struct FileRows {
  std::string from;
  Texts values;                     // SQL for each field that was asked for
  std::string file;                 // SQL for a bigint: the file's position
  std::string row;                  // SQL for a bigint below 2^40 that grows along the file
  std::vector<FileExtent> extents;  // one for each file
};

// How one kind of file is read, given its options.
class FileReader {
 public:
  virtual ~FileReader() = default;

  // The files are in the order of their paths. Any of them may be empty, and there may be none.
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
  virtual void write(Query& query, const Fragment& rows, const Texts& values,
                     std::unique_ptr<formats::ByteSink> file) = 0;
};

// These take the options that they honour. An empty format is the session's default.
std::unique_ptr<FileReader> make_reader(const std::string& format, formats::Options& options,
                                        const plan::Settings& settings);
std::unique_ptr<FileWriter> make_writer(const std::string& format, std::span<const Field> fields,
                                        formats::Options& options, const plan::Settings& settings);
std::string format_name(const std::string& format, const plan::Settings& settings);

// Scripts often pass one set of options to readers and writers of every format, and Spark ignores those that do not
// apply. This refuses any other that is left.
void refuse_other_options(formats::Options& options, std::string_view user);
// Puts the largest first, as Spark does.
void sort_for_reading(std::vector<plan::DataFile>& files);
Error unable_to_infer_schema(std::string_view format);

}  // namespace firesteel::engine
