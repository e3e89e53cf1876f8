#include "consensus/teacher.hpp"

#include "consensus/tuning.hpp"
#include "runtime/memory.hpp"

namespace combitree::consensus {

std::vector<double> Teacher::answers_for(const SearchRows& rows, const StandIns& stand_ins,
                                         Workers& workers) const {
  const Rows real = rows.real();
  const size_t all = rows.table().rows;
  require_memory(16.0 * static_cast<double>(all) * static_cast<double>(width),
                 "the model's answers for this many rows");
  std::vector<double> found(all * width);
  if (answers) {
    for (size_t i = 0; i < real.size; ++i)
      std::copy_n(answers + real[i] * width, width, &found[i * width]);
    if (all > real.size) ask(rows, &found[real.size * width]);
    return found;
  }
  const Sample panel = sample->panel(tuning::kPanel);
  workers.run(all / real.size, [&](size_t copy, size_t) {
    double* out = &found[copy * real.size * width];
    if (copy == 0) return mean_values(*sample, rows.source(), real, workers, out, stand_ins);
    mean_values(panel, rows.whole_copy(copy), real, workers, out);
  });
  return found;
}

}  // namespace combitree::consensus
