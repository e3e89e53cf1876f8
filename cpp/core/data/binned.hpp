// A table reduced to bins, for histograms.
//
// slot  a feature's position here. Features that no split could use have none.
//
// A slot is stored in one of three ways: as a byte a row; as four bytes a row, if it has more bins
// than a byte can number; or, in a sparse table, as an entry for each row outside the bin of zero.
#pragma once

#include <cstdint>
#include <vector>

#include "data/bins.hpp"
#include "runtime/aligned.hpp"

namespace combitree {

class Binned {
 public:
  // A sparse entry is (slot << kBinBits) + bin.
  static constexpr int kBinBits = 8;

  // With `by_row`, the bytes are kept a second time, row by row, which histograms read faster.
  Binned(const Table& table, std::vector<FeatureBins> features, Workers& workers,
         bool by_row = true);

  size_t rows() const { return rows_; }
  size_t slots() const { return features_.size(); }
  const FeatureBins& bins(size_t slot) const { return features_[slot]; }
  bool has_missing(size_t slot) const { return storage_[slot].has_missing; }

  // Returns work(bin_of), where bin_of(row) is the row's bin in the slot.
  template <class Work>
  auto with_bins(size_t slot, Work work) const {
    if (const uint8_t* cells = bytes(slot)) return work([=](Row row) -> Bin { return cells[row]; });
    if (const Bin* cells = wide(slot)) return work([=](Row row) { return cells[row]; });
    return work([this, slot](Row row) { return sparse_bin(slot, row); });
  }
  Bin bin(size_t slot, Row row) const {
    return with_bins(slot, [=](auto bin_of) { return bin_of(row); });
  }

  // Each is null unless the slot is stored that way.
  const uint8_t* bytes(size_t slot) const { return storage_[slot].bytes; }
  const Bin* wide(size_t slot) const { return storage_[slot].wide.data(); }
  // The byte of a row and a slot is also at cells()[row * row_step() + offset(slot)].
  const uint8_t* cells() const { return by_row_.size() ? by_row_.data() : by_column_.data(); }
  size_t row_step() const { return by_row_.size() ? byte_slots_ : 1; }
  size_t offset(size_t slot) const { return storage_[slot].place * (by_row_.size() ? 1 : rows_); }

  bool is_sparse() const { return !row_starts_.empty(); }
  Bin zero_bin(size_t slot) const { return storage_[slot].zero_bin; }
  // A row's entries run from its own to the next row's, and ascend.
  const uint32_t* entries(size_t row) const { return entries_.data() + row_starts_[row]; }

 private:
  struct Storage {
    const uint8_t* bytes = nullptr;
    size_t place = 0;  // Among the slots of bytes.
    std::vector<Bin> wide;
    Bin zero_bin = 0;
    bool has_missing = false;
  };

  void fill_dense(const Table& table, bool by_row, Workers& workers);
  void fill_sparse(const Table& table);
  Bin sparse_bin(size_t slot, Row row) const;

  size_t rows_, byte_slots_ = 0;
  std::vector<FeatureBins> features_;
  std::vector<Storage> storage_;
  Aligned<uint8_t> by_row_, by_column_;
  std::vector<size_t> row_starts_;
  std::vector<uint32_t> entries_;
};

}  // namespace combitree
