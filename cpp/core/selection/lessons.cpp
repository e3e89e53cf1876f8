#include "selection/lessons.hpp"

#include <utility>

#include "runtime/memory.hpp"
#include "search/search_rows.hpp"
#include "selection/features.hpp"
#include "selection/forest.hpp"
#include "selection/plan.hpp"
#include "selection/tuning.hpp"

namespace combitree::selection {

Lessons::Lessons(const Problem& problem, const Table& table, const Options& options,
                 Workers& workers)
    : problem_(problem) {
  std::vector<FeatureBins> bins = usable_bins(problem, table, options, workers);
  const size_t copies = std::min(kMostCopies + 1, kLessonRows / table.rows);
  if (copies < 2 || bins.empty() || problem.n_folds < 2 || options.max_leaves < 2) {
    binned_ = std::make_unique<Binned>(table, std::move(bins), workers);
    return;
  }
  require_memory(4.0 * static_cast<double>(problem.regrets.size()) *
                     static_cast<double>(problem.n_folds * (kTreesPerFold + 4 * copies)),
                 "a forest for this many options");
  bins = screened(std::move(bins), kForestFeatures, problem, table, workers);
  const Forest forest(problem, Binned(table, bins, workers, false), options.seed, workers);

  const std::vector<double> strengths = forest.strengths();
  Splitting splitting;
  std::vector<int32_t> features;
  for (const size_t slot : strongest(strengths, bins.size())) {
    splitting.bins.push_back(bins[slot]);
    splitting.strengths.push_back(strengths[slot]);
    features.push_back(bins[slot].feature);
  }
  SearchRows rows(table, features, table.rows, options.seed, workers);
  rows.smooth(splitting, copies - 1, workers);

  const Binned all(rows.table(), std::move(bins), workers, false);
  predicted_.resize(problem.n_folds + 1);
  workers.run(problem.n_folds, [&](size_t fold, size_t) {
    predicted_[fold] = forest.predict(fold, all, first_rows(all.rows()));
  });
  std::vector<float>& mean = predicted_.back();
  mean.resize(predicted_[0].size());
  for (size_t fold = 0; fold < problem.n_folds; ++fold)
    for (size_t i = 0; i < mean.size(); ++i) mean[i] += predicted_[fold][i] / problem.n_folds;

  splitting.bins.resize(
      std::min(splitting.bins.size(), std::max(kSearchFeatures, options.max_leaves / 2)));
  binned_ = std::make_unique<Binned>(rows.table(), std::move(splitting.bins), workers);
}

Lesson Lessons::lesson(double rate, bool synthetic, std::optional<size_t> left_out) const {
  const size_t real = problem_.rows(), rows = synthetic ? binned_->rows() : real;
  const size_t width = problem_.options;
  Lesson lesson{{}, width, std::vector<double>(rows * width)};
  for (Row row = 0; row < rows; ++row) {
    const Row origin = row % real;
    if (left_out == static_cast<size_t>(problem_.folds[origin])) continue;
    lesson.rows.push_back(row);
    const float* regrets = row < real
                               ? problem_.regrets_of(row)
                               : &predicted_[left_out.value_or(problem_.n_folds)][row * width];
    double* losses = &lesson.losses[row * width];
    for (size_t k = 0; k < width; ++k) losses[k] = regrets[k] + rate * problem_.prices[k];
    const double least = *std::min_element(losses, losses + width);
    for (size_t k = 0; k < width; ++k) losses[k] = (losses[k] - least) * problem_.weights[origin];
  }
  return lesson;
}

}  // namespace combitree::selection
