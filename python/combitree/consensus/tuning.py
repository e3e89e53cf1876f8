"""The consensus's tuning constants. Those of the core are in cpp/core/consensus/tuning.hpp."""

# A tree of more leaves is no longer read at a glance.
MOST_AUTO_LEAVES = 16
# A rival tree is reported if it gains this share of what the consensus gains.
RIVAL_SHARE = 0.97

# A fidelity path holds out this share of X, and suggests the size that gains so much of the most.
HELD_OUT_SHARE, ENOUGH_FIDELITY = 0.25, 0.95

# Support is a one-sided test at this level. Neighbouring thresholds part the rows almost alike, so
# a feature offers about so many distinct splits.
SUPPORT_LEVEL, SPLITS_A_FEATURE = 0.05, 10

# A site that should have seen so many rows of a class, and saw none, cannot speak of that class.
TELLING_ABSENCE = 5
# A model leans to a class on purpose if it gives it this many times its share of y, and that is so
# many standard errors too much.
LEANING_RATIO, LEANING_ERRORS = 1.25, 4

# So many rows show whether a model heeds a column. The cost grows with the square of the columns,
# so wider tables are not probed.
PROBE_ROWS, MOST_PROBED = 200, 256
# A model is asked for all its labels only if, on so many rows, more than this share of them are not
# its likeliest class. Asking doubles its work.
LABELLED_ROWS, STRAY_LABELS = 2000, 0.005
# A rarer category counts as missing, so that a tree lists no names or free text.
LEAST_CATEGORY_ROWS = 3

# Imputation draws so many rows, from trees of about so many nodes in all. More gain nothing.
IMPUTED_ROWS, IMPUTED_NODES = 12_000, 40_000
# Only the strongest features are drawn at random, in at most so many intervals each.
IMPUTED_FEATURES, IMPUTED_INTERVALS = 128, 128
# Each class is pulled toward all classes by so many rows, and fitted by so many steps of EM.
PRIOR_ROWS, EM_STEPS = 3, 15
# EM starts as if thresholds had this share of the rows' standard deviation: trees seldom cut tails.
THRESHOLD_SPREAD = 0.65
# Smoothing may not take a leaf from a class to one that has so many times its rows.
RARE_RATIO = 4
# A regression's leaves are put in so many classes by their values.
VALUE_CLASSES = 5
