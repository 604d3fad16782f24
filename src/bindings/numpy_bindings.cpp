#include "bindings/bindings.h"
#include "runtime/python/numpy_loops.h"

namespace firesteel::bindings {

void bind_numpy(nanobind::module_& module) {
  module.def("lend_numpy_loop", [](size_t number, const nanobind::capsule& call_info) {
    // The name stands for the layout. A numpy with another lends nothing.
    constexpr const char* layout = "numpy_1.24_ufunc_call_info";
    if (PyCapsule_IsValid(call_info.ptr(), layout) == 0) return;
    call_info.inc_ref();  // Kernels may run until the process ends.
    python::lend_numpy_loop(number,
                            static_cast<const python::NumpyLoop*>(PyCapsule_GetPointer(call_info.ptr(), layout)));
  });
}

}  // namespace firesteel::bindings
