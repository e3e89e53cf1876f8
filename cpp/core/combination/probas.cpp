#include "combination/probas.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "runtime/vector_math.hpp"

namespace combitree {
namespace {

constexpr double kStray = 1e-6;  // How far below zero floating-point error may take a probability.
constexpr size_t kStretch = 256;

// Enough for every class to have been rounded to two decimals.
double slack_for(size_t classes) { return std::min(0.02 + 0.005 * classes, 0.3); }

// Returns false, and changes nothing, if some row is not a distribution.
COMBITREE_KERNEL bool normalise(double* p, size_t classes, size_t count, size_t stride,
                                double slack) {
  double total[kStretch];
  int64_t bad = 0;
  std::fill_n(total, count, 0.0);
  for (size_t c = 0; c < classes; ++c)
    for (size_t i = 0; i < count; ++i) {
      const double cell = p[c * stride + i];
      bad |= cell >= -kStray ? 0 : 1;
      total[i] += cell > 0 ? cell : 0;
    }
  for (size_t i = 0; i < count; ++i) {
    bad |= std::abs(total[i] - 1) <= slack ? 0 : 1;
    total[i] = 1 / total[i];
  }
  if (bad) return false;
  for (size_t c = 0; c < classes; ++c)
    for (size_t i = 0; i < count; ++i) {
      const double cell = p[c * stride + i];
      p[c * stride + i] = (cell > 0 ? cell : 0) * total[i];
    }
  return true;
}

std::string with_number(const char* format, double number) {
  char text[160];
  std::snprintf(text, sizeof text, format, number);
  return text;
}

// What is wrong with one row, or nothing.
std::string fault_of(const double* p, size_t classes, size_t stride, bool positive_only) {
  double total = 0;
  for (size_t c = positive_only; c < classes; ++c) {
    const double cell = p[c * stride];
    if (!std::isfinite(cell)) return std::isnan(cell) ? "has a NaN" : "has an infinite value";
    if (cell < -kStray) return with_number("has a negative probability, %g", cell);
    total += std::max(cell, 0.0);
  }
  if (positive_only) return p[0] < -kStray ? with_number("has %g, which is above 1", total) : "";
  if (std::abs(total - 1) <= slack_for(classes)) return "";
  return with_number("sums to %g over the classes, not to 1", total);
}

}  // namespace

void Probas::read(Rows block, size_t stride, double* out) const {
  for (size_t model = 0; model < models(); ++model) {
    double* p = out + model * classes * stride;
    const Column* own = &columns[model * classes];
    const bool positive_only = own->type == Column::Type::absent;
    for (size_t c = 0; c < classes; ++c) {
      own[c].gather(block.data, block.size, p + c * stride);
      std::fill(p + c * stride + block.size, p + (c + 1) * stride, 1.0 / classes);
    }
    if (positive_only)
      for (size_t i = 0; i < block.size; ++i) p[i] = 1 - p[stride + i];
    for (size_t at = 0; at < block.size; at += kStretch) {
      const size_t count = std::min(kStretch, block.size - at);
      if (dispatch<normalise>(p + at, classes, count, stride, slack_for(classes))) continue;
      for (size_t i = at; i < at + count; ++i)
        if (const auto fault = fault_of(p + i, classes, stride, positive_only); !fault.empty())
          throw std::invalid_argument("probas of model '" + names[model] + "': row " +
                                      std::to_string(block[i]) + " " + fault +
                                      "; pass probabilities, such as predict_proba gives");
    }
  }
}

}  // namespace combitree
