#include "grow/scan.hpp"

#include <algorithm>

namespace combitree {
namespace {

constexpr size_t kSides = 2 * kLanes;  // Each candidate's left side, then each one's right.

// Gaussian elimination on kSides Gram matrices at once. A pivot that is only rounding error marks a
// model that the earlier ones already span. Skipping it is the generalized inverse.
template <size_t kDim, class Real>
COMBITREE_KERNEL void eliminate(Real* m, size_t dim, Real floor) {
  if (kDim) dim = kDim;
  constexpr Real kRank = sizeof(Real) == 4 ? 1e-6 : 1e-11;
  Real least[kSides], inverse[kSides], factor[kSides];
  COMBITREE_LANES for (size_t s = 0; s < kSides; ++s) least[s] = floor;
  const Real* diagonal = m;
  for (size_t k = 0; k < dim; diagonal += (dim - k++) * kSides)
    COMBITREE_LANES for (size_t s = 0; s < kSides; ++s) least[s] += kRank * diagonal[s];

  for (size_t size = dim; size > 1; m += size-- * kSides) {
    COMBITREE_LANES for (size_t s = 0; s < kSides; ++s) {
      const Real reciprocal = 1 / m[s];
      inverse[s] = m[s] > least[s] ? reciprocal : 0;
    }
    Real* entry = m + size * kSides;
    for (size_t i = 1; i < size; ++i) {
      COMBITREE_LANES for (size_t s = 0; s < kSides; ++s) factor[s] =
          m[i * kSides + s] * inverse[s];
      for (size_t j = i; j < size; ++j, entry += kSides)
        COMBITREE_LANES for (size_t s = 0; s < kSides; ++s) entry[s] -=
            factor[s] * m[j * kSides + s];
    }
  }
}

// loss[lane] = R(left + prior) + R(total - left + prior), summed over the blocks.
template <size_t kDim, class Real>
COMBITREE_KERNEL void losses(const Real* left, const Real* total, const Real* prior,
                             GramShape shape, Real floor, Real* work, double* loss) {
  const size_t packed = kDim ? kDim * (kDim + 1) / 2 : shape.packed();
  for (size_t block = 0; block < shape.blocks; ++block) {
    for (size_t i = 0; i < packed; ++i, left += kLanes) {
      const Real shrinkage = *prior++, whole = *total++;
      COMBITREE_LANES for (size_t lane = 0; lane < kLanes; ++lane) {
        work[i * kSides + lane] = left[lane] + shrinkage;
        work[i * kSides + kLanes + lane] = whole - left[lane] + shrinkage;
      }
    }
    eliminate<kDim>(work, shape.dim, floor);
    const Real* residual = work + (packed - 1) * kSides;
    for (size_t lane = 0; lane < kLanes; ++lane)
      loss[lane] += residual[lane] + residual[kLanes + lane];
  }
}

}  // namespace

template <class Real>
Scanner<Real>::Scanner(GramShape shape, size_t min_leaf)
    : shape_(shape),
      width_(shape.width<Real>()),
      used_(shape.blocks * shape.packed()),
      min_leaf_(static_cast<Real>(min_leaf - 0.5)) {}

template <class Real>
void Scanner<Real>::start(const Criterion<Real>& criterion, const Real* total) {
  lanes_.resize(used_ * kLanes);
  work_.resize(shape_.packed() * kSides);
  criterion_ = &criterion;
  total_ = total;
  has_unsplit_ = false;
}

// A region's first lane scores an empty left side, which is the loss of not splitting.
template <class Real>
void Scanner<Real>::restart() {
  best_ = {};
  queued_ = !has_unsplit_;
  for (size_t i = 0; queued_ && i < used_; ++i) lanes_[i * kLanes] = 0;
}

template <class Real>
void Scanner<Real>::flush() {
  double loss[kLanes] = {};
  const auto floor = static_cast<Real>(criterion_->least_gain / 100 / shape_.blocks);
  with_fixed_size<7>(shape_.dim, [&](auto dim) {
    dispatch<losses<dim(), Real>>(lanes_.data(), total_ + 1, criterion_->prior.data() + 1, shape_,
                                  floor, work_.data(), +loss);
  });
  if (!has_unsplit_) unsplit_ = loss[0];
  for (size_t lane = !has_unsplit_; lane < queued_; ++lane)
    if (const double gain = unsplit_ - loss[lane];
        gain > criterion_->least_gain && beats<Real>(gain, best_.gain))
      best_ = {gain, candidates_[lane]};
  has_unsplit_ = true;
  queued_ = 0;
}

template <class Real>
typename Scanner<Real>::Best Scanner<Real>::finish() {
  if (queued_ > !has_unsplit_) flush();
  return best_;
}

template <class Real>
Real* Scanner<Real>::sums(size_t count) {
  sums_.assign(count * width_, 0);
  return sums_.data();
}

template class Scanner<float>;
template class Scanner<double>;

}  // namespace combitree
