#include "combination/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace combitree {
namespace {

template <size_t kWidth>
COMBITREE_KERNEL void add_values(const double* values, const int32_t* nodes, size_t count,
                                 size_t width, double* sums) {
  if (kWidth) width = kWidth;
  for (size_t i = 0; i < count; ++i) add_to(sums + i * width, values + nodes[i] * width, width);
}

void check_tree(const Blend::TreePtr& tree, size_t width) {
  const auto stops_rows = [](const Node& node) {
    return !node.is_leaf() && (node.fallback > Way::right || node.surrogates >= 0);
  };
  if (!tree || tree->width() != width ||
      std::any_of(tree->nodes().begin(), tree->nodes().end(), stops_rows))
    throw std::invalid_argument("a combiner's tree does not match its models and classes");
  for (const double value : tree->parts().values)
    if (std::abs(value) > 1e100) throw std::invalid_argument("a combiner's weight is out of range");
}

struct PerThread {
  std::vector<double> reading, coefficients;
  Row rows[Router::kBlock];

  Reading load(const Loss& loss, const Predictions& predictions, size_t begin, size_t end) {
    std::iota(rows, rows + (end - begin), static_cast<Row>(begin));
    Reading loaded(loss.formula(), {rows, end - begin}, reading);
    loss.load(predictions, loaded);
    return loaded;
  }
};

}  // namespace

Blend::TreePtr single_leaf(std::vector<double> coefficients, double rows) {
  TreeParts parts{{Node{}}, {}, {}, coefficients.size(), std::move(coefficients)};
  parts.nodes[0].count = rows;
  return std::make_shared<Tree>(std::move(parts));
}

Blend::Blend(LossPtr loss, TreePtr regions, Corrections corrections)
    : loss_(std::move(loss)), regions_(std::move(regions)), corrections_(std::move(corrections)) {
  if (corrections_.size() != loss_->outputs())
    throw std::invalid_argument("a combiner's corrections do not match its classes or levels");
  check_tree(regions_, loss_->outputs() * (loss_->terms() + 1));
  std::vector<const Tree*> trees{regions_.get()};
  for (const auto& own : corrections_)
    for (const TreePtr& tree : own) {
      check_tree(tree, loss_->terms() + 1);
      trees.push_back(tree.get());
    }
  features_ = features_of(trees);
}

Blend Blend::root_only() const {
  const double* root = regions_->value(0);
  return {loss_, single_leaf({root, root + regions_->width()}, regions_->node(0).count),
          Corrections(corrections_.size())};
}

void Blend::check_shape(const Table& table, const Predictions& predictions) const {
  if (predictions.models() != loss_->models() || predictions.width != loss_->width() ||
      predictions.rows != table.rows)
    throw std::invalid_argument("the predictions do not match the combiner and X");
}

template <class Visit>
void Blend::for_each_output(const Router& router, size_t count, std::vector<double>& scratch,
                            Visit visit) const {
  const size_t width = loss_->terms() + 1;
  scratch.resize(count * width);
  int32_t regions[Router::kBlock], nodes[Router::kBlock];
  router.route(*regions_, regions);
  for (size_t output = 0; output < corrections_.size(); ++output) {
    with_fixed_size<8>(width, [&](auto fixed) {
      for (size_t i = 0; i < count; ++i)
        std::copy_n(regions_->value(regions[i]) + output * width, fixed ? fixed() : width,
                    &scratch[i * width]);
      for (const TreePtr& tree : corrections_[output]) {
        router.route(*tree, nodes);
        dispatch<add_values<fixed()>>(tree->value(0), +nodes, count, width, scratch.data());
      }
    });
    visit(output, scratch.data());
  }
}

void Blend::answer(const Router& router, Reading& reading, std::vector<double>& scratch) const {
  const size_t count = reading.count, models = loss_->terms();
  for_each_output(router, count, scratch, [&](size_t output, const double* own) {
    reading.score(output, models, own, models + 1);
  });
  loss_->finish(reading);
}

void Blend::predict(const Table& table, const Predictions& predictions, Workers& workers,
                    double* out) const {
  check_shape(table, predictions);
  std::vector<PerThread> threads(workers.size());
  for_each_block(table, features_, workers,
                 [&](const Router& router, size_t begin, size_t end, size_t thread) {
                   if (corrections_.size() * corrections_[0].size() > 100) workers.check();
                   Reading reading = threads[thread].load(*loss_, predictions, begin, end);
                   loss_->transform(reading);
                   answer(router, reading, threads[thread].coefficients);
                   for (size_t line = 0, width = loss_->width(); line < width; ++line)
                     for (size_t i = 0; i < reading.count; ++i)
                       out[(begin + i) * width + line] = reading.answers[line * reading.count + i];
                 });
}

void Blend::weights(const Table& table, const Predictions* predictions, Workers& workers,
                    double* out) const {
  if (predictions) check_shape(table, *predictions);
  const size_t models = loss_->models(), outputs = loss_->outputs(), width = loss_->width();
  std::vector<PerThread> threads(workers.size());
  for_each_block(
      table, features_, workers,
      [&](const Router& router, size_t begin, size_t end, size_t thread) {
        const size_t count = end - begin;
        const double* given =
            predictions ? threads[thread].load(*loss_, *predictions, begin, end).predictions
                        : nullptr;
        for_each_output(router, count, threads[thread].coefficients,
                        [&](size_t output, const double* own) {
                          for (size_t i = 0; i < count; ++i, own += loss_->terms() + 1) {
                            const auto is_absent = [&](size_t k) {
                              return given && std::isnan(given[(k * width + output) * count + i]);
                            };
                            double left = 0, present = 0;
                            for (size_t k = 0; k < models; ++k)
                              is_absent(k) ? left += own[1 + k] : ++present;
                            for (size_t k = 0; k < models; ++k)
                              out[((begin + i) * models + k) * outputs + output] =
                                  is_absent(k) ? 0 : own[1 + k] + left / present;
                          }
                        });
      });
}

void Blend::intercepts(const Table& table, const Predictions* predictions, Workers& workers,
                       double* out) const {
  if (predictions) check_shape(table, *predictions);
  const size_t models = loss_->models(), terms = loss_->terms();
  std::vector<PerThread> threads(workers.size());
  for_each_block(table, features_, workers,
                 [&](const Router& router, size_t begin, size_t end, size_t thread) {
                   const double* last = nullptr;
                   if (predictions && terms > models) {
                     Reading reading = threads[thread].load(*loss_, *predictions, begin, end);
                     loss_->transform(reading);
                     last = reading.inputs + models * reading.count;
                   }
                   for_each_output(router, end - begin, threads[thread].coefficients,
                                   [&](size_t output, const double* own) {
                                     for (size_t i = 0; i < end - begin; ++i, own += terms + 1)
                                       out[(begin + i) * loss_->outputs() + output] =
                                           last ? *own + own[terms] * last[i] : *own;
                                   });
                 });
}

}  // namespace combitree
