#include "tree/router.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>

#include "runtime/vector_math.hpp"

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace combitree {
namespace {

constexpr size_t kSweepLeaves = 64;  // The bits of a mask.
constexpr size_t kSweepRows = 16;

int lowest_bit(uint64_t mask) {
#ifdef _MSC_VER
  unsigned long index;
  _BitScanForward64(&index, mask);
  return static_cast<int>(index);
#else
  return __builtin_ctzll(mask);
#endif
}

// Nothing if the rule cannot place the cell.
std::optional<Way> side_of(const Tree& tree, const Rule& rule, double cell) {
  if (std::isnan(cell)) return std::nullopt;
  if (rule.sets < 0) return cell <= rule.threshold ? Way::left : Way::right;
  const auto among = [cell](const std::vector<int32_t>& codes) {
    return std::binary_search(codes.begin(), codes.end(), cell);
  };
  const auto& [left, right, unlisted] = tree.parts().sets[rule.sets];
  if (among(left)) return Way::left;
  if (among(right)) return Way::right;
  if (among(unlisted.stay)) return Way::stay;
  return among(unlisted.refuse) ? Way::refuse : unlisted.rest;
}

template <bool kMissingLeft>
COMBITREE_KERNEL void strike(const double* __restrict cells, size_t count, double threshold,
                             uint64_t left_leaves, uint64_t* __restrict open) {
  for (size_t i = 0; i < count; ++i) {
    const bool right = kMissingLeft ? cells[i] > threshold : !(cells[i] <= threshold);
    open[i] &= ~(right ? left_leaves : 0);
  }
}

// The `codes` go one way and all else the other. They are tested 64 at a time, as the bits of a
// word.
COMBITREE_KERNEL void strike_categories(const double* __restrict cells, size_t count,
                                        const int32_t* codes, size_t listed, bool rest_left,
                                        uint64_t left_leaves, uint64_t* __restrict open) {
  uint64_t right[Router::kBlock];
  for (size_t i = 0; i < count; ++i) right[i] = !rest_left;
  for (const int32_t* end = codes + listed; codes != end;) {
    const int32_t first = *codes;
    uint64_t word = 0;
    for (; codes != end && *codes - first < 64; ++codes) word |= uint64_t{1} << (*codes - first);
    for (size_t i = 0; i < count; ++i) {
      const double offset = cells[i] - first, shifted = offset + 0x1p52;  // Now in the low bits.
      const bool within = (offset >= 0) & (offset < 64) & (shifted - 0x1p52 == offset);
      right[i] ^= (within ? word : 0) >> (same_bits<uint64_t>(shifted) & 63) & 1;
    }
  }
  for (size_t i = 0; i < count; ++i) open[i] &= ~(left_leaves & (0 - right[i]));
}

}  // namespace

Router::Router(const Table& table, const std::vector<int32_t>& features)
    : table_(&table), features_(features) {
  const size_t block = std::min(kBlock, table.rows);
  for (size_t slot = 0; slot < features.size(); ++slot) {
    const auto feature = static_cast<size_t>(features[slot]);
    if (feature >= table.columns.size())
      throw std::invalid_argument("a tree splits on column " + std::to_string(feature) +
                                  ", but X has " + std::to_string(table.columns.size()));
    offset_.resize(std::max(offset_.size(), feature + 1));
    offset_[feature] = slot * block;
  }
  cells_.resize(features.size() * block);
}

void Router::load(size_t begin, size_t end) {
  count_ = end - begin;
  for (const int32_t feature : features_)
    table_->columns[feature].read(begin, count_, cells_.data() + offset_[feature]);
}

void Router::load(Rows rows) {
  count_ = rows.size;
  for (const int32_t feature : features_)
    table_->columns[feature].gather(rows.data, count_, cells_.data() + offset_[feature]);
}

void Router::route(const Tree& tree, int32_t* nodes) const {
  if (tree.is_plain() && tree.n_leaves() <= kSweepLeaves && count_ >= kSweepRows)
    sweep(tree, nodes);
  else
    walk(tree, nodes);
}

void Router::mark_refused(const Tree& tree, int32_t* nodes) const {
  if (tree.is_plain()) return;
  for (size_t row = 0; row < count_; ++row) {
    const Node& at = tree.node(nodes[row]);
    if (at.is_leaf() ? at.label == kNoAnswer : decide(tree, at, row) == Way::refuse)
      nodes[row] = ~nodes[row];
  }
}

Way Router::decide(const Tree& tree, const Node& node, size_t row) const {
  if (const auto way = side_of(tree, node.rule, cells(node.rule.feature)[row])) return *way;
  if (node.surrogates >= 0) {
    for (const auto& [rule, reversed] : tree.parts().surrogates[node.surrogates]) {
      const auto way = side_of(tree, rule, cells(rule.feature)[row]);
      if (way > Way::right) return *way;
      if (way) return (way == Way::left) != reversed ? Way::left : Way::right;
    }
  }
  return node.fallback;
}

// Moves all rows one level at a time, so that their loads overlap and no branch depends on a side.
void Router::walk(const Tree& tree, int32_t* nodes) const {
  const Node* all = tree.nodes().data();
  uint16_t moving[kBlock];
  std::iota(moving, moving + count_, uint16_t{0});
  std::fill_n(nodes, count_, 0);
  for (size_t count = all->is_leaf() ? 0 : count_; count > 0;) {
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint16_t row = moving[i];
      const Node& at = all[nodes[row]];
      const double cell = cells(at.rule.feature)[row];
      bool right = cell > at.rule.threshold;
      if (at.rule.sets >= 0 || std::isnan(cell)) {
        const Way way = decide(tree, at, row);
        if (way > Way::right) continue;
        right = way == Way::right;
      }
      nodes[row] = at.left + (at.right - at.left) * right;
      COMBITREE_PREFETCH(&all[nodes[row]].left);
      moving[kept++] = row;
    }
    // In a loop of its own, or each row would wait for the last one's node to come from memory.
    count = 0;
    for (size_t i = 0; i < kept; ++i) {
      moving[count] = moving[i];
      count += !all[nodes[moving[i]]].is_leaf();
    }
  }
}

