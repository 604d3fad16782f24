#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace firesteel::bindings {

// Releases the GIL for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take_gil(); }

  // Runs Python's signal handlers, and throws what they raise, such as KeyboardInterrupt.
  void check_signals() {
    take_gil();
    try {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    } catch (...) {
      PyEval_SaveThread();
      throw;
    }
    PyEval_SaveThread();
  }

 private:
  // Once the interpreter is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack, which would
  // abort the process here. So that thread sleeps instead, as it does from Python 3.14 on.
  void take_gil() noexcept {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

  PyThreadState* state_;
};

}  // namespace firesteel::bindings
