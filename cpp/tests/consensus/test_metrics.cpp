#include "check.hpp"
#include "consensus/consensus.hpp"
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

TEST("a fit reports its tree's true distances, and any thread count gives the same bits") {
  const RandomSample random(20, 12, 2, 200);
  const Sample sample = random.sample();
  for (const Metric metric : {Metric::partition, Metric::matching})
    for (const Method method : {Method::mmd, Method::medoid}) {
      const ConsensusOptions options{method, metric, {}, 4, true, true, {}, 0};
      Workers one, three(3);
      const Centre found = fit_consensus(sample, {&random.table}, options, one).centre;
      CHECK(found.tree.n_leaves() <= 4);
      CHECK(found.distances ==
            fit_consensus(sample, {&random.table}, options, three).centre.distances);
      for (size_t t = 0; t < sample.size(); ++t)
        NEAR(found.distances[t], by_definition(metric, found.tree, random.owned[t], random.table),
             1e-12);
    }
}

}  // namespace
}  // namespace combitree::consensus
