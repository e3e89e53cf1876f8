// The training rows as the objective sees them, worked out once and kept in single precision.
//
// batch   rows whose predictions share a quirk, such as those that one fold's models made. A batch
//         may have an offset to its scores, so that telling the batches apart earns nothing.
#pragma once

#include <vector>

#include "combination/losses/loss.hpp"
#include "grow/leaf.hpp"

namespace combitree {

class Inputs {
 public:
  // Given `only`, just those rows are worked out, and no other may be read.
  Inputs(const Loss& loss, const Observations& seen, Workers& workers, Rows only = {nullptr, 0});

  const Loss& loss() const { return loss_; }
  size_t rows() const { return rows_; }
  // With the loss's own term, if it has one.
  size_t models() const { return models_; }
  size_t outputs() const { return outputs_; }
  // Rows, rounded up to whole lanes: the distance between two lines of targets.
  size_t stride() const { return whole_lanes(rows_); }

  // One for each model.
  const float* of(size_t output, size_t row) const {
    return values_.data() + (output * rows_ + row) * models_;
  }
  const float* targets() const { return targets_.data(); }
  const float* weights() const { return weights_.size() ? weights_.data() : nullptr; }
  float weight(size_t row) const { return weights_.size() ? weights_.data()[row] : 1; }
  float offset(size_t output, size_t row) const {
    return batches ? offsets[batches[row] * outputs_ + output] : 0;
  }

  const uint8_t* batches = nullptr;   // For each row, or null.
  bool offsets_only_at_root = false;  // Then they count only while the global blend is fitted.
  std::vector<float> offsets;         // (batches, outputs)

 private:
  void rescale_weights(const Observations& seen, Rows only);

  const Loss& loss_;
  size_t rows_, models_, outputs_;
  Aligned<float> values_, targets_, weights_;
};

// At most kLeafBlock rows, laid out for vector lanes. Each array has `stride` entries for each of
// its lines, and the padding has weight zero.
struct Block {
  // Gathers every output's inputs. Without `intercept`, its input is 0.
  Block(const Inputs& inputs, Rows rows, bool intercept, Scratch& scratch);
  // Gathers only one output's, for these models.
  Block(const Inputs& inputs, Rows rows, bool intercept, size_t output,
        const std::vector<size_t>& models, Scratch& scratch);

  // Fills in g, h and value under these coefficients.
  void evaluate(const Inputs& inputs, const double* coefficients, bool is_root = false);
  // The weighted sum of a line.
  double total(const float* line) const;

  Rows rows;
  size_t outputs, inputs, stride;
  float* u;      // (outputs, inputs): the intercept's input, then the models'.
  float *g, *h;  // (outputs)
  float* value;
  float* weight;
  float* spare;  // Room for two lines, and for a vector of each input.

 private:
  void allocate(const Inputs& inputs, Scratch& scratch);

  float *scores_, *targets_;
};

}  // namespace combitree
