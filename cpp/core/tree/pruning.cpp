#include "tree/pruning.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <queue>

namespace combitree {
namespace {

// Splits that go together: `count` of them, which lower the loss by `gain` in all.
struct Link {
  double gain, count;

  double alpha() const { return gain / count; }
  bool operator<(const Link& other) const { return alpha() < other.alpha(); }
};

// The least alpha that prunes anything.
constexpr double kLeastAlpha = std::numeric_limits<double>::min();

}  // namespace

// Bottom up, a split absorbs every link below it that would outlast it. Merging the smaller heap
// into the larger keeps this near n log n even for a chain.
std::vector<double> collapse_alphas(const Tree& tree, const std::vector<double>& loss) {
  std::vector<double> alphas(tree.size());
  std::vector<std::priority_queue<Link>> below(tree.size());
  for (size_t i = tree.size(); i-- > 0;) {
    const Node& node = tree.node(i);
    if (node.is_leaf()) continue;
    auto links = std::move(below[node.left]), fewer = std::move(below[node.right]);
    if (links.size() < fewer.size()) links.swap(fewer);
    for (; !fewer.empty(); fewer.pop()) links.push(fewer.top());
    Link own{loss[i] - loss[node.left] - loss[node.right], 1};
    for (; !links.empty() && !(links.top() < own); links.pop())
      own = {own.gain + links.top().gain, own.count + links.top().count};
    alphas[i] = std::max(own.alpha(), kLeastAlpha);
    links.push(own);
    below[i] = std::move(links);
  }
  for (size_t i = 0; i < tree.size(); ++i)
    if (const Node& node = tree.node(i); !node.is_leaf())
      for (const int32_t child : {node.left, node.right})
        alphas[child] = std::min(alphas[child], alphas[i]);
  return alphas;
}

Tree prune(const Tree& tree, const std::vector<double>& collapse, double alpha) {
  std::vector<bool> make_leaf(tree.size());
  for (size_t i = 0; i < tree.size(); ++i) make_leaf[i] = collapse[i] <= alpha;
  return tree.cut(make_leaf);
}

std::vector<double> leaf_sums(const Tree& tree, const std::vector<double>& collapse,
                              const std::vector<double>& values,
                              const std::vector<double>& alphas) {
  // A split stands at the alphas below its own, and there swaps its value for its children's.
  std::vector<double> sums(alphas.size());
  if (sums.empty()) return sums;
  sums.back() = values[0];
  for (size_t i = 0; i < tree.size(); ++i) {
    const Node& node = tree.node(i);
    const auto standing = std::lower_bound(alphas.begin(), alphas.end(), collapse[i]);
    if (!node.is_leaf() && standing != alphas.begin())
      sums[standing - alphas.begin() - 1] += values[node.left] + values[node.right] - values[i];
  }
  std::partial_sum(sums.rbegin(), sums.rend(), sums.rbegin());
  return sums;
}

std::vector<double> path_alphas(const Tree& tree, const std::vector<double>& collapse) {
  std::vector<double> alphas{0};
  for (size_t i = 0; i < tree.size(); ++i)
    if (!tree.node(i).is_leaf()) alphas.push_back(collapse[i]);
  std::sort(alphas.begin(), alphas.end());
  alphas.erase(std::unique(alphas.begin(), alphas.end()), alphas.end());
  return alphas;
}

}  // namespace combitree
