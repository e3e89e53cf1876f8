#include "check.hpp"
#include "consensus/consensus.hpp"
#include "consensus/metrics/leaf_rows.hpp"
#include "consensus/searched_centre.hpp"
#include "consensus/trees.hpp"
#include "tree/router.hpp"

namespace combitree::consensus {
namespace {

double by_definition(Metric metric, const Tree& a, const Tree& b, const Table& table) {
  Workers workers;
  std::vector<int32_t> one(table.rows), other(table.rows);
  route(a, table, workers, one.data());
  route(b, table, workers, other.data());
  double gaps = 0, differing = 0, pairs = 0;
  for (size_t i = 0; i < table.rows; ++i) {
    gaps += squared_gap(a.value(one[i]), b.value(other[i]), a.width());
    for (size_t j = 0; j < i; ++j, ++pairs)
      differing += (one[i] == one[j]) != (other[i] == other[j]);
  }
  return metric == Metric::matching ? differing / pairs : gaps / static_cast<double>(table.rows);
}

TEST("row metrics match their definitions across panels, batches and chunks") {
  const RandomSample random(19, 70, 9, 300);
  const Sample sample = random.sample();
  Workers workers(3);
  for (const Metric metric : {Metric::partition, Metric::matching}) {
    ConsensusOptions options;
    options.metric = metric;
    std::vector<double> found(19 * 19);
    tree_distances(sample, &random.table, options, workers, found.data());
    for (size_t i = 0; i < found.size(); ++i)
      NEAR(found[i],
           by_definition(metric, random.owned[i / 19], random.owned[i % 19], random.table), 1e-12);
  }
}

TEST("a search gives the same bits on any number of threads, with routes kept or not") {
  const RandomSample random(20, 12, 2, 200);
  for (const Metric metric : {Metric::partition, Metric::matching}) {
    const auto distances = [&](int threads, bool keeps) {
      Workers workers(threads);
      Sample sample = random.sample();
      if (keeps) keep_routes(sample, random.table, workers);
      ConsensusOptions options{Method::mmd, metric, {}, 4};
      options.smooth = true;
      const Tree tree = search_centre({2, false, &sample}, random.table, {}, options, workers).tree;
      CHECK(tree.n_leaves() <= 4);
      std::vector<int32_t> ends(random.table.rows);
      route(tree, random.table, workers, ends.data());
      const Overlay overlay = overlay_of(tree, ends.data(), sample, random.table, {}, workers);
      for (size_t t = 0; t < sample.size(); ++t)
        NEAR(overlay.distances[t],
             by_definition(Metric::matching, tree, random.owned[t], random.table), 1e-12);
      return overlay.means;
    };
    CHECK(distances(1, false) == distances(3, true));
  }
}

}  // namespace
}  // namespace combitree::consensus
