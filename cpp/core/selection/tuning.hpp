// The selection tree's tuning constants, each with its reason.
#pragma once

#include <cstddef>

namespace combitree::selection {

// A table with at most half so many rows is filled up toward this many with synthetic ones, at most
// kMostCopies for each real row. Larger tables have rows enough of their own.
constexpr size_t kLessonRows = 16384, kMostCopies = 16;
// The forest draws from so many features, and the search then from the strongest of those. The rest
// would only offer it noise to fit.
constexpr size_t kForestFeatures = 256, kSearchFeatures = 64;
// Enough for a smooth mean. The forest labels rows for a tree of a few leaves, and needs no finer
// grain.
constexpr size_t kTreesPerFold = 20, kForestLeaves = 512;
// A node of the forest tries a random cut for each feature, and at least so many. With a third as
// many, wide tables got worse trees.
constexpr size_t kLeastTried = 6;
// From none to nearly a stump's worth, in steps too fine to matter between.
constexpr float kShrinkages[] = {0, 8, 32, 128, 512, 2048};

// A column of more categories than this can fit any noise. It is used only if the folds agree on
// them by so many standard errors.
constexpr size_t kFewCategories = 12;
constexpr double kCategoryEvidence = 2;

// Validation takes no further fold once it has so many rows, which keeps large tables quick.
constexpr size_t kHeldOutRows = 32768;
// Every size up to this is tried, and then sizes a quarter apart.
constexpr size_t kEverySize = 16;
// A held-out lead is clear at so many standard errors. Many sizes are compared, so one would often
// be luck.
constexpr double kClear = 2;
// The share of the gain that a smaller tree may give up: as estimated, and with a forest, at worst.
constexpr double kGainForgone = 0.02, kGainRisked = 0.03;

// The search's effort, in rough nanoseconds, and for a large table that for each row. More fits the
// training rows better, and new ones no better.
constexpr double kEffort = 2e8, kEffortPerRow = 1e3;
// Trees that trace the trade between cost and loss, and further ones that close in on a budget.
// Each gets a share of the effort.
constexpr size_t kPathSteps = 10, kBudgetSteps = 6;
constexpr double kPathEffortShare = 0.25;
// Rounds of edits toward a budget: one to meet it, and one to spend what that left.
constexpr size_t kEdits = 2;
// Such an edit is not validated, so a leaf that it adds must gain what this share of the budget
// would.
constexpr double kLeafWorth = 0.03;

}  // namespace combitree::selection
