#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "bindings/bindings.h"
#include "bindings/objects.h"
#include "common/overloaded.h"
#include "engine/result_limit.h"
#include "engine/session.h"
#include "workers/worker.h"

namespace nb = nanobind;

namespace firesteel::bindings {
namespace {

using connect::Poll;
using Buffer = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// Gives `function` the Poll by which Ctrl-C ends its wait.
template <class Function>
auto without_gil(Function function) {
  WithoutGil released;
  return function([&] { released.check_signals(); });
}

using Responses = ProcessBound<connect::Operation>;

class Service {
 public:
  Service(Workers& workers, const Conf& conf)
      : search_path_(workers.search_path),
        service_(std::make_unique<connect::Service>(engine::open_session(*workers.pool, workers.sessions),
                                                    settings_of(conf))) {}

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

  void add_blob(const std::string& hash, const nb::bytes& bytes) {
    service_->add_blob(hash, std::string(view_of(bytes)));
  }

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

  Frame adopt_frame(const Plan& plan) { return Frame(service_->adopt_frame(plan.root)); }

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

workers::Reserve& reserve_of(const Workers& workers) { return *(*workers.pool)->reserve(); }

nb::list take_updates(const Workers& workers) {
  const Overloaded to_python{[](const std::string& pickled) -> nb::object { return to_bytes(pickled); },
                             [](auto number) { return nb::cast(number); }};
  nb::list updates;
  for (const auto& update : reserve_of(workers).ledger().take_committed())
    updates.append(nb::make_tuple(update.accumulator, std::visit(to_python, update.term)));
  return updates;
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

  const nb::class_<Plan> plan(module, "Plan");

  nb::class_<Workers>(module, "Workers")
      .def(nb::init<const std::string&>())
      .def("set_variables", [](const Workers& self, const Conf& values) { reserve_of(self).set_variables(values); })
      .def("search_first", [](const Workers& self, const std::string& folder) { self.search_path->put_first(folder); })
      .def("share_engine_of", [](Workers& self, const Workers& other) { self.sessions = other.sessions; })
      .def("end_idle", [](const Workers& self) { reserve_of(self).end_idle(); })
      .def("is_unused", [](const Workers& self) { return reserve_of(self).is_unused(); })
      .def("close", [](const Workers& self) { reserve_of(self).close(); })
      .def("take_updates", take_updates);

  nb::class_<Service>(module, "Service")
      .def(nb::init<Workers&, const Conf&>())
      .def("execute_plan", &Service::execute_plan)
      .def("analyze_plan", &Service::analyze_plan)
      .def("config", &Service::config)
      .def("interrupt", &Service::interrupt)
      .def("add_blob", &Service::add_blob)
      .def("release_session", &Service::release_session)
      .def("analyze_frame", &Service::analyze_frame)
      .def("adopt_frame", &Service::adopt_frame)
      .def("report", &Service::report);

  nb::class_<engine::ResultLimit>(module, "ResultLimit")
      .def("__init__", [](engine::ResultLimit* self, const Conf& conf) { std::construct_at(self, settings_of(conf)); })
      .def("add", &engine::ResultLimit::add);

  module.def("default_parallelism", default_parallelism);
}

}  // namespace firesteel::bindings
