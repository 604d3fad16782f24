#pragma once

#include <cstddef>
#include <functional>

namespace firesteel::jni {

// Address space, of which only what is used becomes memory.
constexpr size_t compiler_stack_bytes = size_t{256} << 20;
constexpr size_t kernel_stack_bytes = size_t{16} << 20;  // LLVM runs on it too

// A stack of a known size. That of a JVM's thread is as small as the user sets it, and to overflow it ends the process.
class OwnStack {
 public:
  explicit OwnStack(size_t size);
  OwnStack(const OwnStack&) = delete;
  OwnStack& operator=(const OwnStack&) = delete;
  ~OwnStack();

  // `work` must not call the JVM. What it throws is thrown again here.
  void run(const std::function<void()>& work);

 private:
  size_t size_;
  void* memory_;
};

}  // namespace firesteel::jni
