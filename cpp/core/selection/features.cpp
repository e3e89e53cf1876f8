#include "selection/features.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "selection/plan.hpp"
#include "selection/tuning.hpp"

namespace combitree::selection {
namespace {

// Weighted, and centred on each row's mean and each option's: (rows, options).
std::vector<double> centred_regrets(const Problem& problem) {
  std::vector<double> means = sums_of(problem, first_rows(problem.rows()));
  for (double& mean : means) mean /= means.back();
  std::vector<double> gaps(problem.regrets.size());
  for (Row row = 0; row < problem.rows(); ++row) {
    double* own = &gaps[row * problem.options];
    for (size_t k = 0; k < problem.options; ++k) own[k] = problem.regrets_of(row)[k] - means[k];
    const double mean = std::accumulate(own, own + problem.options, 0.0) / problem.options;
    for (size_t k = 0; k < problem.options; ++k) own[k] = (own[k] - mean) * problem.weights[row];
  }
  return gaps;
}

// If the categories mean nothing, a category's sums in two folds are independent about 0, and so
// their products add up to 0, give or take the root of their squares.
bool folds_agree(const Problem& problem, const std::vector<double>& gaps, const Binned& binned) {
  const size_t width = problem.options, folds = problem.n_folds;
  std::vector<double> sums(binned.bins(0).size() * folds * width);
  for (Row row = 0; row < problem.rows(); ++row) {
    double* sum = &sums[(binned.bin(0, row) * folds + problem.folds[row]) * width];
    for (size_t k = 0; k < width; ++k) sum[k] += gaps[row * width + k];
  }
  double total = 0, squares = 0;
  for (size_t one = 0; one < sums.size() / width; ++one)
    for (size_t other = one - one % folds; other < one; ++other) {
      const double* first = &sums[one * width];
      const double product = std::inner_product(first, first + width, &sums[other * width], 0.0);
      total += product;
      squares += product * product;
    }
  return total > kCategoryEvidence * std::sqrt(squares);
}

}  // namespace

std::vector<FeatureBins> usable_bins(const Problem& problem, const Table& table,
                                     const Options& options, Workers& workers) {
  std::vector<FeatureBins> usable;
  std::vector<double> gaps;
  for (FeatureBins& bins : place_bins(table, first_rows(table.rows), {problem.weights.data()},
                                      {kMostBins, options.min_leaf}, workers)) {
    if (bins.categories.size() > kFewCategories) {
      if (gaps.empty()) gaps = centred_regrets(problem);
      if (!folds_agree(problem, gaps, Binned(table, {bins}, workers, false))) continue;
    }
    usable.push_back(std::move(bins));
  }
  return usable;
}

std::vector<size_t> strongest(const std::vector<double>& strengths, size_t most) {
  std::vector<size_t> order(strengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return strengths[a] > strengths[b]; });
  order.resize(std::min(most, order.size()));
  return order;
}

std::vector<FeatureBins> screened(std::vector<FeatureBins> bins, size_t most,
                                  const Problem& problem, const Table& table, Workers& workers) {
  if (bins.size() <= most) return bins;
  const Binned binned(table, bins, workers);
  std::vector<Offer> offers;
  squared_gap_objective(binned, centred_regrets(problem), problem.options)()->offer(
      first_rows(table.rows), offers);
  std::vector<double> gains(bins.size());
  for (const Offer& offer : offers) gains[offer.cut.slot] = offer.gain > 0 ? offer.gain : 0;
  std::vector<FeatureBins> kept;
  for (const size_t slot : strongest(gains, most)) kept.push_back(std::move(bins[slot]));
  return kept;
}

}  // namespace combitree::selection
