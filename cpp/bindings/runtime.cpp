#include "bindings.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"

namespace combitree::bindings {

void register_runtime(py::module_& module) {
  module.def("uses_avx2", &uses_avx2);
  module.def("time_tasks", &Workers::time_tasks, "on"_a);
  module.def("require_memory", &require_memory, "bytes"_a, "what"_a);
}

}  // namespace combitree::bindings
