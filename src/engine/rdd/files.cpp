#include "engine/rdd/files.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "engine/files/file_reading.h"
#include "engine/files/globs.h"
#include "engine/files/paths.h"
#include "engine/files/roots.h"
#include "engine/files/staged_output.h"
#include "engine/files/work_folder.h"
#include "formats/io/compression.h"
#include "formats/io/lines.h"

namespace firesteel::engine::rdd {
namespace {

constexpr uint64_t hadoop_block_size = uint64_t{32} << 20;
constexpr double bytes_per_line = 64;

Error input_error(std::string_view problem, const std::string& path) {
  return {ErrorKind::Execution, "", fmt::format("{}: {}", problem, qualified(path))};
}

std::optional<std::string> hadoop_setting(const plan::Settings& settings, std::string_view key) {
  return settings.get(fmt::format("spark.hadoop.{}", key));
}

bool is_set_to(const plan::Settings& settings, std::string_view key, std::string_view value) {
  return ascii_lower(hadoop_setting(settings, key).value_or("")) == value;
}

// A comma within braces belongs to a pattern.
std::vector<std::string> split_paths(std::string_view written) {
  std::vector<std::string> paths(1);
  int depth = 0;
  for (const char c : written) {
    depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
    c == ',' && depth == 0 ? void(paths.emplace_back()) : paths.back().push_back(c);
  }
  return paths;
}

std::vector<FileInfo> visible(std::vector<FileInfo> entries) {
  std::erase_if(entries, [](const FileInfo& entry) {
    const std::string_view name = name_of(entry.path);
    return name.starts_with('_') || name.starts_with('.');
  });
  std::ranges::sort(entries, {}, &FileInfo::path);
  return entries;
}

class Listing {
 public:
  Listing(const InputPaths& paths, const Cancellation& cancellation)
      : is_recursive_(is_set_to(paths.settings, "mapreduce.input.fileinputformat.input.dir.recursive", "true")) {
    for (const std::string& written : split_paths(paths.written)) {
      if (written.empty()) throw Error(ErrorKind::IllegalArgument, "", "Can not create a Path from an empty string");
      const std::string path = absolute_path(written);
      const std::shared_ptr<FileSystem> files = file_system(path, paths.settings, cancellation);
      std::ranges::move(committed_files(*files, [&] { return list(*files, path); }), std::back_inserter(entries_));
    }
  }

  // Unless the listing is recursive, a folder within a folder is among them.
  std::vector<FileInfo> entries() && { return std::move(entries_); }

 private:
  // With the marks of unfinished writes.
  std::vector<FileInfo> list(FileSystem& files, const std::string& path) const {
    std::vector<FileInfo> found;
    add_marks_above(files, path, found);
    std::vector<FileInfo> matches;
    if (is_glob(path)) {
      matches = expand_glob(files, path);
    } else if (std::optional<FileInfo> info = files.info(path)) {
      matches.push_back(std::move(*info));
    }
    matches = visible(std::move(matches));
    if (matches.empty() && !is_glob(path)) throw input_error("Input path does not exist", path);
    if (matches.empty())
      throw Error(ErrorKind::Execution, "", fmt::format("Input Pattern {} matches 0 files", qualified(path)));
    for (const FileInfo& match : matches) match.is_folder ? add_folder(files, match, found) : found.push_back(match);
    return found;
  }

  void add_folder(FileSystem& files, const FileInfo& folder, std::vector<FileInfo>& found) const {
    add_marks(files, folder.path, found);
    for (const FileInfo& entry : visible(files.list(folder.path)))
      entry.is_folder&& is_recursive_ ? add_folder(files, entry, found) : found.push_back(entry);
  }

  bool is_recursive_;
  std::vector<FileInfo> entries_;
};

// The bytes from `begin` to `end` of a file, as the partition's share of it.
struct Split {
  FileInfo file;
  uint64_t begin;
  uint64_t end;
};

using Splits = std::vector<Split>;

// How one kind of RDD shares out its files, and reads a share.
class FileRdd : public Rdd {
 public:
  FileRdd(InputPaths paths, size_t least_partitions) : paths_(std::move(paths)), least_(least_partitions) {}

