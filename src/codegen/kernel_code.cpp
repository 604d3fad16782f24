#include "codegen/kernel_code.h"

#include <algorithm>
#include <chrono>
#include <list>

#include "codegen/batch_loop.h"

namespace firesteel::codegen {
namespace {

// The most recently used kernels.
class KernelCache {
 public:
  std::shared_ptr<const Kernel> find(const std::string& fingerprint) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(kernels_, [&](auto& each) { return each->program->fingerprint == fingerprint; });
    if (found == kernels_.end()) return nullptr;
    kernels_.splice(kernels_.begin(), kernels_, found);
    return kernels_.front();
  }

  void add(std::shared_ptr<const Kernel> kernel) {
    const std::lock_guard lock(mutex_);
    kernels_.push_front(std::move(kernel));
    size_t count = 0;
    size_t bytes = 0;
    kernels_.remove_if([&](const auto& each) {
      bytes += each->program->constant_bytes;
      ++count;
      return count > max_kernels || (count > 1 && bytes > max_constant_bytes);
    });
  }

 private:
  static constexpr size_t max_kernels = 256;
  static constexpr size_t max_constant_bytes = size_t{256} << 20;

  std::mutex mutex_;
  std::list<std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace

Kernel::Kernel(std::shared_ptr<const compiler::Program> compiled)
    : program(std::move(compiled)), needs_validity(codegen::needs_validity(*program)) {}

const MachineCode& Kernel::code_under_lock() const {
  if (code_so_far() != nullptr) return code_;
  const auto start = std::chrono::steady_clock::now();
  code_ = generate(*program);
  seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  has_code_.store(true, std::memory_order_release);
  return code_;
}

const MachineCode& Kernel::code() const {
  if (const MachineCode* known = code_so_far()) return *known;
  const std::lock_guard lock(mutex_);
  return code_under_lock();
}

const MachineCode* Kernel::code_without_waiting() const {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock ? &code_under_lock() : code_so_far();
}

std::shared_ptr<const Kernel> kernel_for(const std::shared_ptr<const compiler::Program>& program) {
  static auto* const cache = new KernelCache;  // Never freed, like the code that it holds.
  if (auto known = cache->find(program->fingerprint)) return known;
  auto kernel = std::make_shared<const Kernel>(program);
  cache->add(kernel);
  return kernel;
}

void generate_code(const Kernel& kernel) { kernel.code(); }

double generation_seconds(const Kernel& kernel) { return kernel.generation_seconds(); }

}  // namespace firesteel::codegen
