#include <cmath>
#include <utility>

#include "consensus/search/objective.hpp"
#include "runtime/dispatch.hpp"

namespace combitree::consensus {
namespace {

constexpr size_t kHistogramBytes = 1 << 17;  // Slots are taken in groups that fit in cache.

// Each row is a 1, to count it, then its targets, then zeros up to `lanes`.
struct Targets {
  size_t lanes;
  std::vector<float> cells;
};

// The loops below run over `lanes` in steps of kStep, each step one vector operation.
template <size_t kStep>
COMBITREE_KERNEL void add_step(const float* __restrict from, float* __restrict to) {
  COMBITREE_LANES
  for (size_t c = 0; c < kStep; ++c) to[c] += from[c];
}

template <size_t kStep>
COMBITREE_KERNEL void add_rows(const Binned* binned, size_t first, size_t slots,
                               const uint32_t* offsets, Rows rows, const float* targets,
                               const float* mean, size_t lanes, float* histogram) {
  for (const Row row : rows) {
    const uint8_t* bins = binned->row(row) + first;
    for (size_t at = 0; at < lanes; at += kStep) {
      float gap[kStep];
      COMBITREE_LANES
      for (size_t c = 0; c < kStep; ++c) gap[c] = targets[row * lanes + at + c] - mean[at + c];
      for (size_t slot = 0; slot < slots; ++slot)
        add_step<kStep>(gap, histogram + (offsets[slot] + bins[slot]) * lanes + at);
    }
  }
}

// The sums are about the leaf's mean, so the right side's is minus the left's.
template <size_t kStep>
COMBITREE_KERNEL void prefix_gains(const float* __restrict histogram, size_t lanes, float rows,
                                   const uint8_t* order, size_t count, double* __restrict gains) {
  float squares[kBins * kStep];
  std::fill_n(squares, count * kStep, 0.0f);
  for (size_t at = 0; at < lanes; at += kStep) {
    float sum[kStep] = {}, keep[kStep];
    for (size_t c = 0; c < kStep; ++c) keep[c] = at + c > 0;
    for (size_t i = 0; i + 1 < count; ++i) {
      const float* bin = histogram + order[i] * lanes + at;
      COMBITREE_LANES
      for (size_t c = 0; c < kStep; ++c) {
        sum[c] += bin[c] * keep[c];
        squares[i * kStep + c] += sum[c] * sum[c];
      }
    }
  }
  float left = 0;
  for (size_t i = 0; i + 1 < count; ++i) {
    left += histogram[order[i] * lanes];
    float square = 0;
    for (size_t c = 0; c < kStep; ++c) square += squares[i * kStep + c];
    gains[i] = square * rows / (left * (rows - left));
  }
}

// Sums about the first row, so that a leaf of equal rows costs exactly 0.
template <size_t kStep>
COMBITREE_KERNEL double scatter(Rows rows, const float* targets, size_t lanes, float* mean) {
  double total = 0;
  for (size_t at = 0; at < lanes; at += kStep) {
    const float* origin = targets + rows[0] * lanes + at;
    double sums[kStep] = {}, squares[kStep] = {};
    for (const Row row : rows) {
      const float* cells = targets + row * lanes + at;
      COMBITREE_LANES
      for (size_t c = 0; c < kStep; ++c) {
        const double gap = cells[c] - origin[c];
        sums[c] += gap;
        squares[c] += gap * gap;
      }
    }
    for (size_t c = 0; c < kStep; ++c) {
      const double shift = sums[c] / static_cast<double>(rows.size);
      mean[at + c] = static_cast<float>(origin[c] + shift);
      total += squares[c] - sums[c] * shift;
    }
  }
  return total;
}

template <size_t kStep>
COMBITREE_KERNEL void add_gaps(Rows rows, const float* __restrict targets,
                               const float* __restrict mean, size_t lanes, float sign,
                               float* __restrict misfits) {
  for (const Row row : rows) {
    float squares[kStep] = {};
    for (size_t at = 0; at < lanes; at += kStep)
      for (size_t c = 0; c < kStep; ++c) {
        const float gap = targets[row * lanes + at + c] - mean[at + c];
        squares[c] += gap * gap;
      }
    for (size_t half = kStep / 2; half > 0; half /= 2)
      for (size_t c = 0; c < half; ++c) squares[c] += squares[c + half];
    misfits[row] += sign * squares[0];
  }
}

template <size_t kStep>
struct Scanner {
  const float* histogram;
  size_t lanes, bins;
  float total;
  const float* extreme = nullptr;

