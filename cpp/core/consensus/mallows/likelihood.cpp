#include "consensus/mallows/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "consensus/tuning.hpp"

namespace combitree::consensus {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr size_t kStartsPerTask = 256;       // These share their memory of visited centres.
constexpr size_t kMostRemembered = 1 << 22;  // Paths, over all visited centres.

// Newton's method on the log of the model's mean distance, which falls as tau grows, with
// bisection wherever a step would leave the bracket.
template <class MomentsAt>
void solve_tau(MallowsFit& fit, double guess, MomentsAt moments_at) {
  const double target = fit.mean_distance;
  double low = 0, high = kInfinity, tau = target > 0 ? guess : kInfinity;
  bool tried_zero = false;
  for (int step = 0; step < 200; ++step) {
    const Moments at = moments_at(tau);
    fit.tau = tau;
    fit.log_normaliser = at.log_mass;
    tried_zero = tried_zero || tau == 0;
    if (std::abs(at.mean - target) <= 1e-10 * target || (tau == 0 && at.mean < target)) return;
    (at.mean > target ? low : high) = tau;
    if (high - low <= 1e-14 * low) return;
    tau += std::log(at.mean / target) * at.mean / at.variance;
    if (tau > low && tau < high) continue;
    tau = high == kInfinity ? 2 * low + 1 : low == 0 && !tried_zero ? 0 : (low + high) / 2;
  }
}

// The first paths of an outline are a tree too: its top levels.
Outline top_of(Outline outline, size_t max_leaves) {
  outline.resize(std::min(outline.size(), max_leaves - 1));
  return outline;
}

}  // namespace

bool MallowsFit::beats(const MallowsFit& other) const {
  const double lead = log_likelihood() - other.log_likelihood();
  if (lead == 0) return mean_distance < other.mean_distance * (1 - 1e-9);
  return lead > 1e-11 * (1 + std::abs(log_likelihood()));
}

MallowsFit Ascent::fit(Outline centre, double guess) {
  const Shape shape = shape_of(shares_.paths(), centre);
  const double distance = shares_.mean_distance(centre);
  MallowsFit found{std::move(centre), distance};
  if (!options_.radius) {
    solve_tau(found, guess,
              [&](double tau) { return Sums(options_.space, shape, AtTau{tau}).total(); });
    return found;
  }
  Counts& counts = counts_[shape];
  if (counts.empty())
    counts = Sums(options_.space, shape, WithinRadius{*options_.radius, workers_}).total();
  solve_tau(found, guess, [&](double tau) { return moments_of(counts, tau); });
  return found;
}

// A centre's shape fixes its normaliser, so only the commonest path in an opening can be best.
int32_t Ascent::best_path_in(size_t opening) const {
  const Paths& paths = shares_.paths();
  int32_t best = -1;
  for (int32_t path = paths.first_in(opening); path < paths.first_in(opening + 1); ++path)
    if (shares_[path] > (best < 0 ? 0 : shares_[best] + kShareTolerance)) best = path;
  return best;
}

// Scores every neighbour at the present tau, in constant time each. Seen from one place in the
// centre, the normaliser is outside * e^(-tau * change in weight) + factor * (that place's sum).
std::vector<Ascent::Move> Ascent::moves_from(const MallowsFit& at) const {
  struct Place {
    size_t opening, depth;
    int32_t split;
    double log_outside, log_factor;
  };
  const Topology& topology = options_.space.topology;
  const double tau = std::max(at.tau, 1e-3 / topology.weight(1));
  const Shape shape = shape_of(shares_.paths(), at.centre);
  const Sums sums(options_.space, shape, AtTau{tau});
  const auto sum = [&](int32_t split, size_t depth) { return sums.at(split, depth).log_mass; };
  const bool has_room = at.centre.size() + 1 < options_.max_leaves;

  std::vector<Move> moves;
  for (std::vector<Place> pending{{0, 1, shape.empty() ? -1 : 0, -kInfinity, 0}};
       !pending.empty();) {
    const Place place = pending.back();
    pending.pop_back();
    const size_t r = place.depth;
    const double cost = tau * topology.weight(r), astray = sums.astray(r).log_mass;
    const auto offer = [&](int32_t path, double sign, double new_sum) {
      const double log_normaliser =
          log_add(place.log_outside - sign * cost, place.log_factor + new_sum);
      moves.push_back({sign * tau * shares_.gain(path) - log_normaliser, path});
    };
    if (place.split < 0) {
      if (const int32_t path = best_path_in(place.opening); path >= 0 && has_room)
        offer(path, 1, log_add(astray - cost, 2 * sum(-1, r + 1)));
      continue;
    }
    const auto& children = shape[place.split].children;
    const int32_t path = at.centre[place.split];
    if (children[0] < 0 && children[1] < 0) offer(path, -1, sum(-1, r));
    const double outside =
        log_add(place.log_outside, place.log_factor + astray - tau * sums.weight(place.split));
    for (const size_t side : {0, 1})
      pending.push_back({opening_below(path, side), r + 1, children[side], outside,
                         place.log_factor + sum(children[1 - side], r + 1)});
  }
  std::stable_sort(moves.begin(), moves.end(),
                   [](const Move& a, const Move& b) { return a.promise > b.promise; });
  return moves;
}

MallowsFit Ascent::climb(Outline start) {
  MallowsFit at = fit(std::move(start), 1 / options_.space.topology.weight(1));
  for (bool moved = true; moved && at.mean_distance > 0;) {
    if (visited_.count(at.centre)) break;
    if ((remembered_ += at.centre.size()) < kMostRemembered) visited_.insert(at.centre);
    moved = false;
    for (const Move& move : moves_from(at)) {
      workers_.check();
      Outline centre = at.centre;
      const auto place = std::lower_bound(centre.begin(), centre.end(), move.path);
      if (place != centre.end() && *place == move.path)
        centre.erase(place);
      else
        centre.insert(place, move.path);
      MallowsFit next = fit(std::move(centre), at.tau);
      if (!(moved = next.beats(at))) continue;
      at = std::move(next);
      break;
    }
  }
  return at;
}

MallowsFit likeliest_centre(const Paths& paths, const MallowsOptions& options, Workers& workers) {
  const Shares shares(paths, paths.sample().weights);
  std::vector<Outline> starts{nearest_outline(shares, options.max_leaves, false, workers)};
  for (size_t leaves = 1; leaves <= std::min(options.max_leaves, tuning::kSizedStarts); ++leaves)
    starts.push_back(nearest_outline(shares, leaves, true, workers));
  for (size_t tree = 0; tree < paths.sample().size(); ++tree)
    starts.push_back(top_of(paths.outline(tree), options.max_leaves));
  // Similar starts then fall in one task, where their climbs soon meet.
  std::sort(starts.begin(), starts.end());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

  std::vector<MallowsFit> peaks(starts.size());
  workers.run_ranges(starts.size(), kStartsPerTask, [&](size_t begin, size_t end, size_t) {
    Ascent ascent(shares, options, workers);
    for (size_t i = begin; i < end; ++i) peaks[i] = ascent.climb(std::move(starts[i]));
  });
  const MallowsFit* best = peaks.data();
  for (const MallowsFit& peak : peaks)
    if (peak.beats(*best)) best = &peak;
  return *best;
}

}  // namespace combitree::consensus
