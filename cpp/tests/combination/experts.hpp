#pragma once

#include "combination/folds.hpp"
#include "runtime/random.hpp"

// Model 0 knows the label where x0 < 0.5 and model 1 elsewhere; any others are noise. Column 1 is
// noise with gaps, and column 2 has twelve meaningless categories.
struct Experts {
  Experts(size_t rows, size_t models, size_t classes)
      : cells(2 * rows), p(rows * models * classes), codes(rows), labels(rows) {
    using namespace combitree;
    Random random(rows);
    for (size_t row = 0; row < rows; ++row) {
      cells[2 * row] = random.uniform();
      cells[2 * row + 1] = random.below(8) ? random.uniform() : std::nan("");
      codes[row] = static_cast<int32_t>(random.below(13)) - 1;
      labels[row] = static_cast<int32_t>(random.below(classes));
      for (size_t k = 0; k < models; ++k) {
        const bool knows = k == (cells[2 * row] >= 0.5) && random.below(10);
        double* own = &p[(row * models + k) * classes];
        const double sure = 0.5 + 0.4 * random.uniform();
        std::fill_n(own, classes, (1 - sure) / classes);
        own[knows ? labels[row] : random.below(classes)] += sure;
      }
    }
    table = table_of(cells.data(), rows, 2);
    table.columns.push_back({Column::Type::codes, codes.data(), sizeof(int32_t)});
    probas = {rows, classes, std::vector<std::string>(models, "m"),
              table_of(p.data(), rows, models * classes).columns};
  }

  combitree::Problem problem() const { return {table, probas, labels.data(), {}}; }

  std::vector<combitree::Fold> folds(size_t count) const {
    std::vector<combitree::Fold> folds(count);
    for (combitree::Row row = 0; row < table.rows; ++row)
      for (size_t i = 0; i < count; ++i)
        (row % 3 == i ? folds[i].held_out : folds[i].train).push_back(row);
    return folds;
  }

  std::vector<double> cells, p;
  std::vector<int32_t> codes, labels;
  combitree::Table table;
  combitree::Probas probas;
};
