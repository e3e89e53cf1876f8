#include "combination/losses/loss.hpp"

#include <algorithm>
#include <stdexcept>

namespace combitree {

Reading::Reading(const Formula& formula, Rows some, std::vector<double>& scratch)
    : rows(some), count(some.size) {
  const size_t lines = formula.models * formula.width;
  scratch.resize(std::max(scratch.size(), size(formula, count)));
  predictions = scratch.data();
  inputs = predictions + lines * count;
  answers = inputs + (lines + 1) * count;
  centres = answers + formula.width * count;
  units = centres + formula.width * count;
}

void Reading::score(size_t output, size_t models, const double* own, size_t step) {
  double* scores = answers + output * count;
  for (size_t i = 0; i < count; ++i) scores[i] = own[i * step];
  for (size_t k = 0; k < models; ++k) {
    const double* input = inputs + (output * models + k) * count;
    for (size_t i = 0; i < count; ++i) scores[i] += own[i * step + 1 + k] * input[i];
  }
}

Loss::Loss(Formula formula) : formula_(std::move(formula)) {
  if (models() < 1 || models() > kMostModels || width() < 1 || width() > kMostWidth)
    throw std::invalid_argument("a combiner's models, classes or levels are out of range");
}

void Loss::prepare(Reading& reading, const double* y, double* targets, double*) const {
  std::copy_n(y, reading.count, targets);
}

const std::vector<double>& Loss::setting(const std::string& name, size_t count, double least,
                                         double most) const {
  const auto found = formula_.settings.find(name);
  const auto within = [=](double value) { return value >= least && value <= most; };
  if (found == formula_.settings.end() || found->second.size() != count ||
      !std::all_of(found->second.begin(), found->second.end(), within))
    throw std::invalid_argument("a combiner's " + name + " is missing or out of range");
  return found->second;
}

void Loss::refuse_unanswered(Row row) const {
  throw std::invalid_argument("no model answers row " + std::to_string(row) + ": all of its " +
                              (classifies() ? "probas" : "predictions") +
                              " are NaN. Drop that row, or add a model that always answers");
}

}  // namespace combitree
