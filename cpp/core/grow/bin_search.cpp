#include "grow/bin_search.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace combitree {
namespace {

// With so few categories, trying every subset costs no more than a number's thresholds do.
constexpr size_t kMostExhaustive = 8;

template <class Real>
COMBITREE_KERNEL void add_statistics(Real* sum, const Real* term, size_t width) {
  constexpr size_t kPerVector = 32 / sizeof(Real);
  for (const Real* end = term + width; term != end; term += kPerVector, sum += kPerVector)
    COMBITREE_LANES for (size_t i = 0; i < kPerVector; ++i) sum[i] += term[i];
}

// Offers the prefixes from `next` on in steps, and the one that ends at `also`.
template <class Real>
COMBITREE_KERNEL void offer_prefixes(Scanner<Real>* scanner, const Real* histogram,
                                     const Bin* order, size_t count, size_t next, size_t step,
                                     size_t also) {
  const size_t width = scanner->width();
  Real* left = scanner->sums(1);
  for (size_t i = 0; i + 1 < count; ++i) {
    add_statistics(left, histogram + order[i] * width, width);
    if (i != next && i != also) continue;
    scanner->offer(left, i);
    next += step;
  }
}

// What best_cut asks of a histogram.
template <class Real>
struct GramBins {
  const Real* histogram;
  const FeatureBins& bins;
  Boundaries boundaries;
  Scanner<Real>& scanner;
  size_t width = scanner.width();

  // A bin that was emptied by subtraction can keep a trace.
  Real weight(Bin bin) const { return histogram[bin * width] > 0.5 ? histogram[bin * width] : 0; }

  BestPrefix best(const Bin* order, size_t first, size_t count) const {
    const size_t step = count > kLanes && !bins.is_categorical() ? boundaries.step : 1;
    const size_t before_gaps = order[count - 1] == bins.missing_bin() ? count - 2 : count;
    scanner.restart();
    dispatch<offer_prefixes<Real>>(&scanner, histogram, order, count,
                                   first + boundaries.first % step, step, before_gaps);
    const auto [gain, last] = scanner.finish();
    return {gain, last};
  }

  // Each category's gradient at the region's own solution, whitened by the region's matrix.
  std::vector<double> sums(const Bin* order, size_t count) const {
    const GramShape shape = scanner.shape();
    const auto free = static_cast<Eigen::Index>(shape.dim) - 1;
    std::vector<double> found(free * shape.blocks * count);
    Eigen::Map<Eigen::MatrixXd> gradients(found.data(), free * shape.blocks, count);
    Eigen::MatrixXd whole(shape.dim, shape.dim), part = whole;
    for (size_t block = 0; free > 0 && block < shape.blocks; ++block) {
      unpack(scanner.total() + shape.start(block), whole);
      unpack(scanner.criterion().prior.data() + shape.start(block), part);
      whole += part;
      whole.diagonal().array() += 1e-6 * whole.trace() + 1e-100;
      const Eigen::LLT<Eigen::MatrixXd> factor(whole.topLeftCorner(free, free));
      Eigen::VectorXd best(shape.dim);
      best << -factor.solve(whole.col(free).head(free)), 1;
      auto own = gradients.middleRows(block * free, free);
      for (size_t i = 0; i < count; ++i) {
        unpack(histogram + order[i] * width + shape.start(block), part);
        own.col(i).noalias() = part.topRows(free).lazyProduct(best);
      }
      factor.matrixL().solveInPlace(own);
    }
    return found;
  }
};

template <class Real>
Offer best_subset(const Binned& binned, size_t slot, const Real* histogram, Scanner<Real>& scanner,
                  std::vector<Bin> filled) {
  scanner.restart();
  for (uint64_t subset = 1; subset < uint64_t{1} << (filled.size() - 1); ++subset) {
    Real* left = scanner.sums(1);
    for (size_t i = 0; i < filled.size(); ++i)
      if (subset >> i & 1)
        add_statistics(left, histogram + filled[i] * scanner.width(), scanner.width());
    scanner.offer(left, subset);
  }
  const auto [gain, subset] = scanner.finish();
  size_t left = 0;
  for (size_t i = 0; i < filled.size(); ++i)
    if (subset >> i & 1) std::swap(filled[left++], filled[i]);
  if (left == 0) return {};
  return {cut_after(binned, slot, filled.data(), filled.size(), left - 1), gain};
}

}  // namespace

template <class Real>
Offer best_bin_cut(const Binned& binned, size_t slot, const Real* histogram, Boundaries boundaries,
                   Scanner<Real>& scanner, std::vector<Bin>& order) {
  const GramBins<Real> bins{histogram, binned.bins(slot), boundaries, scanner};
  std::vector<Bin> categories;
  for (Bin bin = 0; bins.bins.is_categorical() && bin < bins.bins.size(); ++bin)
    if (bins.weight(bin) > 0) categories.push_back(bin);
  const size_t count = categories.size();
  Offer offer = count >= 2 && count <= kMostExhaustive
                    ? best_subset(binned, slot, histogram, scanner, std::move(categories))
                    : best_cut(binned, slot, bins, order);
  // Choosing a side for each category is a free parameter. Uncharged, a column of many meaningless
  // categories would beat every real split.
  if (count > 2) offer.gain -= scanner.criterion().chance_gain * (count - 2);
  offer.gain = std::max(offer.gain, 0.0);
  return offer;
}

template Offer best_bin_cut(const Binned&, size_t, const float*, Boundaries, Scanner<float>&,
                            std::vector<Bin>&);
template Offer best_bin_cut(const Binned&, size_t, const double*, Boundaries, Scanner<double>&,
                            std::vector<Bin>&);

}  // namespace combitree
