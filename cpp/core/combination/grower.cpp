#include "combination/grower.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace combitree {

template <class Real>
Grower<Real>::Grower(const Problem& problem, const Binned& binned, Workers& workers)
    : problem_(problem), binned_(binned), workers_(workers), builder_(binned, workers) {
  // A byte for each cell of the input: an eighth of its size in float64.
  const size_t cells = problem.table.rows * (binned.slots() + problem.probas.columns.size());
  budget_ = std::clamp<size_t>(cells, 4 << 20, 256 << 20) / sizeof(Real);
}

template <class Real>
Grown Grower<Real>::grow(const Pool<Real>& pool, Rows rows, const GrowOptions& options) {
  pool_ = &pool;
  options_ = &options;
  random_ = Random(options.seed);
  grown_ = {};
  rows_.assign(rows.begin(), rows.end());
  spare_.resize(rows.size);
  if (scanners_.empty()) scanners_.assign(workers_.size(), {pool.shape(), options.min_leaf});
  if (options.exact && options.max_leaves > 1) sorted_.emplace(problem_.table, rows, workers_);
  plan_histograms();

  const auto later = [&](size_t a, size_t b) {
    return std::pair(grown_.splits[a].gain, b) < std::pair(grown_.splits[b].gain, a);
  };
  std::priority_queue<size_t, std::vector<size_t>, decltype(later)> open(later);
  add_region(0, rows.size, nullptr);
  if (options.max_leaves > 1) search(0);
  open.push(0);
  for (size_t leaves = 1; !open.empty() && grown_.splits[open.top()].gain > 0;) {
    const size_t node = open.top(), begin = regions_[node].begin, end = regions_[node].end;
    open.pop();
    const size_t middle = divide(node);
    if (!leaves_enough_rows(node, middle)) {
      if (std::exchange(regions_[node].leaf.sampling, 0) == 0) continue;  // Only rounding error.
      grown_.splits[node] = {};
      search(node);
      open.push(node);
      continue;
    }
    const Leaf<Real> parent = std::move(regions_[node].leaf);
    const size_t left = add_region(begin, middle, &parent),
                 right = add_region(middle, end, &parent);
    record_rule(node);
    if (++leaves == options.max_leaves) break;
    if (sorted_) sorted_->divide(begin, end, grown_.rows[left], workers_);
    search_children(node, left, right);
    open.push(left);
    open.push(right);
  }
  for (size_t node = 0; node < regions_.size(); ++node) release_histogram(node);
  regions_.clear();
  sorted_.reset();
  return std::move(grown_);
}

template <class Real>
void Grower<Real>::plan_histograms() {
  const std::vector<uint32_t>& chosen = options_->slots;
  layouts_.clear();
  for (uint32_t i = 0; i < (chosen.empty() ? binned_.slots() : chosen.size()); ++i) {
    const uint32_t slot = chosen.empty() ? i : chosen[i];
    const size_t numbers = binned_.bins(slot).size() * scanners_[0].width();
    if (layouts_.empty() || layouts_.back().size() + numbers > budget_) layouts_.emplace_back();
    layouts_.back().add(slot, numbers);
  }
}

template <class Real>
size_t Grower<Real>::add_region(size_t begin, size_t end, const Leaf<Real>* parent) {
  const Rows rows(rows_.data() + begin, end - begin);
  regions_.push_back({begin, end, pool_->fit(parent, rows, workers_), {}});
  const Leaf<Real>& leaf = regions_.back().leaf;
  TreeParts& parts = grown_.parts;
  parts.nodes.emplace_back().count = leaf.weight;
  parts.width = leaf.coefficients.size();
  parts.values.insert(parts.values.end(), leaf.coefficients.begin(), leaf.coefficients.end());
  grown_.losses.push_back(leaf.loss);
  grown_.splits.emplace_back();
  grown_.rows.push_back(rows);
  return regions_.size() - 1;
}

// The larger child's histogram is its parent's less the smaller one's.
template <class Real>
void Grower<Real>::search_children(size_t parent, size_t small, size_t large) {
  if (grown_.rows[small].size > grown_.rows[large].size) std::swap(small, large);
  if (regions_[parent].histogram.size() > 0 && may_split(large)) {
    Real* part = (regions_[small].histogram = take_histogram()).data();
    Real* whole = (regions_[large].histogram = std::move(regions_[parent].histogram)).data();
    builder_.build(*pool_, regions_[small].leaf, grown_.rows[small], layouts_[0], part);
    std::transform(whole, whole + layouts_[0].size(), part, whole, std::minus<>());
  }
  release_histogram(parent);
  search(small);
  search(large);
}

