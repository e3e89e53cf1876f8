// A loss: how predictions become a linear model's inputs, and its scores an answer.
//
//   score = b + sum over models k of w_k * input_k
//
// output        a score with coefficients of its own: one for each class or quantile level, but
// only
//               one for two classes.
// coefficients  (outputs, 1 + terms): for each output the intercept b, then the weights w.
// objective     what training minimises. It is scaled like a negative log-likelihood, and may be a
//               smoothed or robust version of the loss that is reported.
// price         a price of p costs p x^2 / 2 of objective for moving a coefficient by x.
//
// To add a loss, write its class and a `make_` function in a new file here, and name that in the
// list in registry.cpp.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "combination/observations.hpp"
#include "runtime/vector_math.hpp"

namespace combitree {

// All that a saved model keeps of its loss.
struct Formula {
  std::string loss;
  size_t models = 0, width = 0;
  std::map<std::string, std::vector<double>> settings;
};

// A block of rows on its way through a loss. Each array has `count` entries for each of its lines.
struct Reading {
  Reading(const Formula& formula, Rows rows, std::vector<double>& scratch);
  // How much of the scratch space it takes.
  static size_t size(const Formula& formula, size_t count) {
    return (2 * (formula.models + 1) * formula.width + 2) * count;
  }

  // Writes an output's scores among the answers. Row i's coefficients are at `own + i * step`.
  void score(size_t output, size_t models, const double* own, size_t step);

  Rows rows;
  size_t count;
  double* predictions;  // (models, width), with NaN where absent.
  double* inputs;       // (outputs, terms)
  double* answers;      // (width). Before Loss::finish, the (outputs) scores.
  double* centres;      // (outputs), and
  double* units;        // (1): for the loss's own use.
  bool any_absent = false;
};

// The objective at some rows' scores. Each array has `stride` entries for each of its lines.
struct Slopes {
  size_t count, stride;  // `count` is whole lanes.
  const float* scores;   // (outputs)
  const float* targets;  // (Loss::targets)
  float* g;              // (outputs): the downhill gradient.
  float* h;              // (outputs): the curvature.
  float* value;          // (1)
};

// The rows that Loss::slopes is given at once, at most.
constexpr size_t kMostSlopeRows = 256;

struct Prices {
  // In the global blend a model's weight may move for all outputs at once, and for each apart.
  double intercept, shared_weight, own_weight;
  // In a region, for each row of shrinkage.
  double region_intercept, region_weight;
};

class Loss {
 public:
  virtual ~Loss() = default;

  const Formula& formula() const { return formula_; }
  size_t models() const { return formula_.models; }
  size_t width() const { return formula_.width; }
  virtual size_t outputs() const { return width(); }
  // The inputs: one for each model and, with one output, perhaps one more of the loss's own. The
  // global blend gives that no weight.
  virtual size_t terms() const { return models(); }
  // True if the target is a class code.
  virtual bool classifies() const = 0;

  // Fills in the predictions. Throws std::invalid_argument, naming the model, the row and the
  // cause, at a bad one, and at a row that no model answers.
  virtual void load(const Predictions& predictions, Reading& reading) const = 0;
  // Fills in the inputs. An absent model's is the mean of the others'.
  virtual void transform(Reading& reading) const = 0;
  // Turns scores into answers.
  virtual void finish(Reading& reading) const = 0;
  // Writes each row's reported loss for (width, count) answers or predictions; NaN if absent.
  virtual void report(const double* answers, const double* y, size_t count, double* out) const = 0;

  // The numbers that the objective needs of a row's target.
  virtual size_t targets() const { return 1; }
  // Writes them, (targets, count). It may change the rows' weights and inputs, for training only.
  virtual void prepare(Reading& reading, const double* y, double* targets, double* weights) const;
  virtual bool changes_weights() const { return false; }
  virtual void slopes(const Slopes& slopes) const = 0;
  virtual Prices prices() const = 0;
  // Newton steps take the outputs one by one. Where they compete, so much of a step is right.
  virtual double step_length() const { return 1; }
  // False for a class that no training row has. It keeps the coefficients common to the others.
  virtual bool is_learnt(size_t /*output*/) const { return true; }
  // True if only the weights' differences matter, so that they are stored summing to one.
  virtual bool is_centred() const { return false; }
  // True if leaves are solved exactly from error matrices, and not by Newton steps.
  virtual bool has_error_matrix() const { return false; }

 protected:
  explicit Loss(Formula formula);
  // Throws std::invalid_argument unless the formula has `count` such numbers in this range.
  const std::vector<double>& setting(const std::string& name, size_t count, double least,
                                     double most) const;
  // Calls visit(reading, y) on blocks of the rows, once they are loaded.
  template <class Visit>
  void for_each_block(const Observations& seen, Rows rows, Visit visit) const {
    std::vector<double> scratch;
    double y[64];
    for (size_t at = 0; at < rows.size; at += 64) {
      Reading reading(formula_, rows.part(at, 64), scratch);
      load(seen.predictions, reading);
      seen.target.values.gather(reading.rows.data, reading.count, y);
      visit(reading, y);
    }
  }
  [[noreturn]] void refuse_unanswered(Row row) const;

  Formula formula_;
};

using LossPtr = std::shared_ptr<const Loss>;

// Given observations, the loss learns the settings that the caller did not choose, and can then
// train. Without, it can only predict. Throws std::invalid_argument at a formula that is not sound.
LossPtr make_loss(Formula formula, const Observations* seen = nullptr);

}  // namespace combitree
