#include "engine/files/listing.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analyzer/names.h"
#include "common/names.h"
#include "engine/files/format.h"
#include "engine/files/partition_values.h"

namespace firesteel::engine {
namespace {

namespace fs = std::filesystem;

struct FoundFile {
  plan::DataFile file;
  std::vector<PartitionFolder> folders;
};

std::vector<fs::path> expand(const std::string& written) {
  const fs::path path = local_path(written);
  std::vector<fs::path> matches;
  if (written.find_first_of("{}[]*?\\") == std::string::npos) {
    if (fs::exists(path)) matches.push_back(path);
  } else {
    glob_t found{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, ::globfree);
    if (::glob(path.c_str(), GLOB_BRACE, nullptr, &found) == 0)
      matches.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  if (matches.empty())
    throw analysis_error("PATH_NOT_FOUND", fmt::format("Path does not exist: file:{}.", path.string()));
  return matches;
}

class Listing {
 public:
  explicit Listing(formats::Options& options)
      : recursive_(options.take_flag("recursiveFileLookup", false)), name_pattern_(options.take("pathGlobFilter")) {
    if (const std::optional<std::string> base = options.take("basePath")) base_ = local_path(*base);
  }

  void add_root(const fs::path& root) {
    const bool is_folder = fs::is_directory(root);
    const fs::path base = base_.value_or(is_folder ? root : root.parent_path());
    if (root.lexically_relative(base).string().starts_with("..")) {
      throw Error(ErrorKind::IllegalArgument, "",
                  fmt::format("Wrong basePath {} for the root path: {}", base.string(), root.string()));
    }
    if (!is_folder) return add_file(root, base, true);
    add_folder(root, base, true);
  }

  // Without partitions, Spark reads only the files that lie directly in a root.
  std::vector<FoundFile> files() && {
    if (partitioned_.empty()) return std::move(plain_);
    if (bases_.size() > 1) {
      throw Error(
          ErrorKind::Runtime, "CONFLICTING_DIRECTORY_STRUCTURES",
          fmt::format("Conflicting directory structures detected: {} and {}. If the paths are partition directories, "
                      "set the option \"basePath\" to the root of the table. Else load them separately.",
                      bases_.begin()->string(), bases_.rbegin()->string()));
    }
    return std::move(partitioned_);
  }

 private:
  void add_folder(const fs::path& folder, const fs::path& base, bool is_root) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (!entry.is_directory()) {
        add_file(entry.path(), base, is_root);
      } else if (!is_hidden(entry.path().filename().string())) {
        add_folder(entry.path(), base, false);
      }
    }
  }

  void add_file(const fs::path& path, const fs::path& base, bool is_in_root) {
    if (is_hidden(path.filename().string())) return;
    if (name_pattern_ && ::fnmatch(name_pattern_->c_str(), path.filename().c_str(), 0) != 0) return;
    FoundFile found{{path.string(), fs::file_size(path)}};
    // Spark walks up from the file, past plain folders, and then through the key=value ones.
    fs::path folder = path.parent_path();
    for (; !recursive_ && folder != base; folder = folder.parent_path()) {
      std::optional<PartitionFolder> partition = parse_folder_name(folder.filename().string());
      if (!partition && !found.folders.empty()) break;
      if (partition) found.folders.insert(found.folders.begin(), std::move(*partition));
    }
    if (!found.folders.empty()) {
      bases_.insert(folder);
      partitioned_.push_back(std::move(found));
    } else if (is_in_root || recursive_) {
      plain_.push_back(std::move(found));
    }
  }

  bool recursive_;
  std::optional<std::string> name_pattern_;
  std::optional<fs::path> base_;
  std::vector<FoundFile> plain_;
  std::vector<FoundFile> partitioned_;
  std::set<fs::path> bases_;
};

std::vector<FoundFile> find_files(const std::vector<std::string>& roots, Listing listing) {
  try {
    for (const std::string& root : roots) {
      for (const fs::path& match : expand(root)) listing.add_root(match);
    }
  } catch (const fs::filesystem_error& failure) {
    throw Error(
        ErrorKind::Execution, "FAILED_READ_FILE.NO_HINT",
        fmt::format("Encountered error while listing {}: {}.", failure.path1().string(), failure.code().message()));
  }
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

}  // namespace

std::shared_ptr<const plan::FileSet> open_files(Lowering& lowering, const ast::ReadFiles& read) {
  const plan::Settings& settings = lowering.settings;
  plan::FileSet files{.format = format_name(read.format, settings), .options = read.options, .roots = read.paths};
  formats::Options options(read.options);
  const std::unique_ptr<FileReader> reader = make_reader(files.format, options, settings);
  if (std::optional<std::string> path = options.take("path")) files.roots.push_back(std::move(*path));
  Listing listing(options);
  refuse_other_options(options, fmt::format("the {} reader", files.format));

  std::vector<std::vector<PartitionFolder>> folders;
  for (FoundFile& found : find_files(files.roots, std::move(listing))) {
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

std::shared_ptr<const plan::FileSet> list_again(Lowering& lowering, const plan::FileSet& files) {
  std::vector<Field> fields = files.data_fields;
  fields.insert(fields.end(), files.partition_fields.begin(), files.partition_fields.end());
  ast::ReadFiles read{files.format, files.roots, files.options, DataType::structure(std::move(fields))};
  read.options.erase("path");  // It is among the roots.
  try {
    auto now = open_files(lowering, read);
    if (now->data_fields == files.data_fields && now->partition_fields == files.partition_fields) return now;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the write that led here has succeeded.
  }
  return std::make_shared<const plan::FileSet>(files);
}

}  // namespace firesteel::engine
