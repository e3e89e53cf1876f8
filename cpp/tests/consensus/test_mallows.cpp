#include "check.hpp"
#include "consensus/consensus.hpp"
#include "consensus/mallows/mallows.hpp"
#include "consensus/trees.hpp"

namespace combitree::consensus {
namespace {

const Shape kShape{{1, {1, -1}}, {2, {-1, 2}}, {3}};

TEST("at tau 0 the normaliser counts the trees") {
  NEAR(Sums(TreeSpace{3, {{1}, 3}}, kShape, AtTau{0}).total().log_mass, std::log(7204), 1e-12);
}

TEST("counts by distance give the same moments as the recursion at one tau") {
  const TreeSpace space{4, {{1, 0.7, 0.1}, 4}};
  Workers workers;
  const Counts counts = Sums(space, kShape, WithinRadius{100, workers}).total();
  for (const double tau : {0.0, 0.9, 12.0}) {
    const Moments found = moments_of(counts, tau), wanted = Sums(space, kShape, AtTau{tau}).total();
    NEAR(found.log_mass, wanted.log_mass, 1e-9);
    NEAR(found.mean, wanted.mean, 1e-9);
    NEAR(found.variance, wanted.variance, 1e-9);
  }
}

TEST("the deepest space does not overflow") {
  const Moments all = Sums(TreeSpace{100000, {{1}, TreeSpace::kDeepest}}, kShape, AtTau{0}).total();
  CHECK(std::isfinite(all.log_mass) && std::isfinite(all.variance) && all.mean > 1e9);
}

TEST("two components are told apart, alike on any number of threads") {
  RandomSample random(2, 6, 1, 0);
  Workers one, three(3);
  std::vector<Tree> drawn;
  for (const Tree& centre : random.owned)
    for (Tree& tree :
         Mallows(centre, 4, {{0, 0}, {1, 0}, {2, 0}, {3, 0}}, {{1}, 4}).sample(200, 0, three))
      drawn.push_back(std::move(tree));
  random.owned = std::move(drawn);
  const auto fit = [&](Workers& workers) {
    return choose_mixture(random.sample(), {{1}, 4}, 1, {4}, workers).mixture;
  };
  const Mixture mixture = fit(one);
  CHECK(mixture.components.size() == 2);
  NEAR(mixture.components[0].tau, 4, 0.3);
  CHECK(mixture.responsibilities == fit(three).responsibilities);
}

}  // namespace
}  // namespace combitree::consensus
