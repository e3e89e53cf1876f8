#include <stdexcept>

#include "combination/losses/loss.hpp"

namespace combitree {

// A saved model names its loss, so a name never changes its meaning.
#define COMBITREE_LOSSES(LOSS) \
  LOSS(two_classes)            \
  LOSS(scores)                 \
  LOSS(many_classes)           \
  LOSS(one_against_rest)       \
  LOSS(brier)                  \
  LOSS(squared_error)          \
  LOSS(absolute_error)         \
  LOSS(quantile)

#define COMBITREE_DECLARE(name) LossPtr make_##name(Formula, const Observations*);
COMBITREE_LOSSES(COMBITREE_DECLARE)

LossPtr make_loss(Formula formula, const Observations* seen) {
#define COMBITREE_TRY(name) \
  if (formula.loss == #name) return make_##name(std::move(formula), seen);
  COMBITREE_LOSSES(COMBITREE_TRY)
  throw std::invalid_argument("a combiner's loss '" + formula.loss.substr(0, 40) + "' is unknown");
}

}  // namespace combitree
