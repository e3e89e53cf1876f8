// A region's histogram, built in parallel.
#pragma once

#include <vector>

#include "data/histogram.hpp"
#include "grow/leaf.hpp"

namespace combitree {

template <class Real>
class HistogramBuilder {
 public:
  explicit HistogramBuilder(Workers& workers) : workers_(workers), threads_(workers.size()) {}

  // Overwrites layout.size() numbers at `out`.
  void build(const LeafSolver<Real>& solver, const Leaf<Real>& leaf, Rows rows,
             const HistogramLayout& layout, Real* out);

 private:
  struct PerThread {
    Aligned<Real> statistics;
    Scratch scratch;
  };

  Workers& workers_;
  std::vector<PerThread> threads_;
  Aligned<Real> parts_;
};

}  // namespace combitree
