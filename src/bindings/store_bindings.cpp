// The engine's requests to object stores, which firesteel.stores passes on to pyarrow.

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>

#include "bindings/bindings.h"
#include "bindings/gil.h"
#include "engine/files/object_store.h"

namespace nb = nanobind;

namespace firesteel::bindings {
namespace {

using engine::FileInfo;

// Lets threads of ours into Python, until the interpreter begins to exit.
class Gate {
 public:
  // Never destroyed, as a request that was left behind may outlast the statics.
  static Gate& instance() {
    static auto* const gate = new Gate;
    return *gate;
  }

  class Pass {
   public:
    Pass() {
      Gate& gate = instance();
      const std::scoped_lock lock(gate.mutex_);
      if (gate.is_closed_ || Py_IsInitialized() == 0) throw unsupported("using an object store while Python exits");
      ++gate.inside_;
    }
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass() {
      Gate& gate = instance();
      const std::scoped_lock lock(gate.mutex_);
      if (--gate.inside_ == 0) gate.emptied_.notify_all();
    }
  };

  void close() {
    const WithoutGil released;
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    // pyarrow would wait for these requests too. A store that does not answer must not outlast a second Ctrl-C.
    if (inside_ > 0) std::ignore = std::signal(SIGINT, SIG_DFL);
    emptied_.wait(lock, [&] { return inside_ == 0; });
  }

  // A query's threads must not wait for the GIL, whose holder may be waiting for them. So the next request does this.
  void drop_later(PyObject* object) {
    const std::scoped_lock lock(mutex_);
    dropped_.push_back(object);
  }

  void drop_now() {
    std::unique_lock lock(mutex_);
    const std::vector<PyObject*> dropped = std::exchange(dropped_, {});
    lock.unlock();
    for (PyObject* object : dropped) Py_DECREF(object);
  }

 private:
  std::mutex mutex_;
  std::condition_variable emptied_;
  size_t inside_ = 0;
  bool is_closed_ = false;
  std::vector<PyObject*> dropped_;
};

using Kept = std::shared_ptr<PyObject>;

Kept keep(nb::object object) {
  return {object.release().ptr(), [](PyObject* kept) { Gate::instance().drop_later(kept); }};
}

nb::bytes to_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

// Gives `request` the module, and makes the engine's errors of what it raises.
template <class Request>
auto in_python(const std::string& url, const engine::StoreSettings& settings, const Request& request) {
  const Gate::Pass pass;
  const nb::gil_scoped_acquire gil;
  Gate::instance().drop_now();
  const nb::module_ stores = nb::module_::import_("firesteel.stores");
  try {
    return request(stores);
  } catch (const nb::python_error& failure) {
    const auto reason = nb::cast<std::string>(stores.attr("describe")(failure.value(), settings));
    if (failure.matches(stores.attr("Refused"))) throw unsupported(reason);
    throw formats::FileError(url, reason, failure.matches(PyExc_FileNotFoundError));
  }
}

FileInfo info_of(nb::handle entry) {
  return {nb::cast<std::string>(entry[0]), nb::cast<bool>(entry[1]), nb::cast<uint64_t>(entry[2]),
          nb::cast<int64_t>(entry[3])};
}

// An object of firesteel.stores that is open for reading or for writing.
class OpenObject final : public engine::StoreClient::Object, public formats::ByteSink {
 public:
  OpenObject(std::string url, std::shared_ptr<const engine::StoreSettings> settings, nb::object object)
      : url_(std::move(url)), settings_(std::move(settings)), object_(keep(std::move(object))) {}

  std::string read(uint64_t offset, size_t count) override {
    return in_python(url_, *settings_, [&](nb::handle) {
      const auto bytes = nb::cast<nb::bytes>(method("read_at")(count, offset));
      return std::string(bytes.c_str(), bytes.size());
    });
  }

  void write(std::string_view bytes) override {
    in_python(url_, *settings_, [&](nb::handle) { method("write")(to_bytes(bytes)); });
  }

  void finish() override {
    in_python(url_, *settings_, [&](nb::handle) { method("close")(); });
  }

 private:
  nb::object method(const char* name) const { return nb::getattr(object_.get(), name); }

  std::string url_;
  std::shared_ptr<const engine::StoreSettings> settings_;
  Kept object_;
};

class PythonClient final : public engine::StoreClient {
  // Gives `request` the Location of the URL.
  template <class Request>
  auto at(const std::string& url, const Request& request) const {
    return in_python(url, *settings_,
                     [&](nb::handle stores) { return request(stores.attr("locate")(url, *settings_)); });
  }

 public:
  explicit PythonClient(engine::StoreSettings settings)
      : settings_(std::make_shared<const engine::StoreSettings>(std::move(settings))) {}

  std::optional<FileInfo> info(const std::string& url) override {
    return at(url, [](nb::handle location) {
      const nb::object entry = location.attr("info")();
      return entry.is_none() ? std::nullopt : std::optional(info_of(entry));
    });
  }

  std::vector<FileInfo> list(const std::string& url, bool recursive) override {
    return at(url, [&](nb::handle location) {
      std::vector<FileInfo> found;
      for (const nb::handle entry : location.attr("entries")(recursive)) found.push_back(info_of(entry));
      return found;
    });
  }

  std::shared_ptr<Object> open(const std::string& url) override {
    return at(url, [&](nb::handle location) {
      const nb::object opened = location.attr("open")();
      auto object = std::make_shared<OpenObject>(url, settings_, opened[0]);
      object->size = nb::cast<uint64_t>(opened[1]);
      object->version = nb::cast<std::string>(opened[2]);
      return object;
    });
  }

  std::shared_ptr<formats::ByteSink> create(const std::string& url) override {
    return at(url, [&](nb::handle location) {
      return std::make_shared<OpenObject>(url, settings_, location.attr("create")());
    });
  }

  void put(const std::string& url, const std::string& bytes) override {
    at(url, [&](nb::handle location) { location.attr("put")(to_bytes(bytes)); });
  }

  void make_folder(const std::string& url) override {
    at(url, [](nb::handle location) { location.attr("make_folder")(); });
  }

  void move(const FileInfo& file, const std::string& url) override {
    at(file.path, [&](nb::handle location) { location.attr("move")(url, file.size); });
  }

  void remove(const FileInfo& what) override {
    at(what.path, [&](nb::handle location) { location.attr("remove")(what.is_folder); });
  }

 private:
  std::shared_ptr<const engine::StoreSettings> settings_;
};

}  // namespace

void bind_stores(nb::module_& module) {
  engine::use_store_clients([](engine::StoreSettings settings) -> std::shared_ptr<engine::StoreClient> {
    return std::make_shared<PythonClient>(std::move(settings));
  });
  module.def("end_store_requests", [] {
    Gate::instance().close();
    Gate::instance().drop_now();
  });
}

}  // namespace firesteel::bindings
