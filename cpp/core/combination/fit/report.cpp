#include "combination/fit/report.hpp"

#include <algorithm>
#include <cmath>

namespace combitree {
namespace {

// Adds each model's weighted loss to place(row)[2 * model], and the weight to the entry after it.
template <class Place>
void add_model_losses(const Fit& fit, Rows rows, Scratch& scratch, Place place) {
  const Loss& loss = *fit.loss;
  Reading reading(loss.formula(), rows, scratch.doubles);
  loss.load(fit.seen.predictions, reading);
  double y[kLeafBlock], own[kLeafBlock], weights[kLeafBlock], *sums[kLeafBlock];
  fit.seen.target.values.gather(rows.data, rows.size, y);
  for (size_t i = 0; i < rows.size; ++i)
    weights[i] = fit.seen.target.weights[rows[i]], sums[i] = place(rows[i], y[i], weights[i]);
  for (size_t k = 0; k < loss.models(); ++k) {
    loss.report(reading.predictions + k * loss.width() * rows.size, y, rows.size, own);
    for (size_t i = 0; i < rows.size; ++i)
      if (!std::isnan(own[i]))
        sums[i][2 * k] += weights[i] * own[i], sums[i][2 * k + 1] += weights[i];
  }
}

void append_means(const double* pairs, size_t count, std::vector<double>& means) {
  for (; count-- > 0; pairs += 2) means.push_back(pairs[1] > 0 ? pairs[0] / pairs[1] : NAN);
}

}  // namespace

double reported_loss(const Fit& fit, const Blend& blend, Rows rows) {
  constexpr size_t kStep = 8 * Router::kBlock;
  std::vector<double> parts(Workers::ranges(rows.size, kStep));
  fit.workers.run_ranges(rows.size, kStep, [&](size_t first, size_t last, size_t) {
    Router router(fit.problem.table, blend.features());
    std::vector<double> scratch[2];
    double y[Router::kBlock], losses[Router::kBlock], total = 0;
    for (size_t at = first; at < last; at += Router::kBlock) {
      fit.workers.check();
      Reading reading(fit.loss->formula(), rows.part(at, Router::kBlock), scratch[0]);
      fit.loss->load(fit.seen.predictions, reading);
      fit.loss->transform(reading);
      router.load(reading.rows);
      blend.answer(router, reading, scratch[1]);
      fit.seen.target.values.gather(reading.rows.data, reading.count, y);
      fit.loss->report(reading.answers, y, reading.count, losses);
      for (size_t i = 0; i < reading.count; ++i)
        total += fit.seen.target.weights[reading.rows[i]] * losses[i];
    }
    parts[first / kStep] = total;
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

std::vector<double> held_out_model_losses(const Fit& fit) {
  std::vector<Row> rows;
  for (const Fold& fold : fit.folds)
    rows.insert(rows.end(), fold.held_out.begin(), fold.held_out.end());
  const auto sums =
      sum_over(rows, kLeafBlock, 2 * fit.loss->models(), fit.workers,
               [&](Rows block, double* sum, Scratch& scratch) {
                 add_model_losses(fit, block, scratch, [=](Row, double, double) { return sum; });
               });
  std::vector<double> means;
  append_means(sums.data(), fit.loss->models(), means);
  return means;
}

double held_out_weight(const Fit& fit) {
  double total = 0;
  for (const Fold& fold : fit.folds) total += fit.seen.target.weights.total(fold.held_out);
  return total;
}

RegionReport report_regions(const Fit& fit, const Tree& tree) {
  const bool classifies = fit.loss->classifies();
  const size_t outcomes = classifies ? fit.loss->width() : 1,
               width = 1 + outcomes + 2 * fit.loss->models();
  Aligned<int32_t> nodes(fit.problem.table.rows);
  route(tree, fit.problem.table, fit.workers, nodes.data());
  std::vector<size_t> starts(tree.size());
  for (size_t i = 0; i < tree.n_leaves(); ++i) starts[tree.leaves()[i]] = i * width;
  const auto sums = sum_over(
      fit.rows, kLeafBlock, tree.n_leaves() * width, fit.workers,
      [&](Rows block, double* sum, Scratch& scratch) {
        add_model_losses(
            fit, block, scratch, [&, leaves = nodes.data()](Row row, double y, double weight) {
              double* own = sum + starts[leaves[row]];
              own[0] += weight;
              own[classifies ? 1 + static_cast<size_t>(y) : 1] += classifies ? weight : weight * y;
              return own + 1 + outcomes;
            });
      });
  RegionReport report;
  for (size_t at = 0; at < sums.size(); at += width) {
    for (size_t i = 1; i <= outcomes; ++i) report.outcomes.push_back(sums[at + i] / sums[at]);
    append_means(&sums[at + 1 + outcomes], fit.loss->models(), report.losses);
  }
  return report;
}

// With several outputs only the differences between them count, so each row is centred.
std::vector<double> input_spreads(const Fit& fit) {
  const Loss& loss = *fit.loss;
  const size_t models = loss.models(), outputs = loss.outputs();
  std::vector<double> spreads(models, 1.0);
  if (loss.is_centred()) return spreads;
  const std::vector<Row> sample = sample_of(fit.rows, 2048);
  const auto sums =
      sum_over(sample, kLeafBlock, 2 * models * outputs, fit.workers,
               [&](Rows rows, double* sum, Scratch& scratch) {
                 Reading reading(loss.formula(), rows, scratch.doubles);
                 loss.load(fit.seen.predictions, reading);
                 loss.transform(reading);
                 for (size_t k = 0; k < models; ++k, sum += 2 * outputs)
                   for (size_t i = 0; i < rows.size; ++i) {
                     const auto input = [&](size_t output) {
                       return reading.inputs[(output * models + k) * rows.size + i];
                     };
                     double mean = 0;
                     for (size_t output = 0; outputs > 1 && output < outputs; ++output)
                       mean += input(output) / outputs;
                     for (size_t output = 0; output < outputs; ++output) {
                       const double gap = input(output) - mean;
                       sum[2 * output] += gap / sample.size(),
                           sum[2 * output + 1] += gap * gap / sample.size();
                     }
                   }
               });
  for (size_t k = 0; k < models; ++k) {
    double variance = 0;
    for (size_t at = 2 * k * outputs; at < 2 * (k + 1) * outputs; at += 2)
      variance += sums[at + 1] - sums[at] * sums[at];
    spreads[k] = std::sqrt(std::max(variance, 0.0) / outputs);
  }
  return spreads;
}

}  // namespace combitree
