#include <cmath>
#include <utility>

#include "data/histogram.hpp"
#include "runtime/dispatch.hpp"
#include "search/objective.hpp"

namespace combitree {
namespace {

constexpr size_t kBlock = 256;

// Each row is a 1, to weigh it, then its `width` targets, then zeros up to `lanes`. If leaves have
// a least size, a histogram's last lane counts the real rows.
struct Targets {
  size_t width, lanes;
  LeastLeaf least;
  std::vector<float> cells, weights;
};

// The loops below run over `lanes` in steps of kStep, each step one vector operation.
template <size_t kStep>
COMBITREE_KERNEL void centre(Rows rows, const float* __restrict targets,
                             const float* __restrict weights, const float* __restrict mean,
                             size_t lanes, float* __restrict gaps) {
  for (const Row row : rows)
    for (size_t at = 0; at < lanes; at += kStep, gaps += kStep)
      COMBITREE_LANES for (size_t c = 0; c < kStep; ++c) gaps[c] =
          weights[row] * (targets[row * lanes + at + c] - mean[at + c]);
}

// The sums are about the leaf's mean, so the right side's is minus the left's. `squares` has room
// for count * kStep zeros.
template <size_t kStep>
COMBITREE_KERNEL BestPrefix best_prefix(const float* __restrict histogram, size_t width,
                                        size_t lanes, float total, const Bin* order, size_t first,
                                        size_t count, float* __restrict squares) {
  for (size_t at = 0; at < lanes; at += kStep) {
    float sum[kStep] = {}, keep[kStep];
    for (size_t c = 0; c < kStep; ++c) keep[c] = at + c > 0 && at + c <= width;
    for (size_t i = 0; i + 1 < count; ++i) {
      const float* bin = histogram + order[i] * lanes + at;
      COMBITREE_LANES
      for (size_t c = 0; c < kStep; ++c) {
        sum[c] += bin[c] * keep[c];
        squares[i * kStep + c] += sum[c] * sum[c];
      }
    }
  }
  BestPrefix best;
  float left = 0;
  for (size_t i = 0; i + 1 < count; ++i) {
    left += histogram[order[i] * lanes];
    float square = 0;
    for (size_t c = 0; c < kStep; ++c) square += squares[i * kStep + c];
    const double gain = square * total / (left * (total - left));
    // A side lighter than the sums' rounding error has no gain that can be trusted.
    if (gain > best.gain && i >= first && std::min(left, total - left) > 2e-7f * total)
      best = {gain, i};
  }
  return best;
}

// Sums about the first row, so that a leaf of equal rows costs exactly 0.
template <size_t kStep>
COMBITREE_KERNEL double scatter(Rows rows, const float* targets, const float* weights, size_t lanes,
                                float* mean, double* mass) {
  double total = 0;
  for (size_t at = 0; at < lanes; at += kStep) {
    const float* origin = targets + rows[0] * lanes + at;
    double sums[kStep] = {}, squares[kStep] = {}, weight = 0;
    for (const Row row : rows) {
      const float* cells = targets + row * lanes + at;
      const double own = weights[row];
      weight += own;
      COMBITREE_LANES
      for (size_t c = 0; c < kStep; ++c) {
        const double gap = cells[c] - origin[c];
        sums[c] += own * gap;
        squares[c] += own * gap * gap;
      }
    }
    *mass = weight;
    for (size_t c = 0; c < kStep; ++c) {
      const double shift = sums[c] / weight;
      mean[at + c] = static_cast<float>(origin[c] + shift);
      total += squares[c] - sums[c] * shift;
    }
  }
  return total;
}

template <size_t kStep>
COMBITREE_KERNEL void add_gaps(Rows rows, const float* __restrict targets,
                               const float* __restrict weights, const float* __restrict mean,
                               size_t lanes, float sign, float* __restrict misfits) {
  for (const Row row : rows) {
    float squares[kStep] = {};
    for (size_t at = 0; at < lanes; at += kStep)
      for (size_t c = 0; c < kStep; ++c) {
        const float gap = targets[row * lanes + at + c] - mean[at + c];
        squares[c] += gap * gap;
      }
    for (size_t half = kStep / 2; half > 0; half /= 2)
      for (size_t c = 0; c < half; ++c) squares[c] += squares[c + half];
    misfits[row] += sign * weights[row] * squares[0];
  }
}

template <size_t kStep>
struct Scanner {
  const float* histogram;
  const Targets& targets;
  size_t lanes;
  float total;
  std::vector<float>& scratch;

