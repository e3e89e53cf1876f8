// What the grower needs from whatever fits its leaves.
//
// region  a node's rows.
// leaf    a region's fitted coefficients, and what its search for a split needs.
#pragma once

#include <memory>
#include <vector>

#include "data/rows.hpp"
#include "grow/gram.hpp"

namespace combitree {

// The most rows that a solver is given at once.
constexpr size_t kLeafBlock = 128;

template <class Real>
struct Leaf {
  std::vector<double> coefficients;
  double loss = 0;  // Of its training rows, in total.
  Criterion<Real> criterion;
  std::vector<double> pull;  // Sums that shrink its children toward it, if the solver works so.
  // See axes.hpp. Null if the scan keeps whole matrices.
  std::shared_ptr<const std::vector<Real>> axes;
  double sampling = 0;  // The rate at which its scan samples rows. At 0 it takes them all.
  uint64_t seed = 0;    // For that sampling.
};

// Safe to use from several threads at once.
template <class Real>
class LeafSolver {
 public:
  virtual ~LeafSolver() = default;

  virtual GramShape shape() const = 0;
  // True if a row's statistics are the same in every region, so that siblings can be subtracted.
  virtual bool is_additive() const = 0;
  // `parent` is null at the root.
  virtual Leaf<Real> fit(const Leaf<Real>* parent, Rows rows, Workers& workers) const = 0;
  // Writes the statistics of the block's rows. If `kept` is given, it may sample them: it writes
  // the rows that it took there. Returns how many it wrote. `out` has kLanes to spare at its end.
  virtual size_t statistics(const Leaf<Real>& leaf, Rows block, Real* out, Row* kept,
                            Scratch& scratch) const = 0;
};

}  // namespace combitree
