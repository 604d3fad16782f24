#include "engine/duck/callbacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "engine/duck/file_bridge.h"
#include "engine/duck/gathering.h"
#include "engine/duck/sql_text.h"
#include "engine/duck/vectors.h"

namespace firesteel::engine {
namespace {

using duck::AggregateFunction;
using duck::CopyFunction;
using duck::ScalarFunction;
using duck::TableFunction;

std::string failure_text(size_t index) { return fmt::format("<firesteel failure {}>", index); }

struct Bound {
  const Callback* callback;

  bool operator==(const Bound&) const = default;
  const ScalarCall& call() const { return std::get<ScalarCall>(callback->target); }
  Gathering& gathering() const { return *std::get<std::shared_ptr<Gathering>>(callback->target); }
  const RowSource& source() const { return std::get<RowSource>(callback->target); }
  const RowSink& sink() const { return std::get<RowSink>(callback->target); }

  template <class Work>
  void guard(const Work& work) const {
    try {
      work();
    } catch (...) {
      throw duck::InvalidInputException(callback->failures.keep(std::current_exception()));
    }
  }
};

template <class Input>
Bound bound_callback(const Input& input) {
  return {
      &input.template GetUserData<const CallbackRegistry*>()->at(input.GetConstantArgument(0).template Get<int64_t>())};
}

void require_type(const duck::LogicalType& given, const DataType& expected, const duck::Factory& factory) {
  if (is_type(given, expected, factory)) return;
  throw duck::InvalidInputException(
      fmt::format("a function expects {}, but is given {}", type_sql(expected), given.ToText()));
}

void resolve_scalar_type(ScalarFunction::ResolveTypesInput& input) {
  const Bound bound = bound_callback(input);
  duck::Factory& factory = input.GetContext().GetFactory();
  for (size_t i = 0; i < bound.call().arguments.size(); ++i)
    require_type(input.GetArgType(i + 1), bound.call().arguments[i], factory);
  input.SetReturnType(factory.ParseType(type_sql(bound.call().result)));
}

void run_scalar(ScalarFunction::ExecInput& input) {
  const auto& bound = input.GetBindData<Bound>();
  bound.guard([&] {
    std::vector<ColumnView> arguments;
    arguments.reserve(bound.call().arguments.size());
    for (const DataType& type : bound.call().arguments)
      arguments.push_back(view_of(input.GetArg(arguments.size() + 1), type));
    auto& function = input.GetInitData<plan::VectorFunction>();
    if (!function) function = bound.call().for_thread();
    VectorWriter result(input.GetResult(), bound.call().result);
    function({arguments, input.GetRowCount()}, result);
    result.finish();
  });
}

void register_scalar(duck::Connection& connection, const CallbackRegistry* registry, Purity purity) {
  duck::Factory& factory = connection.GetFactory();
  const duck::LogicalType any = factory.CreateType(duck::LogicalTypeId::ANY);
  ScalarFunction function = ScalarFunction::Create(factory);
  function.GetSignature()
      .AddParameter("callback", factory.ParseType("BIGINT"))
      .AddArgs("arguments", any)
      .SetReturnType(any);
  function.SetName(std::string(CallbackRegistry::scalar_function(purity)))
      .SetUserData<const CallbackRegistry*>(registry)
      .SetNullHandling(duck::FunctionNullHandling::SPECIAL)
      .SetFallibility(purity == Purity::Infallible ? duck::FunctionFallibility::INFALLIBLE
                                                   : duck::FunctionFallibility::FALLIBLE)
      .SetStability(purity == Purity::Volatile ? duck::FunctionStability::VOLATILE
                                               : duck::FunctionStability::CONSISTENT)
      .SetResolveTypesCallback(resolve_scalar_type)
      .SetBindCallback([](ScalarFunction::BindInput& input) { input.SetBindData<Bound>(bound_callback(input)); })
      .SetInitCallback([](ScalarFunction::InitInput& input) { input.SetInitData<plan::VectorFunction>(); })
      .SetExecCallback(run_scalar);
  connection.Register(function);
}

std::span<Gathering::Group* const> groups_at(void** states, size_t count) {
  return {reinterpret_cast<Gathering::Group* const*>(states), count};
}

void bind_gathering(AggregateFunction::BindInput& input) {
  const Bound bound = bound_callback(input);
  duck::Factory& factory = input.GetContext().GetFactory();
  require_type(input.GetArgType(1), bound.gathering().value_type(), factory);
  require_type(input.GetArgType(2), bound.gathering().key_type(), factory);
  input.SetReturnType(factory.ParseType(type_sql(DataType::array(bound.gathering().value_type()))));
  input.SetBindData<Bound>(bound);
}

void update_gathering(AggregateFunction::UpdateInput& input) {
  const auto& bound = input.GetBindData<Bound>();
  bound.guard([&] {
    Gathering& gathering = bound.gathering();
    gathering.add(view_of(input.GetArg(1), gathering.value_type()), view_of(input.GetArg(2), gathering.key_type()),
                  groups_at(input.GetStates(), input.GetRowCount()));
  });
}

void combine_gathering(AggregateFunction::CombineInput& input) {
  const auto& bound = input.GetBindData<Bound>();
  bound.guard([&] {
    bound.gathering().merge(groups_at(input.GetSources(), input.GetStateCount()),
                            groups_at(input.GetTargets(), input.GetStateCount()));
  });
}

void finalize_gathering(AggregateFunction::FinalizeInput& input) {
  const auto& bound = input.GetBindData<Bound>();
  bound.guard([&] {
    VectorWriter lists(input.GetResult(), DataType::array(bound.gathering().value_type()));
    bound.gathering().write(groups_at(input.GetStates(), input.GetStateCount()), lists, input.GetResultOffset());
    lists.finish();
  });
}

void register_gathering(duck::Connection& connection, const CallbackRegistry* registry) {
  duck::Factory& factory = connection.GetFactory();
  const duck::LogicalType any = factory.CreateType(duck::LogicalTypeId::ANY);
  AggregateFunction function = AggregateFunction::Create(factory);
  function.GetSignature()
      .AddParameter("callback", factory.ParseType("BIGINT"))
      .AddArgs("arguments", any)
      .SetReturnType(any);
  function.SetName(std::string(CallbackRegistry::gathering_function))
      .SetUserData<const CallbackRegistry*>(registry)
      .SetNullHandling(duck::FunctionNullHandling::SPECIAL)
      .SetOrderDependence(AggregateFunction::OrderDependence::INDEPENDENT)
      .SetBindCallback(bind_gathering)
      .SetSizeCallback([](AggregateFunction::SizeInput& input) { input.SetStateSize(sizeof(void*)); })
      .SetInitCallback([](AggregateFunction::InitInput& input) {
        for (Gathering::Group* group : groups_at(input.GetStates(), input.GetStateCount())) *group = nullptr;
      })
      .SetUpdateCallback(update_gathering)
      .SetCombineCallback(combine_gathering)
      .SetFinalizeCallback(finalize_gathering);
  connection.Register(function);
}

struct PieceCounts {
  std::atomic<size_t> next = 0;
  std::atomic<size_t> finished = 0;
};

struct ThreadScan {
  size_t piece = 0;
  PieceReader reader;
};

void bind_source(TableFunction::BindInput& input) {
  const Bound bound = bound_callback(input);
  for (const auto& [name, type] : bound.source().columns) {
    input.AddResultColumn(name, input.GetContext().GetFactory().ParseType(type_sql(type)));
  }
  input.SetCardinality(bound.source().rows, bound.source().rows_are_exact);
  input.SetBindData<Bound>(bound);
}

void read_source(TableFunction::ExecInput& input) {
  const auto& bound = input.GetBindData<Bound>();
  auto& scan = input.GetLocalState<ThreadScan>();
  duck::DataChunk chunk = input.GetOutputChunk();
  bound.guard([&] {
    while (chunk.GetVector(0).GetSize() == 0) {
      if (!scan.reader) {
        const size_t piece = input.GetGlobalState<PieceCounts>().next++;
        if (piece >= bound.source().pieces) return;
        scan = {piece, bound.source().open(piece)};
      }
      scan.reader(chunk);
      if (chunk.GetVector(0).GetSize() > 0) return;
      scan.reader = nullptr;
      ++input.GetGlobalState<PieceCounts>().finished;
    }
  });
}

void register_source(duck::Connection& connection, const CallbackRegistry* registry) {
  duck::Factory& factory = connection.GetFactory();
  TableFunction function = TableFunction::Create(factory);
  function.GetSignature().AddParameter("callback", factory.ParseType("BIGINT"));
  function.SetName(std::string(CallbackRegistry::table_function))
      .SetUserData<const CallbackRegistry*>(registry)
      .SetBindCallback(bind_source)
      .SetInitGlobalCallback([](TableFunction::InitGlobalInput& input) {
        input.SetGlobalState<PieceCounts>();
        input.SetMaxThreads(std::max<size_t>(input.GetBindData<Bound>().source().pieces, 1));
      })
      .SetInitLocalCallback([](TableFunction::InitLocalInput& input) { input.SetLocalState<ThreadScan>(); })
      .SetPartitionDataCallback([](TableFunction::PartitionDataInput& input) {
        input.SetBatchIndex(input.GetLocalState<ThreadScan>().piece);
      })
      .SetProgressCallback([](TableFunction::ProgressInput& input) {
        const size_t pieces = std::max<size_t>(input.GetBindData<Bound>().source().pieces, 1);
        input.SetProgress(static_cast<double>(input.GetGlobalState<PieceCounts>().finished) /
                          static_cast<double>(pieces));
      })
      .SetExecCallback(read_source);
  connection.Register(function);
}

void bind_sink(CopyFunction::CopyToBindInput& input) {
  const int64_t id = std::stoll(input.GetFilePath().substr(file_sink_prefix.size()));
  const Bound bound{&input.GetUserData<const CallbackRegistry*>()->at(id)};
  for (size_t i = 0; i < bound.sink().types.size(); ++i) {
    const DataType& expected = bound.sink().types[i];
    if (is_type(input.GetColumnType(i), expected, input.GetContext().GetFactory())) continue;
    throw duck::InvalidInputException(
        fmt::format("a writer expects {}, but is given {}", type_sql(expected), input.GetColumnType(i).ToText()));
  }
  input.SetBindData<Bound>(bound);
}

void prepare_batch(CopyFunction::CopyToBatchInput& input) {
  const auto& bound = input.GetBindData<Bound>();
  bound.guard([&] {
    const std::vector<DataType>& types = bound.sink().types;
    duck::Factory& factory = input.GetContext().GetFactory();
    const duck::ColumnDataCollection rows = input.TakeBatch();
    input.SetBatchData<RowSink::Flush>(bound.sink().prepare([&](const std::function<void(const Batch&)>& visit) {
      duck::DataChunk chunk(factory, duck_types(factory, types));
      auto shared = rows.CreateSharedScanState();
      auto own = rows.CreateWorkerScanState();
      while (rows.Scan(shared, own, chunk)) visit({views_of(chunk, types), chunk.GetRowCount()});
    }));
  });
}

void register_sink(duck::Connection& connection, const CallbackRegistry* registry) {
  CopyFunction function = CopyFunction::Create(connection.GetFactory());
  function.SetName(std::string(CallbackRegistry::copy_function))
      .SetUserData<const CallbackRegistry*>(registry)
      .SetCopyToBindCallback(bind_sink)
      .SetCopyToBatchSizeCallback([](CopyFunction::CopyToBatchSizeInput& input) {
        input.SetTarget(input.GetBindData<Bound>().sink().batch_rows);
      })
      .SetCopyToBatchCallback(prepare_batch)
      .SetCopyToFlushCallback([](CopyFunction::CopyToFlushInput& input) {
        input.GetBindData<Bound>().guard(input.GetBatchData<RowSink::Flush>());
      });
  connection.Register(function);
}

}  // namespace

std::string Failures::keep(const std::exception_ptr& failure) {
  const std::scoped_lock lock(mutex_);
  failures_.push_back(failure);
  return failure_text(failures_.size() - 1);
}

void Failures::rethrow(std::string_view message) const {
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < failures_.size(); ++i) {
    if (message.find(failure_text(i)) != std::string_view::npos) std::rethrow_exception(failures_[i]);
  }
}

void CallbackRegistry::register_functions(duck::Connection& connection) {
  for (const Purity purity : {Purity::Infallible, Purity::Fallible, Purity::Volatile})
    register_scalar(connection, this, purity);
  register_gathering(connection, this);
  register_source(connection, this);
  register_sink(connection, this);
}

int64_t CallbackRegistry::add(Callback callback) {
  const std::scoped_lock lock(mutex_);
  callbacks_.emplace(next_id_, std::move(callback));
  return next_id_++;
}

void CallbackRegistry::remove(int64_t id) {
  std::unique_lock lock(mutex_);
  const auto removed = callbacks_.extract(id);
  lock.unlock();  // What it holds may take long to free.
}

const Callback& CallbackRegistry::at(int64_t id) const {
  const std::scoped_lock lock(mutex_);
  return callbacks_.at(id);
}

std::string_view CallbackRegistry::scalar_function(Purity purity) {
  static constexpr std::array<std::string_view, 3> names = {"firesteel_infallible", "firesteel_fallible",
                                                            "firesteel_volatile"};
  return names.at(static_cast<size_t>(purity));
}

}  // namespace firesteel::engine
