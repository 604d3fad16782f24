// The module `firesteel._values`. Workers load it too, so it links nothing of the engine.

#include <memory>

#include "bindings/values/values.h"

namespace firesteel::values {
namespace {

template <class T>
const T& held_by(const nb::capsule& capsule, const char* name) {
  const void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return *static_cast<const T*>(pointer);
}

nb::object read(const nb::capsule& schema, const nb::capsule& array, nb::handle row_class, bool keeps_fold) {
  const nb::object list = to_list(held_by<ArrowSchema>(schema, "arrow_schema"),
                                  held_by<ArrowArray>(array, "arrow_array"), row_class, keeps_fold);
  return list.is_valid() ? list : nb::none();
}

nb::object write(const nb::capsule& schema, nb::handle values, bool are_internal) {
  auto array = std::make_unique<ArrowArray>();
  const nb::capsule owner(array.get(), "arrow_array", [](void* pointer) noexcept {
    const std::unique_ptr<ArrowArray> owned(static_cast<ArrowArray*>(pointer));
    if (owned->release != nullptr) owned->release(owned.get());
  });
  ArrowArray& target = *array.release();
  return to_array(held_by<ArrowSchema>(schema, "arrow_schema"), values, are_internal, target) ? nb::object(owner)
                                                                                              : nb::none();
}

}  // namespace
}  // namespace firesteel::values

NB_MODULE(_values, module) {
  module.doc() = "Python values to and from Arrow's C data interface.";
  module.def("read", firesteel::values::read);
  module.def("keep_spare_memory", firesteel::values::keep_spare_memory);
  module.def("write", firesteel::values::write);
}
