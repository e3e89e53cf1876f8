#include "data/histogram.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/vector_math.hpp"

namespace combitree {
namespace {

constexpr size_t kLeftOut = ~size_t{0};

// kWidth is `width` if that is known when compiling, or 0.
template <size_t kWidth, class Real>
COMBITREE_KERNEL void add_numbers(Real* sum, const Real* term, size_t width) {
  constexpr size_t kVector = 32 / sizeof(Real),
                   kStep = kWidth ? std::min(kWidth, kVector) : kVector;
  for (size_t at = 0; at < (kWidth ? kWidth : width); at += kStep)
    COMBITREE_LANES for (size_t k = 0; k < kStep; ++k) sum[at + k] += term[at + k];
}

// The hot loop. With kWidth known, a row's numbers stay in registers across the slots.
template <size_t kWidth, class Real>
COMBITREE_KERNEL void add_bytes(const uint8_t* cells, size_t row_step, Rows rows,
                                const Real* numbers, size_t width,
                                const HistogramLayout::ByteSlot* slots, size_t count,
                                Real* histogram) {
  if (kWidth) width = kWidth;
  for (size_t i = 0; i < rows.size; ++i, numbers += width) {
    const uint8_t* bins = cells + rows[i] * row_step;
    Real held[kWidth ? kWidth : 1] = {};
    if (kWidth) add_numbers<kWidth>(held, numbers, width);
    for (size_t j = 0; j < count; ++j)
      add_numbers<kWidth>(histogram + slots[j].start + bins[slots[j].offset] * width,
                          kWidth ? held : numbers, width);
  }
}

template <size_t kWidth, class Real>
COMBITREE_KERNEL void add_wide(const Bin* bins, Rows rows, const Real* numbers, size_t width,
                               Real* histogram) {
  for (size_t i = 0; i < rows.size; ++i)
    add_numbers<kWidth>(histogram + bins[rows[i]] * width, numbers + i * width, width);
}

// Every row is also added to `total`, from which the bins of zero follow.
template <size_t kWidth, class Real>
COMBITREE_KERNEL void add_sparse(const Binned* binned, Rows rows, const Real* numbers, size_t width,
                                 const size_t* starts, uint32_t least, size_t count,
                                 Real* histogram, Real* total) {
  for (size_t i = 0; i < rows.size; ++i, numbers += width) {
    add_numbers<kWidth>(total, numbers, width);
    const uint32_t* end = binned->entries(rows[i] + size_t{1});
    for (const uint32_t* entry = binned->entries(rows[i]); entry != end; ++entry) {
      const uint32_t slot = (*entry >> Binned::kBinBits) - least;
      if (slot >= count || starts[slot] == kLeftOut) continue;
      add_numbers<kWidth>(histogram + starts[slot] + *entry % (1 << Binned::kBinBits) * width,
                          numbers, width);
    }
  }
}

template <class Real, class Work>
void with_fixed_width(size_t width, Work work) {
  constexpr size_t kVector = 32 / sizeof(Real);
  if (width == 1) return work(std::integral_constant<size_t, 1>{});
  if (width == 4) return work(std::integral_constant<size_t, 4>{});
  with_fixed_size<4>(width / kVector, [&](auto vectors) {
    work(std::integral_constant<size_t, vectors() * kVector>{});
  });
}

}  // namespace

HistogramLayout::HistogramLayout(const Binned& binned, std::vector<uint32_t> slots, size_t width)
    : binned_(&binned), slots_(std::move(slots)), width_(width) {
  if (binned.is_sparse() && !slots_.empty()) {
    const auto [least, most] = std::minmax_element(slots_.begin(), slots_.end());
    least_slot_ = *least;
    sparse_starts_.assign(*most - *least + 1, kLeftOut);
  }
  for (const uint32_t slot : slots_) {
    if (binned.bytes(slot)) bytes_.push_back({binned.offset(slot), size()});
    if (binned.is_sparse()) sparse_starts_[slot - least_slot_] = size();
    bytes_before_.push_back(bytes_.size());
    starts_.push_back(size() + binned.bins(slot).size() * width);
  }
  if (binned.is_sparse()) starts_.back() += width;  // The total of all rows lies last.
}

std::vector<HistogramLayout> HistogramLayout::in_batches(const Binned& binned,
                                                         std::vector<uint32_t> slots, size_t width,
                                                         size_t most) {
  if (slots.empty()) {
    slots.resize(binned.slots());
    std::iota(slots.begin(), slots.end(), 0);
  }
  std::vector<HistogramLayout> layouts;
  for (auto first = slots.begin(), last = first; first != slots.end(); first = last) {
    for (size_t size = 0; last != slots.end() && size < most; ++last)
      size += binned.bins(*last).size() * width;
    layouts.emplace_back(binned, std::vector(first, last), width);
  }
  return layouts;
}

void HistogramLayout::prefetch(Rows rows) const {
  if (bytes_.empty() || binned_->row_step() == 1) return;
  const uint8_t* cells = binned_->cells() + bytes_[0].offset;
  for (const Row row : rows) COMBITREE_PREFETCH(cells + row * binned_->row_step());
}

template <class Real>
void HistogramLayout::add(Rows rows, const Real* numbers, size_t first, size_t last,
                          Real* histogram) const {
  with_fixed_width<Real>(width_, [&](auto fixed) {
    if (is_sparse())
      return dispatch<add_sparse<fixed(), Real>>(
          binned_, rows, numbers, width_, sparse_starts_.data(), least_slot_, sparse_starts_.size(),
          histogram, histogram + size() - width_);
    const size_t bytes = bytes_before_[last] - bytes_before_[first];
    dispatch<add_bytes<fixed(), Real>>(binned_->cells(), binned_->row_step(), rows, numbers, width_,
                                       bytes_.data() + bytes_before_[first], bytes, histogram);
    for (size_t i = first; bytes < last - first && i < last; ++i)
      if (const Bin* bins = binned_->wide(slots_[i]))
        dispatch<add_wide<fixed(), Real>>(bins, rows, numbers, width_, histogram + starts_[i]);
  });
}

template <class Real>
void HistogramLayout::complete(Real* histogram) const {
  for (size_t i = 0; is_sparse() && i < slots_.size(); ++i) {
    Real* own = histogram + starts_[i];
    const Bin zero = binned_->zero_bin(slots_[i]), missing = binned_->bins(slots_[i]).missing_bin();
    Real* rest = own + zero * width_;
    std::copy_n(histogram + size() - width_, width_, rest);
    for (Bin bin = 0; bin <= missing; ++bin)
      for (size_t k = 0; bin != zero && k < width_; ++k) rest[k] -= own[bin * width_ + k];
  }
}

template void HistogramLayout::add(Rows, const float*, size_t, size_t, float*) const;
template void HistogramLayout::add(Rows, const double*, size_t, size_t, double*) const;
template void HistogramLayout::complete(float*) const;
template void HistogramLayout::complete(double*) const;

}  // namespace combitree
