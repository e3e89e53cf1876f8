// What the search minimises: a cost for each leaf that depends only on the leaf's rows. Each
// objective has a file in objectives/, or beside its user if it needs more than the rows.
#pragma once

#include <functional>
#include <memory>

#include "tree/cut.hpp"

namespace combitree {

// Histograms are built for so many numbers at a time, which stay in cache.
constexpr size_t kCachedNumbers = 1 << 15;

// The least that a leaf may hold. Rows from `real` on are synthetic, and do not count.
struct LeastLeaf {
  size_t rows = 1, real = kUnlimited;

  bool is_met_by(Rows leaf) const {
    size_t count = 0;
    for (size_t i = 0; i < leaf.size && count < rows; ++i) count += leaf[i] < real;
    return count >= rows;
  }
};

// It has scratch space, so each thread needs its own.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual double cost(Rows leaf) = 0;
  // Appends the best cut of each slot, unless no cut can help. The search passes over any that
  // leaves too few rows on a side.
  virtual void offer(Rows leaf, std::vector<Offer>& offers) = 0;
  // Adds to misfits[row], for the leaf's own rows and the visitors, `sign` times what the row
  // costs in this leaf while the others stay where they are.
  virtual void add_misfits(Rows leaf, Rows visitors, float sign, float* misfits) = 0;

  // Rough nanoseconds a row for cost() and for offer(), and for offer() whatever the rows. The
  // search spends a budget of these, and never reads the clock.
  struct Effort {
    double cost, offer, fixed;
  };
  virtual Effort effort() const = 0;
};

using MakeObjective = std::function<std::unique_ptr<Objective>()>;

// The squared gaps between the rows' `targets`, (rows, width), and their weighted mean. Weights
// must be positive.
MakeObjective squared_gap_objective(const Binned& binned, const std::vector<double>& targets,
                                    size_t width, Weights weights = {}, LeastLeaf least = {});

// The least of the options' summed `losses`, (rows, options), which are weighted and not negative.
MakeObjective least_loss_objective(const Binned& binned, const std::vector<double>& losses,
                                   size_t options, LeastLeaf least);

}  // namespace combitree
