#include "data/binned.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "runtime/dispatch.hpp"
#include "runtime/memory.hpp"

namespace combitree {
namespace {

constexpr size_t kBlock = 256;

// Finds cells' bins without branches. A table of evenly spaced stretches gives the first bound that
// could be a cell's, and bisection, eight cells abreast, covers the most that any stretch holds.
class Finder {
 public:
  Finder(const FeatureBins& bins, size_t rows)
      : bounds_(bins.edges),
        firsts_(std::clamp<size_t>(rows / 16, 1, 1024) + 1),
        missing_(bins.missing_bin()),
        exact_(bins.is_categorical()) {
    bounds_.insert(bounds_.end(), bins.categories.begin(), bins.categories.end());
    const size_t finite = bounds_.size() - !exact_;
    last_ = static_cast<double>(firsts_.size() - 2);
    if (finite > 1) least_ = bounds_[0], scale_ = last_ / (bounds_[finite - 1] - least_);
    if (!std::isfinite(scale_) || !std::isfinite(least_)) scale_ = least_ = 0;
    for (size_t i = 0; i < finite; ++i) {
      const Bin within = ++firsts_[stretch_of(bounds_[i]) + 1];
      while (window_ <= within) window_ *= 2;
    }
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    bounds_.resize(finite + window_ + 1, std::numeric_limits<double>::infinity());
  }

  // `cells` and `out` have room for `count` rounded up to eight.
  template <class Found>
  COMBITREE_KERNEL static void find(const Finder* self, const double* cells, size_t count,
                                    Found* __restrict out) {
    const double* bounds = self->bounds_.data();
    int32_t stretches[kBlock];
    for (size_t i = 0; i < (count + 7) / 8 * 8; ++i) stretches[i] = self->stretch_of(cells[i]);
    for (size_t i = 0; i < count; i += 8) {
      size_t bin[8];
      for (size_t j = 0; j < 8; ++j) bin[j] = self->firsts_[stretches[i + j]];
      for (size_t step = self->window_ / 2; step > 0; step /= 2)
        for (size_t j = 0; j < 8; ++j) bin[j] += (cells[i + j] > bounds[bin[j] + step - 1]) * step;
      for (size_t j = 0; j < 8; ++j) {
        const bool placed =
            self->exact_ ? cells[i + j] == bounds[bin[j]] : !std::isnan(cells[i + j]);
        out[i + j] = static_cast<Found>(placed ? bin[j] : self->missing_);
      }
    }
  }

 private:
  // It never falls as the cell rises. NaN gives 0.
  COMBITREE_KERNEL int32_t stretch_of(double cell) const {
    const double place = (cell - least_) * scale_, raised = place > 0 ? place : 0;
    return static_cast<int32_t>(raised < last_ ? raised : last_);
  }

