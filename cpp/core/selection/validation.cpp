#include "selection/validation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "selection/learner.hpp"
#include "selection/plan.hpp"
#include "selection/tuning.hpp"

namespace combitree::selection {
namespace {

using Choices = std::vector<uint32_t>;  // For each real row that is held out.

struct Lead {
  double mean, error;

  bool is_clear() const { return mean > kClear * error; }
  double at_most() const { return mean + kClear * error; }
};

std::vector<size_t> sizes_up_to(size_t most) {
  std::vector<size_t> sizes{1};
  while (sizes.back() < most)
    sizes.push_back(
        std::min(most, sizes.back() + (sizes.back() < kEverySize ? 1 : sizes.back() / 4)));
  return sizes;
}

class Trial {
 public:
  Trial(const Problem& problem, double rate) : problem_(problem), rate_(rate) {
    for (; folds_ < problem.n_folds && rows_.size() < kHeldOutRows; ++folds_)
      for (Row row = 0; row < problem.rows(); ++row)
        if (static_cast<size_t>(problem.folds[row]) == folds_) rows_.push_back(row);
  }

  // What the trees of each size choose for the rows that they did not see.
  std::vector<Choices> run(const Lessons& lessons, bool synthetic, const std::vector<size_t>& sizes,
                           const Options& options, Workers& workers) const {
    std::vector<Choices> chosen(sizes.size(), Choices(problem_.rows()));
    workers.run(folds_, [&](size_t fold, size_t) {
      const Binned& binned = lessons.binned();
      Learner learner(problem_, binned, lessons.lesson(rate_, synthetic, fold), options, workers);
      std::vector<Row> seen, unseen;
      for (Row row = 0; row < problem_.rows(); ++row)
        (static_cast<size_t>(problem_.folds[row]) == fold ? unseen : seen).push_back(row);
      for (size_t s = 0; s < sizes.size(); ++s) {
        Candidate tree = learner.draft(sizes[s]);
        send_down(tree, binned, seen);
        Plan plan = plan_of(std::move(tree), problem_, rate_);
        send_down(plan.tree, binned, unseen);
        for (const int32_t node : plan.tree.subtree())
          if (plan.tree.nodes[node].is_leaf())
            for (const Row row : plan.tree.rows_of(node)) chosen[s][row] = plan.choices[node];
      }
    });
    return chosen;
  }

  double mean(const Choices& choices, double rate) const {
    double sum = 0;
    for (const Row row : rows_) sum += loss(row, choices, rate);
    return sum / Weights{problem_.weights.data()}.total(rows_);
  }

  size_t best_of(const std::vector<Choices>& chosen) const {
    std::vector<double> means;
    for (const Choices& choices : chosen) means.push_back(mean(choices, rate_));
    return std::min_element(means.begin(), means.end()) - means.begin();
  }

  Choices best_single() const {
    Candidate leaf;
    leaf.rows = rows_;
    leaf.nodes[0].end = static_cast<Row>(rows_.size());
    return Choices(problem_.rows(), plan_of(std::move(leaf), problem_, rate_).choices[0]);
  }

  // How much less `one` loses than `other`. The standard error goes by units.
  Lead lead(const Choices& one, const Choices& other) const {
    const double lead = mean(other, rate_) - mean(one, rate_);
    std::vector<double> gaps(problem_.n_units);
    for (const Row row : rows_)
      gaps[problem_.units[row]] +=
          loss(row, other, rate_) - loss(row, one, rate_) - lead * problem_.weights[row];
    const double spread =
        std::sqrt(std::inner_product(gaps.begin(), gaps.end(), gaps.begin(), 0.0));
    return {lead, spread / Weights{problem_.weights.data()}.total(rows_)};
  }

 private:
  double loss(Row row, const Choices& choices, double rate) const {
    return problem_.weights[row] *
           (problem_.regrets_of(row)[choices[row]] + rate * problem_.prices[choices[row]]);
  }

  const Problem& problem_;
  double rate_;
  size_t folds_ = 0;  // A large table needs only the first few.
  std::vector<Row> rows_;
};

}  // namespace

Verdict validate(const Problem& problem, const Lessons& lessons, double rate,
                 const Options& options, Workers& workers) {
  Verdict verdict;
  if (problem.n_folds < 2) return verdict;
  verdict.sizes = sizes_up_to(options.max_leaves);
  const Trial trial(problem, rate);
  std::vector<Choices> tried[2];
  workers.run(1 + lessons.has_synthetic_rows(), [&](size_t synthetic, size_t) {
    tried[synthetic] = trial.run(lessons, synthetic, verdict.sizes, options, workers);
  });
  verdict.synthetic =
      lessons.has_synthetic_rows() &&
      !trial.lead(tried[0][trial.best_of(tried[0])], tried[1][trial.best_of(tried[1])]).is_clear();
  const std::vector<Choices>& chosen = tried[verdict.synthetic];
  for (const Choices& choices : chosen) verdict.regrets.push_back(trial.mean(choices, 0));
  const Choices& best = chosen[trial.best_of(chosen)];
  // One leaf is judged by the option that is best on the held-out rows themselves. Among equals,
  // that which is best on the other rows does worse than chance, and any tree would seem to beat
  // it.
  const Lead gain = trial.lead(best, trial.best_single());
  if (!gain.is_clear()) return verdict;
  // On real rows alone, a needless leaf fits noise, so leaves must prove their worth. A forest
  // makes them nearly harmless, and so few rows could prove little, so it is their lack that must.
  const auto is_enough = [&](const Choices& choices) {
    if (verdict.synthetic && !options.sparing)
      return trial.lead(chosen.back(), choices).at_most() <= kGainRisked * gain.mean;
    const Lead lost = trial.lead(best, choices);
    return !lost.is_clear() && lost.mean <= kGainForgone * gain.mean;
  };
  const auto s = std::find_if(chosen.begin() + 1, chosen.end(), is_enough) - chosen.begin();
  verdict.leaves = verdict.sizes[s];
  return verdict;
}

}  // namespace combitree::selection
