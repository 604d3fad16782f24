// The compiler and its kernels without the engine, for tests and for those who work on the compiler.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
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

codegen::Execution execution_named(std::string_view name) {
  if (name == "machine code") return codegen::Execution::MachineCode;
  if (name == "adaptive") return codegen::Execution::Adaptive;
  if (name == "interpreted") return codegen::Execution::Interpreted;
  throw nb::value_error("the execution must be machine code, adaptive or interpreted");
}

using Sums = std::vector<std::pair<int64_t, std::variant<int64_t, double>>>;

class CompiledUdf {
 public:
  // `columns` is a struct type, with a field for each argument.
  CompiledUdf(const nb::bytes& snapshot, std::string_view mode, std::string_view columns, std::string_view result,
              std::string time_zone, std::vector<bool> unused_fields)
      : signature_{.mode = mode_named(mode),
                   .result = data_type_from_json(result),
                   .session_time_zone = std::move(time_zone),
                   .unused_fields = std::move(unused_fields)} {
    const DataType arguments = data_type_from_json(columns);
    for (const Field& field : arguments.fields()) signature_.arguments.push_back({field.type, field.nullable});
    auto outcome = compiler::compile(view_of(snapshot), signature_);
    if (const auto* refusal = std::get_if<compiler::NotCompiled>(&outcome))
      throw nb::value_error(refusal->reason.c_str());
    program_ = std::get<0>(std::move(outcome));
  }

  std::string ir() const { return compiler::to_text(*program_); }
  std::string llvm() const { return codegen::optimised_llvm(*program_); }
  void generate() const { codegen::generate_code(*codegen::kernel_for(program_)); }
  bool is_pure() const { return compiler::is_pure(*program_); }
  bool never_raises() const { return compiler::never_raises(*program_); }
  std::vector<std::pair<bool, std::vector<bool>>> argument_uses() const {
    std::vector<std::pair<bool, std::vector<bool>>> uses;
    for (const auto& [is_read, fields_read] : compiler::argument_uses(*program_))
      uses.emplace_back(is_read, fields_read);
    return uses;
  }
  void cancel() { cancellation_.cancel(); }

  std::tuple<nb::bytes, std::vector<uint32_t>, std::string, Sums> run(const nb::bytes& stream, size_t times,
                                                                      std::string_view execution) {
    const Table table = arrow::decode(view_of(stream));
    const std::vector<ColumnView> columns = table.views();
    codegen::KernelOutcome outcome;
    std::unique_ptr<OwnedColumn> result;
    {
      const nb::gil_scoped_release released;
      codegen::KernelRunner runner(codegen::kernel_for(program_), cancellation_, execution_named(execution));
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
    Sums sums;
    for (const auto& [accumulator, sum] : outcome.sums) sums.emplace_back(accumulator, sum);
    return {nb::bytes(encoded.data(), encoded.size()), outcome.exits, outcome.output, sums};
  }

 private:
  compiler::UdfSignature signature_;
  std::shared_ptr<const compiler::Program> program_;
  Cancellation cancellation_;
};

}  // namespace

void bind_kernels(nb::module_& module) {
  nb::class_<CompiledUdf>(module, "CompiledUdf", "Raises ValueError, with the reason, for a UDF that does not compile.")
      .def(nb::init<const nb::bytes&, std::string_view, std::string_view, std::string_view, std::string,
                    std::vector<bool>>())
      .def("ir", &CompiledUdf::ir)
      .def("llvm", &CompiledUdf::llvm)
      .def("generate", &CompiledUdf::generate)
      .def("is_pure", &CompiledUdf::is_pure)
      .def("never_raises", &CompiledUdf::never_raises)
      .def("argument_uses", &CompiledUdf::argument_uses)
      .def("cancel", &CompiledUdf::cancel)
      .def("run", &CompiledUdf::run, nb::arg("stream"), nb::arg("times") = 1, nb::arg("execution") = "machine code");
}

}  // namespace firesteel::bindings
