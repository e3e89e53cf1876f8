// What a combiner learns from, read in place from the caller's arrays.
//
// width   the numbers in one model's prediction: a probability for each class, a value for each
//         quantile level, or one.
// absent  a prediction of NaN: the model gave no answer for that row.
#pragma once

#include <string>
#include <vector>

#include "data/rows.hpp"
#include "data/table.hpp"

namespace combitree {

constexpr size_t kMostModels = 256;
constexpr size_t kMostWidth = 1000;

struct Predictions {
  size_t rows = 0, width = 0;
  std::vector<std::string> names;  // One a model, for messages.
  // (models, width). With two classes, a model's first column may be left out.
  std::vector<Numbers> columns;

  size_t models() const { return names.size(); }
  size_t bytes() const {
    size_t total = 0;
    for (const Numbers& column : columns) total += rows * column.cell_bytes();
    return total;
  }
};

struct Target {
  Numbers values;  // Class codes, or real numbers.
  // Scaled so that the weight of one independent row's worth of evidence is 1.
  Weights weights;
};

struct Observations {
  const Predictions& predictions;
  Target target;
  Rows rows;  // Those of positive weight.
};

}  // namespace combitree