  float rows(size_t bin) const { return histogram[bin * lanes]; }
  double dot(const float* a, const float* b) const {
    double sum = 0;
    for (size_t c = 1; c < lanes; ++c) sum += static_cast<double>(a[c]) * b[c];
    return sum / a[0];
  }
  // The mean along the direction of the category that stands out most. Exact for one target.
  double key(size_t bin) {
    if (!extreme)
      for (const float* at = histogram; at < histogram + bins * lanes; at += lanes)
        if (at[0] > 0 && (!extreme || dot(at, at) > dot(extreme, extreme))) extreme = at;
    return dot(histogram + bin * lanes, extreme);
  }
  void gains(const uint8_t* order, size_t count, double* out) const {
    dispatch<prefix_gains<kStep>>(histogram, lanes, total, order, count, out);
  }
};

template <size_t kStep>
class PartitionObjective : public Objective {
 public:
  PartitionObjective(const Binned& binned, std::shared_ptr<const Targets> targets)
      : binned_(binned), targets_(std::move(targets)), lanes_(targets_->lanes), mean_(lanes_) {}

  double cost(Rows leaf) override {
    return leaf.size ? dispatch<scatter<kStep>>(leaf, cells(), lanes_, mean_.data()) : 0;
  }

  void offer(Rows leaf, std::vector<Offer>& offers) override {
    if (cost(leaf) <= 0) return;
    mean_[0] = 0;
    for (size_t first = 0; first < binned_.slots(); first += offsets_.size()) {
      size_t bins = 0;
      offsets_.clear();
      while (first + offsets_.size() < binned_.slots() && 4 * bins * lanes_ < kHistogramBytes) {
        const size_t size = binned_.bins(first + offsets_.size()).size();
        offsets_.push_back(static_cast<uint32_t>(std::exchange(bins, bins + size)));
      }
      histogram_.assign(bins * lanes_, 0);
      dispatch<add_rows<kStep>>(&binned_, first, offsets_.size(), offsets_.data(), leaf, cells(),
                                mean_.data(), lanes_, histogram_.data());
      for (size_t i = 0; i < offsets_.size(); ++i)
        offers.push_back(best_cut(
            binned_, first + i,
            Scanner<kStep>{&histogram_[offsets_[i] * lanes_], lanes_,
                           binned_.bins(first + i).size(), static_cast<float>(leaf.size)}));
    }
  }

  void add_misfits(Rows leaf, Rows visitors, float sign, float* misfits) override {
    cost(leaf);
    for (const Rows rows : {leaf, visitors})
      dispatch<add_gaps<kStep>>(rows, cells(), mean_.data(), lanes_, sign, misfits);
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

  const Binned& binned_;
  std::shared_ptr<const Targets> targets_;
  size_t lanes_;
  std::vector<float> mean_, histogram_;
  std::vector<uint32_t> offsets_;
};

}  // namespace

MakeObjective partition_objective(const Binned& binned, const std::vector<double>& values,
                                  size_t width) {
  const size_t rows = values.size() / width, lanes = width < 4 ? 4 : width / 8 * 8 + 8;
  // Floats suffice once any offset and scale are gone. Halves cannot overflow.
  const auto offset = [&](size_t i) { return values[i] / 2 - values[i % width] / 2; };
  double scale = 0;
  for (size_t i = 0; i < values.size(); ++i) scale = std::max(scale, std::abs(offset(i)));
  auto targets = std::make_shared<Targets>(Targets{lanes, std::vector<float>(rows * lanes)});
  for (size_t row = 0; row < rows; ++row) {
    targets->cells[row * lanes] = 1;
    for (size_t c = 0; c < width && scale > 0; ++c)
      targets->cells[row * lanes + 1 + c] = static_cast<float>(offset(row * width + c) / scale);
  }
  return [&binned, targets]() -> std::unique_ptr<Objective> {
    if (targets->lanes == 4) return std::make_unique<PartitionObjective<4>>(binned, targets);
    return std::make_unique<PartitionObjective<8>>(binned, targets);
  };
}

}  // namespace combitree::consensus
