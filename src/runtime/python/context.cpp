#include "runtime/python/context.h"

#include <cstring>
#include <map>

#include "common/cancellation.h"

namespace firesteel::python {

struct Context::PreparedCache {
  static constexpr size_t max_kept = 256;

  std::map<Preparer, std::map<std::string, std::shared_ptr<const void>, std::less<>>> by_type;
  size_t count = 0;
};

Context::Context(int python_minor, const Cancellation* cancellation, size_t max_bytes)
    : python_minor_(python_minor),
      max_bytes_(max_bytes),
      arena_(max_bytes),
      cancellation_(cancellation),
      prepared_(std::make_unique<PreparedCache>()) {
  arena_.allocate(1);  // With a block in place, even an allocation of no bytes has an address.
}

Context::~Context() = default;

std::string_view Context::copy(std::string_view text) {
  if (text.empty()) return "";
  char* bytes = allocate(text.size());
  std::memcpy(bytes, text.data(), text.size());
  return {bytes, text.size()};
}

void Context::poll() const {
  if (cancellation_ != nullptr) cancellation_->throw_if_cancelled();
}

void Context::trim_prepared() {
  if (prepared_->count > PreparedCache::max_kept) *prepared_ = {};
}

std::optional<std::string_view> Context::source_of(const void* object) const {
  for (const auto& [prepare, by_text] : prepared_->by_type) {
    for (const auto& [text, prepared] : by_text) {
      if (prepared.get() == object) return text;
    }
  }
  return std::nullopt;
}

void Context::throw_too_large() { throw RowTooLarge{}; }

const void* Context::find_prepared(Preparer prepare, std::string_view text) {
  auto& by_text = prepared_->by_type[prepare];
  if (const auto found = by_text.find(text); found != by_text.end()) return found->second.get();
  // Counted against the row, so that a loop over ever new texts ends in an exit.
  constexpr size_t assumed_size = 4096;
  allocate(assumed_size + text.size());
  const auto slot = by_text.emplace(text, nullptr).first;
  try {
    slot->second = prepare(*this, slot->first);  // The key stays in place, so the result may point into it.
  } catch (...) {
    by_text.erase(slot);
    throw;
  }
  if (failed()) {
    if (raised_.message && status_ == Status::Raised) raised_.message = copy(*raised_.message);
    by_text.erase(slot);
    return nullptr;
  }
  ++prepared_->count;
  return slot->second.get();
}

}  // namespace firesteel::python
