#include "grow/grower.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace combitree {
namespace {

// Smaller batches of slots would work out each row's statistics too often.
constexpr size_t kLeastBatchBytes = 16 << 20;

}  // namespace

template <class Real>
Grower<Real>::Grower(const Table& table, const Binned& binned, size_t budget, Workers& workers)
    : table_(table),
      binned_(binned),
      workers_(workers),
      builder_(workers, budget),
      budget_(budget / sizeof(Real)),
      orders_(workers.size()) {}

template <class Real>
Grown<Real> Grower<Real>::grow(const LeafSolver<Real>& solver, Rows rows,
                               const GrowOptions& options) {
  solver_ = &solver;
  options_ = &options;
  random_ = Random(options.seed);
  grown_ = {};
  rows_.assign(rows.begin(), rows.end());
  scanners_.assign(workers_.size(), {solver.shape(), options.min_leaf});
  if (options.exact && options.max_leaves > 1) sorted_.emplace(table_, rows, workers_);
  layouts_ = HistogramLayout::in_batches(binned_, options.slots, scanners_[0].width(),
                                         std::max(budget_, kLeastBatchBytes / sizeof(Real)));

  const auto later = [&](size_t a, size_t b) {
    return std::pair(grown_.splits[a].gain, b) < std::pair(grown_.splits[b].gain, a);
  };
  std::priority_queue<size_t, std::vector<size_t>, decltype(later)> open(later);
  add_region(0, rows.size, solver.fit(nullptr, rows, workers_));
  if (options.max_leaves > 1) search(0);
  open.push(0);
  for (size_t leaves = 1; !open.empty() && grown_.splits[open.top()].gain > 0;) {
    const size_t node = open.top(), begin = regions_[node].begin, end = regions_[node].end;
    open.pop();
    const size_t middle = divide(node);
    if (std::min(middle - begin, end - middle) < options.min_leaf) {
      // A scan that samples rows can misjudge a side's size. Scan them all.
      grown_.splits[node] = {};
      if (std::exchange(regions_[node].leaf.sampling, 0) > 0) search(node);
      open.push(node);
      continue;
    }
    add_children(node, middle);
    if (++leaves == options.max_leaves) break;
    const size_t left = grown_.splits[node].left_child;
    if (sorted_) sorted_->divide(begin, end, rows_of(left), workers_);
    search_children(node);
    open.push(left);
    open.push(left + 1);
  }
  for (size_t node = 0; node < regions_.size(); ++node) release_histogram(node);
  regions_.clear();
  sorted_.reset();
  return std::move(grown_);
}

template <class Real>
void Grower<Real>::add_region(size_t begin, size_t end, Leaf<Real> leaf) {
  TreeParts& parts = grown_.parts;
  parts.nodes.emplace_back().count = static_cast<double>(end - begin);
  parts.width = leaf.coefficients.size();
  parts.values.insert(parts.values.end(), leaf.coefficients.begin(), leaf.coefficients.end());
  grown_.losses.push_back(leaf.loss);
  grown_.splits.emplace_back();
  grown_.sums.emplace_back();
  regions_.push_back({begin, end, std::move(leaf), {}, {}});
}

template <class Real>
void Grower<Real>::add_children(size_t node, size_t middle) {
  const size_t bounds[] = {regions_[node].begin, middle, regions_[node].end};
  const Rows sides[] = {rows_of(node).part(0, middle - bounds[0]),
                        {&rows_[middle], bounds[2] - middle}};
  const Leaf<Real> parent = std::move(regions_[node].leaf);
  Leaf<Real> leaves[2];
  const auto fit = [&](size_t side, size_t) {
    leaves[side] = solver_->fit(&parent, sides[side], workers_);
  };
  if (parent.coefficients.empty())
    fit(0, 0), fit(1, 0);  // Nothing is fitted yet, so it is not worth a thread.
  else
    workers_.run(2, fit);
  const auto left = static_cast<int32_t>(regions_.size());
  for (const size_t side : {0, 1})
    add_region(bounds[side], bounds[side + 1], std::move(leaves[side]));
  if (const std::vector<Real>& part = regions_[node].left_sums; !part.empty()) {
    std::vector<Real>& rest = grown_.sums[left + 1] = grown_.sums[node];
    std::transform(rest.begin(), rest.end(), part.begin(), rest.begin(), std::minus<>());
    grown_.sums[left] = part;
  }

  Split& split = grown_.splits[node];
  split.left_child = left;
  if (!split.exact) {
    split.saw_missing =
        set_rule(grown_.parts, node, left, left + 1, split.cut, binned_, sides[0], sides[1]);
    return;
  }
  split.saw_missing = split.exact->missing.has_value();
  Node& at = grown_.parts.nodes[node];
  at.rule = {split.exact->feature, -1, split.exact->value};
  at.fallback = split.exact->missing.value_or(larger_side(sides[0], sides[1]));
  at.left = left;
  at.right = left + 1;
}

