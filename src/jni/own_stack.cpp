#include "jni/own_stack.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <exception>
#include <new>

#include "common/error.h"

namespace firesteel::jni {
namespace {

struct Call {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

thread_local Call* starting_call = nullptr;  // makecontext can pass only ints

void start_call() {
  Call& call = *starting_call;
  try {
    call.work();
  } catch (...) {
    call.failure = std::current_exception();
  }
}

}  // namespace

OwnStack::OwnStack(size_t size)
    : size_(size),
      memory_(
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
  if (memory_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(memory_, static_cast<size_t>(getpagesize()), PROT_NONE);
}

OwnStack::~OwnStack() { munmap(memory_, size_); }

void OwnStack::run(const std::function<void()>& work) {
  ucontext_t caller;
  ucontext_t callee;
  if (getcontext(&callee) != 0) throw internal_error("cannot switch stacks");
  callee.uc_stack = {.ss_sp = memory_, .ss_size = size_};
  callee.uc_link = &caller;
  makecontext(&callee, start_call, 0);
  Call call{work};
  starting_call = &call;
  const int status = swapcontext(&caller, &callee);
  starting_call = nullptr;
  if (status != 0) throw internal_error("cannot switch stacks");
  if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace firesteel::jni