 protected:
  virtual std::vector<Splits> share_out(const std::vector<FileInfo>& files, uint64_t total, size_t least) const = 0;
  virtual Stream read(const Split& split, const Cancellation& cancellation) const = 0;
  virtual bool passes_over_folders() const { return false; }

  const plan::Settings& settings() const { return paths_.settings; }

  std::unique_ptr<formats::ByteSource> open_unpacked(const Split& split, uint64_t offset,
                                                     const Cancellation& cancellation) const {
    return formats::decompressed(read_file(split.file, offset, split.end, settings(), cancellation),
                                 formats::compression_of_file(split.file.path));
  }

 private:
  Shape measure(Job& job, const Parents& /*parents*/) override {
    std::vector<FileInfo> files = Listing(paths_, job.cancellation()).entries();
    if (passes_over_folders()) std::erase_if(files, [](const FileInfo& entry) { return entry.is_folder; });
    uint64_t total = 0;
    for (const FileInfo& file : files) {
      if (file.is_folder) throw input_error("Not a file", file.path);
      total += file.size;
    }
    partitions_ = share_out(files, total, least_);
    return {partitions_.size(), static_cast<double>(total) / bytes_per_line};
  }

  Pipeline compute(const Task& task, const Parents& /*parents*/, size_t partition) override {
    const auto open = [this, self = shared_from_this(), partition, task](size_t index) -> Stream {
      const Split& split = partitions_[partition][index];
      return [&, rest = Stream()]() mutable {
        try {
          if (!rest) rest = read(split, task.cancellation);
          return rest();
        } catch (const formats::BadFile& fault) {
          throw Error(ErrorKind::Execution, "",
                      fmt::format("Cannot read {}: {}", qualified(split.file.path), fault.what()));
        }
      };
    };
    return {concatenated(partitions_[partition].size(), open)};
  }

  InputPaths paths_;
  size_t least_;
  std::vector<Splits> partitions_;
};

class Lines final : public FileRdd {
 public:
  using FileRdd::FileRdd;

 private:
  formats::LineStyle style() const {
    return {.separator = hadoop_setting(settings(), "textinputformat.record.delimiter").value_or("")};
  }

  std::vector<Splits> share_out(const std::vector<FileInfo>& files, uint64_t total, size_t least) const override {
    constexpr double largest_last_split = 1.1;
    const uint64_t size = std::clamp<uint64_t>(total / least, 1, hadoop_block_size);
    std::vector<Splits> partitions;
    for (const FileInfo& file : files) {
      if (file.size == 0) continue;
      const bool can_split = formats::compression_of_file(file.path) == formats::Compression::None &&
                             formats::LineReader::can_split(style());
      uint64_t begin = 0;
      for (; can_split && static_cast<double>(file.size - begin) / static_cast<double>(size) > largest_last_split;
           begin += size)
        partitions.push_back({{file, begin, begin + size}});
      partitions.push_back({{file, begin, file.size}});
    }
    return partitions;
  }

  Stream read(const Split& split, const Cancellation& cancellation) const override {
    // Hadoop gives a line that starts on a border to the split before it.
    const formats::Piece piece{.path = split.file.path,
                               .open = [&](uint64_t offset) { return open_unpacked(split, offset, cancellation); },
                               .begin = split.begin == 0 ? 0 : split.begin + 1,
                               .end = split.end == split.file.size ? UINT64_MAX : split.end + 1};
    const char ending = style().separator.empty() ? '\n' : '\xFF';  // UTF-8 has no such byte
    return [lines = std::make_shared<formats::LineReader>(piece, style()), ending]() -> std::optional<Blocks> {
      std::string block;
      while (block.size() < message_size) {
        const std::optional<std::string_view> line = lines->next();
        if (!line) break;
        block.append(*line).push_back(ending);
      }
      return block.empty() ? std::nullopt : std::optional(Blocks{std::move(block)});
    };
  }
};

// Hadoop's CombineFileInputFormat: a partition takes files until it has so many bytes.
std::vector<Splits> combined(const std::vector<FileInfo>& files, uint64_t size) {
  std::vector<Splits> partitions;
  uint64_t filled = 0;
  for (const FileInfo& file : files) {
    if (partitions.empty() || (size > 0 && filled >= size)) {
      partitions.emplace_back();
      filled = 0;
    }
    partitions.back().push_back({file, 0, file.size});
    filled += file.size;
  }
  return partitions;
}

Stream named(const Split& split, std::string_view contents) {
  return [blocks = std::optional(Blocks{qualified(split.file.path), std::string(contents)})]() mutable {
    return std::exchange(blocks, std::nullopt);
  };
}

class WholeTexts final : public FileRdd {
 public:
  using FileRdd::FileRdd;

