// The base models' probabilities, read in place from the caller's arrays.
#pragma once

#include <string>
#include <vector>

#include "data/rows.hpp"
#include "data/table.hpp"

namespace combitree {

constexpr size_t kMostModels = 256;
constexpr size_t kMostClasses = 1000;

struct Probas {
  size_t rows = 0, classes = 0;
  std::vector<std::string> names;  // One a model, for messages.
  // (models, classes). With two classes, a model's first column may be absent.
  std::vector<Column> columns;

  size_t models() const { return names.size(); }
  // The classes that have weights of their own. With two, the second speaks for both.
  size_t groups() const { return classes == 2 ? 1 : classes; }
  size_t class_of(size_t group) const { return classes == 2 ? 1 : group; }

  // Writes (models, classes, stride) probabilities, each row scaled to sum to one, and uniform
  // from block.size up to the stride. Throws std::invalid_argument, naming the model and the cause,
  // at anything that rounding cannot explain.
  void read(Rows block, size_t stride, double* out) const;
};

}  // namespace combitree
