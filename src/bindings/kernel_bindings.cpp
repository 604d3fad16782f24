// The compiler and its kernels without the engine, for tests and for those who work on the compiler.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrow/ipc.h"
#include "bindings/bindings.h"
#include "codegen/jit.h"
#include "codegen/kernel.h"
#include "common/data_type_json.h"

namespace firesteel::bindings {
namespace {

namespace nb = nanobind;

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

compiler::UdfMode mode_named(std::string_view name) {
  if (name == "pickle") return compiler::UdfMode::Pickle;
  if (name == "arrow") return compiler::UdfMode::Arrow;
  if (name == "pandas") return compiler::UdfMode::Pandas;
  throw nb::value_error("the mode must be pickle, arrow or pandas");
}

class CompiledUdf {
 public:
  // `columns` is a struct type, with a field for each argument.
  CompiledUdf(const nb::bytes& snapshot, std::string_view mode, std::string_view columns, std::string_view result,
              std::string time_zone)
      : signature_{.mode = mode_named(mode),
                   .result = data_type_from_json(result),
                   .session_time_zone = std::move(time_zone)} {
    const DataType arguments = data_type_from_json(columns);
    for (const Field& field : arguments.fields()) signature_.arguments.push_back({field.type, field.nullable});
    auto outcome = compiler::compile(view_of(snapshot), signature_);
    if (const auto* refusal = std::get_if<compiler::NotCompiled>(&outcome))
      throw nb::value_error(refusal->reason.c_str());
    program_ = std::get<0>(std::move(outcome));
  }

  std::string ir() const { return compiler::to_text(*program_); }
  std::string llvm() const { return codegen::optimised_llvm(*program_); }
  void generate() const { codegen::kernel_for(program_); }
  void cancel() { cancellation_.cancel(); }

  std::tuple<nb::bytes, std::vector<uint32_t>, std::string> run(const nb::bytes& stream, size_t times) {
    const Table table = arrow::decode(view_of(stream));
    const std::vector<ColumnView> columns = table.views();
    codegen::KernelOutcome outcome;
    std::unique_ptr<OwnedColumn> result;
    {
      const nb::gil_scoped_release released;
      codegen::KernelRunner runner(codegen::kernel_for(program_), cancellation_);
      do {
        result = std::make_unique<OwnedColumn>(signature_.result, table.rows());
        outcome = runner.run(
            {std::span(columns).first(std::min(columns.size(), signature_.arguments.size())), table.rows()}, *result);
      } while (times-- > 1);
    }
    for (const uint32_t row : outcome.exits) result->set_null(row);
    const ColumnView view = result->view();
    arrow::BatchEncoder encoder({{"result", signature_.result}}, "UTC");
    encoder.append({{&view, 1}, table.rows()}, 0, table.rows());
    const std::string encoded = encoder.finish();
    return {nb::bytes(encoded.data(), encoded.size()), outcome.exits, outcome.output};
  }

 private:
  compiler::UdfSignature signature_;
  std::shared_ptr<const compiler::Program> program_;
  Cancellation cancellation_;
};

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<CompiledUdf>(module, "CompiledUdf", "Raises ValueError, with the reason, for a UDF that does not compile.")
      .def(nb::init<const nb::bytes&, std::string_view, std::string_view, std::string_view, std::string>())
      .def("ir", &CompiledUdf::ir)
      .def("llvm", &CompiledUdf::llvm)
      .def("generate", &CompiledUdf::generate)
      .def("cancel", &CompiledUdf::cancel)
      .def("run", &CompiledUdf::run, nb::arg("stream"), nb::arg("times") = 1);
}

}  // namespace firesteel::bindings
