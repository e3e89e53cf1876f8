#include "consensus/metrics/overlay.hpp"

#include <array>
#include <limits>

#include "consensus/metrics/matching.hpp"
#include "runtime/memory.hpp"
#include "tree/router.hpp"

namespace combitree::consensus {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

// The contingency table of a centre and a tree, without its zeros.
struct Contingency {
  struct Cell {
    int32_t node;
    double mass;
  };
  std::vector<Cell> cells;
  std::vector<size_t> starts{0};  // By the centre's node.

  Contingency(const LeafRows& leaf_rows, const int32_t* nodes, Weights weights, size_t tree_size) {
    std::vector<double> masses(tree_size);
    for (size_t node = 0; node < leaf_rows.size(); ++node) {
      for (const Row row : leaf_rows.at(node)) {
        if (masses[nodes[row]] == 0) cells.push_back({nodes[row], 0});
        masses[nodes[row]] += weights[row];
      }
      for (size_t i = starts.back(); i < cells.size(); ++i)
        std::swap(cells[i].mass, masses[cells[i].node]);
      starts.push_back(cells.size());
    }
  }
};

void summarise(const Tree& tree, const Contingency& table, double* mean, double* scatter) {
  const size_t width = tree.width();
  for (size_t node = 0; node + 1 < table.starts.size(); ++node, mean += width) {
    const auto first = table.cells.begin() + table.starts[node],
               last = table.cells.begin() + table.starts[node + 1];
    double mass = 0;
    for (auto cell = first; cell != last; ++cell) mass += cell->mass;
    for (auto cell = first; cell != last; ++cell)
      for (size_t c = 0; c < width; ++c) mean[c] += cell->mass / mass * tree.value(cell->node)[c];
    for (auto cell = first; cell != last; ++cell)
      scatter[node] += cell->mass * squared_gap(tree.value(cell->node), mean, width);
  }
}

double count_matching(const LeafRows& leaf_rows, size_t rows, const Tree& tree,
                      const Contingency& table) {
  uint64_t own = 0, both = 0;
  std::vector<double> counts(tree.size());
  for (const auto& cell : table.cells) counts[cell.node] += cell.mass;
  for (const double count : counts) own += pairs_among(static_cast<uint64_t>(count));
  for (const auto& cell : table.cells) both += pairs_among(static_cast<uint64_t>(cell.mass));
  return matching_distance(leaf_rows.pairs(), own, both, rows);
}

// The two sides of one of the centre's splits, followed through a tree. It touches only the nodes
// that their rows reach, so a large centre costs little more than a small one.
class Sides {
 public:
  Sides(const Tree& tree, const Contingency& table)
      : tree_(tree),
        table_(table),
        parents_(tree.size(), -1),
        rows_(tree.size()),
        is_reached_(tree.size()) {
    for (int32_t node = 0; static_cast<size_t>(node) < tree.size(); ++node)
      if (const Node& at = tree.node(node); !at.is_leaf())
        parents_[at.left] = parents_[at.right] = node;
  }

  // `after` has the first node after each subtree of the centre.
  void load(const Node& split, const std::vector<size_t>& after) {
    for (const int32_t node : reached_) {
      rows_[node] = {};
      is_reached_[node] = false;
    }
    reached_.clear();
    for (const int side : {0, 1}) {
      const int32_t top = side ? split.right : split.left;
      for (size_t i = table_.starts[top]; i < table_.starts[after[top]]; ++i) {
        reach(table_.cells[i].node);
        rows_[table_.cells[i].node][side] += table_.cells[i].mass;
      }
    }
    for (size_t i = reached_.size(); i-- > 1;)
      for (const int side : {0, 1}) rows_[parents_[reached_[i]]][side] += rows_[reached_[i]][side];
  }

  // Of the split on the feature that parts the most pairs of rows the same way round, or NaN.
  double likest_threshold(int32_t feature) const {
    double threshold = kNone, best = 0;
    for (const int32_t node : reached_) {
      const Node& at = tree_.node(node);
      if (at.is_leaf() || at.rule.feature != feature || at.rule.sets >= 0) continue;
      if (const double alike = rows_[at.left][0] * rows_[at.right][1]; alike > best) {
        best = alike;
        threshold = at.rule.threshold;
      }
    }
    return threshold;
  }

