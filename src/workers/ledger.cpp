#include "workers/ledger.h"

#include <span>
#include <utility>

namespace firesteel::workers {

Ledger::Entry::Entry(Ledger& ledger, const Cancellation& query) : ledger_(ledger), query_(query) {
  const std::scoped_lock lock(ledger_.mutex_);
  const auto [held, is_new] = ledger_.held_.try_emplace(&query_);
  first_ = held->second.size();
  is_outermost_ = is_new;
}

Ledger::Entry::~Entry() {
  const std::scoped_lock lock(ledger_.mutex_);
  const auto held = ledger_.held_.find(&query_);
  held->second.resize(first_);
  if (is_outermost_) ledger_.held_.erase(held);
}

void Ledger::Entry::commit() {
  const std::scoped_lock lock(ledger_.mutex_);
  std::vector<Update>& held = ledger_.held_.at(&query_);
  std::multimap<int64_t, Update*> by_partition;
  for (Update& update : std::span(held).subspan(first_)) by_partition.emplace(update.partition, &update);
  for (const auto& [partition, update] : by_partition) ledger_.committed_.push_back(std::move(*update));
  held.resize(first_);
}

void Ledger::add(const Cancellation& query, int64_t accumulator, Term term, int64_t partition) {
  const std::scoped_lock lock(mutex_);
  const auto held = held_.find(&query);
  if (held != held_.end()) held->second.push_back({accumulator, std::move(term), partition});
}

std::vector<Ledger::Update> Ledger::take_committed() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(committed_, {});
}

}  // namespace firesteel::workers
