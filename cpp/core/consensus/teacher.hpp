// What a search imitates: a sample of trees, or any model that answers for rows.
#pragma once

#include <functional>

#include "consensus/metrics/partition.hpp"
#include "search/search_rows.hpp"

namespace combitree::consensus {

struct Teacher {
  size_t width;  // Of an answer: class shares, or one value.
  bool classifies;
  // If there is one, it gives the thresholds and the starts, and whatever answers are not given.
  const Sample* sample = nullptr;
  const double* answers = nullptr;  // For the table's rows, (rows, width).
  // Writes the answers for the synthetic rows.
  std::function<void(const SearchRows&, double*)> ask{};

  bool answers_new_rows() const { return ask || !answers; }
  // For the real rows and then the synthetic ones, (rows, width).
  std::vector<double> answers_for(const SearchRows& rows, const StandIns& stand_ins,
                                  Workers& workers) const;
};

}  // namespace combitree::consensus
