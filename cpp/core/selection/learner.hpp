// Finds trees for one lesson.
#pragma once

#include <vector>

#include "selection/lessons.hpp"

namespace combitree::selection {

class Learner {
 public:
  Learner(const Problem& problem, const Binned& binned, Lesson lesson, const Options& options,
          Workers& workers);

  // Quickly: the best tree with at most so many leaves that can be cut from the first drafts.
  Candidate draft(size_t leaves);
  // By the full search. The lesson must have left no fold out.
  Candidate search(double effort);

 private:
  const Binned& binned_;
  SearchLimits limits_;
  uint64_t seed_;
  Workers& workers_;
  size_t rows_;
  MakeObjective objective_;
  Moves moves_;
  std::vector<Candidate> drafts_;
};

// The tree's cuts alone.
Candidate cuts_of(const Candidate& tree);

}  // namespace combitree::selection