template <class Real>
void Grower<Real>::search(size_t node) {
  Region& region = regions_[node];
  if (!may_split(node)) return release_histogram(node);
  if (region.histogram.size() > 0) {
    scan(node, layouts_[0], region.histogram.data());
  } else {
    for (const HistogramLayout& layout : layouts_) {
      if (region.histogram.size() == 0) region.histogram = take_histogram();
      Real* histogram = region.histogram.at_least(layout.size());
      builder_.build(*pool_, region.leaf, grown_.rows[node], layout, histogram);
      scan(node, layout, histogram);
    }
  }
  if (sorted_) {
    const auto total = total_statistics(*pool_, region.leaf, grown_.rows[node], workers_);
    std::vector<Split> splits(sorted_->size());
    workers_.run(splits.size(), [&](size_t i, size_t thread) {
      splits[i] = best_exact_split(problem_.table.columns[sorted_->feature(i)],
                                   sorted_->rows(i, region.begin, region.end), *pool_, region.leaf,
                                   total.data(), scanners_[thread], workers_);
      splits[i].feature = sorted_->feature(i);
    });
    consider(node, splits);
  }
  const bool keep = pool_->is_additive() && layouts_.size() == 1 && grown_.splits[node].gain > 0 &&
                    taken_ * layouts_[0].size() <= budget_;
  if (!keep) release_histogram(node);
}

template <class Real>
void Grower<Real>::scan(size_t node, const HistogramLayout& layout, const Real* histogram) {
  std::vector<Split> splits(layout.slots.size());
  std::vector<Real> total(scanners_[0].width());
  for (size_t at = 0; at < layout.starts[1]; at += total.size())
    add_to(total.data(), histogram + at, total.size());
  const uint64_t draw = random_.bits() >> 1;
  const size_t step = std::max<size_t>(1, 16384 * splits.size() / layout.size());
  workers_.run_ranges(splits.size(), step, [&](size_t begin, size_t end, size_t thread) {
    for (size_t i = begin; i < end; ++i) {
      splits[i] = best_bin_split(histogram + layout.starts[i], total.data(),
                                 binned_.bins(layout.slots[i]), regions_[node].leaf.criterion,
                                 {options_->boundary_step, draw + i}, scanners_[thread]);
      splits[i].slot = static_cast<int32_t>(layout.slots[i]);
    }
  });
  consider(node, splits);
}

template <class Real>
void Grower<Real>::consider(size_t node, const std::vector<Split>& splits) {
  for (const Split& split : splits)
    if (beats<Real>(split.gain, grown_.splits[node].gain)) grown_.splits[node] = split;
}

// Returns where the right child's rows begin.
template <class Real>
size_t Grower<Real>::divide(size_t node) {
  const Split& split = grown_.splits[node];
  const size_t begin = regions_[node].begin;
  const auto partition = [&](auto goes_left) {
    return begin + partition_rows(rows_.data() + begin, regions_[node].end - begin, spare_.data(),
                                  goes_left, workers_);
  };
  if (split.slot < 0)
    return partition([&, column = problem_.table.columns[split.feature]](Row row) {
      double cell;
      column.gather(&row, 1, &cell);
      return std::isnan(cell) ? split.missing_left : cell <= split.threshold;
    });
  uint8_t left[kMostBins + 1];
  for (size_t bin = 0; bin < binned_.bins(split.slot).size(); ++bin) left[bin] = split.left[bin];
  return partition([&left, bins = binned_.column(split.slot)](Row row) { return left[bins[row]]; });
}

// A scan that samples rows can misjudge a side's weight.
template <class Real>
bool Grower<Real>::leaves_enough_rows(size_t node, size_t middle) const {
  const Rows rows = grown_.rows[node], left = rows.part(0, middle - regions_[node].begin);
  if (left.size == 0 || left.size == rows.size) return false;
  if (regions_[node].leaf.sampling == 0) return true;
  const double weight = problem_.weights.total(left);
  return std::min(weight, regions_[node].leaf.weight - weight) >= scanners_[0].min_leaf();
}

// The node's children are the last two regions.
template <class Real>
void Grower<Real>::record_rule(size_t index) {
  const Split& split = grown_.splits[index];
  TreeParts& parts = grown_.parts;
  Node& node = parts.nodes[index];
  node.right = static_cast<int32_t>(parts.nodes.size()) - 1;
  node.left = node.right - 1;
  node.rule = {split.feature, -1, split.threshold};
  const bool left = split.slot >= 0 || split.saw_missing
                        ? split.missing_left
                        : parts.nodes[node.left].count >= parts.nodes[node.right].count;
  node.fallback = left ? Way::left : Way::right;
  if (split.slot < 0 || !binned_.bins(split.slot).is_categorical()) return;
  node.rule.sets = static_cast<int32_t>(parts.sets.size());
  CategorySets& sets = parts.sets.emplace_back();
  const std::vector<int32_t>& categories = binned_.bins(split.slot).categories;
  for (size_t bin = 0; bin < categories.size(); ++bin)
    if (split.present[bin]) (split.left[bin] ? sets.left : sets.right).push_back(categories[bin]);
}

template <class Real>
Aligned<Real> Grower<Real>::take_histogram() {
  Aligned<Real> histogram;
  if (!free_.empty()) {
    histogram = std::move(free_.back());
    free_.pop_back();
  }
  histogram.at_least(layouts_[0].size());
  ++taken_;
  return histogram;
}

template <class Real>
void Grower<Real>::release_histogram(size_t node) {
  if (regions_[node].histogram.size() == 0) return;
  free_.push_back(std::move(regions_[node].histogram));
  --taken_;
}

template class Grower<float>;
template class Grower<double>;

}  // namespace combitree
