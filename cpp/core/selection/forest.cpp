#include "selection/forest.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "runtime/dispatch.hpp"
#include "runtime/random.hpp"
#include "selection/plan.hpp"
#include "selection/tuning.hpp"

namespace combitree::selection {
namespace {

constexpr size_t kStep = 8;

// Each row is its weight, then that times its regrets less their mean, then zeros up to `lanes`.
std::vector<float> cells_of(const Problem& problem, size_t lanes) {
  std::vector<float> cells(problem.rows() * lanes);
  for (Row row = 0; row < problem.rows(); ++row) {
    const float* regrets = problem.regrets_of(row);
    const float mean = std::accumulate(regrets, regrets + problem.options, 0.0f) / problem.options;
    const float weight = cells[row * lanes] =
        std::max(1e-12f, static_cast<float>(problem.weights[row]));
    for (size_t k = 0; k < problem.options; ++k)
      cells[row * lanes + 1 + k] = weight * (regrets[k] - mean);
  }
  return cells;
}

COMBITREE_KERNEL void add_up(Rows rows, const float* __restrict cells, size_t lanes,
                             float* __restrict totals) {
  for (size_t at = 0; at < lanes; at += kStep) {
    float sums[kStep] = {};
    for (const Row row : rows)
      COMBITREE_LANES for (size_t c = 0; c < kStep; ++c) sums[c] += cells[row * lanes + at + c];
    std::copy_n(sums, kStep, totals + at);
  }
}

// The fall in squared error from parting the rows with `sums` from the rest.
COMBITREE_KERNEL float gain_of(Rows rows, const float* __restrict cells, size_t lanes,
                               const float* __restrict totals, float* __restrict sums) {
  add_up(rows, cells, lanes, sums);
  const float share = sums[0] / totals[0];
  float squares[kStep] = {};
  for (size_t at = 0; at < lanes; at += kStep) COMBITREE_LANES for (size_t c = 0; c < kStep; ++c) {
      const float gap = sums[at + c] - share * totals[at + c];
      squares[c] += gap * gap;
    }
  return share < 1 ? std::accumulate(squares, squares + kStep, 0.0f) / (sums[0] * (1 - share)) : 0;
}

std::vector<Row> rows_where(const Problem& problem, size_t fold, bool inside) {
  std::vector<Row> rows;
  for (Row row = 0; row < problem.rows(); ++row)
    if ((static_cast<size_t>(problem.folds[row]) == fold) == inside) rows.push_back(row);
  return rows;
}

}  // namespace

class Forest::Grower {
 public:
  Grower(const Binned& binned, const std::vector<float>& cells, size_t options, Random random)
      : binned_(binned),
        cells_(cells),
        options_(options),
        lanes_(cells.size() / binned.rows()),
        random_(random),
        totals_(lanes_),
        sums_(lanes_),
        spare_(binned.rows()) {}

  Member grow(std::vector<Row> rows) {
    Member member{{}, {}, {}, std::vector<double>(binned_.slots())};
    Candidate& tree = member.tree;
    const size_t least = std::max<size_t>(2, 2 * rows.size() / kForestLeaves);
    tree.nodes[0].end = static_cast<Row>(rows.size());
    for (int32_t node = 0; static_cast<size_t>(node) < tree.nodes.size(); ++node) {
      const Row begin = tree.nodes[node].begin, end = tree.nodes[node].end;
      const Rows own{&rows[begin], end - begin};
      dispatch<add_up>(own, cells_.data(), lanes_, totals_.data());
      for (size_t k = 0; k < options_; ++k) member.means.push_back(totals_[1 + k] / totals_[0]);
      member.sizes.push_back(static_cast<float>(own.size));
      const Offer best = own.size < least ? Offer{} : best_of_some(own);
      if (!(best.gain > 0)) continue;
      member.gains[best.cut.slot] += best.gain;
      const auto middle =
          static_cast<Row>(begin + with_sides(best.cut, binned_, [&](auto left) {
                             return partition_rows(&rows[begin], own.size, spare_.data(), left);
                           }));
      tree.split(node, best.cut);
      CandidateNode* sides = &tree.nodes[tree.nodes[node].left];
      sides[0].begin = begin;
      sides[0].end = sides[1].begin = middle;
      sides[1].end = end;
    }
    return member;
  }

 private:
  // A small node has few cuts to tell apart, so it tries fewer.
  Offer best_of_some(Rows rows) {
    const size_t wanted = std::min<size_t>(2 * rows.size, std::max(kLeastTried, binned_.slots()));
    Offer best;
    for (size_t tried = 0, draws = 0; tried < wanted && draws < 4 * wanted; ++draws) {
      const auto slot = static_cast<uint32_t>(random_.below(binned_.slots()));
      const Bin one = binned_.bin(slot, rows[random_.below(rows.size)]),
                other = binned_.bin(slot, rows[random_.below(rows.size)]);
      if (one == other) continue;
      ++tried;
      Cut cut = cut_between(slot, std::min(one, other), std::max(one, other));
      const size_t count = with_sides(cut, binned_, [&](auto goes_left) {
        size_t left = 0;
        for (const Row row : rows) spare_[left] = row, left += goes_left(row);
        return left;
      });
      const double gain = dispatch<gain_of>(Rows{spare_.data(), count}, cells_.data(), lanes_,
                                            totals_.data(), sums_.data());
      if (gain > best.gain) best = {std::move(cut), gain};
    }
    return best;
  }