  float weight(Bin bin) const { return histogram[bin * lanes]; }
  std::vector<double> sums(const Bin* order, size_t count) const {
    std::vector<double> found;
    for (size_t i = 0; i < count; ++i)
      found.insert(found.end(), histogram + order[i] * lanes + 1,
                   histogram + order[i] * lanes + 1 + targets.width);
    return found;
  }
  BestPrefix best(const Bin* order, size_t first, size_t count) const {
    if (const auto least = static_cast<float>(targets.least.rows); least > 1) {
      const auto real = [&](size_t i) { return histogram[(order[i] + 1) * lanes - 1]; };
      size_t enough = 0;
      for (float left = 0; enough < count && (left += real(enough)) < least;) ++enough;
      for (float right = 0; count > 0 && (right += real(count - 1)) < least;) --count;
      first = std::max(first, enough);
    }
    scratch.assign(count * kStep, 0);
    return dispatch<best_prefix<kStep>>(histogram, targets.width, lanes, total, order, first, count,
                                        scratch.data());
  }
};

template <size_t kStep>
class SquaredGap : public Objective {
 public:
  SquaredGap(const Binned& binned, std::shared_ptr<const Targets> targets)
      : binned_(binned),
        targets_(std::move(targets)),
        lanes_(targets_->lanes),
        mean_(lanes_),
        gaps_(kBlock * lanes_),
        layouts_(HistogramLayout::in_batches(binned, {}, lanes_, kCachedNumbers)) {}

  double cost(Rows leaf) override {
    return leaf.size
               ? dispatch<scatter<kStep>>(leaf, cells(), weights(), lanes_, mean_.data(), &mass_)
               : 0;
  }

  void offer(Rows leaf, std::vector<Offer>& offers) override {
    if (cost(leaf) <= 0) return;
    mean_[0] = 0;
    for (const HistogramLayout& layout : layouts_) {
      float* histogram = histogram_.at_least(layout.size());
      std::fill_n(histogram, layout.size(), 0.0f);
      for (size_t at = 0; at < leaf.size; at += kBlock) {
        const Rows block = leaf.part(at, kBlock);
        dispatch<centre<kStep>>(block, cells(), weights(), mean_.data(), lanes_, gaps_.data());
        for (size_t i = 0; targets_->least.rows > 1 && i < block.size; ++i)
          gaps_[(i + 1) * lanes_ - 1] = block[i] < targets_->least.real;
        layout.add(block, gaps_.data(), 0, layout.slots().size(), histogram);
      }
      layout.complete(histogram);
      for (size_t i = 0; i < layout.slots().size(); ++i) {
        Scanner<kStep> scanner{histogram + layout.start(i), *targets_, lanes_,
                               static_cast<float>(mass_), scratch_};
        offers.push_back(best_cut(binned_, layout.slots()[i], scanner, order_));
      }
    }
  }

  void add_misfits(Rows leaf, Rows visitors, float sign, float* misfits) override {
    cost(leaf);
    for (const Rows rows : {leaf, visitors})
      dispatch<add_gaps<kStep>>(rows, cells(), weights(), mean_.data(), lanes_, sign, misfits);
  }

  Effort effort() const override {
    const auto steps = static_cast<double>(lanes_ / kStep);
    double bins = 0;
    for (size_t slot = 0; slot < binned_.slots(); ++slot) bins += binned_.bins(slot).size();
    return {2 * steps, steps * (2 + 0.7 * static_cast<double>(binned_.slots())),
            bins * (3 + steps)};
  }

 private:
  const float* cells() const { return targets_->cells.data(); }
  const float* weights() const { return targets_->weights.data(); }

  const Binned& binned_;
  std::shared_ptr<const Targets> targets_;
  size_t lanes_;
  double mass_ = 0;  // With mean_, of the leaf last costed.
  std::vector<float> mean_, gaps_, scratch_;
  std::vector<HistogramLayout> layouts_;
  Aligned<float> histogram_;
  std::vector<Bin> order_;
};

}  // namespace

MakeObjective squared_gap_objective(const Binned& binned, const std::vector<double>& values,
                                    size_t width, Weights weights, LeastLeaf least) {
  const size_t rows = values.size() / width, used = width + (least.rows > 1);
  const size_t lanes = used < 4 ? 4 : used / 8 * 8 + 8;
  // Floats suffice once any offset and scale are gone. Halves cannot overflow.
  const auto offset = [&](size_t i) { return values[i] / 2 - values[i % width] / 2; };
  double scale = 0, heaviest = 0;
  for (size_t row = 0; row < rows; ++row) heaviest = std::max(heaviest, weights[row]);
  for (size_t i = 0; i < values.size(); ++i) scale = std::max(scale, std::abs(offset(i)));
  auto targets = std::make_shared<Targets>(
      Targets{width, lanes, least, std::vector<float>(rows * lanes), std::vector<float>(rows)});
  for (size_t row = 0; row < rows; ++row) {
    targets->cells[row * lanes] = 1;
    targets->weights[row] = static_cast<float>(std::max(weights[row] / heaviest, 1e-12));
    for (size_t c = 0; c < width && scale > 0; ++c)
      targets->cells[row * lanes + 1 + c] = static_cast<float>(offset(row * width + c) / scale);
  }
  return [&binned, targets]() -> std::unique_ptr<Objective> {
    if (targets->lanes == 4) return std::make_unique<SquaredGap<4>>(binned, targets);
    return std::make_unique<SquaredGap<8>>(binned, targets);
  };
}

}  // namespace combitree
