#include "runtime/python/numpy_loops.h"

#include <array>
#include <atomic>

#include "runtime/python/table.h"

namespace firesteel::python {
namespace {

std::array<std::atomic<const NumpyLoop*>, 32> loops;

template <class... Arguments>
double call_loop(Context& context, int64_t number, Arguments... arguments) {
  const NumpyLoop* loop = loops.at(number).load(std::memory_order_acquire);
  // Far apart, as numpy takes another way where its operands nearly touch.
  constexpr size_t count = sizeof...(arguments) + 1;
  std::array<std::array<double, 16>, count> operands{{{arguments}...}};
  std::array<char*, count> data{};
  std::array<intptr_t, count> strides{};
  for (size_t i = 0; i < count; ++i) data[i] = reinterpret_cast<char*>(operands[i].data());
  strides.fill(sizeof(double));
  const intptr_t length = 1;
  if (loop == nullptr || loop->run(loop->context, data.data(), &length, strides.data(), loop->extra) != 0) {
    return context.exit();
  }
  return operands.back()[0];
}

}  // namespace

void lend_numpy_loop(size_t number, const NumpyLoop* loop) { loops.at(number).store(loop, std::memory_order_release); }

void declare_numpy_loops(Table& table) {
  table.function<call_loop<double>>("native.numpy_loop(number, x)");
  table.function<call_loop<double, double>>("native.numpy_loop(number, x, y)");
}

}  // namespace firesteel::python
