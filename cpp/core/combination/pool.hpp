// What the grower needs from a way of pooling models.
//
// group         a class with coefficients of its own (see Probas::groups).
// coefficients  (groups, 1 + models): for each group an intercept, then a weight for each model.
// leaf          a region's fitted coefficients, and what its search for a split needs.
#pragma once

#include <cstdint>
#include <vector>

#include "combination/gram.hpp"
#include "combination/probas.hpp"
#include "data/rows.hpp"
#include "data/table.hpp"

namespace combitree {

enum class Pooling { brier, logit };

// The training data.
struct Problem {
  const Table& table;
  const Probas& probas;
  const int32_t* labels;
  Weights weights;
};

// The most rows that a pool is given at once.
constexpr size_t kPoolBlock = 128;

template <class Real>
struct Leaf {
  std::vector<double> coefficients;
  double weight = 0;  // Of its training rows.
  double loss = 0;    // Their total loss.
  Criterion<Real> criterion;
  std::vector<double> pull;  // Sums that shrink its children toward it, if the pool works so.
  std::vector<double> axes;  // See axes.hpp. Empty if the scan keeps whole matrices.
  double sampling = 0;       // The rate at which its scan samples rows. At 0 it takes them all.
};

// Safe to use from several threads at once.
template <class Real>
class Pool {
 public:
  virtual ~Pool() = default;

  virtual GramShape shape() const = 0;
  // True if a row's statistics are the same in every region, so that siblings can be subtracted.
  virtual bool is_additive() const = 0;
  // `parent` is null at the root.
  virtual Leaf<Real> fit(const Leaf<Real>* parent, Rows rows, Workers& workers) const = 0;
  // Writes the statistics of the block's rows. If `kept` is given, it may sample them: it writes
  // the rows that it took there. Returns how many it wrote. `out` has kLanes to spare at its end.
  virtual size_t statistics(const Leaf<Real>& leaf, Rows block, Real* out, Row* kept,
                            std::vector<double>& scratch) const = 0;
};

}  // namespace combitree
