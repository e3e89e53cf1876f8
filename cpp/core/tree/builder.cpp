#include "tree/builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace combitree {

double Interval::inner(double step) const {
  if (std::isfinite(low) == std::isfinite(high)) return std::isfinite(low) ? low / 2 + high / 2 : 0;
  const double end = std::isfinite(low) ? low : high;
  step = std::isfinite(step) ? std::max(step, 1e-6 * std::abs(end)) : 0;
  if (step == 0) step = std::max(1.0, std::abs(end) / 2);
  return std::isfinite(low) ? low + step : high - step;
}

Builder::Builder(size_t width, const double* value, double count) {
  parts.width = width;
  parts.values.assign(value, value + width);
  parts.nodes.emplace_back().count = count;
}

void Builder::split(int32_t leaf, Rule rule, Way fallback) {
  const auto left = static_cast<int32_t>(parts.nodes.size());
  Node child = parts.nodes[leaf];
  child.count /= 2;
  parts.nodes.insert(parts.nodes.end(), 2, child);
  parents_.insert(parents_.end(), 2, leaf);
  parts.values.resize(parts.nodes.size() * parts.width);
  for (const int32_t node : {left, left + 1}) std::copy_n(value(leaf), parts.width, value(node));
  Node& at = parts.nodes[leaf];
  at.rule = rule;
  at.fallback = fallback;
  at.left = left;
  at.right = left + 1;
}

template <class Visit>
void Builder::for_each_bound(int32_t node, int32_t feature, Visit visit) const {
  for (; parents_[node] >= 0; node = parents_[node])
    if (const Node& above = parts.nodes[parents_[node]]; above.rule.feature == feature)
      visit(above.rule, above.left == node);
}

Interval Builder::interval(int32_t node, int32_t feature) const {
  Interval open;
  for_each_bound(node, feature, [&](const Rule& rule, bool left) {
    if (rule.sets >= 0) return;
    if (left)
      open.high = std::min(open.high, rule.threshold);
    else
      open.low = std::max(open.low, rule.threshold);
  });
  return open;
}

bool Builder::admits(int32_t node, int32_t feature, int32_t code) const {
  bool admitted = true;
  for_each_bound(node, feature, [&](const Rule& rule, bool left) {
    if (rule.sets < 0) return;
    const auto& other = left ? parts.sets[rule.sets].right : parts.sets[rule.sets].left;
    admitted = admitted && !std::binary_search(other.begin(), other.end(), code);
  });
  return admitted;
}

Tree Builder::finish() {
  const std::vector<bool> none(parts.nodes.size());
  return Tree(std::move(parts)).cut(none);
}

}  // namespace combitree
