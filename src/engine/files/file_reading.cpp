#include "engine/files/file_reading.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <utility>

#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"

namespace firesteel::engine {
namespace {

// A file that is opened at its first use. Threads may share it.
class ListedFile {
 public:
  ListedFile(std::shared_ptr<FileSystem> files, std::string path, uint64_t size)
      : files_(std::move(files)), path_(std::move(path)), listed_size_(size) {}

  formats::InputFile& get() {
    const std::scoped_lock lock(mutex_);
    if (!file_) file_ = files_->open(path_);
    if (file_->size() >= listed_size_) return *file_;
    throw formats::BadFile(fmt::format("It has {} bytes, but had {} when it was listed. Make the DataFrame again.",
                                       file_->size(), listed_size_));
  }

 private:
  std::shared_ptr<FileSystem> files_;
  std::string path_;
  uint64_t listed_size_;
  std::mutex mutex_;
  std::shared_ptr<formats::InputFile> file_;
};

// The ranges of files that a scan is going to read, each fetched some time before its turn.
class ReadAhead {
 public:
  struct Range {
    std::shared_ptr<ListedFile> file;
    uint64_t begin;
    uint64_t end;
    std::future<std::string> bytes;
    bool is_started = false;
  };

  ReadAhead() = default;
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { ended_.cancel(); }

  // For the ranges' files, so that a scan which ends early does not wait for them.
  const Cancellation& ended() const { return ended_; }
  size_t size() const { return ranges_.size(); }
  const Range& at(size_t index) const { return ranges_[index]; }

  void add(const std::shared_ptr<ListedFile>& file, uint64_t begin, uint64_t end) {
    constexpr uint64_t usual_size = uint64_t{4} << 20;
    while (begin < end) {
      const uint64_t stop = end - begin < 2 * usual_size ? end : begin + usual_size;
      ranges_.push_back({file, std::exchange(begin, stop), stop});
    }
  }

  // The look ahead grows with use, so that reading a header or a few rows fetches little.
  std::string take(size_t index, const Cancellation& cancellation) {
    constexpr size_t most_ahead = 24;
    constexpr size_t growth = 4;
    std::unique_lock lock(mutex_);
    if (!ranges_[index].bytes.valid()) start(ranges_[index]);
    std::future<std::string> bytes = std::move(ranges_[index].bytes);
    --ahead_;
    const size_t allowed = std::min(growth * taken_++, most_ahead);
    for (size_t i = index + 1; i < std::min(index + 1 + allowed, size()) && ahead_ < most_ahead; ++i) {
      if (!ranges_[i].is_started) start(ranges_[i]);
    }
    lock.unlock();
    try {
      return wait_for(bytes, cancellation);
    } catch (...) {
      if (cancellation.is_cancelled()) ended_.cancel();
      throw;
    }
  }

 private:
  void start(Range& range) {
    range.bytes = std::async(std::launch::async,
                             [&range] { return range.file->get().read_range(range.begin, range.end - range.begin); });
    range.is_started = true;
    ++ahead_;
  }

  Cancellation ended_;
  std::mutex mutex_;
  std::vector<Range> ranges_;
  size_t ahead_ = 0;
  size_t taken_ = 0;
};

// What a piece is sure to read.
struct Planned {
  std::shared_ptr<ReadAhead> ranges;
  size_t first = 0;
  size_t end = 0;
};

class FileSource final : public formats::ByteSource {
 public:
  FileSource(std::shared_ptr<ListedFile> file, uint64_t offset, Planned planned, const Cancellation& cancellation)
      : file_(std::move(file)), offset_(offset), planned_(std::move(planned)), cancellation_(cancellation) {}

  size_t read(char* into, size_t most) override {
    cancellation_.throw_if_cancelled();  // A long stretch may give no rows.
    if (unread_.empty()) take_planned();
    const size_t size = unread_.empty() ? read_unplanned(into, most) : unread_.copy(into, most);
    unread_.remove_prefix(std::min(size, unread_.size()));
    offset_ += size;
    return size;
  }

 private:
  void take_planned() {
    if (planned_.first == planned_.end) return;
    const ReadAhead::Range& range = planned_.ranges->at(planned_.first);
    if (offset_ < range.begin || offset_ >= range.end) return;
    fetched_ = planned_.ranges->take(planned_.first++, cancellation_);
    unread_ = std::string_view(fetched_).substr(offset_ - range.begin);
    fetched_size_ = range.file->get().size();
  }

  size_t read_unplanned(char* into, size_t most) {
    if (offset_ >= fetched_size_) return 0;
    if (planned_.first < planned_.end && offset_ < planned_.ranges->at(planned_.first).begin)
      most = std::min(most, planned_.ranges->at(planned_.first).begin - offset_);
    formats::InputFile& file = file_->get();
    const size_t size = std::min(most, file.size() - std::min(offset_, file.size()));
    file.read(into, size, offset_);
    return size;
  }

  std::shared_ptr<ListedFile> file_;
  uint64_t offset_;
  Planned planned_;
  const Cancellation& cancellation_;
  std::string fetched_;
  std::string_view unread_;
  uint64_t fetched_size_ = UINT64_MAX;  // of the file, once a range has shown it
};

}  // namespace

void connect_pieces(std::span<formats::Piece> pieces, std::span<const uint64_t> sizes, const plan::Settings& settings,
                    const Cancellation& cancellation) {
  const auto ranges = std::make_shared<ReadAhead>();
  std::shared_ptr<ListedFile> fetched_file;
  for (size_t i = 0; i < pieces.size(); ++i) {
    formats::Piece& piece = pieces[i];
    Planned planned{ranges, ranges->size()};
    if (is_remote(piece.path)) {
      if (i == 0 || piece.path != pieces[i - 1].path) {
        fetched_file =
            std::make_shared<ListedFile>(file_system(piece.path, settings, ranges->ended()), piece.path, sizes[i]);
      }
      // A reader starts a separator early, and reads a block past the start of its last record.
      constexpr uint64_t separator_room = 16;
      ranges->add(fetched_file, piece.begin - std::min(piece.begin, separator_room),
                  std::min(std::min(piece.end, sizes[i]) + piece.block_size, sizes[i]));
    }
    planned.end = ranges->size();
    piece.open = [files = file_system(piece.path, settings, cancellation), path = piece.path, size = sizes[i], planned,
                  &cancellation](uint64_t offset) {
      return std::make_unique<FileSource>(std::make_shared<ListedFile>(files, path, size), offset, planned,
                                          cancellation);
    };
  }
}

std::unique_ptr<formats::ByteSource> read_file(const FileInfo& file, uint64_t offset, uint64_t end,
                                               const plan::Settings& settings, const Cancellation& cancellation) {
  formats::Piece piece{.path = file.path, .begin = offset, .end = end};
  connect_pieces({&piece, 1}, {&file.size, 1}, settings, cancellation);
  return piece.open(offset);
}

}  // namespace firesteel::engine
