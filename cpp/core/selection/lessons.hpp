// What the search learns from: the real rows, and for a small table also synthetic ones, which a
// forest labels. On few rows, the tree that suits the real ones best has mostly learnt their noise.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "selection/problem.hpp"

namespace combitree::selection {

struct Lesson {
  std::vector<Row> rows;
  size_t width;                // The options.
  std::vector<double> losses;  // Weighted: (rows up to the last of `rows`, options).
};

class Lessons {
 public:
  Lessons(const Problem& problem, const Table& table, const Options& options, Workers& workers);

  // The real rows come first.
  const Binned& binned() const { return *binned_; }
  bool has_synthetic_rows() const { return !predicted_.empty(); }
  // With regret + rate * price as the loss. Nothing in it comes from the regrets of `left_out`.
  Lesson lesson(double rate, bool synthetic, std::optional<size_t> left_out) const;

 private:
  const Problem& problem_;
  std::unique_ptr<Binned> binned_;
  std::vector<std::vector<float>>
      predicted_;  // By fold left out, and last from all: (rows, options).
};

}  // namespace combitree::selection
