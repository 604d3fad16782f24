#pragma once

// What the bindings of DataFrames and of RDDs share.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <unistd.h>

#include <mutex>

#include "bindings/gil.h"
#include "connect/service.h"
#include "engine/session.h"
#include "workers/worker_pool.h"

namespace firesteel::bindings {

using Conf = std::map<std::string, std::string>;

inline std::string_view view_of(const nanobind::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nanobind::bytes to_bytes(const std::string& text) { return nanobind::bytes(text.data(), text.size()); }

inline plan::Settings settings_of(const Conf& conf) {
  plan::Settings settings;
  for (const auto& [key, value] : conf) settings.set(key, value);
  return settings;
}

// Owns something that has threads or workers. A forked child has neither, so it must not use or destroy its copy.
template <class T>
class ProcessBound {
 public:
  explicit ProcessBound(std::unique_ptr<T> owned) : owned_(std::move(owned)) {}
  ProcessBound(ProcessBound&&) = default;
  ~ProcessBound() {
    if (!is_here()) std::ignore = owned_.release();
  }

  bool is_here() const { return getpid() == process_; }
  T& operator*() const { return *operator->(); }
  T* operator->() const {
    if (!is_here()) throw unsupported("using a Spark session in a forked process");
    return owned_.get();
  }

 private:
  std::unique_ptr<T> owned_;
  pid_t process_ = getpid();
};

using Frame = ProcessBound<connect::Frame>;

struct Plan {
  plan::PlanPtr root;
};

// A copy of sys.path, for the engine's threads to read without the GIL.
class SearchPath {
 public:
  SearchPath() { refresh(); }

  void refresh() {
    std::vector<std::string> folders;
    for (const nanobind::handle entry : nanobind::handle(PySys_GetObject("path"))) {
      if (!nanobind::isinstance<nanobind::str>(entry)) continue;  // The import system passes over these too.
      const auto encoded = nanobind::steal<nanobind::bytes>(PyUnicode_EncodeFSDefault(entry.ptr()));
      if (!encoded.is_valid()) throw nanobind::python_error();
      folders.emplace_back(view_of(encoded));
    }
    const std::scoped_lock lock(mutex_);
    folders_ = std::move(folders);
  }

  std::vector<std::string> folders() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> all = own_;
    all.insert(all.end(), folders_.begin(), folders_.end());
    return all;
  }

  // For these workers alone.
  void put_first(std::string folder) {
    const std::scoped_lock lock(mutex_);
    own_.insert(own_.begin(), std::move(folder));
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> own_;
  std::vector<std::string> folders_;
};

// Made apart from its Service, so that the first worker can start while the driver still imports PySpark.
struct Workers {
  explicit Workers(const std::string& python)
      : pool(std::make_unique<Pool>(
            std::make_shared<workers::WorkerPool>(python, [path = search_path] { return path->folders(); }))) {}

  using Pool = std::shared_ptr<workers::WorkerPool>;
  std::shared_ptr<SearchPath> search_path = std::make_shared<SearchPath>();
  ProcessBound<Pool> pool;
  std::weak_ptr<engine::SharedState> sessions;  // of the context that has these workers
};

}  // namespace firesteel::bindings
