#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace combitree::bindings;
  module.doc() = "Private. The API is the combitree package.";
  register_runtime(module);
  register_table(module);
  register_tree(module);
  register_blend(module);
  register_combination(module);
  register_consensus(module);
  register_selection(module);
}
