// A region's histogram, built in parallel.
#pragma once

#include <vector>

#include "data/histogram.hpp"
#include "grow/leaf.hpp"

namespace combitree {

template <class Real>
class HistogramBuilder {
 public:
  // `budget` is in bytes, for the partial histograms.
  explicit HistogramBuilder(Workers& workers, size_t budget = SIZE_MAX)
      : workers_(workers), budget_(budget), threads_(workers.size()) {}

  // Overwrites layout.size() numbers at `out`.
  void build(const LeafSolver<Real>& solver, const Leaf<Real>& leaf, Rows rows,
             const HistogramLayout& layout, Real* out);

 private:
  struct PerThread {
    Aligned<Real> statistics;
    Scratch scratch;
  };

  Workers& workers_;
  size_t budget_;
  std::vector<PerThread> threads_;
  Aligned<Real> parts_;
};

}  // namespace combitree
