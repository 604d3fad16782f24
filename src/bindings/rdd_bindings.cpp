#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>

#include "bindings/bindings.h"
#include "bindings/objects.h"
#include "common/data_type_json.h"
#include "engine/rdd/files.h"
#include "engine/rdd/frames.h"
#include "engine/rdd/operators.h"
#include "engine/temp_folder.h"

namespace nb = nanobind;

namespace firesteel::bindings {
namespace {

namespace rdd = engine::rdd;

// Python's reference. The engine's own must not need the GIL to let go of it.
class Rdd {
 public:
  explicit Rdd(rdd::RddPtr node) : node_(std::make_unique<rdd::RddPtr>(std::move(node))) {}
  const rdd::RddPtr& node() const { return *node_; }

 private:
  ProcessBound<rdd::RddPtr> node_;
};

rdd::Parents nodes_of(const nb::list& rdds) {
  rdd::Parents nodes;
  for (const nb::handle each : rdds) nodes.push_back(nb::cast<const Rdd&>(each).node());
  return nodes;
}

struct Context {
  Context(const Workers& workers, size_t threads, int64_t memory, const std::string& folder)
      : search_path(workers.search_path),
        shared(std::make_unique<Shared>(std::make_shared<rdd::Context>(
            (*workers.pool)->reserve(), std::make_shared<rdd::Space>(memory, folder), threads))) {}

  using Shared = std::shared_ptr<rdd::Context>;
  std::shared_ptr<SearchPath> search_path;
  ProcessBound<Shared> shared;
};

Rdd parallelize(const Context& context, const nb::iterable& blocks, size_t partitions, double rows) {
  const auto next = [block = blocks.begin(), end = blocks.end()]() mutable -> std::optional<rdd::Blocks> {
    if (block == end) return std::nullopt;
    rdd::Blocks one = {std::string(view_of(nb::cast<nb::bytes>(*block)))};
    ++block;
    return one;
  };
  return Rdd(rdd::parallelized(**context.shared, next, {partitions, rows}));
}

class Job {
 public:
  Job(const Context& context, const nb::bytes& properties)
      : context_(*context.shared),
        job_(std::make_unique<rdd::Job>(context_, std::string(view_of(properties)), cancellation_)) {
    context.search_path->refresh();
  }

  size_t count_partitions(const Rdd& of) {
    return run([&] { return of.node()->shape(*job_).partitions; });
  }

  nb::list collect(const Rdd& of, const std::vector<size_t>& partitions, const Conf& conf) {
    engine::ResultLimit limit(settings_of(conf));
    nb::list blocks;
    for (std::string& block : run([&] { return rdd::collect(*job_, *of.node(), partitions, limit); }))
      blocks.append(to_bytes(std::exchange(block, {})));
    return blocks;
  }

  void save(const Rdd& of, const std::string& path, const std::string& compression, const Conf& conf) {
    run([&] { rdd::save(*job_, *of.node(), path, compression, settings_of(conf)); });
  }

  Plan scan(const Rdd& of, const std::string& schema) {
    count_partitions(of);
    return {rdd::scan_of(context_, of.node(), data_type_from_json(schema))};
  }

  void cancel() { cancellation_.cancel(); }

  // Waits for the queries that it has started.
  void close() {
    const WithoutGil released;
    job_.reset();
  }

 private:
  // On another thread, so that this one can see Ctrl-C.
  template <class Work>
  std::invoke_result_t<Work> run(Work work) {
    WithoutGil released;
    auto result = std::async(std::launch::async, work);
    try {
      while (result.wait_for(rdd::poll_interval) != std::future_status::ready) released.check_signals();
    } catch (...) {
      cancel();
      throw;
    }
    return result.get();
  }

  Cancellation cancellation_;
  std::shared_ptr<rdd::Context> context_;
  std::unique_ptr<rdd::Job> job_;
};

void bind_sources(nb::class_<Rdd>& type) {
  type.def_static("of_blocks", parallelize)
      .def_static("of_frame", [](const Frame& frame) { return Rdd(rdd::rows_of(frame->copy())); })
      .def_static("of_lines",
                  [](const std::string& paths, const Conf& conf, size_t partitions) {
                    return Rdd(rdd::lines_of({paths, settings_of(conf)}, partitions));
                  })
      .def_static("of_whole_texts",
                  [](const std::string& paths, const Conf& conf, size_t partitions) {
                    return Rdd(rdd::whole_texts_of({paths, settings_of(conf)}, partitions));
                  })
      .def_static("of_whole_files",
                  [](const std::string& paths, const Conf& conf, size_t partitions) {
                    return Rdd(rdd::whole_files_of({paths, settings_of(conf)}, partitions));
                  })
      .def_static("of_bytes", [](const std::string& paths, const Conf& conf) {
        return Rdd(rdd::bytes_of({paths, settings_of(conf)}));
      });
}

void bind_operators(nb::class_<Rdd>& type) {
  type.def_static("union", [](const nb::list& rdds) { return Rdd(rdd::united(nodes_of(rdds))); })
      .def_static("union_by_partition",
                  [](const nb::list& rdds) { return Rdd(rdd::united_by_partition(nodes_of(rdds))); })
      .def("map", [](const Rdd& self,
                     const nb::bytes& command) { return Rdd(rdd::mapped(self.node(), std::string(view_of(command)))); })
      .def("coalesce", [](const Rdd& self, size_t count) { return Rdd(rdd::coalesced(self.node(), count)); })
      .def("shuffle_by_key",
           [](const Rdd& self, size_t count) { return Rdd(rdd::shuffled_by_key(self.node(), count)); })
      .def("shuffle_evenly",
           [](const Rdd& self, size_t count) { return Rdd(rdd::shuffled_evenly(self.node(), count)); })
      .def("zip", [](const Rdd& self, const Rdd& other) { return Rdd(rdd::zipped(self.node(), other.node())); })
      .def("cartesian",
           [](const Rdd& self, const Rdd& other) { return Rdd(rdd::cartesian(self.node(), other.node())); });
}

std::optional<size_t> known_partitions(const Rdd& of) {
  const std::optional<rdd::Shape> shape = of.node()->known_shape();
  return shape ? std::optional(shape->partitions) : std::nullopt;
}

}  // namespace

void bind_rdds(nb::module_& module) {
  using Folder = ProcessBound<engine::TempFolder>;
  nb::class_<Folder>(module, "TempFolder")
      .def(nb::new_([](const std::string& parents) { return Folder(std::make_unique<engine::TempFolder>(parents)); }))
      .def_prop_ro("path", [](const Folder& self) { return self->path(); });

  nb::class_<Context>(module, "RddContext").def(nb::init<const Workers&, size_t, int64_t, const std::string&>());

  nb::class_<Rdd> type(module, "Rdd");
  bind_sources(type);
  bind_operators(type);
  type.def("known_partitions", known_partitions)
      .def("set_persisted", [](const Rdd& self, bool persisted) { self.node()->set_persisted(persisted); })
      .def("checkpoint", [](const Rdd& self) { self.node()->checkpoint(); })
      .def("is_settled", [](const Rdd& self) { return self.node()->is_settled(); });

  nb::class_<Job>(module, "Job")
      .def(nb::init<const Context&, const nb::bytes&>())
      .def("count_partitions", &Job::count_partitions)
      .def("collect", &Job::collect)
      .def("save", &Job::save)
      .def("scan", &Job::scan)
      .def("cancel", &Job::cancel)
      .def("close", &Job::close);
}

}  // namespace firesteel::bindings
