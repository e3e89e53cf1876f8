// What the two combination bindings share.
#pragma once

#include "bindings.hpp"
#include "combination/formula.hpp"

namespace combitree::bindings {

// Views `arrays`, which is one (rows, models, classes) array or a list of a (rows, classes) or
// (rows,) array for each model. Keep the arrays alive for as long as the view.
Probas probas_of(const py::object& arrays, std::vector<std::string> names, size_t classes,
                 size_t rows);

Formula formula_of(const std::string& pooling, double floor, double smoothing);

}  // namespace combitree::bindings
