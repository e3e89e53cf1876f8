// Under the partition and the matching metric, a tree's mean distance to the sample is a constant
// plus a cost for each leaf that depends only on the leaf's rows.
#pragma once

#include <functional>
#include <memory>

#include "consensus/sample.hpp"
#include "consensus/search/cut.hpp"

namespace combitree::consensus {

// It has scratch space, so each thread needs its own.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual double cost(Rows leaf) = 0;
  // Appends the best cut of each slot, unless no cut can help.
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

// The squared gaps between the rows' `targets`, (rows, width), and their mean.
MakeObjective partition_objective(const Binned& binned, const std::vector<double>& targets,
                                  size_t width);

// For each pair of rows, the share of the sample that parts them less the share that does not.
MakeObjective matching_objective(const Binned& binned, const Sample& sample, const Table& table,
                                 Workers& workers);

}  // namespace combitree::consensus
