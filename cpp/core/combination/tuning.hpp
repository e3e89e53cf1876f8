// The combiners' tuning constants, each with its reason. Prices are explained in losses/loss.hpp.
#pragma once

#include <cstddef>

namespace combitree::tuning {

// Losses

// Rows from which a loss learns its settings. Quantiles of so many are within a few percent.
constexpr size_t kSettingRows = 8192;
// The smoothing of probabilities is at most this, and at most a share of the rarest class's rate
// and of the best model's loss a class: more would flatten probabilities that matter.
constexpr double kMostSmoothing = 0.001, kSmoothingShare = 0.02, kSmoothingLoss = 0.05;
// A score is read through a logarithm or a logit if that raises its log-likelihood by this much.
constexpr double kShapeGain = 3;
// Errors and gaps count as wild past this many times their ninth decile: 6.6 normal deviations.
constexpr double kWild = 4;
// On a log scale they count as wild this far past their last percentile: twenty times as large.
constexpr double kWildLog = 3;
// Where forecasts are clipped, it is at this many median deviations from the row's median, and
// only if that lowers the loss by this share.
constexpr double kClip = 2, kClipGain = 0.01;
// Trees with so many rows a leaf, on average, then check that. They are grown once, on half of a
// sample, so clipping goes only if it loses by this share.
constexpr size_t kPilotLeafRows = 64;
constexpr double kPilotGain = 0.05;
// Series count alike once their scale explains this much variance of the log of a row's error.
constexpr double kScalesDiffer = 1;
// The pinball loss's corner is rounded over this share of a typical error.
constexpr double kCorner = 0.3;

// The global blend

// With fewer independent rows than this for each coefficient, its prior is chosen by validation.
constexpr double kRowsToTrustPrior = 250;
// A model that is left out of the prior is held this many times as firmly.
constexpr double kLeftOut = 256;

// The scan

// Up to so many inputs it keeps whole matrices, and past that their diagonal along principal axes.
constexpr size_t kMostFullInputs = 6, kMostFullBrierModels = 12;
// Past so many inputs, the matrices cost more than all else. Regions then keep the root's axes,
// take their curvature from so many rows an input, and try one shrinkage.
constexpr size_t kManyInputs = 16, kCurvatureRows = 32;
// A region is scanned on about base + rate * sqrt(rows) rows, if it has twice as many.
constexpr double kScanBase = 4096, kScanRate = 64;
// A side of a sampled scan must rest on this many sampled rows, or it could win by their noise.
constexpr double kLeastSampled = 5;

// One tree

// A child takes this much of its Newton step: the split was chosen for that step, and overrates it.
constexpr double kChildStep = 0.7;
// The shrinkages to try, in rows, the usual one first. Past so many rows the choice is immaterial.
constexpr double kNewtonShrinkages[] = {20, 6, 80}, kBrierShrinkages[] = {120, 30, 500};
constexpr size_t kMostRowsToTune = 100000;
// A split recurs where another's sides correlate with its own by this much.
constexpr double kAlike = 0.7;

// Boosting

// Up to so many rows the defaults are these. More rows make each step surer, so it can be longer,
// and they are sampled, so each stands for several and needs more shrinkage.
constexpr double kSmallTable = 10000, kLearningRate = 0.15, kRateGrowth = 0.08, kMostRate = 0.7,
                 kBoostShrinkage = 25;
// A forecast's objective is nearly quadratic, so its Newton steps hold over a greater length.
constexpr double kForecastRateGrowth = 0.32;
// Rows that depend on one another make a step less sure: the rate falls by this power of that.
constexpr double kRateDependence = 0.25;
// Each tree sees some of the columns, bin boundaries, models and rows. That is quicker, and the sum
// is smoother.
constexpr double kColumnShare = 0.7;
constexpr size_t kBoundaryStep = 4, kMostRoundModels = kMostFullInputs - 1;
constexpr double kRoundBase = 4096, kRoundRate = 256;
// Even in a small table, a row is taken with a probability of at most this times its importance.
constexpr double kMostSampling = 10;
// A feature is important by what its held-out credit exceeds so many standard errors.
constexpr double kChanceCredit = 2;
// It stops once the held-out loss has not fallen by this share in so many whole steps.
constexpr double kLeastProgress = 1e-4, kPatience = 2;
// It then goes on for this share of its rounds, on every row. An average of the folds' models
// overfits later than they do.
constexpr double kLastRounds = 0.2;

}  // namespace combitree::tuning
