#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "codegen/jit.h"
#include "codegen/kernel.h"

namespace firesteel::codegen {

class Kernel {
 public:
  explicit Kernel(std::shared_ptr<const compiler::Program> compiled);

  // Null until some thread has generated it.
  const MachineCode* code_so_far() const { return has_code_.load(std::memory_order_acquire) ? &code_ : nullptr; }
  const MachineCode& code() const;
  // As code(), but null at once if another thread is generating it.
  const MachineCode* code_without_waiting() const;
  double generation_seconds() const { return code_so_far() != nullptr ? seconds_ : 0; }

  const std::shared_ptr<const compiler::Program> program;
  const bool needs_validity;

 private:
  const MachineCode& code_under_lock() const;

  mutable std::mutex mutex_;
  mutable std::atomic<bool> has_code_ = false;
  mutable MachineCode code_{};
  mutable double seconds_ = 0;
};

}  // namespace firesteel::codegen
