#include "consensus/mallows/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "consensus/tuning.hpp"
#include "runtime/memory.hpp"
#include "runtime/random.hpp"

namespace combitree::consensus {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// An index drawn in proportion to `odds`, or odds.size() if they are all zero.
size_t draw(const std::vector<double>& odds, Random& random) {
  double rest = random.uniform() * std::accumulate(odds.begin(), odds.end(), 0.0);
  size_t drawn = odds.size();
  for (size_t i = 0; i < odds.size() && rest >= 0; ++i) {
    if (odds[i] > 0) drawn = i;
    rest -= odds[i];
  }
  return drawn;
}

// Centres at sample trees that lie far apart, with each tree given to the nearest.
Mixture seeded(const Paths& paths, size_t components, Random random) {
  const Sample& sample = paths.sample();
  std::vector<double> odds = sample.weights, nearest(sample.size(), kInfinity), from(sample.size());
  std::vector<size_t> owners(sample.size());
  Mixture mixture;
  for (size_t k = 0, tree; k < components && (tree = draw(odds, random)) < odds.size(); ++k) {
    mixture.components.push_back({paths.outline(tree)});
    paths.distances_from(paths.outline(tree), 0, from.data());
    for (size_t t = 0; t < sample.size(); ++t) {
      if (from[t] < nearest[t]) std::tie(nearest[t], owners[t]) = std::pair(from[t], k);
      odds[t] = sample.weights[t] * nearest[t];
    }
  }
  mixture.responsibilities.assign(mixture.components.size(), std::vector<double>(sample.size()));
  for (size_t t = 0; t < sample.size(); ++t) mixture.responsibilities[owners[t]][t] = 1;
  return mixture;
}

void maximise(Mixture& mixture, const Paths& paths, const MallowsOptions& model, Workers& workers) {
  const Sample& sample = paths.sample();
  mixture.weights.clear();
  for (size_t k = 0; k < mixture.components.size(); ++k) {
    mixture.weights.push_back(std::inner_product(sample.weights.begin(), sample.weights.end(),
                                                 mixture.responsibilities[k].begin(), 0.0));
    const Shares shares(paths, mixture.weights_within(k, sample));
    Ascent ascent(shares, model, workers);
    MallowsFit& fit = mixture.components[k];
    fit = ascent.climb(fit.centre);
    MallowsFit rival = ascent.climb(nearest_outline(shares, model.max_leaves, false, workers));
    if (rival.beats(fit)) fit = std::move(rival);
  }
}

void expect(Mixture& mixture, const Paths& paths) {
  const Sample& sample = paths.sample();
  std::vector<double> totals(sample.size(), -kInfinity);
  for (size_t k = 0; k < mixture.components.size(); ++k) {
    const MallowsFit& fit = mixture.components[k];
    std::vector<double>& logs = mixture.responsibilities[k];
    paths.distances_from(fit.centre, 0, logs.data());
    const double log_weight = std::log(std::max(mixture.weights[k], kLeastWeight));
    for (size_t t = 0; t < sample.size(); ++t) {
      // A tree of negligible weight may lie outside a component whose tau is infinite.
      logs[t] = log_weight + std::max(fit.log_probability(logs[t]), -1e12);
      totals[t] = log_add(totals[t], logs[t]);
    }
  }
  for (std::vector<double>& logs : mixture.responsibilities)
    for (size_t t = 0; t < sample.size(); ++t) logs[t] = std::exp(logs[t] - totals[t]);
  mixture.log_likelihood =
      sample.total * std::inner_product(totals.begin(), totals.end(), sample.weights.begin(), 0.0);
}

Mixture heaviest_first(const Mixture& mixture) {
  std::vector<size_t> order(mixture.weights.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return mixture.weights[a] > mixture.weights[b]; });
  Mixture sorted = mixture;
  for (size_t k = 0; k < order.size(); ++k) {
    sorted.components[k] = mixture.components[order[k]];
    sorted.weights[k] = mixture.weights[order[k]];
    sorted.responsibilities[k] = mixture.responsibilities[order[k]];
  }
  return sorted;
}

}  // namespace

std::vector<double> Mixture::weights_within(size_t component, const Sample& sample) const {
  std::vector<double> within(sample.size());
  for (size_t t = 0; t < sample.size(); ++t)
    within[t] = std::max(sample.weights[t] * responsibilities[component][t], kLeastWeight);
  const double sum = std::accumulate(within.begin(), within.end(), 0.0);
  for (double& weight : within) weight /= sum;
  return within;
}

double Mixture::bic(const Sample& sample, const TreeSpace& space) const {
  // A bit a node says if it splits, and log p nats a split say on what.
  const double per_split = std::log(4.0 * static_cast<double>(std::max<size_t>(space.features, 1)));
  double nats = 0;
  for (const MallowsFit& fit : components)
    nats += std::log(2.0) + per_split * static_cast<double>(fit.centre.size());
  const double parameters = 2.0 * static_cast<double>(components.size()) - 1;
  return -2 * log_likelihood + parameters * std::log(std::max(sample.total, 1.0)) + 2 * nats;
}

Mixture fit_mixture(const Paths& paths, const MallowsOptions& model, const MixtureOptions& options,
                    Workers& workers) {
  const Sample& sample = paths.sample();
  const size_t starts = options.components == 1 ? 1 : options.starts;
  require_memory((8.0 * static_cast<double>(sample.size()) + 200) *
                     static_cast<double>(options.components) * static_cast<double>(starts),
                 "a mixture with this n_components and n_init");
  std::vector<Mixture> runs(starts);
  workers.run(starts, [&](size_t start, size_t) {
    Mixture mixture = seeded(paths, options.components, Random(options.seed, start));
    if (options.components == 1) mixture.components = {likeliest_centre(paths, model, workers)};
    double before = -kInfinity;
    for (size_t step = 0; step < options.max_iterations && !mixture.converged; ++step) {
      workers.check();
      maximise(mixture, paths, model, workers);
      expect(mixture, paths);
      mixture.converged = mixture.log_likelihood - before <= tuning::kConverged * sample.total;
      before = mixture.log_likelihood;
    }
    runs[start] = std::move(mixture);
  });
  return heaviest_first(*std::max_element(
      runs.begin(), runs.end(),
      [](const Mixture& a, const Mixture& b) { return a.log_likelihood < b.log_likelihood; }));
}

}  // namespace combitree::consensus
