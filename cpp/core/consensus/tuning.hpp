// The consensus's tuning constants, each with its reason. Those of imputation and of support are in
// python/combitree/consensus/tuning.py.
#pragma once

#include <cstddef>

namespace combitree::consensus::tuning {

// A search looks at so many rows and features, or more if the tree may have many leaves. More
// change little in a tree small enough to read. A row costs far more under matching.
constexpr size_t kPartitionRows = 32768, kMatchingRows = 2048, kRowsPerLeaf = 64;
constexpr size_t kFeatures = 128, kFeaturesPerLeaf = 4;
// The nanoseconds that it may spend: about what one CART tree takes on as many rows. Synthetic rows
// carry less noise, so they get the most, and on imputed ones more still lowers the error.
constexpr double kEffortPerRow = 6e3, kLeastEffort = 5e7, kMostEffort = 1.8e8, kImputedEffort = 4e8;
// Sample trees that it may start from. The effort allows ascents from only the best few.
constexpr size_t kMostStarts = 32;
// So many trees have nearly the mean of any larger sample. They stand in for it on synthetic rows
// and under matching.
constexpr size_t kPanel = 256;
// A fit keeps so many ends of rows in trees, which is 16 MB, and routes larger tables twice.
constexpr size_t kMostRoutes = size_t{1} << 22;
// A model's features are ranked by their gains in a greedy tree of this size.
constexpr size_t kScoutLeaves = 8;

// Synthetic rows fill the table up to kEnoughRows. Beyond kMostCopies of a row they tell nothing
// new, and in a table of under kFewestToSmooth rows, a row's neighbours are not near it.
constexpr size_t kEnoughRows = 18000, kMostCopies = 20, kFewestToSmooth = 50;
// A tree with a leaf of so few rows has memorised them.
constexpr double kFewRows = 3;
// On larger tables a node answers only if it has so many rows, or this share of a consensus leaf's.
// Larger nodes would blur the borders.
constexpr double kStandInRows = 12, kStandInShare = 1.0 / 16;
// If a new row is this unlikely to differ from all in the table, those are the rows to fit.
constexpr double kLeastNovelty = 0.1;
// Smoothing is undone if it fits the real rows this much worse than cross-validation expects.
// Values that are right for new rows fit memorised ones a little badly, hence the margin.
constexpr double kStrayed = 1.1;
constexpr size_t kFolds = 4;
// Sharpening raises class shares to this power, beyond which the error stops falling. It keeps a
// part of the plain shares, so that risks are still told apart where one class always leads. On
// fewer rows, it fits their noise.
constexpr double kSharpness = 8, kPlainPart = 0.2;
constexpr size_t kFewestToSharpen = 1000;

// A matching medoid compares all pairs of up to kMostCompared trees. Beyond, kJudges screen them.
constexpr size_t kMostCompared = 256, kJudges = 64;

// A topology centre's threshold heeds the trees whose split sends a like share of the rows left:
// their weight is that likeness to this power. Outliers are pulled in to so many median deviations.
constexpr double kLikenessPower = 6, kMostDeviations = 4;
// The likeliest centre is also sought from the nearest trees of up to so many leaves.
constexpr size_t kSizedStarts = 16;
// EM stops when the log-likelihood rises by less than this for each tree.
constexpr double kConverged = 1e-6;

}  // namespace combitree::consensus::tuning
