#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include <mutex>
#include <utility>

#include "bindings/bindings.h"
#include "bindings/gil.h"
#include "connect/service.h"
#include "engine/session.h"

namespace nb = nanobind;

namespace firesteel::bindings {
namespace {

using connect::Poll;
using Conf = std::map<std::string, std::string>;
using Buffer = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// Gives `function` the Poll by which Ctrl-C ends its wait.
template <class Function>
auto without_gil(Function function) {
  WithoutGil released;
  return function([&] { released.check_signals(); });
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
using Responses = ProcessBound<connect::Operation>;

// A copy of sys.path, for the engine's threads to read without the GIL.
class SearchPath {
 public:
  SearchPath() { refresh(); }

  void refresh() {
    std::vector<std::string> folders;
    for (const nb::handle entry : nb::handle(PySys_GetObject("path"))) {
      if (!nb::isinstance<nb::str>(entry)) continue;  // The import system passes over these too.
      const auto encoded = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(entry.ptr()));
      if (!encoded.is_valid()) throw nb::python_error();
      folders.emplace_back(view_of(encoded));
    }
    const std::scoped_lock lock(mutex_);
    folders_ = std::move(folders);
  }

  std::vector<std::string> folders() const {
    const std::scoped_lock lock(mutex_);
    return folders_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> folders_;
};

plan::Settings settings_of(const Conf& conf) {
  plan::Settings settings;
  for (const auto& [key, value] : conf) settings.set(key, value);
  return settings;
}

// Made apart from its Service, so that the first worker can start while the driver still imports PySpark.
struct Workers {
  explicit Workers(const std::string& python)
      : pool(std::make_unique<Pool>(
            std::make_shared<workers::WorkerPool>(python, [path = search_path] { return path->folders(); }))) {}

  using Pool = std::shared_ptr<workers::WorkerPool>;
  std::shared_ptr<SearchPath> search_path = std::make_shared<SearchPath>();
  ProcessBound<Pool> pool;
};

class Service {
 public:
  Service(const Workers& workers, const Conf& conf)
      : search_path_(workers.search_path),
        service_(std::make_unique<connect::Service>(engine::open_session(*workers.pool), settings_of(conf))) {}

  Responses execute_plan(const nb::bytes& request) {
    search_path_->refresh();
    return Responses(service_->execute_plan(std::string(view_of(request))));
  }

  nb::bytes analyze_plan(const nb::bytes& request) {
    search_path_->refresh();
    return to_bytes(without_gil([&](const Poll& poll) { return service_->analyze_plan(view_of(request), poll); }));
  }

  nb::bytes config(const nb::bytes& request) { return to_bytes(service_->config(view_of(request))); }
  nb::bytes interrupt(const nb::bytes& request) { return to_bytes(service_->interrupt(view_of(request))); }

  void release_session() {
    if (service_.is_here()) without_gil([&](const Poll&) { service_->release_session(); });
  }

  // Analysis may run a query, as a pivot without values does.
  Frame analyze_frame(const nb::bytes& relation, const Buffer& local_data, bool from_list) {
    search_path_->refresh();
    const std::string_view stream(static_cast<const char*>(local_data.data()), local_data.nbytes());
    return Frame(without_gil(
        [&](const Poll& poll) { return service_->analyze_frame(view_of(relation), {stream, from_list}, poll); }));
  }

  nb::list report(const nb::bytes& relation) {
    search_path_->refresh();
    nb::list udfs;
    for (const auto& udf : without_gil([&](const Poll& poll) { return service_->report(view_of(relation), poll); })) {
      udfs.append(nb::make_tuple(udf.name, udf.native, udf.reason, udf.fallback_rows));
    }
    return udfs;
  }

 private:
  std::shared_ptr<SearchPath> search_path_;
  ProcessBound<connect::Service> service_;
};

nb::bytes next_response(const Responses& responses) {
  const std::optional<std::string> response = without_gil([&](const Poll& poll) { return responses->next(poll); });
  if (!response) throw nb::stop_iteration();
  return to_bytes(*response);
}

void close_responses(const Responses& responses) {
  if (responses.is_here()) without_gil([&](const Poll&) { responses->stop(); });
}

int64_t default_parallelism(const Conf& conf) { return settings_of(conf).default_parallelism(); }

}  // namespace

void bind_service(nb::module_& module) {
  nb::class_<Frame>(module, "Frame")
      .def_prop_ro("id", [](const Frame& frame) { return frame->id(); })
      .def("column_names", [](const Frame& frame) { return frame->column_names(); });

  nb::class_<Responses>(module, "Responses")
      .def("__iter__", [](nb::handle self) { return self; })
      .def("__next__", next_response)
      .def("close", close_responses);

  nb::class_<Workers>(module, "Workers").def(nb::init<const std::string&>());

  nb::class_<Service>(module, "Service")
      .def(nb::init<const Workers&, const Conf&>())
      .def("execute_plan", &Service::execute_plan)
      .def("analyze_plan", &Service::analyze_plan)
      .def("config", &Service::config)
      .def("interrupt", &Service::interrupt)
      .def("release_session", &Service::release_session)
      .def("analyze_frame", &Service::analyze_frame)
      .def("report", &Service::report);

  module.def("default_parallelism", default_parallelism);
}

}  // namespace firesteel::bindings
