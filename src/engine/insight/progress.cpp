#include "engine/insight/progress.h"

#include <atomic>
#include <duckdb_cpp.hpp>
#include <map>

namespace firesteel::engine {
namespace {

std::atomic<bool> is_tracking = false;
std::mutex running_mutex;
std::map<uint64_t, duck::Connection*> running;
uint64_t statements = 0;

}  // namespace

void track_progress() { is_tracking = true; }

std::optional<Progress> current_progress() {
  const std::scoped_lock lock(running_mutex);
  if (running.empty()) return std::nullopt;
  const auto [statement, connection] = *running.begin();
  const double percent = connection->GetQueryProgress().percentage;
  return Progress{statement, percent < 0 ? std::nullopt : std::optional(percent / 100)};
}

ProgressScope::ProgressScope(duck::Connection& connection) {
  if (!is_tracking) return;
  connection.GetConfig().SetOption("enable_progress_bar", "true");
  connection.GetConfig().SetOption("enable_progress_bar_print", "false");
  const std::scoped_lock lock(running_mutex);
  statement_ = ++statements;
  running[statements] = &connection;
}

ProgressScope::~ProgressScope() {
  if (!statement_) return;
  const std::scoped_lock lock(running_mutex);
  running.erase(*statement_);
}

}  // namespace firesteel::engine
