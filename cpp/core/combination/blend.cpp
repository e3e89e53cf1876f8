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
  if (!tree || tree->width() != width || !tree->is_plain())
    throw std::invalid_argument("a combiner's tree does not match its models and classes");
  for (const double value : tree->parts().values)
    if (std::abs(value) > 1e100) throw std::invalid_argument("a combiner's weight is out of range");
}

}  // namespace

Blend::Blend(Formula formula, size_t models, size_t classes, TreePtr regions,
             std::vector<std::vector<TreePtr>> corrections)
    : formula_(formula),
      models_(models),
      classes_(classes),
      regions_(std::move(regions)),
      corrections_(std::move(corrections)) {
  if (models < 1 || models > kMostModels || classes < 2 || classes > kMostClasses ||
      groups() != (classes == 2 ? 1 : classes) || !(formula.floor >= 0 && formula.floor <= 1) ||
      !(formula.smoothing >= 1e-12 && formula.smoothing <= 1))
    throw std::invalid_argument(
        "a combiner's models, classes, floor or smoothing are out of range");
  check_tree(regions_, groups() * (models + 1));
  std::vector<const Tree*> trees{regions_.get()};
  for (const auto& own : corrections_)
    for (const TreePtr& tree : own) {
      check_tree(tree, models + 1);
      trees.push_back(tree.get());
    }
  features_ = features_of(trees);
}

void Blend::sum_leaves(const Router& router, const int32_t* regions, size_t group, size_t count,
                       double* out) const {
  const size_t width = models_ + 1;
  with_fixed_size<8>(width, [&](auto fixed) {
    for (size_t i = 0; i < count; ++i)
      std::copy_n(regions_->value(regions[i]) + group * width, fixed ? fixed() : width,
                  out + i * width);
    int32_t nodes[Router::kBlock];
    for (const TreePtr& tree : corrections_[group]) {
      router.route(*tree, nodes);
      dispatch<add_values<fixed()>>(tree->value(0), +nodes, count, width, out);
    }
  });
}

void Blend::predict(const Table& table, const Probas& probas, Workers& workers, double* out) const {
  if (probas.models() != models_ || probas.classes != classes_ || probas.rows != table.rows)
    throw std::invalid_argument("probas does not match the combiner and X");
  std::vector<std::vector<double>> scratch(workers.size());
  for_each_block(table, features_, workers,
                 [&](const Router& router, size_t begin, size_t end, size_t thread) {
                   const size_t count = end - begin, width = models_ + 1;
                   scratch[thread].resize((probas.columns.size() + classes_ + width) * count);
                   double* p = scratch[thread].data();
                   double* scores = p + probas.columns.size() * count;
                   double* sums = scores + classes_ * count;
                   Row rows[Router::kBlock];
                   int32_t regions[Router::kBlock];
                   std::iota(rows, rows + count, static_cast<Row>(begin));
                   probas.read({rows, count}, count, p);
                   formula_.prepare(probas, count, p);
                   router.route(*regions_, regions);
                   for (size_t group = 0; group < groups(); ++group) {
                     if (corrections_[group].size() > 100) workers.check();
                     sum_leaves(router, regions, group, count, sums);
                     const size_t own = probas.class_of(group);
                     double* score = scores + own * count;
                     for (size_t i = 0; i < count; ++i) score[i] = sums[i * width];
                     for (size_t k = 0; k < models_; ++k)
                       for (size_t i = 0; i < count; ++i)
                         score[i] += sums[i * width + 1 + k] * p[(k * classes_ + own) * count + i];
                   }
                   formula_.finish(probas, p, count, count, scores);
                   for (size_t c = 0; c < classes_; ++c)
                     for (size_t i = 0; i < count; ++i)
                       out[(begin + i) * classes_ + c] = scores[c * count + i];
                 });
}

void Blend::coefficients(const Table& table, Workers& workers, double* weights,
                         double* intercepts) const {
  std::vector<std::vector<double>> scratch(workers.size());
  for_each_block(table, features_, workers,
                 [&](const Router& router, size_t begin, size_t end, size_t thread) {
                   std::vector<double>& sums = scratch[thread];
                   sums.resize((end - begin) * (models_ + 1));
                   int32_t regions[Router::kBlock];
                   router.route(*regions_, regions);
                   for (size_t c = 0; c < classes_; ++c) {
                     // Two classes share their weights, and each takes half of the one intercept.
                     if (c < groups()) sum_leaves(router, regions, c, end - begin, sums.data());
                     const double share = groups() == 1 ? c - 0.5 : 1;
                     for (size_t row = begin; row < end; ++row) {
                       const double* own = &sums[(row - begin) * (models_ + 1)];
                       if (intercepts) intercepts[row * classes_ + c] = share * own[0] + 0.0;
                       for (size_t k = 0; weights && k < models_; ++k)
                         weights[(row * models_ + k) * classes_ + c] = own[1 + k];
                     }
                   }
                 });
}

}  // namespace combitree
