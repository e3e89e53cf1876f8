#include <numeric>

#include "consensus/metrics/matching.hpp"
#include "consensus/sample_bins.hpp"
#include "consensus/trees.hpp"
#include "search/offers.hpp"

namespace combitree::consensus {
namespace {

TEST("the matching objective offers the best cut of every feature, at its true gain") {
  const RandomSample random(7, 30, 1, 150);
  const Sample sample = random.sample();
  Workers workers;
  const Binned binned(random.table, splitting_of(sample, kFeatures, workers).bins, workers);
  std::vector<Row> rows(120);
  std::iota(rows.begin(), rows.end(), Row{30});
  check_offers(binned, *matching_objective(binned, sample, random.table, workers)(), rows);
}

}  // namespace
}  // namespace combitree::consensus
