#include "engine/duck/file_bridge.h"

#include <duckdb/catalog/catalog.hpp>
#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/main/capi_v2/capi_v2_internal.hpp>
#include <duckdb_cpp.hpp>

namespace firesteel::engine {
namespace {

using duckdb::FileHandle;
using duckdb::idx_t;

template <class Work>
auto guarded(const Callback& callback, const Work& work) {
  try {
    return work();
  } catch (...) {
    throw duckdb::IOException(callback.failures.keep(std::current_exception()));
  }
}

struct BridgedFile final : FileHandle {
  BridgedFile(duckdb::FileSystem& bridge, const std::string& name, duckdb::FileOpenFlags how, const Callback& target)
      : FileHandle(bridge, name, std::move(how)), callback(target) {
    if (const auto* source = std::get_if<FileSource>(&callback.target))
      input = guarded(callback, [&] { return source->open(name); });
  }

  void Close() override {}

  const Callback& callback;
  std::shared_ptr<formats::InputFile> input;  // unless it is being written
  uint64_t written = 0;
};

BridgedFile& ours(FileHandle& handle) { return static_cast<BridgedFile&>(handle); }

// NOLINTBEGIN(readability-identifier-naming): the names are DuckDB's.
class Bridge final : public duckdb::FileSystem {
 public:
  explicit Bridge(const CallbackRegistry& callbacks) : callbacks_(callbacks) {}

  std::string GetName() const override { return "Firesteel"; }
  bool CanHandleFile(const std::string& path) override {
    return !path.starts_with('/') && path.find("://") != std::string::npos;
  }
  bool CanSeek() override { return true; }
  bool OnDiskFile(FileHandle& /*handle*/) override { return false; }
  bool FileExists(const std::string& /*path*/, duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    return false;
  }

  void Read(FileHandle& handle, void* into, int64_t size, idx_t offset) override {
    BridgedFile& file = ours(handle);
    guarded(file.callback, [&] { file.input->read(static_cast<char*>(into), size, offset); });
  }

  int64_t Write(FileHandle& handle, void* bytes, int64_t size) override {
    BridgedFile& file = ours(handle);
    guarded(file.callback, [&] {
      std::get<FileSink>(file.callback.target)
          .bytes.write({static_cast<const char*>(bytes), static_cast<size_t>(size)});
    });
    file.written += size;
    return size;
  }

  int64_t GetFileSize(FileHandle& handle) override {
    const BridgedFile& file = ours(handle);
    return static_cast<int64_t>(file.input ? file.input->size() : file.written);
  }
  // DuckDB's caches go by this where there is one, and not by the time.
  std::string GetVersionTag(FileHandle& handle) override { return ours(handle).input->version(); }
  duckdb::timestamp_t GetLastModifiedTime(FileHandle& /*handle*/) override { return duckdb::timestamp_t(0); }

  // Their product is the widest gap between two wanted columns that is fetched to save a request. Requests overlap, so
  // it is far less than one of them could fetch while it waits.
  bool TryGetNetworkThroughput(FileHandle& /*handle*/, duckdb::NetworkThroughputEstimate& estimate) override {
    estimate = {.latency_seconds = 0.02, .bandwidth_bytes_per_s = 3e6};
    return true;
  }

 protected:
  bool SupportsOpenFileExtended() const override { return true; }

  duckdb::unique_ptr<FileHandle> OpenFileExtended(const duckdb::OpenFileInfo& file, duckdb::FileOpenFlags flags,
                                                  duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
    idx_t id = 0;
    if (file.path.starts_with(file_sink_prefix)) {
      id = std::stoull(file.path.substr(file_sink_prefix.size()));
    } else if (!file.extended_info || !file.extended_info->TryGetOption(std::string(file_source_option), id)) {
      throw duckdb::IOException("No source was given for " + file.path);
    }
    return duckdb::make_uniq<BridgedFile>(*this, file.path, flags, callbacks_.at(static_cast<int64_t>(id)));
  }

 private:
  const CallbackRegistry& callbacks_;
};

template <class Object>
struct Internal {
  using handle = Object*;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void register_file_bridge(duck::Connection& connection, const CallbackRegistry& callbacks) {
  connection.GetFileSystem().handle<Internal<duckdb::capiv2::CV2FileSystem>>()->fs.RegisterSubSystem(
      duckdb::make_uniq<Bridge>(callbacks));
}

void let_sinks_use_all_threads(duck::Connection& connection) {
  duckdb::DatabaseInstance& database =
      connection.GetFactory().handle<Internal<duckdb::capiv2::CV2Factory>>()->GetDatabase();
  const auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);
  auto& schema =
      duckdb::Catalog::GetSystemCatalog(database).GetSchema(transaction, duckdb::Identifier::DefaultSchema());
  const duckdb::Identifier name{std::string(CallbackRegistry::copy_function)};
  auto& entry = schema.GetEntry(transaction, duckdb::CatalogType::COPY_FUNCTION_ENTRY, name)
                    ->Cast<duckdb::CopyFunctionCatalogEntry>();
  entry.function.execution_mode = [](bool keeps_order, bool has_batches) {
    using enum duckdb::CopyFunctionExecutionMode;
    return !keeps_order ? PARALLEL_COPY_TO_FILE : has_batches ? BATCH_COPY_TO_FILE : REGULAR_COPY_TO_FILE;
  };
}

}  // namespace firesteel::engine
