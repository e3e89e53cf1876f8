#include <algorithm>
#include <limits>
#include <utility>

#include "data/histogram.hpp"
#include "runtime/dispatch.hpp"
#include "search/objective.hpp"

namespace combitree {
namespace {

constexpr size_t kBlock = 256;
// A row's lanes: a 1, then a 1 if it is real, then its losses, then copies of the last as padding.
constexpr size_t kReal = 1, kFirst = 2;

struct Cells {
  size_t lanes, options;
  float min_leaf;
  std::vector<float> cells{};
};

template <size_t kStep>
COMBITREE_KERNEL void add_up(Rows rows, const float* __restrict cells, size_t lanes,
                             double* __restrict totals) {
  for (size_t at = 0; at < lanes; at += kStep) {
    double sums[kStep] = {};
    for (const Row row : rows)
      COMBITREE_LANES for (size_t c = 0; c < kStep; ++c) sums[c] += cells[row * lanes + at + c];
    std::copy_n(sums, kStep, totals + at);
  }
}

// Losses less that of the leaf's choice, so that a cut which changes no choice gains exactly 0.
template <size_t kStep>
COMBITREE_KERNEL void gaps_from(size_t chosen, Rows rows, const float* __restrict cells,
                                size_t lanes, float* __restrict gaps) {
  for (const Row row : rows) {
    const float* own = cells + row * lanes;
    for (size_t at = 0; at < lanes; at += kStep)
      COMBITREE_LANES for (size_t c = 0; c < kStep; ++c) gaps[at + c] = own[at + c] - own[chosen];
    std::copy_n(own, kFirst, gaps);
    gaps += lanes;
  }
}

// The counts in the first lanes are positive, so they never undercut the choice's 0. `least` has
// room for 2 * count * kStep zeros.
template <size_t kStep>
COMBITREE_KERNEL BestPrefix best_prefix(const float* __restrict histogram,
                                        const float* __restrict totals, const Cells* shape,
                                        const Bin* order, size_t first, size_t count,
                                        float* __restrict least) {
  const size_t lanes = shape->lanes;
  for (size_t at = 0; at < lanes; at += kStep) {
    float sum[kStep] = {};
    for (size_t i = 0; i + 1 < count; ++i) {
      const float* bin = histogram + order[i] * lanes + at;
      float *left = least + 2 * i * kStep, *right = left + kStep;
      COMBITREE_LANES
      for (size_t c = 0; c < kStep; ++c) {
        sum[c] += bin[c];
        const float rest = totals[at + c] - sum[c];
        left[c] = sum[c] < left[c] ? sum[c] : left[c];
        right[c] = rest < right[c] ? rest : right[c];
      }
    }
  }
  BestPrefix best;
  float real = 0;
  for (size_t i = 0; i + 1 < count; ++i) {
    real += histogram[order[i] * lanes + kReal];
    if (i < first || std::min(real, totals[kReal] - real) < shape->min_leaf) continue;
    float left = 0, right = 0;
    for (size_t c = 0; c < kStep; ++c) {
      left = std::min(left, least[2 * i * kStep + c]);
      right = std::min(right, least[(2 * i + 1) * kStep + c]);
    }
    if (-(left + right) > best.gain) best = {-(left + right), i};
  }
  return best;
}

template <size_t kStep>
struct Scanner {
  const float *histogram, *totals;
  const Cells& shape;
  size_t chosen;
  std::vector<float>& scratch;

  float weight(Bin bin) const { return histogram[bin * shape.lanes]; }
  // Categories are sorted by the gap between the two options that best share them.
  std::vector<double> sums(const Bin* order, size_t count) const {
    const auto partner_of = [&](size_t lane) {
      std::vector<double> shared(shape.options);
      for (size_t i = 0; i < count; ++i) {
        const float* bin = histogram + order[i] * shape.lanes;
        for (size_t k = 0; k < shape.options; ++k)
          shared[k] += std::min(bin[lane], bin[kFirst + k]);
      }
      shared[lane - kFirst] = std::numeric_limits<double>::infinity();
      return kFirst + (std::min_element(shared.begin(), shared.end()) - shared.begin());
    };
    const size_t one = partner_of(chosen), other = partner_of(one);
    std::vector<double> gaps(count);
    for (size_t i = 0; i < count; ++i)
      gaps[i] = histogram[order[i] * shape.lanes + one] - histogram[order[i] * shape.lanes + other];
    return gaps;
  }
  BestPrefix best(const Bin* order, size_t first, size_t count) const {
    scratch.assign(2 * count * kStep, 0);
    return dispatch<best_prefix<kStep>>(histogram, totals, &shape, order, first, count,
                                        scratch.data());
  }
};

template <size_t kStep>
class LeastLoss : public Objective {
 public:
  LeastLoss(const Binned& binned, std::shared_ptr<const Cells> shape)
      : binned_(binned),
        shape_(std::move(shape)),
        lanes_(shape_->lanes),
        sums_(lanes_),
        totals_(lanes_),
        gaps_(kBlock * lanes_),
        layouts_(HistogramLayout::in_batches(binned, {}, lanes_, kCachedNumbers)) {}

