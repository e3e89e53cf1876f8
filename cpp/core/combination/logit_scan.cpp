// LogitPool's part in the split search. Its fitting is in logit.cpp.

#include <algorithm>
#include <numeric>

#include "combination/axes.hpp"
#include "combination/logit.hpp"
#include "combination/logit_block.hpp"
#include "runtime/random.hpp"

namespace combitree {
namespace {

constexpr size_t kMostFullInputs = 6;

// Each block of the statistics takes kInputs of a group's inputs: all of them, or one.
template <size_t kInputs>
void write_products(const LogitBlock& block, size_t row, double counts_for, float* out) {
  const double* input = block.u + row;
  for (size_t group = 0; group < block.groups; ++group) {
    const auto g = static_cast<float>(counts_for * block.g[group * block.stride + row]);
    const auto h = static_cast<float>(counts_for * (block.h[group * block.stride + row] + 1e-20));
    for (size_t taken = 0; taken < block.inputs; taken += kInputs) {
      float u[kInputs];
      for (size_t j = 0; j < kInputs; ++j, input += block.stride) u[j] = static_cast<float>(*input);
      newton_product<kInputs>(u, g, h, out);
      out += (kInputs + 1) * (kInputs + 2) / 2;
    }
  }
}

}  // namespace

bool LogitPool::scans_full_matrix() const { return inputs_ <= kMostFullInputs; }

GramShape LogitPool::shape() const {
  if (scans_full_matrix()) return {logits_.groups(), inputs_ + 1};
  return {logits_.groups() * inputs_, 2};
}

void LogitPool::prepare_scan(Leaf<float>& leaf, const double* moments, size_t rows) const {
  const GramShape gram = shape(), full{logits_.groups(), inputs_ + 1};
  const double scanned = 4096 + 64 * std::sqrt(rows);
  leaf.sampling = rows > 2 * scanned ? scanned / moments[2] : 0;
  leaf.criterion.least_gain = 1e-3;
  leaf.criterion.chance_gain = options_.row_weight;
  leaf.criterion.prior.resize(gram.width<float>());
  float* prior = leaf.criterion.prior.data();
  for (size_t group = 0; group < logits_.groups(); ++group) {
    if (scans_full_matrix()) {
      for (size_t i = 0; i < inputs_; ++i)
        prior[gram.start(group) + gram.at(i, i)] = static_cast<float>(ridge_.own(i));
      continue;
    }
    // Axes in which the penalty is the identity and the region's curvature is diagonal.
    const double* block = moments + kHeader + group * full.packed();
    Eigen::VectorXd units(inputs_);
    Eigen::MatrixXd curvature(inputs_, inputs_);
    for (size_t i = 0; i < inputs_; ++i) units[i] = 1 / std::sqrt(ridge_.own(i));
    for (size_t i = 0; i < inputs_; ++i)
      for (size_t j = i; j < inputs_; ++j)
        curvature(i, j) = curvature(j, i) = units[i] * units[j] * block[full.at(i, j)];
    append_axes(curvature, units, leaf.axes);
    for (size_t i = 0; i < inputs_; ++i) prior[gram.start(group * inputs_ + i)] = 1;
  }
}

// In a large region, a row is scanned with probability proportional to its importance, and then
// counts for all that it stands for. Toward a leaf's size it counts for at most four rows, since a
// leaf that rests on very few sampled rows would win by their noise.
size_t LogitPool::statistics(const Leaf<float>& leaf, Rows rows, float* out, Row* kept,
                             std::vector<double>& scratch) const {
  LogitBlock block(problem_, logits_, options_.fit_intercept, leaf.coefficients.data(), rows,
                   scratch);
  const size_t width = shape().width<float>();
  const bool sampled = kept && leaf.sampling > 0;
  size_t places[kPoolBlock], count = 0;
  double counts_for[kPoolBlock];
  for (size_t i = 0; i < rows.size; ++i) {
    const double chance = sampled ? std::min(1.0, block.importance[i] * leaf.sampling) : 1;
    places[count] = i;
    counts_for[count] = block.weight[i] / chance;
    count += !sampled || Random(rows[i], same_bits<uint64_t>(leaf.weight)).uniform() < chance;
  }
  for (size_t n = 0; kept && n < count; ++n) kept[n] = rows[places[n]];
  if (!scans_full_matrix()) {
    if (count < rows.size) {  // Projecting is costly, so only the rows taken go on.
      block = {problem_,      logits_, options_.fit_intercept, leaf.coefficients.data(),
               {kept, count}, scratch};
      std::iota(places, places + count, 0);
    }
    for (size_t first = 0; first < block.groups * inputs_; first += inputs_)
      project(&leaf.axes[first * inputs_], inputs_, block.stride, block.u + first * block.stride);
  }
  with_fixed_size<kMostFullInputs>(inputs_, [&](auto inputs) {
    for (size_t n = 0; n < count; ++n, out += width) {
      std::fill_n(out + width - kLanes, kLanes, 0.0f);
      out[0] = static_cast<float>(std::min(counts_for[n], 4 * block.weight[places[n]]));
      write_products<std::max<size_t>(inputs(), 1)>(block, places[n], counts_for[n], out + 1);
    }
  });
  return count;
}

}  // namespace combitree
