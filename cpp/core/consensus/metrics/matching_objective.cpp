#include <numeric>

#include "consensus/metrics/leaf_rows.hpp"
#include "consensus/metrics/matching.hpp"
#include "runtime/memory.hpp"

namespace combitree::consensus {
namespace {

// Every node of the sample that a row ends at has a counter.
struct Ends {
  std::vector<double> weights;       // By tree.
  std::vector<uint32_t> counter_of;  // (rows, trees)
  size_t counters = 0;
};

class MatchingObjective : public Objective {
 public:
  MatchingObjective(const Binned& binned, std::shared_ptr<const Ends> ends)
      : binned_(binned), ends_(std::move(ends)), counts_(ends_->counters) {}

  double cost(Rows leaf) override {
    double together = 0;
    for (const Row row : leaf) together += visit(row, 1);
    clear(leaf);
    return static_cast<double>(pairs_among(leaf.size)) - 2 * together;
  }

  void offer(Rows leaf, std::vector<Offer>& offers) override {
    std::vector<int32_t> bins(leaf.size);
    for (size_t slot = 0; slot < binned_.slots(); ++slot) {
      for (size_t i = 0; i < leaf.size; ++i) bins[i] = binned_.bin(slot, leaf[i]);
      Scanner scanner{*this, leaf, {bins.data(), leaf.size, binned_.bins(slot).size()}};
      offers.push_back(best_cut(binned_, slot, scanner, order_));
    }
  }

  void add_misfits(Rows leaf, Rows visitors, float sign, float* misfits) override {
    for (const Row row : leaf) visit(row, 1);
    const auto size = static_cast<double>(leaf.size);
    for (const Row row : leaf)
      misfits[row] += sign * static_cast<float>(size + 1 - 2 * visit(row, 0));
    for (const Row row : visitors)
      misfits[row] += sign * static_cast<float>(size - 2 * visit(row, 0));
    clear(leaf);
  }

  Effort effort() const override {
    // Small samples count alike, so that repeating a tree and weighting it search equally far.
    const auto trees = static_cast<double>(std::max<size_t>(ends_->weights.size(), 64));
    const auto slots = static_cast<double>(binned_.slots());
    return {1.5 * trees, slots * (1.5 * trees + 5), slots * 1000};
  }

 private:
  struct Scanner {
    MatchingObjective& objective;
    Rows leaf;
    LeafRows by_bin;  // Of positions in `leaf`.

    size_t weight(Bin bin) const { return by_bin.at(bin).size; }

    // How often each category's rows end together with the commonest category's.
    std::vector<double> sums(const Bin* order, size_t count) const {
      const Bin commonest = *std::max_element(order, order + count,
                                              [&](Bin a, Bin b) { return weight(a) < weight(b); });
      std::vector<double> together(count);
      for (const Row at : by_bin.at(commonest)) objective.visit(leaf[at], 1);
      for (size_t i = 0; i < count; ++i)
        for (const Row at : by_bin.at(order[i]))
          together[i] += order[i] == commonest ? leaf.size : objective.visit(leaf[at], 0);
      for (const Row at : by_bin.at(commonest)) objective.visit(leaf[at], -1);
      return together;
    }

    // A cut gains one for each pair that it parts, less two for each that the sample does not.
    // Those are all the pairs together, less the ones on the left and the ones on the right.
    BestPrefix best(const Bin* order, size_t first, size_t count) const {
      std::vector<double> out(count);
      double together = 0, left = 0;
      for (size_t i = 0; i < count; ++i) {
        for (const Row at : by_bin.at(order[i])) together += objective.visit(leaf[at], 1);
        out[i] = together;
      }
      const auto size = static_cast<double>(leaf.size);
      for (size_t i = 0; i < count; ++i) {
        for (const Row at : by_bin.at(order[i])) together -= objective.visit(leaf[at], -1) - 1;
        left += static_cast<double>(weight(order[i]));
        out[i] = left * (size - left) - 2 * (out[count - 1] - out[i] - together);
      }
      BestPrefix found;
      for (size_t i = first; i + 1 < count; ++i)
        if (out[i] > found.gain) found = {out[i], i};
      return found;
    }
  };

  // The weighted count of the counted rows that end with this one. Then counts it `step` more.
  double visit(Row row, int32_t step) {
    const size_t trees = ends_->weights.size();
    const uint32_t* counter = &ends_->counter_of[row * trees];
    const double* weights = ends_->weights.data();
    int32_t* counts = counts_.data();
    double sum = 0;
    for (size_t t = 0; t < trees; ++t) {
      sum += weights[t] * counts[counter[t]];
      counts[counter[t]] += step;
    }
    return sum;
  }

  void clear(Rows rows) {
    const size_t trees = ends_->weights.size();
    for (const Row row : rows)
      for (size_t t = 0; t < trees; ++t) counts_[ends_->counter_of[row * trees + t]] = 0;
  }

  const Binned& binned_;
  std::shared_ptr<const Ends> ends_;
  std::vector<Bin> order_;
  std::vector<int32_t> counts_;  // All 0 between calls.
};

}  // namespace

MakeObjective matching_objective(const Binned& binned, const Sample& sample, const Table& table,
                                 Workers& workers) {
  require_memory(8.0 * static_cast<double>(table.rows) * static_cast<double>(sample.size()),
                 "a matching search with this many rows and trees");
  auto ends = std::make_shared<Ends>();
  ends->weights = sample.weights;
  ends->counter_of.resize(table.rows * sample.size());
  for_each_batch(sample.trees, table, workers,
                 [&](size_t first, size_t count, const int32_t* nodes) {
                   for (size_t t = first; t < first + count; ++t) {
                     std::vector<uint32_t> numbers(sample.trees[t]->size());
                     for (size_t row = 0; row < table.rows; ++row) {
                       uint32_t& number = numbers[*nodes++];
                       if (number == 0) number = static_cast<uint32_t>(++ends->counters);
                       ends->counter_of[row * sample.size() + t] = number - 1;
                     }
                   }
                 });
  return [&binned, ends] { return std::make_unique<MatchingObjective>(binned, ends); };
}

}  // namespace combitree::consensus
