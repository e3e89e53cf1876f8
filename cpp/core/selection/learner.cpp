#include "selection/learner.hpp"

#include <numeric>
#include <utility>

#include "search/local_search.hpp"

namespace combitree::selection {
namespace {

// Where no single cut changes the choice, as around a pocket, the loss itself gives a greedy search
// nothing to follow. The squared error of the losses does.
Candidate regression_tree(const Binned& binned, Lesson lesson, SearchLimits limits,
                          Workers& workers) {
  for (const Row row : lesson.rows) {
    double* own = &lesson.losses[row * lesson.width];
    const double mean = std::accumulate(own, own + lesson.width, 0.0) / lesson.width;
    for (size_t k = 0; k < lesson.width; ++k) own[k] -= mean;
  }
  Moves moves(binned, lesson.losses.size() / lesson.width,
              squared_gap_objective(binned, lesson.losses, lesson.width, {}, limits.least)(),
              {kUnlimited, limits.max_depth, limits.least}, workers);
  Candidate tree = moves.start({}, std::move(lesson.rows));
  moves.grow(tree, 0, std::max<size_t>(limits.max_leaves, 8));
  return cuts_of(tree);
}

}  // namespace

Candidate cuts_of(const Candidate& tree) {
  Candidate cuts;
  cuts.graft(0, tree, 0);
  return cuts;
}

Learner::Learner(const Problem& problem, const Binned& binned, Lesson lesson,
                 const Options& options, Workers& workers)
    : binned_(binned),
      limits_{options.max_leaves, options.max_depth, {options.min_leaf, problem.rows()}},
      seed_(options.seed),
      workers_(workers),
      rows_(lesson.losses.size() / lesson.width),
      objective_(least_loss_objective(binned, lesson.losses, lesson.width, limits_.least)),
      moves_(binned, rows_, objective_(), limits_, workers) {
  const std::vector<Row> rows = lesson.rows;
  for (Candidate start :
       {Candidate{}, regression_tree(binned, std::move(lesson), limits_, workers)}) {
    Candidate tree = moves_.start(std::move(start), rows);
    moves_.trim(tree, 0, options.max_leaves);
    moves_.ascend(tree, 0);
    drafts_.push_back(tree);
    moves_.ascend(tree, moves_.spent() + 1);  // One sweep.
    drafts_.push_back(std::move(tree));
  }
}

Candidate Learner::draft(size_t leaves) {
  Candidate best;
  for (size_t i = 0; i < drafts_.size(); ++i) {
    Candidate tree{drafts_[i].nodes, {}};
    moves_.trim(tree, 0, leaves);
    if (i == 0 || tree.cost() < best.cost() - moves_.tolerance()) best = std::move(tree);
  }
  return cuts_of(best);
}

Candidate Learner::search(double effort) {
  std::vector<Candidate> starts{draft(limits_.max_leaves)};
  for (const Candidate& tree : drafts_) starts.push_back(cuts_of(tree));
  return cuts_of(
      local_search(binned_, rows_, objective_, starts, {limits_, effort, seed_}, workers_));
}

}  // namespace combitree::selection