 private:
  bool passes_over_folders() const override { return true; }

  std::vector<Splits> share_out(const std::vector<FileInfo>& files, uint64_t total, size_t least) const override {
    return combined(files, (total + least - 1) / least);
  }

  Stream read(const Split& split, const Cancellation& cancellation) const override {
    const auto open = [&](uint64_t offset) { return open_unpacked(split, offset, cancellation); };
    return named(split, formats::LineReader({split.file.path, open}, {.whole_file = true}).next().value_or(""));
  }
};

class WholeFiles final : public FileRdd {
 public:
  using FileRdd::FileRdd;

 private:
  bool passes_over_folders() const override { return true; }

  std::vector<Splits> share_out(const std::vector<FileInfo>& files, uint64_t total, size_t least) const override {
    constexpr uint64_t open_cost = uint64_t{4} << 20;
    constexpr uint64_t largest = uint64_t{128} << 20;
    return combined(files, std::clamp<uint64_t>((total + files.size() * open_cost) / least, open_cost, largest));
  }

  Stream read(const Split& split, const Cancellation& cancellation) const override {
    return named(
        split, formats::Window(read_file(split.file, 0, split.end, settings(), cancellation), 0, message_size).whole());
  }
};

class Bytes final : public FileRdd {
 public:
  using FileRdd::FileRdd;

 private:
  std::vector<Splits> share_out(const std::vector<FileInfo>& files, uint64_t /*total*/,
                                size_t /*least*/) const override {
    std::vector<Splits> partitions;
    partitions.reserve(files.size());
    for (const FileInfo& file : files) {
      if (file.size > 0) partitions.push_back({{file, 0, file.size}});
    }
    return partitions;
  }

  Stream read(const Split& split, const Cancellation& cancellation) const override {
    const std::shared_ptr<formats::ByteSource> source = read_file(split.file, 0, split.end, settings(), cancellation);
    return [source]() -> std::optional<Blocks> {
      std::string block(message_size, '\0');
      block.resize(source->read(block.data(), block.size()));
      return block.empty() ? std::nullopt : std::optional(Blocks{std::move(block)});
    };
  }
};

}  // namespace

RddPtr lines_of(InputPaths paths, size_t least_partitions) {
  return std::make_shared<Lines>(std::move(paths), least_partitions);
}

RddPtr whole_texts_of(InputPaths paths, size_t least_partitions) {
  return std::make_shared<WholeTexts>(std::move(paths), least_partitions);
}

RddPtr whole_files_of(InputPaths paths, size_t least_partitions) {
  return std::make_shared<WholeFiles>(std::move(paths), least_partitions);
}

RddPtr bytes_of(InputPaths paths) { return std::make_shared<Bytes>(std::move(paths), 1); }

void save(Job& job, Rdd& rdd, const std::string& path, const std::string& compression, const plan::Settings& settings) {
  const std::string target = absolute_path(path);
  const formats::Compression codec = formats::compression_named(compression);
  if (!is_set_to(settings, "validateOutputSpecs", "false") &&
      is_taken(*file_system(target, settings, job.cancellation()), target))
    throw Error(ErrorKind::Execution, "", fmt::format("Output directory {} already exists", qualified(target)));
  rdd.prepare(job);
  StagedOutput output(target, StagedOutput::Replaces::Nothing, settings, job.cancellation());
  job.run_stage(all_partitions(rdd.shape(job).partitions), [&](const Task& task, size_t partition) {
    const std::string name = fmt::format("part-{:05}{}", partition, formats::extension_of(codec));
    const std::unique_ptr<formats::ByteSink> file = formats::compressed(output.create(name), codec);
    BlockReader blocks(rdd.open(task, partition));
    while (const std::optional<std::string> block = blocks.next()) file->write(*block);
    file->finish();
  });
  output.commit();
}

}  // namespace firesteel::engine::rdd