  // A random cut that sends `low` left and `high` right.
  Cut cut_between(uint32_t slot, Bin low, Bin high) {
    const FeatureBins& bins = binned_.bins(slot);
    if (!bins.is_categorical()) {
      const bool missing_left = high != bins.missing_bin() && random_.below(2);
      return {slot, low + static_cast<Bin>(random_.below(high - low)),
              missing_left ? bins.missing_bin() : 0};
    }
    std::vector<uint8_t> left(bins.size());
    for (uint8_t& side : left) side = random_.bits() & 1;
    left[low] = 1;
    left[high] = 0;
    return {slot, 0, 0, std::make_shared<const std::vector<uint8_t>>(std::move(left))};
  }

  const Binned& binned_;
  const std::vector<float>& cells_;
  size_t options_, lanes_;
  Random random_;
  std::vector<float> totals_, sums_;
  std::vector<Row> spare_;
};

Forest::Forest(const Problem& problem, const Binned& binned, uint64_t seed, Workers& workers)
    : options_(problem.options), members_(problem.n_folds * kTreesPerFold) {
  const size_t lanes = options_ / kStep * kStep + kStep;
  const std::vector<float> cells = cells_of(problem, lanes);
  workers.run(members_.size(), [&](size_t t, size_t) {
    members_[t] = Grower(binned, cells, options_, Random(seed, t))
                      .grow(rows_where(problem, t / kTreesPerFold, false));
  });
  const std::vector<float> shrinkages(std::begin(kShrinkages), std::end(kShrinkages));
  std::vector<std::vector<double>> errors(problem.n_folds, std::vector<double>(shrinkages.size()));
  workers.run(problem.n_folds, [&](size_t fold, size_t) {
    const std::vector<Row> rows = rows_where(problem, fold, true);
    const auto predicted = predict(fold, binned, rows, shrinkages);
    for (size_t s = 0; s < shrinkages.size(); ++s)
      for (size_t i = 0; i < rows.size(); ++i) {
        const float* own = &cells[rows[i] * lanes];
        for (size_t k = 0; k < options_; ++k) {
          const double gap = own[1 + k] / own[0] - predicted[s][i * options_ + k];
          errors[fold][s] += own[0] * gap * gap;
        }
      }
  });
  for (size_t fold = 1; fold < problem.n_folds; ++fold)
    for (size_t s = 0; s < shrinkages.size(); ++s) errors[0][s] += errors[fold][s];
  shrinkage_ = shrinkages[std::min_element(errors[0].begin(), errors[0].end()) - errors[0].begin()];
}

std::vector<double> Forest::strengths() const {
  std::vector<double> sums(members_[0].gains.size());
  for (const Member& member : members_)
    for (size_t slot = 0; slot < sums.size(); ++slot) sums[slot] += member.gains[slot];
  return sums;
}

std::vector<float> Forest::predict(size_t fold, const Binned& binned, Rows rows) const {
  return std::move(predict(fold, binned, rows, {shrinkage_})[0]);
}

std::vector<std::vector<float>> Forest::predict(size_t fold, const Binned& binned, Rows rows,
                                                const std::vector<float>& shrinkages) const {
  std::vector<std::vector<float>> found(shrinkages.size(),
                                        std::vector<float>(rows.size * options_));
  std::vector<int32_t> leaf_of(binned.rows());
  std::vector<float> values;
  for (size_t t = fold * kTreesPerFold; t < (fold + 1) * kTreesPerFold; ++t) {
    const Member& member = members_[t];
    Candidate tree = member.tree;
    send_down(tree, binned, {rows.begin(), rows.end()});
    for (int32_t node = 0; static_cast<size_t>(node) < tree.nodes.size(); ++node)
      if (tree.nodes[node].is_leaf())
        for (const Row row : tree.rows_of(node)) leaf_of[row] = node;
    for (size_t s = 0; s < shrinkages.size(); ++s) {
      values = member.means;
      for (size_t node = 0; node < tree.nodes.size(); ++node) {
        if (tree.nodes[node].is_leaf()) continue;
        const float kept = member.sizes[node] / (member.sizes[node] + shrinkages[s]);
        for (const size_t child : {tree.nodes[node].left, tree.nodes[node].right})
          for (size_t k = 0, from = node * options_, to = child * options_; k < options_; ++k)
            values[to + k] =
                values[from + k] + kept * (member.means[to + k] - member.means[from + k]);
      }
      for (size_t i = 0; i < rows.size; ++i) {
        const float* value = &values[leaf_of[rows[i]] * options_];
        float* sum = &found[s][i * options_];
        for (size_t k = 0; k < options_; ++k) sum[k] += value[k] * (1.0f / kTreesPerFold);
      }
    }
  }
  return found;
}

}  // namespace combitree::selection
