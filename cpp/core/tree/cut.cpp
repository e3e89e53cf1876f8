#include "tree/cut.hpp"

#include <Eigen/Core>
#include <numeric>

#include "tree/renumbering.hpp"

namespace combitree {
namespace {

// By power iteration, from the longest column.
Eigen::VectorXd leading_direction(const Eigen::MatrixXd& columns) {
  Eigen::Index longest;
  columns.colwise().squaredNorm().maxCoeff(&longest);
  Eigen::VectorXd direction = columns.col(longest).normalized();
  for (int round = 0; round < 10; ++round)
    direction = (columns * (columns.transpose() * direction)).normalized();
  return direction;
}

}  // namespace

void order_categories(const std::vector<double>& sums, const std::vector<double>& weights,
                      Bin* order) {
  const size_t count = weights.size(), dimensions = sums.size() / count;
  if (dimensions == 0) return;
  const Eigen::Map<const Eigen::MatrixXd> matrix(sums.data(), dimensions, count);
  const Eigen::Map<const Eigen::VectorXd> weight(weights.data(), count);
  Eigen::VectorXd key = matrix.row(0).transpose();
  if (dimensions > 1)
    key = matrix.transpose() *
          leading_direction(matrix * weight.cwiseSqrt().cwiseInverse().asDiagonal());
  key.array() /= weight.array();
  if (!key.allFinite()) return;
  std::vector<std::pair<double, Bin>> keyed(count);
  for (size_t i = 0; i < count; ++i) keyed[i] = {key[i], order[i]};
  std::sort(keyed.begin(), keyed.end());
  for (size_t i = 0; i < count; ++i) order[i] = keyed[i].second;
}

Cut cut_after(const Binned& binned, size_t slot, const Bin* order, size_t count, size_t last) {
  const FeatureBins& bins = binned.bins(slot);
  Cut cut{static_cast<uint32_t>(slot)};
  if (bins.is_categorical()) {
    // Until set_rule knows better, bins that the scan did not meet go with most categories.
    std::vector<uint8_t> left(bins.size(), 2 * (last + 1) > count);
    for (size_t i = 0; i < count; ++i) left[order[i]] = i <= last;
    cut.categories = std::make_shared<const std::vector<uint8_t>>(std::move(left));
    return cut;
  }
  // Halfway across any empty bins, or past them all if only the missing values go right.
  const Bin missing = bins.missing_bin(), next = order[last + 1];
  cut.last_left = next == missing ? missing - 1 : (order[last] + next - 1) / 2;
  if (order[0] == missing) cut.also_left = missing;
  return cut;
}

bool set_rule(TreeParts& parts, size_t index, int32_t left_child, int32_t right_child, Cut& cut,
              const Binned& binned, Rows left, Rows right) {
  const FeatureBins& bins = binned.bins(cut.slot);
  const Bin missing = bins.missing_bin();
  std::vector<uint8_t> met(bins.size());
  if (bins.is_categorical() || binned.has_missing(cut.slot))
    binned.with_bins(cut.slot, [&](auto bin_of) {
      for (const Rows side : {left, right})
        for (const Row row : side) met[bin_of(row)] = true;
    });
  const bool missing_left =
      met[missing] ? cut.sends_left(missing) : larger_side(left, right) == Way::left;
  Node& node = parts.nodes[index];
  node.left = left_child;
  node.right = right_child;
  node.fallback = missing_left ? Way::left : Way::right;
  if (!bins.is_categorical()) {
    node.rule = {bins.feature, -1, bins.edges[cut.last_left]};
    cut.also_left = missing_left ? missing : 0;
    return met[missing];
  }
  node.rule = {bins.feature, static_cast<int32_t>(parts.sets.size()), 0};
  CategorySets& sets = parts.sets.emplace_back();
  std::vector<uint8_t> sides(bins.size(), missing_left);
  for (Bin bin = 0; bin < missing; ++bin)
    if (met[bin])
      ((sides[bin] = cut.sends_left(bin)) ? sets.left : sets.right).push_back(bins.categories[bin]);
  cut.categories = std::make_shared<const std::vector<uint8_t>>(std::move(sides));
  put_first_category_left(node, parts);
  return met[missing];
}

}  // namespace combitree