// For small trees it is quicker to test every split on every row, in vector lanes. A row that goes
// right strikes out the leaves on that split's left, and ends at the first leaf still open.
void Router::sweep(const Tree& tree, int32_t* nodes) const {
  uint64_t below[2 * kSweepLeaves], open[kBlock];
  const int32_t* leaves = tree.leaves().data();
  for (size_t i = 0; i < tree.n_leaves(); ++i) below[leaves[i]] = uint64_t{1} << i;
  std::fill_n(open, count_, ~uint64_t{0});
  for (size_t index = tree.size(); index-- > 0;) {
    const Node& at = tree.node(index);
    if (at.is_leaf()) continue;
    const uint64_t left = below[at.left];
    below[index] = left | below[at.right];
    if (at.rule.sets >= 0) {
      const CategorySets& sets = tree.parts().sets[at.rule.sets];
      const bool rest_left = at.fallback == Way::left;
      const std::vector<int32_t>& listed = rest_left ? sets.right : sets.left;
      dispatch<strike_categories>(cells(at.rule.feature), count_, listed.data(), listed.size(),
                                  rest_left, left, +open);
    } else if (at.fallback == Way::left) {
      dispatch<strike<true>>(cells(at.rule.feature), count_, at.rule.threshold, left, open);
    } else {
      dispatch<strike<false>>(cells(at.rule.feature), count_, at.rule.threshold, left, open);
    }
  }
  for (size_t row = 0; row < count_; ++row) nodes[row] = leaves[lowest_bit(open[row])];
}

std::vector<int32_t> features_of(const std::vector<const Tree*>& trees) {
  std::vector<int32_t> features;
  for (const Tree* tree : trees)
    features.insert(features.end(), tree->features().begin(), tree->features().end());
  std::sort(features.begin(), features.end());
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

void route(const Tree& tree, const Table& table, Workers& workers, int32_t* nodes,
           bool mark_refused) {
  for_each_block(table, tree.features(), workers,
                 [&](const Router& router, size_t begin, size_t, size_t) {
                   router.route(tree, nodes + begin);
                   if (mark_refused) router.mark_refused(tree, nodes + begin);
                 });
}

}  // namespace combitree
