#include "consensus/support.hpp"

#include <cmath>
#include <stdexcept>

#include "consensus/metrics/overlay.hpp"
#include "consensus/weighted.hpp"

namespace combitree::consensus {
namespace {

class Tally {
 public:
  Tally(size_t node, const Sample& sample)
      : support_{static_cast<int32_t>(node)}, sample_(sample) {}

  void add(size_t tree, double threshold) {
    support_.trees.push_back(static_cast<int32_t>(tree));
    support_.share += sample_.weights[tree];
    if (std::isfinite(threshold)) thresholds_.push_back({threshold, sample_.weights[tree]});
  }

  Support finish() {
    if (support_.trees.size() == sample_.size()) support_.share = 1;
    if (!thresholds_.empty())
      support_.thresholds = {quantile(thresholds_, 0).value, quantile(thresholds_, 0.25).value,
                             quantile(thresholds_, 0.5).value, quantile(thresholds_, 0.75).value,
                             quantile(thresholds_, 2).value};
    return std::move(support_);
  }

 private:
  Support support_;
  const Sample& sample_;
  std::vector<Weighted> thresholds_;
};

void compare_paths(const Sample& sample, const Paths& paths, Centre& found) {
  const Paths::Match match = paths.match(found.tree);
  paths.distances_from(match.outline, match.unmatched, found.distances.data());
  for (size_t node = 0; node < found.tree.size(); ++node) {
    if (found.tree.node(node).is_leaf()) continue;
    Tally tally(node, sample);
    if (match.path_of[node] >= 0)
      for (const auto [tree, index] : paths.holders(match.path_of[node])) {
        const Rule& rule = sample.trees[tree]->node(index).rule;
        tally.add(tree, rule.sets < 0 ? rule.threshold : std::nan(""));
      }
    found.support.push_back(tally.finish());
  }
}

std::vector<double> weighted_mean(const Sample& sample, const std::vector<Overlay>& overlays,
                                  std::vector<double> Overlay::* field) {
  std::vector<Mean> means((overlays[0].*field).size());
  for (size_t t = 0; t < sample.size(); ++t)
    for (size_t i = 0; i < means.size(); ++i)
      means[i].add((overlays[t].*field)[i], sample.weights[t]);
  std::vector<double> values;
  for (const Mean& mean : means) values.push_back(mean.value());
  return values;
}

std::vector<double> observed_means(const Tree& centre, const Regions& regions, const double* y,
                                   bool classifies) {
  const size_t width = centre.width();
  std::vector<double> sums(centre.size() * width);
  for (size_t node = 0; node < centre.size(); ++node)
    for (const Row row : regions.leaf_rows.at(node)) {
      if (classifies && !(y[row] >= 0 && y[row] < static_cast<double>(width)))
        throw std::invalid_argument("y has a class code out of range");
      sums[node * width + (classifies ? static_cast<size_t>(y[row]) : 0)] +=
          classifies ? 1 : y[row];
    }
  average(centre, regions, sums);
  return sums;
}

// Nodes that no row reaches keep their own value. Labels follow `votes`, or else the values.
Tree revalued(const Tree& centre, const Regions& regions, const std::vector<double>& values,
              const std::vector<double>& votes) {
  TreeParts parts = centre.parts();
  const size_t width = parts.width;
  for (size_t node = 0; node < centre.size(); ++node) {
    if ((parts.nodes[node].count = regions.rows[node]) == 0) continue;
    std::copy_n(&values[node * width], width, &parts.values[node * width]);
    const double* first = votes.empty() ? nullptr : &votes[node * width];
    parts.nodes[node].label =
        first ? static_cast<int32_t>(std::max_element(first, first + width) - first) : -1;
  }
  return Tree(std::move(parts));
}

bool lowers_squared_gap(const Tree& centre, size_t node, const Regions& regions,
                        const std::vector<double>& means, const Overlay& overlay) {
  const size_t width = centre.width();
  double gain = 0;
  for (const size_t side : {centre.node(node).left, centre.node(node).right}) {
    const double* own = &overlay.means[side * width];
    gain += regions.rows[side] * (squared_gap(own, &means[node * width], width) -
                                  squared_gap(own, &means[side * width], width));
  }
  return gain > 0;
}

double partition_distance(const Tree& centre, const Regions& regions, const Overlay& overlay) {
  double sum = overlay.scatter;
  for (size_t node = 0; node < centre.size(); ++node)
    if (const size_t rows = regions.leaf_rows.at(node).size; rows > 0)
      sum += static_cast<double>(rows) * squared_gap(centre.value(node),
                                                     &overlay.end_means[node * centre.width()],
                                                     centre.width());
  return sum / regions.rows[0];
}

}  // namespace

Centre describe_centre(const Tree& centre, Keep keep, const Sample& sample, const Paths* paths,
                       Observations observed, Metric metric, Workers& workers) {
  Centre found{centre, std::vector<double>(sample.size()), {}};
  if (paths) compare_paths(sample, *paths, found);
  if (!observed.table) return found;

  const Regions regions(centre, *observed.table, workers);
  if (observed.y)
    found.tree = revalued(centre, regions,
                          observed_means(centre, regions, observed.y, sample.classifies), {});
  if (paths && (observed.y || keep != Keep::nothing)) return found;

  const auto overlays = overlays_of(centre, regions, sample, *observed.table, workers);
  const std::vector<double> means = weighted_mean(sample, overlays, &Overlay::means);
  if (!observed.y && keep != Keep::values_and_counts)
    found.tree = revalued(centre, regions, keep == Keep::values ? centre.parts().values : means,
                          weighted_mean(sample, overlays, &Overlay::votes));
  if (paths) return found;

  const bool matching = metric == Metric::matching;
  for (size_t t = 0; t < sample.size(); ++t)
    found.distances[t] =
        matching ? overlays[t].matching : partition_distance(found.tree, regions, overlays[t]);
  for (size_t node = 0; node < centre.size(); ++node) {
    if (centre.node(node).is_leaf()) continue;
    workers.check();
    Tally tally(node, sample);
    for (size_t t = 0; t < sample.size(); ++t)
      if (overlays[t].uses_feature[node] &&
          (matching ? overlays[t].parts_pairs[node]
                    : lowers_squared_gap(centre, node, regions, means, overlays[t])))
        tally.add(t, overlays[t].thresholds[node]);
    found.support.push_back(tally.finish());
  }
  return found;
}

}  // namespace combitree::consensus