 private:
  void reach(int32_t node) {
    const size_t known = reached_.size();
    for (; node >= 0 && !is_reached_[node]; node = parents_[node]) {
      is_reached_[node] = true;
      reached_.push_back(node);
    }
    std::reverse(reached_.data() + known, reached_.data() + reached_.size());
  }

  const Tree& tree_;
  const Contingency& table_;
  std::vector<int32_t> parents_, reached_;  // Parents come before their children.
  std::vector<std::array<double, 2>> rows_;
  std::vector<uint8_t> is_reached_;
};

// False if the two splits move the values opposite ways.
bool lean_alike(const Tree& one, const Node& a, const Tree& other, const Node& b) {
  double product = 0;
  for (size_t c = 0; c < one.width(); ++c)
    product += (one.value(a.right)[c] - one.value(a.left)[c]) *
               (other.value(b.right)[c] - other.value(b.left)[c]);
  return !(product <
           -kShareTolerance * squared_gap(one.value(a.left), one.value(a.right), one.width()));
}

Overlay empty_overlay(const Tree& centre, const Sample& sample, size_t width) {
  require_memory(
      32.0 * static_cast<double>(centre.size() * width) * static_cast<double>(sample.size()),
      "comparing a tree of this many leaves with the sample");
  return {std::vector<double>(sample.size()),
          std::vector<double>(sample.size() * centre.size(), kNone)};
}

}  // namespace

Overlay overlay_of(const Tree& centre, const Paths& paths) {
  const Sample& sample = paths.sample();
  Overlay overlay = empty_overlay(centre, sample, 1);
  overlay.holds.resize(overlay.thresholds.size());
  const Paths::Match match = paths.match(centre);
  paths.distances_from(match.outline, match.unmatched, overlay.distances.data());
  for (size_t node = 0; node < centre.size(); ++node) {
    if (centre.node(node).is_leaf() || match.path_of[node] < 0) continue;
    for (const auto [t, index] : paths.holders(match.path_of[node])) {
      const Node& own = sample.trees[t]->node(index);
      overlay.holds[t * centre.size() + node] =
          lean_alike(centre, centre.node(node), *sample.trees[t], own);
      if (own.rule.sets < 0) overlay.thresholds[t * centre.size() + node] = own.rule.threshold;
    }
  }
  return overlay;
}

Overlay overlay_of(const Tree& centre, const int32_t* ends, const Sample& sample,
                   const Table& table, Weights weights, Workers& workers) {
  const size_t size = centre.size();
  Overlay overlay = empty_overlay(centre, sample, centre.width());
  overlay.means.resize(sample.size() * size * centre.width());
  overlay.scatter.resize(sample.size() * size);
  const LeafRows leaf_rows(ends, table.rows, size);
  std::vector<size_t> after(size);
  for (size_t node = size; node-- > 0;)
    after[node] = centre.node(node).is_leaf() ? node + 1 : after[centre.node(node).right];
  const auto visit = [&](size_t first, size_t count, const int32_t* nodes) {
    workers.run(count, [&](size_t i, size_t) {
      const size_t t = first + i;
      const Tree& tree = *sample.trees[t];
      const Contingency contingency(leaf_rows, nodes + i * table.rows, weights, tree.size());
      summarise(tree, contingency, &overlay.means[t * size * centre.width()],
                &overlay.scatter[t * size]);
      if (!weights.data)
        overlay.distances[t] = count_matching(leaf_rows, table.rows, tree, contingency);
      Sides sides(tree, contingency);
      for (size_t node = 0; node < size; ++node) {
        const Node& split = centre.node(node);
        if (node % 128 == 127) workers.check();
        if (split.is_leaf() || split.rule.sets >= 0) continue;
        sides.load(split, after);
        overlay.thresholds[t * size + node] = sides.likest_threshold(split.rule.feature);
      }
    });
  };
  if (sample.routed == &table)
    visit(0, sample.size(), sample.routes->data());
  else
    for_each_batch(sample.trees, table, workers, visit);
  return overlay;
}

}  // namespace combitree::consensus