  double cost(Rows leaf) override { return sums_[choose(leaf)]; }

  void offer(Rows leaf, std::vector<Offer>& offers) override {
    const size_t chosen = choose(leaf);
    if (sums_[chosen] <= 0 || sums_[kReal] < 2 * shape_->min_leaf) return;
    for (size_t c = 0; c < lanes_; ++c)
      totals_[c] = static_cast<float>(sums_[c] - (c < kFirst ? 0 : sums_[chosen]));
    for (const HistogramLayout& layout : layouts_) {
      float* histogram = histogram_.at_least(layout.size());
      std::fill_n(histogram, layout.size(), 0.0f);
      for (size_t at = 0; at < leaf.size; at += kBlock) {
        const Rows block = leaf.part(at, kBlock);
        dispatch<gaps_from<kStep>>(chosen, block, shape_->cells.data(), lanes_, gaps_.data());
        layout.add(block, gaps_.data(), 0, layout.slots().size(), histogram);
      }
      layout.complete(histogram);
      for (size_t i = 0; i < layout.slots().size(); ++i) {
        Scanner<kStep> scanner{histogram + layout.start(i), totals_.data(), *shape_, chosen,
                               scratch_};
        offers.push_back(best_cut(binned_, layout.slots()[i], scanner, order_));
      }
    }
  }

  void add_misfits(Rows leaf, Rows visitors, float sign, float* misfits) override {
    const float* losses = shape_->cells.data() + choose(leaf);
    for (const Rows rows : {leaf, visitors})
      for (const Row row : rows) misfits[row] += sign * losses[row * lanes_];
  }

  Effort effort() const override {
    const auto steps = static_cast<double>(lanes_ / kStep);
    double bins = 0;
    for (size_t slot = 0; slot < binned_.slots(); ++slot) bins += binned_.bins(slot).size();
    return {1 + steps, steps * (3 + 0.8 * static_cast<double>(binned_.slots())),
            bins * (5 + 1.5 * steps)};
  }

 private:
  // Fills sums_, and returns the lane of the best option.
  size_t choose(Rows leaf) {
    dispatch<add_up<kStep>>(leaf, shape_->cells.data(), lanes_, sums_.data());
    return std::min_element(sums_.begin() + kFirst, sums_.end()) - sums_.begin();
  }

  const Binned& binned_;
  std::shared_ptr<const Cells> shape_;
  size_t lanes_;
  std::vector<double> sums_;
  std::vector<float> totals_, gaps_, scratch_;
  std::vector<HistogramLayout> layouts_;
  Aligned<float> histogram_;
  std::vector<Bin> order_;
};

}  // namespace

MakeObjective least_loss_objective(const Binned& binned, const std::vector<double>& losses,
                                   size_t options, LeastLeaf least) {
  const size_t rows = losses.size() / options;
  const size_t lanes = kFirst + options <= 4 ? 4 : (kFirst + options + 7) / 8 * 8;
  auto shape = std::make_shared<Cells>(Cells{lanes, options, static_cast<float>(least.rows)});
  shape->cells.resize(rows * lanes);
  for (size_t row = 0; row < rows; ++row) {
    const double* own = &losses[row * options];
    float* cells = &shape->cells[row * lanes];
    cells[0] = 1;
    cells[kReal] = row < least.real;
    for (size_t c = kFirst; c < lanes; ++c)
      cells[c] = static_cast<float>(own[std::min(c - kFirst, options - 1)]);
  }
  return [&binned, shape]() -> std::unique_ptr<Objective> {
    if (shape->lanes == 4) return std::make_unique<LeastLoss<4>>(binned, shape);
    return std::make_unique<LeastLoss<8>>(binned, shape);
  };
}

}  // namespace combitree
