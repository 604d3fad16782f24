#include "engine/udf/udf_compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/data_type_json.h"
#include "engine/insight/recording.h"
#include "plan/udf_site.h"
#include "workers/worker_pool.h"

namespace firesteel::engine {
namespace {

std::optional<compiler::UdfMode> mode_of(plan::EvalType type) {
  switch (type) {
    case plan::EvalType::Pickle: return compiler::UdfMode::Pickle;
    case plan::EvalType::Arrow: return compiler::UdfMode::Arrow;
    case plan::EvalType::Pandas:
    case plan::EvalType::PandasIterator: return compiler::UdfMode::Pandas;
    default: return std::nullopt;
  }
}

// The snapshot, not the pickle: that only names a function of a module, whose globals the snapshot has read.
std::string cache_key(std::string snapshot, const compiler::UdfSignature& signature) {
  std::vector<Field> fields = {{signature.session_time_zone, signature.result}};
  for (const compiler::UdfArgument& argument : signature.arguments)
    fields.push_back({argument.keyword, argument.type, argument.nullable});
  for (const Field& field : fields) {
    snapshot += fmt::format("|{}:{}{}{}", field.name.size(), field.name, field.nullable, data_type_to_json(field.type));
  }
  for (const bool is_unused : signature.unused_fields) snapshot += is_unused ? '-' : '+';
  return snapshot += std::to_string(static_cast<int>(signature.mode));
}

}  // namespace

Verdict UdfCompiler::compile(const plan::Expr& call, const plan::Settings& settings, const Cancellation& cancellation) {
  if (settings.text("spark.firesteel.compile") == "never")
    return compiler::NotCompiled{"spark.firesteel.compile is never"};
  const plan::UdfCall& udf = *call.as<plan::UdfCall>();
  const std::vector<plan::PythonFunctionPtr> chain = functions_of(udf);
  const std::optional<compiler::UdfMode> mode = mode_of(plan::eval_type_of(udf));
  if (!mode) return compiler::NotCompiled{"it takes Arrow arrays, not values"};

  compiler::UdfSignature signature{.mode = *mode,
                                   .result = call.type,
                                   .session_time_zone = settings.time_zone(),
                                   .unused_fields = udf.unused_fields};
  for (size_t i = 0; i < call.children.size(); ++i) {
    signature.arguments.push_back({call.children[i]->type, call.children[i]->nullable, udf.keywords[i]});
  }
  const std::string snapshot = workers_->snapshot(chain, cancellation);
  std::string key = cache_key(snapshot, signature);
  if (std::optional<Verdict> known = recall(key)) return *known;
  Verdict verdict;
  recorded::compilation(call, [&] { verdict = compiler::compile(snapshot, signature); });
  remember(std::move(key), verdict);
  return verdict;
}

std::optional<Verdict> UdfCompiler::recall(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(recent_, key, &std::pair<std::string, Verdict>::first);
  if (found == recent_.end()) return std::nullopt;
  recent_.splice(recent_.begin(), recent_, found);
  return found->second;
}

void UdfCompiler::remember(std::string key, const Verdict& verdict) {
  constexpr size_t most_verdicts = 256;
  constexpr size_t most_bytes = size_t{128} << 20;
  const std::scoped_lock lock(mutex_);
  recent_.emplace_front(std::move(key), verdict);
  size_t bytes = 0;
  for (const auto& entry : recent_) bytes += entry.first.size();
  while (recent_.size() > most_verdicts || (bytes > most_bytes && recent_.size() > 1)) {
    bytes -= recent_.back().first.size();
    recent_.pop_back();
  }
}

std::vector<plan::PythonFunctionPtr> functions_of(const plan::UdfCall& call) {
  std::vector<plan::PythonFunctionPtr> functions;
  functions.reserve(call.chain.size());
  for (const auto& site : call.chain) functions.push_back(site->function());
  return functions;
}

}  // namespace firesteel::engine
