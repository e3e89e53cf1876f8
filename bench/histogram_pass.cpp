// How near one histogram pass comes to the speed of memory: 1,000,000 rows, 20 features, 4 models.
#include <chrono>
#include <cstdio>
#include <numeric>

#include "combination/fit/validation.hpp"
#include "combination/leaves/error_matrix.hpp"
#include "grow/histogram_builder.hpp"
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
  std::vector<double> labels(kRows);
  for (double& cell : cells) cell = random.uniform();
  for (size_t i = 0; i < p.size(); i += 2) p[i + 1] = 1 - (p[i] = random.uniform());
  for (double& label : labels) label = static_cast<double>(random.below(2));
  const Table table = table_of(cells.data(), kRows, kFeatures);
  Predictions predictions{kRows, 2, std::vector<std::string>(kModels), {}};
  for (size_t i = 0; i < 2 * kModels; ++i)
    predictions.columns.push_back(Numbers::of(&p[i], 2 * kModels));
  const std::vector<Row> rows = weighted_rows(kRows, {});
  const Observations seen{predictions, {Numbers::of(labels.data()), {}}, rows};
  const LossPtr loss = make_loss({"brier", kModels, 2, {{"floor", {0}}}}, &seen);
  const ErrorMatrixLeaf solver(*loss, seen, {0, 1, false, false}, {}, true);
  const size_t width = solver.shape().width<double>();

  std::puts("| Threads | Pass | Reads from memory | Updates in cache | A plain read of memory |");
  std::puts("| --- | --- | --- | --- | --- |");
  for (const int threads : {1, 2}) {
    Workers workers(threads);
    const Binned binned(table, place_bins(table, rows, {}, {}, workers), workers);
    const HistogramLayout layout = HistogramLayout::in_batches(binned, {}, width, SIZE_MAX / 8)[0];
    HistogramBuilder<double> builder(workers);
    const Aligned<double> histogram(layout.size());
    const double pass =
        best_seconds([&] { builder.build(solver, {}, rows, layout, histogram.data()); });
    std::vector<double> sums(8);
    const double read = best_seconds([&] {
      const size_t part = cells.size() / sums.size();
      workers.run(sums.size(),
                  [&](size_t i, size_t) { sums[i] = dispatch<read_all>(&cells[i * part], part); });
    });
    // A row's bins, probabilities, label and number; and its statistics, added once a feature.
    const double input = kRows * (kFeatures + 16 * kModels + 12),
                 updated = kRows * kFeatures * width * 8;
    std::printf("| %d | %.0f ms | %.1f GB/s | %.0f GB/s | %.0f GB/s |\n", threads, 1e3 * pass,
                input / pass / 1e9, updated / pass / 1e9, 8 * cells.size() / read / 1e9);
  }
}
