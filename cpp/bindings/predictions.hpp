// What the two combination bindings share.
#pragma once

#include "bindings.hpp"
#include "combination/observations.hpp"

namespace combitree::bindings {

// Views a combitree.combination.predictions.Predictions, which must outlive the view.
Predictions predictions_of(const py::object& given, size_t rows);

}  // namespace combitree::bindings
