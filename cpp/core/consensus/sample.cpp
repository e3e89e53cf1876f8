#include "consensus/sample.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace combitree::consensus {
namespace {

int32_t largest_share(const Tree& tree, size_t node) {
  const double* shares = tree.value(node);
  return static_cast<int32_t>(std::max_element(shares, shares + tree.width()) - shares);
}

}  // namespace

Sample::Sample(Trees all, std::vector<double> given, bool is_classification)
    : trees(std::move(all)), weights(std::move(given)), classifies(is_classification) {
  if (trees.empty() || trees.size() != weights.size())
    throw std::invalid_argument("a sample needs at least one tree, and one weight for each");
  for (size_t t = 0; t < size(); ++t) {
    if (!trees[t] || trees[t]->width() != width() || width() == 0)
      throw std::invalid_argument("a sample's trees must have values of one width");
    if (!(weights[t] >= 0)) throw std::invalid_argument("tree_weight must not be negative");
    total += weights[t];
  }
  if (!(total > 0 && std::isfinite(total)))
    throw std::invalid_argument("tree_weight must have a positive, finite sum");
  for (double& weight : weights) weight /= total;
}

Sample Sample::panel(size_t most) const {
  if (size() <= most) return *this;
  Trees chosen;
  double reached = 0;
  for (size_t t = 0; t < size(); ++t) {
    reached += weights[t] * static_cast<double>(most);
    while (static_cast<double>(chosen.size()) + 0.5 < reached) chosen.push_back(trees[t]);
  }
  return {chosen, std::vector<double>(chosen.size(), 1), classifies};
}

bool Sample::has_own_labels() const {
  for (const Tree* tree : trees)
    for (size_t i = 0; i < tree->size(); ++i) {
      const int32_t label = tree->node(i).label;
      if (label >= 0 && tree->value(i)[label] < tree->value(i)[largest_share(*tree, i)])
        return true;
    }
  return false;
}

Rule copy_rule(Rule rule, const Tree& from, TreeParts& to) {
  if (rule.sets < 0) return rule;
  Unlisted& unlisted = to.sets.emplace_back(from.parts().sets[rule.sets]).unlisted;
  unlisted.refuse.clear();
  if (unlisted.rest == Way::refuse) unlisted.rest.reset();
  rule.sets = static_cast<int32_t>(to.sets.size()) - 1;
  return rule;
}

int32_t label_of(const Tree& tree, size_t node) {
  return tree.node(node).label >= 0 ? tree.node(node).label : largest_share(tree, node);
}

}  // namespace combitree::consensus
