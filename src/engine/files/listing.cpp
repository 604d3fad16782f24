#include "engine/files/listing.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analyzer/names.h"
#include "common/names.h"
#include "engine/files/format.h"
#include "engine/files/partition_values.h"
#include "engine/files/roots.h"

namespace firesteel::engine {
namespace {

struct FoundFile {
  plan::DataFile file;
  std::vector<PartitionFolder> folders;
};

class Listing {
 public:
  explicit Listing(formats::Options& options)
      : recursive_(options.take_flag("recursiveFileLookup", false)), name_pattern_(options.take("pathGlobFilter")) {
    if (const std::optional<std::string> base = options.take("basePath")) base_ = absolute_path(*base);
  }

  void add_root(Root root) {
    const std::string base = base_.value_or(std::string(root.is_folder ? root.path : parent_of(root.path)));
    if (!relative_to(base, root.path)) {
      throw Error(ErrorKind::IllegalArgument, "",
                  fmt::format("Wrong basePath {} for the root path: {}", base, root.path));
    }
    for (FileInfo& file : root.files) {
      const bool is_in_root = !root.is_folder || parent_of(file.path) == root.path;
      add_file(std::move(file), base, is_in_root);
    }
  }

  // Without partitions, Spark reads only the files that lie directly in a root.
  std::vector<FoundFile> files() && {
    if (partitioned_.empty()) return std::move(plain_);
    if (bases_.size() > 1) {
      throw Error(
          ErrorKind::Runtime, "CONFLICTING_DIRECTORY_STRUCTURES",
          fmt::format("Conflicting directory structures detected: {} and {}. If the paths are partition directories, "
                      "set the option \"basePath\" to the root of the table. Else load them separately.",
                      *bases_.begin(), *bases_.rbegin()));
    }
    return std::move(partitioned_);
  }

 private:
  void add_file(FileInfo file, std::string_view base, bool is_in_root) {
    if (name_pattern_ && ::fnmatch(name_pattern_->c_str(), std::string(name_of(file.path)).c_str(), 0) != 0) return;
    FoundFile found{{std::move(file.path), file.size}};
    // Spark walks up from the file, past plain folders, and then through the key=value ones.
    std::string_view folder = parent_of(found.file.path);
    for (; !recursive_ && folder.size() > base.size(); folder = parent_of(folder)) {
      std::optional<PartitionFolder> partition = parse_folder_name(name_of(folder));
      if (!partition && !found.folders.empty()) break;
      if (partition) found.folders.insert(found.folders.begin(), std::move(*partition));
    }
    if (!found.folders.empty()) {
      bases_.emplace(folder);
      partitioned_.push_back(std::move(found));
    } else if (is_in_root || recursive_) {
      plain_.push_back(std::move(found));
    }
  }

  bool recursive_;
  std::optional<std::string> name_pattern_;
  std::optional<std::string> base_;
  std::vector<FoundFile> plain_;
  std::vector<FoundFile> partitioned_;
  std::set<std::string> bases_;
};

std::vector<FoundFile> find_files(std::vector<Root> roots, Listing listing) {
  for (Root& root : roots) listing.add_root(std::move(root));
  std::vector<FoundFile> found = std::move(listing).files();
  std::ranges::sort(found, {}, [](const FoundFile& each) -> const std::string& { return each.file.path; });
  return found;
}

// A partition column that the files hold too keeps its place, but takes its type and values from the folders.
std::vector<size_t> shown_fields(const plan::FileSet& files, const analyzer::Names& names) {
  std::vector<size_t> shown(files.data_fields.size());
  std::iota(shown.begin(), shown.end(), 0);
  size_t position = shown.size();
  for (const Field& partition : files.partition_fields) {
    const auto same = std::ranges::find_if(files.data_fields,
                                           [&](const Field& field) { return names.match(field.name, partition.name); });
    (same == files.data_fields.end() ? shown.emplace_back() : shown[same - files.data_fields.begin()]) = position++;
  }
  return shown;
}

std::shared_ptr<const plan::FileSet> open_with(decltype(list_roots)& list, Lowering& lowering,
                                               const ast::ReadFiles& read) {
  const plan::Settings& settings = lowering.settings;
  plan::FileSet files{.format = format_name(read.format, settings), .options = read.options};
  formats::Options options(read.options);
  const std::unique_ptr<FileReader> reader = make_reader(files.format, options, settings);
  std::vector<std::string> paths = read.paths;
  if (std::optional<std::string> path = options.take("path")) paths.push_back(std::move(*path));
  if (paths.size() == 1) files.options["path"] = paths[0];  // In Spark, another spelling is not served by the cache.
  Listing listing(options);
  refuse_other_options(options, fmt::format("the {} reader", files.format));

  // The cache tells readers apart by these, so they must not depend on the working directory or on later matches.
  std::vector<Root> roots = list(paths, settings, lowering.query.cancellation());
  for (const Root& root : roots) files.roots.push_back(root.path);
  if (const auto base = files.options.find("basepath"); base != files.options.end())
    base->second = absolute_path(base->second);

  std::vector<std::vector<PartitionFolder>> folders;
  for (FoundFile& found : find_files(std::move(roots), std::move(listing))) {
    files.files.push_back(std::move(found.file));
    folders.push_back(std::move(found.folders));
  }
  const DataType declared = read.schema ? read.schema->as_nullable() : DataType::structure({});
  add_partitions(files, folders, declared.fields(), settings);
  files.data_fields = read.schema ? std::vector(declared.fields().begin(), declared.fields().end())
                                  : reader->infer_schema(lowering, files.files);
  if (!read.schema && files.files.empty() && files.data_fields.empty())
    throw unable_to_infer_schema(ascii_upper(files.format));

  const analyzer::Names names(settings.case_sensitive());
  names.require_distinct(analyzer::names_of(files.data_fields));
  if (read.schema) {
    for (const Field& partition : files.partition_fields)
      std::erase_if(files.data_fields, [&](const Field& field) { return names.match(field.name, partition.name); });
  }
  files.shown_fields = shown_fields(files, names);
  std::erase_if(files.files, [](const plan::DataFile& file) { return file.size == 0; });
  sort_for_reading(files.files);
  return std::make_shared<const plan::FileSet>(std::move(files));
}

}  // namespace

std::shared_ptr<const plan::FileSet> open_files(Lowering& lowering, const ast::ReadFiles& read) {
  return open_with(list_roots, lowering, read);
}

std::shared_ptr<const plan::FileSet> list_again(Lowering& lowering, const plan::FileSet& files) {
  std::vector<Field> fields = files.data_fields;
  fields.insert(fields.end(), files.partition_fields.begin(), files.partition_fields.end());
  ast::ReadFiles read{files.format, files.roots, files.options, DataType::structure(std::move(fields))};
  read.options.erase("path");  // It is among the roots.
  try {
    auto now = open_with(list_roots_again, lowering, read);
    if (now->data_fields == files.data_fields && now->partition_fields == files.partition_fields) return now;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the write that led here has succeeded.
  }
  return std::make_shared<const plan::FileSet>(files);
}

}  // namespace firesteel::engine
