#pragma once

#include <optional>

#include "consensus/metrics/paths.hpp"
#include "data/table.hpp"

namespace combitree::consensus {

enum class Metric { topology, partition, matching };
enum class Method { mmd, mle, medoid };

struct ConsensusOptions {
  Method method = Method::mmd;
  Metric metric = Metric::topology;
  Topology topology;  // Its max_depth also limits the centre, under every metric.
  size_t max_leaves = kUnlimited;
  bool fill = false;     // Grow a topology MMD tree to max_leaves.
  bool smooth = false;   // Let a partition search add synthetic rows.
  bool sharpen = false;  // Let it choose splits by the squares of the class shares.
  std::optional<double> radius;
  uint64_t seed = 0;
};

// The user's rows, if any, and their class codes or values, if any.
struct Observations {
  const Table* table = nullptr;
  const double* y = nullptr;
};

}  // namespace combitree::consensus
