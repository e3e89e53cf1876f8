// The one histogram: `width` numbers for each row, summed for each bin of some slots.
#pragma once

#include <vector>

#include "data/binned.hpp"

namespace combitree {

class HistogramLayout {
 public:
  // `width` is 1, 4, or a whole number of 32-byte vectors.
  HistogramLayout(const Binned& binned, std::vector<uint32_t> slots, size_t width);

  // The slots, in order, in layouts of about `most` numbers each. No slots means all of them.
  static std::vector<HistogramLayout> in_batches(const Binned& binned, std::vector<uint32_t> slots,
                                                 size_t width, size_t most);

  const std::vector<uint32_t>& slots() const { return slots_; }
  size_t width() const { return width_; }
  // Where the bins of the i-th slot start, in numbers.
  size_t start(size_t i) const { return starts_[i]; }
  size_t size() const { return starts_.back(); }
  bool is_sparse() const { return binned_->is_sparse(); }

  // Adds the rows' (rows, width) numbers to the bins of the slots [first, last). A sparse table's
  // slots must all be taken at once.
  template <class Real>
  void add(Rows rows, const Real* numbers, size_t first, size_t last, Real* histogram) const;
  // Call once all rows are added. A sparse slot's bin of zero gets what its other bins lack.
  template <class Real>
  void complete(Real* histogram) const;
  void prefetch(Rows rows) const;

  struct ByteSlot {
    size_t offset, start;
  };

 private:
  const Binned* binned_;
  std::vector<uint32_t> slots_;
  size_t width_;
  std::vector<size_t> starts_{0};
  std::vector<ByteSlot> bytes_;
  std::vector<size_t> bytes_before_{0};  // For each of the slots.
  std::vector<size_t> sparse_starts_;    // For each slot from the least here to the greatest.
  uint32_t least_slot_ = 0;
};

}  // namespace combitree
