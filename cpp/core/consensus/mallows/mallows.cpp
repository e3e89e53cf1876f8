#include "consensus/mallows/mallows.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "runtime/memory.hpp"
#include "tree/builder.hpp"

namespace combitree::consensus {
namespace {

Tree cut_to_depth(const Tree& tree, size_t max_depth) {
  Workers alone;
  return cut_to_size(tree, kUnlimited, max_depth, alone);
}

Rule any_rule(const MallowsFeature& on, Builder& builder, int32_t node) {
  if (on.categories == 0) return {on.feature, -1, builder.interval(node, on.feature).inner(0)};
  CategorySets sets;
  for (int32_t code = 0; code < on.categories; ++code)
    if (builder.admits(node, on.feature, code))
      (sets.left.empty() ? sets.left : sets.right).push_back(code);
  builder.parts.sets.push_back(std::move(sets));
  return {on.feature, static_cast<int32_t>(builder.parts.sets.size()) - 1};
}

}  // namespace

Mallows::Mallows(const Tree& centre, double tau, std::vector<MallowsFeature> features,
                 Topology topology)
    : centre_(cut_to_depth(centre, topology.max_depth)),
      tau_(tau),
      features_(std::move(features)),
      space_{features_.size(), std::move(topology)},
      split_of_(centre_.size(), -1),
      sums_(space_, read_shape(), AtTau{tau}) {}

size_t Mallows::place_of(int32_t feature) const {
  const auto found = std::partition_point(features_.begin(), features_.end(),
                                          [&](MallowsFeature f) { return f.feature < feature; });
  if (found == features_.end() || found->feature != feature)
    throw std::invalid_argument("features must include every feature that center splits on");
  return found - features_.begin();
}

Shape Mallows::read_shape() {
  if (centre_.node(0).is_leaf()) return {};
  Shape shape{{1}};
  split_of_[0] = 0;
  for (size_t i = 0; i < centre_.size(); ++i) {
    const Node& at = centre_.node(i);
    if (at.is_leaf()) continue;
    place_of(at.rule.feature);
    for (const int side : {0, 1}) {
      const int32_t child = side ? at.right : at.left;
      if (centre_.node(child).is_leaf()) continue;
      split_of_[child] = shape[split_of_[i]].children[side] = static_cast<int32_t>(shape.size());
      shape.push_back({shape[split_of_[i]].depth + 1});
    }
  }
  return shape;
}

// Each place takes one term of its sum in normaliser.hpp, with the probability of that term.
Tree Mallows::draw(Random random, Workers& workers) const {
  struct Place {
    int32_t node, twin;  // `twin` is the centre's node here, or -1 once the two trees have parted.
    size_t depth;
  };
  const auto happens = [&](double log_chance) { return random.uniform() < std::exp(log_chance); };
  Builder builder(centre_.width(), centre_.value(0), centre_.node(0).count);
  for (std::vector<Place> pending{{0, 0, 1}}; !pending.empty();) {
    const auto [node, twin, r] = pending.back();
    pending.pop_back();
    if (node % 1024 == 1023) workers.check();
    const int32_t split = twin < 0 ? -1 : split_of_[twin];
    const Node* model = twin < 0 ? nullptr : &centre_.node(twin);
    if (model) {
      std::copy_n(centre_.value(twin), centre_.width(), builder.value(node));
      builder.parts.nodes[node].count = model->count;
      builder.parts.nodes[node].label = model->label;
    }
    const double whole = sums_.at(split, r).log_mass, astray = sums_.astray(r).log_mass;
    const auto left = static_cast<int32_t>(builder.parts.nodes.size());
    if (split >= 0 && !happens(log_kernel(tau_, sums_.weight(split)) + astray - whole)) {
      const Way fallback = model->fallback == Way::refuse ? Way::stay : model->fallback;
      builder.split(node, copy_rule(model->rule, centre_, builder.parts), fallback);
      pending.insert(pending.end(), {{left, model->left, r + 1}, {left + 1, model->right, r + 1}});
    } else if (!happens(split >= 0 ? -astray : -whole)) {
      size_t place = random.below(features_.size() - (split >= 0));
      place += split >= 0 && place >= place_of(model->rule.feature);
      builder.split(node, any_rule(features_[place], builder, node), Way::left);
      pending.insert(pending.end(), {{left, -1, r + 1}, {left + 1, -1, r + 1}});
    }
  }
  return builder.finish();
}

std::vector<Tree> Mallows::sample(size_t count, uint64_t seed, Workers& workers) const {
  const std::vector<double>& weights = space_.topology.depth_weights;
  const double splits =
      std::min(static_cast<double>(centre_.n_leaves()) +
                   moments().mean / *std::min_element(weights.begin(), weights.end()),
               std::ldexp(1.0, static_cast<int>(space_.topology.max_depth)));
  const double node_bytes = sizeof(Node) + 8.0 * static_cast<double>(centre_.width());
  require_memory(static_cast<double>(count + 2) * (1000 + 2 * splits * node_bytes),
                 "a sample of this n, tau and max_depth");
  std::vector<Tree> trees(count, cut_to_depth(centre_, 0));
  workers.run(count, [&](size_t i, size_t) { trees[i] = draw(Random(seed, i), workers); });
  return trees;
}

}  // namespace combitree::consensus
