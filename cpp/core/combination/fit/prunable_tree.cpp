#include "combination/fit/prunable_tree.hpp"

#include <algorithm>
#include <cmath>

#include "combination/leaves/error_matrix.hpp"
#include "combination/tuning.hpp"
#include "runtime/memory.hpp"
#include "tree/pruning.hpp"

namespace combitree {
namespace {

template <class Real>
PrunableTree grow_with(const Fit& fit, const LeafSolver<Real>& solver, Rows rows) {
  const double leaves = std::min<double>(fit.options.max_leaves, rows.size),
               models = fit.loss->models();
  // Each leaf may keep a matrix for each output, and each thread one feature's histogram.
  const double matrices = 16.0 * fit.loss->width() * models * models;
  const double histogram =
      (kMostBins + 32.0) * sizeof(Real) * solver.shape().template width<Real>();
  require_memory(leaves * matrices + fit.workers.size() * histogram,
                 "the split search, for so many models and classes,");
  Grower<Real> grower(fit.problem.table, fit.binned, fit.histogram_bytes, fit.workers);
  Grown<Real> grown = grower.grow(
      solver, rows, {fit.options.max_leaves, fit.options.min_leaf, fit.options.max_bins == 0});
  const double weight = fit.seen.target.weights.total(rows);
  for (double& loss : grown.losses) loss /= weight;
  PrunableTree found{
      Tree(std::move(grown.parts)), std::move(grown.losses), {}, std::move(grown.splits)};
  found.collapse = collapse_alphas(found.tree, found.losses);
  ++fit.workers.progress;
  return found;
}

// The correlation between going left here, where `left` of the rows come first, and at another
// split.
double likeness(const Fit& fit, Rows rows, size_t left, const Split& other) {
  double also[2] = {};
  with_sides(other, fit.problem.table, fit.binned, [&](auto goes_left) {
    for (size_t i = 0; i < rows.size; ++i) also[i >= left] += goes_left(rows[i]);
  });
  const double all = rows.size, here = left, there = also[0] + also[1];
  const double spread = here * (all - here) * there * (all - there);
  return spread > 0 ? std::abs(all * also[0] - here * there) / std::sqrt(spread) : 0;
}

}  // namespace

PrunableTree grow_prunable(const Fit& fit, Rows rows, double shrinkage,
                           const std::vector<double>& start) {
  const LeafOptions options = fit.leaf_options(shrinkage);
  if (fit.loss->has_error_matrix())
    return grow_with(
        fit,
        ErrorMatrixLeaf(*fit.loss, fit.seen, options, fit.prior.weights, fit.options.max_bins == 0),
        rows);
  return grow_with(fit, NewtonLeaf(*fit.inputs, options, fit.prior, start), rows);
}

std::vector<int32_t> count_recurrences(const Fit& fit, const PrunableTree& full, double alpha,
                                       const std::vector<const PrunableTree*>& others,
                                       double their_alpha) {
  constexpr size_t kMostCompared = 1024;
  struct Visit {
    int32_t node;
    size_t begin, end;
  };
  std::vector<Row> rows = sample_of(fit.rows, 8 * tuning::kSettingRows), spare(rows.size());
  std::vector<int32_t> counts;
  for (std::vector<Visit> pending{{0, 0, rows.size()}}; !pending.empty();) {
    const auto [at, begin, end] = pending.back();
    pending.pop_back();
    const Node& node = full.tree.node(at);
    if (node.is_leaf() || (alpha > 0 && full.collapse[at] <= alpha)) continue;
    fit.workers.check();
    const auto divide = [&, split = &full.splits[at]](Row* some, size_t count) {
      return with_sides(*split, fit.problem.table, fit.binned, [&](auto goes_left) {
        return partition_rows(some, count, spare.data(), goes_left);
      });
    };
    std::vector<Row> sample = sample_of({rows.data() + begin, end - begin}, kMostCompared);
    const size_t left = divide(sample.data(), sample.size());
    counts.push_back(static_cast<int32_t>(
        std::count_if(others.begin(), others.end(), [&](const PrunableTree* other) {
          for (size_t i = 0; i < other->tree.size(); ++i)
            if (other->collapse[i] > their_alpha &&
                other->tree.node(i).rule.feature == node.rule.feature &&
                likeness(fit, sample, left, other->splits[i]) >= tuning::kAlike)
              return true;
          return false;
        })));
    const size_t middle = begin + divide(rows.data() + begin, end - begin);
    pending.insert(pending.end(), {{node.right, middle, end}, {node.left, begin, middle}});
  }
  return counts;
}

}  // namespace combitree
