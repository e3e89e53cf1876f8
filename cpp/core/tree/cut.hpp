// What both tree learners do with bins: find the best cut of a slot, divide rows by it, and turn it
// into a rule.
//
// cut  a split's rule in terms of one slot's bins.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "data/binned.hpp"
#include "tree/tree.hpp"

namespace combitree {

struct Cut {
  uint32_t slot = 0;
  // For numbers: the bins up to one go left, and one more, which is the missing bin or else bin 0.
  Bin last_left = 0, also_left = 0;
  std::shared_ptr<const std::vector<uint8_t>> categories{};  // Or for each bin, 1 if it goes left.

  bool sends_left(Bin bin) const {
    return categories ? (*categories)[bin] : bin <= last_left || bin == also_left;
  }
};

struct Offer {
  Cut cut;
  double gain = -std::numeric_limits<double>::infinity();
};

// Returns work(goes_left), where goes_left(row) is 1 or 0.
template <class Work>
auto with_sides(const Cut& cut, const Binned& binned, Work work) {
  return binned.with_bins(cut.slot, [&](auto bin_of) {
    if (cut.categories)
      return work([=, left = cut.categories->data()](Row row) { return left[bin_of(row)]; });
    return work([=, last = cut.last_left, also = cut.also_left](Row row) {
      const Bin bin = bin_of(row);
      return (bin <= last) | (bin == also);
    });
  });
}

// Where missing values go at a split that met none.
inline Way larger_side(Rows left, Rows right) {
  return left.size >= right.size ? Way::left : Way::right;
}

// Gives a node the cut's rule and these children. `left` and `right` are its rows.
//
// Categories that no row here has are on neither side. They go with the missing values, and those
// go to the side with more rows (or else left) if there are none here either. The cut is changed to
// do likewise. Returns true if there were missing values.
bool set_rule(TreeParts& parts, size_t node, int32_t left_child, int32_t right_child, Cut& cut,
              const Binned& binned, Rows left, Rows right);

// The cut that sends bins order[0 .. last] left, and the others of order[0 .. count) right. Those
// of a number ascend, but for the missing bin.
Cut cut_after(const Binned& binned, size_t slot, const Bin* order, size_t count, size_t last);

// Sorts `count` categories so that alike ones lie together. Category i has a weight, and the sum
// over its rows of a centred vector: (count, dimensions). They are sorted by their means along the
// first principal component, which for one dimension and squared error has the best split among its
// cuts (Fisher, 1958).
void order_categories(const std::vector<double>& sums, const std::vector<double>& weights,
                      Bin* order);

struct BestPrefix {
  double gain = -std::numeric_limits<double>::infinity();
  size_t last = 0;
};

// The best cut of one slot. Missing numbers are tried on each side. `scanner` knows the rows:
//   weight(bin)                how many are in the bin, or 0;
//   sums(order, count)         for order_categories;
//   best(order, first, count)  the BestPrefix order[0 .. last] to send left, first <= last < count
//   - 1.
// `order` is scratch space.
template <class Scanner>
Offer best_cut(const Binned& binned, size_t slot, Scanner&& scanner, std::vector<Bin>& order) {
  const FeatureBins& bins = binned.bins(slot);
  order.resize(std::max(order.size(), bins.size()));
  size_t count = 0;
  for (Bin bin = 0, missing = bins.missing_bin(); bin <= missing; ++bin) {
    order[count] = bin;
    count += scanner.weight(bin) > 0;
  }
  Offer best{{static_cast<uint32_t>(slot)}};
  const auto scan = [&](size_t first) {
    if (first + 1 >= count) return;
    if (const BestPrefix found = scanner.best(order.data(), first, count); found.gain > best.gain)
      best = {cut_after(binned, slot, order.data(), count, found.last), found.gain};
  };
  if (bins.is_categorical() && count > 1) {
    std::vector<double> weights(count);
    for (size_t i = 0; i < count; ++i) weights[i] = scanner.weight(order[i]);
    order_categories(scanner.sums(order.data(), count), weights, order.data());
  }
  scan(0);
  if (!bins.is_categorical() && scanner.weight(bins.missing_bin()) > 0) {
    std::rotate(order.begin(), order.begin() + count - 1, order.begin() + count);
    scan(1);
  }
  return best;
}

}  // namespace combitree
