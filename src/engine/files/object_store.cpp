#include "engine/files/object_store.h"

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"

namespace firesteel::engine {
namespace {

using Client = std::shared_ptr<StoreClient>;

ConnectToStores connect_to_stores = nullptr;

// A request cannot be interrupted, so it has a thread of its own, and a query that is cancelled leaves it behind. It
// must own all that it uses.
template <class Request>
auto answer_to(const Cancellation& cancellation, Request request) {
  cancellation.throw_if_cancelled();
  std::packaged_task<decltype(request())()> task(std::move(request));
  auto answer = task.get_future();
  std::thread(std::move(task)).detach();
  return wait_for(answer, cancellation);
}

class StoredInput final : public formats::InputFile {
 public:
  StoredInput(std::string url, std::shared_ptr<StoreClient::Object> object, const Cancellation& cancellation)
      : url_(std::move(url)), object_(std::move(object)), cancellation_(cancellation) {}

  uint64_t size() const override { return object_->size; }
  std::string version() const override { return object_->version; }

  void read(char* into, size_t size, uint64_t offset) override {
    if (size == 0) return;
    const std::string bytes = answer_to(cancellation_, [=, object = object_] { return object->read(offset, size); });
    if (bytes.size() != size) throw formats::FileError(url_, "It was cut short while it was being read", false);
    bytes.copy(into, size);
  }

 private:
  std::string url_;
  std::shared_ptr<StoreClient::Object> object_;
  const Cancellation& cancellation_;
};

// A small file takes one request.
class StoredOutput final : public formats::ByteSink {
 public:
  StoredOutput(std::string url, Client client, const Cancellation& cancellation)
      : url_(std::move(url)), client_(std::move(client)), cancellation_(cancellation) {}
  StoredOutput(const StoredOutput&) = delete;
  StoredOutput& operator=(const StoredOutput&) = delete;

  // The client cannot abort an upload. Ending it now lets the owner of the file remove it.
  ~StoredOutput() override {
    try {
      if (upload_) end_upload();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the write has failed already.
    }
  }

  void write(std::string_view bytes) override {
    constexpr size_t part_size = size_t{8} << 20;
    unsent_.append(bytes);
    if (unsent_.size() >= part_size) send();
  }

  void finish() override {
    if (!upload_) {
      answer_to(cancellation_, [client = client_, url = url_, bytes = std::move(unsent_)] { client->put(url, bytes); });
      return;
    }
    send();
    end_upload();
  }

 private:
  void send() {
    if (!upload_) upload_ = answer_to(cancellation_, [client = client_, url = url_] { return client->create(url); });
    answer_to(cancellation_, [upload = upload_, bytes = std::exchange(unsent_, {})] { upload->write(bytes); });
  }

  void end_upload() {
    answer_to(cancellation_, [upload = std::exchange(upload_, nullptr)] { upload->finish(); });
  }

  std::string url_;
  Client client_;
  const Cancellation& cancellation_;
  std::string unsent_;
  std::shared_ptr<formats::ByteSink> upload_;
};

class ObjectStores final : public FileSystem {
 public:
  ObjectStores(Client client, const Cancellation& cancellation)
      : client_(std::move(client)), cancellation_(cancellation) {}

  // As many connections as the client keeps.
  size_t concurrency() const override { return 25; }

  std::optional<FileInfo> info(const std::string& path) override { return ask(&StoreClient::info, path); }
  std::vector<FileInfo> list(const std::string& folder) override { return ask(&StoreClient::list, folder, false); }

  std::vector<FileInfo> list_tree(const std::string& folder, const NameTest& passes_over) override {
    std::vector<FileInfo> found = ask(&StoreClient::list, folder, true);
    std::erase_if(found, [&](const FileInfo& entry) {
      return entry.is_folder || has_part(relative_to(folder, entry.path).value(), passes_over);
    });
    return found;
  }

  std::shared_ptr<formats::InputFile> open(const std::string& path) override {
    return std::make_shared<StoredInput>(path, ask(&StoreClient::open, path), cancellation_);
  }

  std::unique_ptr<formats::ByteSink> create(const std::string& path) override {
    return std::make_unique<StoredOutput>(path, client_, cancellation_);
  }

  void put(const std::string& path, std::string_view bytes) override {
    ask(&StoreClient::put, path, std::string(bytes));
  }
  void make_folder(const std::string& path) override { ask(&StoreClient::make_folder, path); }

  void move(const FileInfo& from, const std::string& to) override {
    if (!from.is_folder) return ask(&StoreClient::move, from, to);
    const std::vector<FileInfo> files = list_tree(from.path, [](std::string_view) { return false; });
    make_folder(to);
    in_parallel(files.size(), concurrency(),
                [&](size_t i) { move(files[i], child_of(to, relative_to(from.path, files[i].path).value())); });
    remove(from);
  }

  void remove(const FileInfo& what) override { ask(&StoreClient::remove, what); }

 private:
  template <class Result, class... Parameters, class... Arguments>
  Result ask(Result (StoreClient::*request)(Parameters...), const Arguments&... arguments) {
    return answer_to(cancellation_, [=, client = client_] { return (*client.*request)(arguments...); });
  }

  Client client_;
  const Cancellation& cancellation_;
};

// A running session takes Hadoop's keys without the prefix too, and these win.
StoreSettings store_settings(const plan::Settings& settings) {
  constexpr std::string_view prefix = "spark.hadoop.";
  StoreSettings found;
  for (const auto& [key, value] : settings.explicit_values()) {
    const std::string name = key.starts_with(prefix) ? key.substr(prefix.size()) : key;
    if (!name.starts_with("fs.") && !name.starts_with("google.cloud.")) continue;
    if (name == key || !found.contains(name)) found[name] = value;
  }
  return found;
}

}  // namespace

void use_store_clients(ConnectToStores connect) { connect_to_stores = connect; }

std::shared_ptr<FileSystem> object_stores(const plan::Settings& settings, const Cancellation& cancellation) {
  if (connect_to_stores == nullptr) throw unsupported("object stores without Python");
  return std::make_shared<ObjectStores>(connect_to_stores(store_settings(settings)), cancellation);
}

}  // namespace firesteel::engine
