// The moves that improve a candidate tree.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "data/histogram.hpp"
#include "search/candidate.hpp"
#include "search/objective.hpp"

namespace combitree {

struct SearchLimits {
  size_t max_leaves = kUnlimited, max_depth = kUnlimited;
  LeastLeaf least{};
};

// Remembers the cost and the best cuts of every set of rows that it has met. One per thread.
class Moves {
 public:
  Moves(const Binned& binned, size_t rows, std::unique_ptr<Objective> objective,
        SearchLimits limits, Workers& workers);

  // The tree's cuts, with these rows sent down them, or else all.
  Candidate start(Candidate cuts, std::vector<Row> rows = {});
  // Sends the node's rows down again, and drops the cuts that leave a side too small or lie too
  // deep.
  void settle(Candidate& tree, int32_t top);

  // The best cut of each of the most promising slots, best first.
  const std::vector<Offer>& offers(const Candidate& tree, int32_t node);
  // Adds up to `splits` splits below `top`, the most gainful first.
  void grow(Candidate& tree, int32_t top, size_t splits);
  // Deletes splits at and below `top`, to leave the best subtree of at most `leaves`.
  void trim(Candidate& tree, int32_t top, size_t leaves);
  // Moves each split at and below `top` to its best place, with its subtrees held.
  void move_splits(Candidate& tree, int32_t top);
  // Adds, deletes and moves splits for as long as that helps, or until `until` is spent.
  void ascend(Candidate& tree, double until);

  Objective& objective() { return *objective_; }
  // Less than this is rounding error.
  double tolerance() const { return tolerance_; }
  double spent() const { return spent_; }

 private:
  struct Known {
    double cost;
    bool scanned = false;
    std::vector<Offer> offers{};
  };
  bool allows(const Cut& cut, Rows rows) const;
  size_t divide(const Cut& cut, Row* rows, size_t count);
  void add_misfits(const Candidate& tree, int32_t top, Rows visitors, float sign);
  Offer best_move(Rows rows);

  const Binned& binned_;
  std::unique_ptr<Objective> objective_;
  Objective::Effort effort_;
  SearchLimits limits_;
  Workers& workers_;
  std::unordered_map<uint64_t, Known> known_;
  std::vector<uint64_t> row_keys_;
  std::vector<Row> spare_, visitors_;
  std::vector<float> misfits_, gathered_, sums_;
  std::vector<HistogramLayout> layouts_;
  std::vector<Bin> order_;
  double tolerance_ = 0, spent_ = 0;
};

}  // namespace combitree
