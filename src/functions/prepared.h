#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "functions/call.h"

namespace firesteel::functions {

// What a string argument is compiled to: a pattern, a path, a zone. That is done once for a literal, and otherwise
// once for each text that a thread has seen lately.
template <class T>
class Prepared {
 public:
  Prepared(const ExprPtr& argument, std::function<T(std::string_view)> prepare) : prepare_(std::move(prepare)) {
    const Value* value = literal_value(argument);
    if (value == nullptr || value->is_null()) return;
    try {
      constant_ = std::make_shared<const T>(prepare_(value->text()));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Unsupported) throw;  // Spark's own errors wait for a row.
    }
  }

  // Null unless the argument is a valid literal.
  const T* constant() const { return constant_.get(); }
  // The property of a routine that fails only on a bad text.
  int may_fail() const { return constant_ ? 0 : MayFail; }

  // Valid until this thread next uses a Prepared<T>.
  const T& operator()(std::string_view text) const { return constant_ ? *constant_ : recent(text); }

 private:
  const T& recent(std::string_view text) const {
    constexpr size_t most_kept = 256;
    thread_local std::map<std::string, T, std::less<>> kept;
    thread_local uint64_t kept_for = 0;
    if (std::exchange(kept_for, id_) != id_ || kept.size() == most_kept) kept.clear();
    const auto found = kept.find(text);
    return (found != kept.end() ? found : kept.emplace(text, prepare_(text)).first)->second;
  }

  static inline std::atomic<uint64_t> last_id = 0;

  std::function<T(std::string_view)> prepare_;
  std::shared_ptr<const T> constant_;
  uint64_t id_ = ++last_id;
};

// For a T that is made from the text alone.
template <class T>
Prepared<T> prepare(const ExprPtr& argument) {
  return {argument, [](std::string_view text) { return T(text); }};
}

}  // namespace firesteel::functions