// The larger child's histogram is its parent's less the smaller one's.
template <class Real>
void Grower<Real>::search_children(size_t parent) {
  size_t small = grown_.splits[parent].left_child, large = small + 1;
  if (rows_of(small).size > rows_of(large).size) std::swap(small, large);
  if (regions_[parent].histogram.size() > 0 && may_split(large)) {
    Real* part = (regions_[small].histogram = take_histogram()).data();
    Real* whole = (regions_[large].histogram = std::move(regions_[parent].histogram)).data();
    builder_.build(*solver_, regions_[small].leaf, rows_of(small), layouts_[0], part);
    dispatch<subtract_from<Real>>(whole, +part, layouts_[0].size());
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
      builder_.build(*solver_, region.leaf, rows_of(node), layout, histogram);
      scan(node, layout, histogram);
    }
  }
  if (sorted_) scan_exactly(node);
  const bool keep = solver_->is_additive() && layouts_.size() == 1 &&
                    grown_.splits[node].gain > 0 && taken_ * layouts_[0].size() <= budget_;
  if (!keep) release_histogram(node);
}

template <class Real>
void Grower<Real>::scan(size_t node, const HistogramLayout& layout, const Real* histogram) {
  const size_t slots = layout.slots().size(), width = layout.width();
  const auto sum_of = [&](size_t i, auto wanted) {
    std::vector<Real> sum(width);
    for (Bin bin = 0; bin < binned_.bins(layout.slots()[i]).size(); ++bin)
      if (wanted(bin)) add_to(sum.data(), histogram + layout.start(i) + bin * width, width);
    return sum;
  };
  std::vector<Real> total = sum_of(0, [](Bin) { return true; });
  std::vector<Offer> offers(slots);
  const uint64_t draw = random_.bits() >> 1;
  const size_t step = std::max<size_t>(1, 4096 * options_->boundary_step * slots / layout.size());
  workers_.run_ranges(slots, step, [&](size_t begin, size_t end, size_t thread) {
    scanners_[thread].start(regions_[node].leaf.criterion, total.data());
    for (size_t i = begin; i < end; ++i)
      offers[i] =
          best_bin_cut(binned_, layout.slots()[i], histogram + layout.start(i),
                       {options_->boundary_step, draw + i}, scanners_[thread], orders_[thread]);
  });
  Split& best = grown_.splits[node];
  size_t chosen = slots;
  for (size_t i = 0; i < slots; ++i)
    if (beats<Real>(offers[i].gain, best.gain)) best.gain = offers[chosen = i].gain;
  if (chosen < slots) best.cut = offers[chosen].cut;
  if (!solver_->is_additive() || sorted_) return;
  if (chosen < slots)
    regions_[node].left_sums = sum_of(chosen, [&](Bin bin) { return best.cut.sends_left(bin); });
  grown_.sums[node] = std::move(total);
}

template <class Real>
void Grower<Real>::scan_exactly(size_t node) {
  const Region& region = regions_[node];
  const auto total = total_statistics(*solver_, region.leaf, rows_of(node), workers_);
  std::vector<Threshold> found(sorted_->size());
  workers_.run(found.size(), [&](size_t i, size_t thread) {
    scanners_[thread].start(region.leaf.criterion, total.data());
    found[i] = best_threshold(table_.columns[sorted_->feature(i)],
                              sorted_->rows(i, region.begin, region.end), *solver_, region.leaf,
                              scanners_[thread], workers_);
    found[i].feature = sorted_->feature(i);
  });
  for (const Threshold& threshold : found)
    if (beats<Real>(threshold.gain, grown_.splits[node].gain))
      grown_.splits[node] = {threshold.gain, {}, threshold};
}

// Returns where the right child's rows begin.
template <class Real>
size_t Grower<Real>::divide(size_t node) {
  const size_t begin = regions_[node].begin;
  return begin + with_sides(grown_.splits[node], table_, binned_, [&](auto goes_left) {
           return partition_rows(rows_.data() + begin, regions_[node].end - begin,
                                 spare_.at_least(rows_.size()), goes_left, workers_);
         });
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
