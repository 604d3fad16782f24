#include "engine/files/parquet_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "engine/duck/sql_text.h"
#include "engine/files/file_system.h"
#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"
#include "formats/format.h"

namespace firesteel::engine {

// DuckDB would ask for one footer after another, so they are fetched before it does.
class RemoteParquetFile final : public formats::InputFile {
 public:
  RemoteParquetFile(std::string path, std::shared_ptr<formats::InputFile> file)
      : path_(std::move(path)), file_(std::move(file)) {}

  uint64_t size() const override { return file_->size(); }
  std::string version() const override { return file_->version(); }

  void read(char* into, size_t count, uint64_t offset) override {
    const uint64_t tail_begin = size() - tail_.size();
    if (offset >= tail_begin && offset + count <= size()) {
      tail_.copy(into, count, offset - tail_begin);
    } else {
      formats::while_reading(path_, [&] { file_->read(into, count, offset); });
    }
  }

  void fetch_footer() {
    // As much as DuckDB asks for before it knows the footer's size.
    keep_tail(std::bit_ceil(std::clamp<uint64_t>(size() / 1000, 16 << 10, 256 << 10)));
    constexpr size_t trailer_size = 8;
    if (!tail_.ends_with("PAR1") || tail_.size() < trailer_size) return;
    uint32_t footer_size = 0;
    std::memcpy(&footer_size, tail_.data() + tail_.size() - trailer_size, sizeof footer_size);
    if (footer_size + trailer_size <= size()) keep_tail(footer_size + trailer_size);
  }

  void forget_footer() { std::string().swap(tail_); }

 private:
  // DuckDB's cache starts its reads at the start of a block.
  void keep_tail(uint64_t count) {
    constexpr uint64_t block_size = 4096;
    const uint64_t begin = (size() - std::min(count, size())) / block_size * block_size;
    if (begin < size() - tail_.size()) tail_.insert(0, read_range(begin, size() - tail_.size() - begin));
  }

  std::string path_;
  std::shared_ptr<formats::InputFile> file_;
  std::string tail_;
};

namespace {

// DuckDB would take * ? and [ in a plain path for a pattern.
std::string escaped_pattern(const std::string& path) {
  std::string pattern;
  for (const char c : path) pattern += c == '*' || c == '?' || c == '[' ? fmt::format("[{}]", c) : std::string(1, c);
  return pattern;
}

// DuckDB names the file in some of its complaints. For the others, the files are read one by one.
void blame_damaged_file(Query& query, const ParquetFiles& files, std::string_view message) {
  for (const ParquetFile& file : files.all()) {
    const size_t at = message.find(file.path);
    if (at != std::string_view::npos && message.substr(at + file.path.size()).find_first_not_of("'\",: ") != 0)
      formats::while_reading(file.path, [&] { throw formats::BadFile(std::string(message)); });
  }
  const bool may_be_damage = message.starts_with("Invalid Error") || message.starts_with("Data Corruption") ||
                             message.find("Parquet") != std::string_view::npos;
  if (!may_be_damage) return;
  for (const char* reading : {"FROM parquet_file_metadata({})", "SELECT max(hash(COLUMNS(*))) FROM read_parquet({})"}) {
    for (const ParquetFile& file : files.all())
      formats::while_reading(file.path,
                             [&] { query.run(fmt::format(fmt::runtime(reading), files.list_sql({&file, 1}))); });
  }
}

}  // namespace

ParquetFiles::ParquetFiles(Query& query, const plan::Settings& settings, std::span<const plan::DataFile> files)
    : files_(files.size()) {
  const auto first_remote = std::ranges::find_if(files, is_remote, &plan::DataFile::path);
  if (first_remote != files.end())
    concurrency_ = file_system(first_remote->path, settings, query.cancellation())->concurrency();
  in_parallel(files.size(), concurrency_, [&](size_t i) {
    const std::string& path = files[i].path;
    formats::while_reading(path, [&] {
      std::shared_ptr<formats::InputFile> file = file_system(path, settings, query.cancellation())->open(path);
      files_[i] = {path, file->version()};
      if (is_remote(path)) files_[i].remote = std::make_shared<RemoteParquetFile>(path, std::move(file));
    });
  });
  if (first_remote != files.end()) lend_remote_files(query);
  query.add_diagnosis([&query, all = *this](std::string_view message) { blame_damaged_file(query, all, message); });
}

void ParquetFiles::lend_remote_files(Query& query) {
  std::unordered_map<std::string, std::shared_ptr<RemoteParquetFile>> by_path;
  for (ParquetFile& file : files_) file.remote = by_path.emplace(file.path, file.remote).first->second;
  source_ = query.add(FileSource{[by_path = std::move(by_path)](const std::string& path) { return by_path.at(path); }});
}

std::string ParquetFiles::list_sql(std::span<const ParquetFile> files) const {
  Texts items;
  for (const ParquetFile& file : files) {
    items.push_back(source_.empty() ? quoted_text(escaped_pattern(file.path))
                                    : fmt::format("{{filename: {}, {}}}", quoted_text(file.path), source_));
  }
  return "[" + joined(items) + "]";
}

void ParquetFiles::with_footers_at_hand(std::span<const ParquetFile> files,
                                        const std::function<void(const std::string& list)>& read) const {
  if (source_.empty()) return read(list_sql(files));
  constexpr size_t group_size = 500;
  while (!files.empty()) {
    const std::span<const ParquetFile> group = files.first(std::min(files.size(), group_size));
    files = files.subspan(group.size());
    in_parallel(group.size(), concurrency_, [&](size_t i) {
      if (group[i].remote) group[i].remote->fetch_footer();
    });
    read(list_sql(group));
    for (const ParquetFile& file : group) {
      if (file.remote) file.remote->forget_footer();
    }
  }
}

}  // namespace firesteel::engine
