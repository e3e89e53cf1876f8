// How near one histogram pass comes to the speed of memory: 1,000,000 rows, 20 features, 4 models.
#include <chrono>
#include <cstdio>
#include <numeric>

#include "combination/brier.hpp"
#include "combination/folds.hpp"
#include "combination/histogram.hpp"
#include "runtime/random.hpp"

using namespace combitree;

namespace {

constexpr size_t kRows = 1000000, kFeatures = 20, kModels = 4;

template <class Work>
double best_seconds(Work work) {
  double best = 1e9;
  for (int run = 0; run < 15; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

COMBITREE_KERNEL double read_all(const double* cells, size_t count) {
  return lane_dot(cells, cells, count);
}

}  // namespace

int main() {
  Random random(0);
  std::vector<double> cells(kRows * kFeatures), p(kRows * kModels * 2);
  std::vector<int32_t> labels(kRows);
  for (double& cell : cells) cell = random.uniform();
  for (size_t i = 0; i < p.size(); i += 2) p[i + 1] = 1 - (p[i] = random.uniform());
  for (int32_t& label : labels) label = static_cast<int32_t>(random.below(2));
  const Table table = table_of(cells.data(), kRows, kFeatures);
  const Probas probas{kRows, 2, std::vector<std::string>(kModels),
                      table_of(p.data(), kRows, 2 * kModels).columns};
  const Problem problem{table, probas, labels.data(), {}};
  const std::vector<Row> rows = weighted_rows(problem);
  const BrierPool pool(problem, 0, true);
  const size_t width = pool.shape().width<double>();

  std::puts("| Threads | Pass | Reads from memory | Updates in cache | A plain read of memory |");
  std::puts("| --- | --- | --- | --- | --- |");
  for (const int threads : {1, 2}) {
    Workers workers(threads);
    const Binned binned(table, rows, {}, {}, workers);
    HistogramLayout layout;
    for (uint32_t slot = 0; slot < kFeatures; ++slot)
      layout.add(slot, binned.bins(slot).size() * width);
    HistogramBuilder<double> builder(binned, workers);
    const Aligned<double> histogram(layout.size());
    const double pass =
        best_seconds([&] { builder.build(pool, {}, rows, layout, histogram.data()); });
    std::vector<double> sums(8);
    const double read = best_seconds([&] {
      const size_t part = cells.size() / sums.size();
      workers.run(sums.size(),
                  [&](size_t i, size_t) { sums[i] = dispatch<read_all>(&cells[i * part], part); });
    });
    // A row's bins, probabilities, label and number; and its statistics, added once a feature.
    const double input = kRows * (kFeatures + 16 * kModels + 8),
                 updated = kRows * kFeatures * width * 8;
    std::printf("| %d | %.0f ms | %.1f GB/s | %.0f GB/s | %.0f GB/s |\n", threads, 1e3 * pass,
                input / pass / 1e9, updated / pass / 1e9, 8 * cells.size() / read / 1e9);
  }
}
