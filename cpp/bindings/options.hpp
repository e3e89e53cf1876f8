// The one way for options to cross into the core: Python checks them and puts them in a dict, and a
// binding reads each into its struct by name.
#pragma once

#include "bindings.hpp"

namespace combitree::bindings {

template <class Value>
void read(const py::dict& options, const char* name, Value& value) {
  value = options[name].cast<Value>();
}

}  // namespace combitree::bindings
