#include "consensus/metrics/overlay.hpp"

#include <array>
#include <limits>

#include "consensus/metrics/matching.hpp"
#include "runtime/memory.hpp"
#include "tree/router.hpp"

namespace combitree::consensus {
namespace {

// The contingency table of a centre and a tree, without its zeros.
struct Contingency {
  struct Cell {
    int32_t node;
    uint32_t rows;
  };
  std::vector<Cell> cells;
  std::vector<size_t> starts{0};  // By the centre's node.

  Contingency(const LeafRows& leaf_rows, const int32_t* nodes, size_t tree_size) {
    std::vector<uint32_t> counts(tree_size);
    for (size_t node = 0; node < leaf_rows.size(); ++node) {
      for (const Row row : leaf_rows.at(node))
        if (counts[nodes[row]]++ == 0) cells.push_back({nodes[row], 0});
      for (size_t i = starts.back(); i < cells.size(); ++i)
        std::swap(cells[i].rows, counts[cells[i].node]);
      starts.push_back(cells.size());
    }
  }
};

// Adds each node's `width` numbers to its ancestors'.
void add_upwards(const Tree& tree, size_t width, double* values) {
  for (size_t node = tree.size(); node-- > 0;)
    if (const Node& at = tree.node(node); !at.is_leaf())
      for (size_t c = 0; c < width; ++c)
        values[node * width + c] += values[at.left * width + c] + values[at.right * width + c];
}

void compare_values(const Tree& centre, const Regions& regions, const Tree& tree,
                    const Contingency& table, Overlay& overlay) {
  const size_t width = tree.width();
  overlay.means.resize(centre.size() * width);
  overlay.end_means.resize(centre.size() * width);
  for (size_t node = 0; node < centre.size(); ++node) {
    const auto rows = static_cast<double>(regions.leaf_rows.at(node).size);
    double* mean = &overlay.end_means[node * width];
    for (size_t i = table.starts[node]; i < table.starts[node + 1]; ++i) {
      const auto [end, count] = table.cells[i];
      for (size_t c = 0; c < width; ++c) mean[c] += count / rows * tree.value(end)[c];
      if (!overlay.votes.empty()) overlay.votes[node * width + label_of(tree, end)] += count;
    }
    for (size_t i = table.starts[node]; i < table.starts[node + 1]; ++i)
      overlay.scatter +=
          table.cells[i].rows * squared_gap(tree.value(table.cells[i].node), mean, width);
    for (size_t c = 0; c < width; ++c) overlay.means[node * width + c] = rows * mean[c];
  }
  average(centre, regions, overlay.means);
  average(centre, regions, overlay.votes);
}

double count_matching(const Regions& regions, const Tree& tree, const Contingency& table) {
  uint64_t own = 0, both = 0;
  std::vector<double> rows(tree.size());
  for (const auto& cell : table.cells) rows[cell.node] += cell.rows;
  for (const double count : rows) own += pairs_among(static_cast<uint64_t>(count));
  for (const auto& cell : table.cells) both += pairs_among(cell.rows);
  return matching_distance(regions.leaf_rows.pairs(), own, both,
                           static_cast<size_t>(regions.rows[0]));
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
        below_(tree.size()),
        is_reached_(tree.size()) {
    for (int32_t node = 0; static_cast<size_t>(node) < tree.size(); ++node)
      if (const Node& at = tree.node(node); !at.is_leaf())
        parents_[at.left] = parents_[at.right] = node;
  }

  // Returns how many pairs of rows, one from each side, end together.
  double load(const Node& split, const Regions& regions) {
    for (const int32_t node : reached_) {
      rows_[node] = {};
      below_[node] = {};
      is_reached_[node] = false;
    }
    reached_.clear();
    for (const int side : {0, 1}) {
      const int32_t top = side ? split.right : split.left;
      for (size_t i = table_.starts[top]; i < table_.starts[regions.after[top]]; ++i) {
        reach(table_.cells[i].node);
        rows_[table_.cells[i].node][side] += table_.cells[i].rows;
      }
    }
    double together = 0;
    for (const int32_t node : reached_) together += rows_[node][0] * rows_[node][1];
    for (size_t i = reached_.size(); i-- > 1;)
      for (const int side : {0, 1}) rows_[parents_[reached_[i]]][side] += rows_[reached_[i]][side];
    return together;
  }

  // Of the split on the feature that parts the most such pairs the same way round, or NaN.
  double likest_threshold(int32_t feature) const {
    double threshold = std::numeric_limits<double>::quiet_NaN(), best = 0;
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

  // The rows that reach a split on the feature where it, with the feature's splits below it, parts
  // most of the pairs that arrive. Those below count because a multiway split is a chain.
  double rows_parted_by(int32_t feature) {
    for (size_t i = reached_.size(); i-- > 0;) {
      const int32_t node = reached_[i];
      const Node& at = tree_.node(node);
      if (at.is_leaf()) continue;
      Parted& parted = below_[node];
      parted = {below_[at.left].pairs + below_[at.right].pairs,
                below_[at.left].rows + below_[at.right].rows};
      if (at.rule.feature != feature) continue;
      parted.pairs +=
          rows_[at.left][0] * rows_[at.right][1] + rows_[at.left][1] * rows_[at.right][0];
      if (2 * parted.pairs > rows_[node][0] * rows_[node][1])
        parted.rows = rows_[node][0] + rows_[node][1];
    }
    return below_[0].rows;
  }

 private:
  struct Parted {
    double pairs = 0, rows = 0;
  };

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
  std::vector<Parted> below_;
  std::vector<uint8_t> is_reached_;
};

void compare_splits(const Tree& centre, const Regions& regions, Sides sides, Workers& workers,
                    Overlay& overlay) {
  overlay.parts_pairs.resize(centre.size());
  overlay.uses_feature.resize(centre.size());
  overlay.thresholds.assign(centre.size(), std::numeric_limits<double>::quiet_NaN());
  for (size_t node = 0, done = 0; node < centre.size(); ++node) {
    const Node& at = centre.node(node);
    if (at.is_leaf() || regions.rows[at.left] * regions.rows[at.right] == 0) continue;
    if (++done % 64 == 0) workers.check();
    overlay.parts_pairs[node] =
        2 * sides.load(at, regions) < regions.rows[at.left] * regions.rows[at.right];
    overlay.uses_feature[node] =
        2 * sides.rows_parted_by(at.rule.feature) > regions.rows[at.left] + regions.rows[at.right];
    overlay.thresholds[node] = sides.likest_threshold(at.rule.feature);
  }
}

}  // namespace

void average(const Tree& centre, const Regions& regions, std::vector<double>& sums) {
  if (sums.empty()) return;
  add_upwards(centre, centre.width(), sums.data());
  for (size_t i = 0; i < sums.size(); ++i)
    sums[i] /= std::max(regions.rows[i / centre.width()], 1.0);
}

Regions::Regions(const Tree& centre, const Table& table, Workers& workers)
    : rows(centre.size()), after(centre.size()) {
  std::vector<int32_t> nodes(table.rows);
  route(centre, table, workers, nodes.data());
  leaf_rows = LeafRows(nodes.data(), table.rows, centre.size());
  for (size_t node = centre.size(); node-- > 0;) {
    const Node& at = centre.node(node);
    rows[node] = static_cast<double>(leaf_rows.at(node).size);
    after[node] = at.is_leaf() ? node + 1 : after[at.right];
  }
  add_upwards(centre, 1, rows.data());
}

std::vector<Overlay> overlays_of(const Tree& centre, const Regions& regions, const Sample& sample,
                                 const Table& table, Workers& workers) {
  const size_t cells = centre.size() * centre.width();
  require_memory(32.0 * static_cast<double>(cells) * static_cast<double>(sample.size()),
                 "comparing a tree of this many leaves with the sample");
  const bool own_labels = sample.has_own_labels();
  std::vector<Overlay> overlays(sample.size());
  for_each_batch(
      sample.trees, table, workers, [&](size_t first, size_t count, const int32_t* nodes) {
        workers.run(count, [&](size_t i, size_t) {
          const Tree& tree = *sample.trees[first + i];
          const Contingency contingency(regions.leaf_rows, nodes + i * table.rows, tree.size());
          Overlay& overlay = overlays[first + i];
          if (own_labels) overlay.votes.resize(cells);
          compare_values(centre, regions, tree, contingency, overlay);
          overlay.matching = count_matching(regions, tree, contingency);
          compare_splits(centre, regions, Sides(tree, contingency), workers, overlay);
        });
      });
  return overlays;
}

}  // namespace combitree::consensus
