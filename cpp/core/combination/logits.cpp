#include "combination/logits.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/memory.hpp"

namespace combitree {

Logits::Logits(const Probas& probas, double smoothing, Workers& workers)
    : rows_(probas.rows), models_(probas.models()), groups_(probas.groups()) {
  require_memory(4.0 * rows_ * models_ * groups_, "keeping the models' log-odds");
  values_.reset(new float[rows_ * models_ * groups_]);
  constexpr size_t kMost = 128;
  const size_t block = whole_lanes(std::clamp<size_t>(16384 / probas.columns.size(), 1, kMost));
  workers.run_ranges(rows_, 32 * block, [&](size_t first, size_t last, size_t) {
    std::vector<double> p(probas.columns.size() * block);
    Row rows[kMost];
    for (size_t begin = first; begin < last; begin += block) {
      const size_t count = std::min(block, last - begin);
      std::iota(rows, rows + count, static_cast<Row>(begin));
      probas.read({rows, count}, block, p.data());
      for (size_t group = 0; group < groups_; ++group)
        for (size_t model = 0; model < models_; ++model) {
          double* z = &p[(model * probas.classes + probas.class_of(group)) * block];
          dispatch<to_logits>(z, count, logit_scale(groups_), smoothing);
          float* out = values_.get() + (group * rows_ + begin) * models_ + model;
          for (size_t i = 0; i < count; ++i) out[i * models_] = static_cast<float>(z[i]);
        }
    }
  });
}

}  // namespace combitree
