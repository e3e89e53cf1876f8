#pragma once

#include <cmath>

#include "combination/fit/fit.hpp"
#include "runtime/random.hpp"

// Model 0 knows the label where x0 < 0.5 and model 1 elsewhere; any others are noise. Column 1 is
// noise with gaps, and column 2 has twelve meaningless categories.
struct Experts {
  Experts(size_t rows, size_t models, size_t classes)
      : cells(2 * rows), p(rows * models * classes), codes(rows), labels(rows), roles(3 * rows) {
    using namespace combitree;
    Random random(rows);
    for (size_t row = 0; row < rows; ++row) {
      cells[2 * row] = random.uniform();
      cells[2 * row + 1] = random.below(8) ? random.uniform() : std::nan("");
      codes[row] = static_cast<int32_t>(random.below(13)) - 1;
      labels[row] = static_cast<double>(random.below(classes));
      for (size_t fold = 0; fold < 3; ++fold)
        roles[fold * rows + row] = row % 3 == fold ? kHeldOut : kTrain;
      for (size_t k = 0; k < models; ++k) {
        const bool knows = k == (cells[2 * row] >= 0.5) && random.below(10);
        double* own = &p[(row * models + k) * classes];
        const double sure = 0.5 + 0.4 * random.uniform();
        std::fill_n(own, classes, (1 - sure) / classes);
        own[knows ? static_cast<size_t>(labels[row]) : random.below(classes)] += sure;
      }
    }
    table = table_of(cells.data(), rows, 2);
    table.columns.push_back({{Numbers::Type::int32, codes.data(), sizeof(int32_t)}, true});
    predictions = {rows, classes, std::vector<std::string>(models, "m"), {}};
    for (size_t i = 0; i < models * classes; ++i)
      predictions.columns.push_back(Numbers::of(&p[i], models * classes));
  }

  // With up to three folds.
  combitree::Problem problem(size_t folds) const {
    return {table, predictions, {combitree::Numbers::of(labels.data()), {}}, {roles.data(), folds}};
  }

  combitree::FitOptions options(bool brier, size_t leaves, size_t bins) const {
    const char* loss = brier ? "brier" : predictions.width == 2 ? "two_classes" : "many_classes";
    return {{loss, predictions.models(), predictions.width, {{"floor", {0}}}},
            leaves,
            20,
            bins,
            20.0,
            true,
            false,
            {}};
  }

  std::vector<double> cells, p;
  std::vector<int32_t> codes;
  std::vector<double> labels;
  std::vector<int8_t> roles;
  combitree::Table table;
  combitree::Predictions predictions;
};
