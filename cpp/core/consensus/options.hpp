#pragma once

#include <optional>

#include "consensus/metrics/paths.hpp"

namespace combitree::consensus {

enum class Metric { topology, partition, matching, disagreement };
enum class Method { mmd, mle, medoid };

struct ConsensusOptions {
  Method method = Method::mmd;
  Metric metric = Metric::topology;
  Topology topology;  // Its max_depth also limits the centre, under every metric.
  size_t max_leaves = kUnlimited;
  size_t min_leaf = 1;   // In rows of the table.
  bool fill = false;     // Grow a topology MMD tree to max_leaves.
  bool smooth = false;   // Let a search add synthetic rows.
  bool sharpen = false;  // Let it choose splits by sharpened class shares.
  bool imputed = false;  // The table's rows were drawn from the sample's leaves.
  std::optional<double> radius{};
  uint64_t seed = 0;
};

}  // namespace combitree::consensus