  std::vector<double> bounds_;
  std::vector<Bin> firsts_;
  double least_ = 0, scale_ = 0, last_;
  size_t window_ = 1, missing_;
  bool exact_;
};

Bin bin_of_number(const FeatureBins& bins, double cell) {
  if (std::isnan(cell)) return bins.missing_bin();
  return static_cast<Bin>(std::lower_bound(bins.edges.begin(), bins.edges.end(), cell) -
                          bins.edges.begin());
}

}  // namespace

Binned::Binned(const Table& table, std::vector<FeatureBins> features, Workers& workers, bool by_row)
    : rows_(table.rows), features_(std::move(features)), storage_(slots()) {
  const auto is_number = [](const FeatureBins& bins) { return !bins.is_categorical(); };
  if (is_too_sparse_for_bytes(table) && std::all_of(features_.begin(), features_.end(), is_number))
    fill_sparse(table);
  else
    fill_dense(table, by_row, workers);
}

void Binned::fill_dense(const Table& table, bool by_row, Workers& workers) {
  for (size_t slot = 0; slot < slots(); ++slot)
    if (bins(slot).missing_bin() <= kMostBins) storage_[slot].place = byte_slots_++;
  require_memory(((1.0 + by_row) * byte_slots_ + 4.0 * (slots() - byte_slots_)) * rows_,
                 "binning X");
  by_column_ = Aligned<uint8_t>(rows_ * byte_slots_);
  if (by_row) by_row_ = Aligned<uint8_t>(rows_ * byte_slots_);
  for (size_t slot = 0; slot < slots(); ++slot) {
    if (bins(slot).missing_bin() <= kMostBins)
      storage_[slot].bytes = by_column_.data() + storage_[slot].place * rows_;
    else
      storage_[slot].wide.resize(rows_ + 8);
  }
  std::vector<Finder> finders;
  for (const FeatureBins& feature : features_) finders.emplace_back(feature, rows_);
  const size_t step = kBlock * std::max<size_t>(1, 512 / (slots() + 1));
  workers.run_ranges(rows_, step, [&](size_t first, size_t last, size_t) {
    double cells[kBlock] = {};
    uint8_t found[kBlock];
    const size_t width = byte_slots_;
    for (size_t begin = first; begin < last; begin += kBlock) {
      const size_t count = std::min(kBlock, last - begin);
      for (size_t slot = 0; slot < slots(); ++slot) {
        Storage& own = storage_[slot];
        table.columns[features_[slot].feature].read(begin, count, cells);
        if (!own.bytes) {
          dispatch<Finder::find<Bin>>(&finders[slot], +cells, count, own.wide.data() + begin);
          continue;
        }
        dispatch<Finder::find<uint8_t>>(&finders[slot], +cells, count, +found);
        std::copy_n(found, count, by_column_.data() + own.place * rows_ + begin);
        if (!by_row) continue;
        uint8_t* across = by_row_.data() + begin * width + own.place;
        for (size_t i = 0; i < count; ++i) across[i * width] = found[i];
      }
    }
  });
  workers.run_ranges(slots(), 1 + 65536 / (rows_ + 1), [&](size_t first, size_t last, size_t) {
    for (size_t slot = first; slot < last; ++slot) {
      Storage& own = storage_[slot];
      own.has_missing = !own.bytes || std::memchr(own.bytes, bins(slot).missing_bin(), rows_);
    }
  });
}

void Binned::fill_sparse(const Table& table) {
  if (slots() >> (32 - kBinBits))
    throw std::invalid_argument("a sparse X may have at most 2^24 columns that a split could use");
  const SparseMatrix& matrix = *table.sparse();
  std::vector<int32_t> slot_of(table.columns.size(), -1);
  for (size_t slot = 0; slot < slots(); ++slot) {
    slot_of[bins(slot).feature] = static_cast<int32_t>(slot);
    storage_[slot].zero_bin = bin_of_number(bins(slot), 0);
  }
  // Each row's place moves from its start to its end, which is the next row's start.
  row_starts_.assign(rows_ + 2, 0);
  matrix.for_each_entry(
      [&](size_t row, size_t j, size_t) { row_starts_[row + 2] += slot_of[j] >= 0; });
  std::partial_sum(row_starts_.begin(), row_starts_.end(), row_starts_.begin());
  entries_.resize(row_starts_.back());
  matrix.for_each_entry([&](size_t row, size_t j, size_t entry) {
    if (slot_of[j] < 0) return;
    const auto slot = static_cast<uint32_t>(slot_of[j]);
    const Bin bin = bin_of_number(bins(slot), matrix.values[entry]);
    storage_[slot].has_missing |= bin == bins(slot).missing_bin();
    entries_[row_starts_[row + 1]++] = (slot << kBinBits) + bin;
  });
  for (size_t row = 0; row < rows_; ++row) {
    const auto first = entries_.begin() + row_starts_[row],
               last = entries_.begin() + row_starts_[row + 1];
    if (!std::is_sorted(first, last)) std::sort(first, last);
  }
}

Bin Binned::sparse_bin(size_t slot, Row row) const {
  const uint32_t* end = entries(row + size_t{1});
  const uint32_t* found = std::lower_bound(entries(row), end, slot << kBinBits);
  return found != end && *found >> kBinBits == slot ? *found % (1 << kBinBits) : zero_bin(slot);
}

}  // namespace combitree
