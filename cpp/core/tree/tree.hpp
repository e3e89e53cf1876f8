// The one tree structure, for combination, imported and consensus trees alike.
//
// rule       sends a cell left or right: by x <= threshold, or by the side that lists its category.
//            It cannot place a missing value, nor a category on neither side.
// unlisted   where a rule does place categories on neither side, as those of PMML files may.
// surrogate  a further rule, tried when the ones before it cannot place the row.
// fallback   what happens to a row that no rule of the split places.
// value      `width` numbers a node: class shares, a regression value, or blend coefficients.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace combitree {

// For a number of leaves or of levels.
constexpr size_t kUnlimited = INT32_MAX;

// The label of a leaf where the source gives no prediction. Its rows are refused.
constexpr int32_t kNoAnswer = -2;

// `stay` ends at this node and uses its value. `refuse` also ends here, and prediction then raises.
enum class Way : int8_t { left, right, stay, refuse };

struct Unlisted {
  std::vector<int32_t> stay, refuse;  // Ascending codes.
  std::optional<Way> rest;            // For every other category. It turns when the sides swap.

  bool empty() const { return stay.empty() && refuse.empty() && !rest; }
};

struct CategorySets {
  std::vector<int32_t> left, right;  // Ascending codes.
  Unlisted unlisted = {};
};

struct Rule {
  int32_t feature = -1;
  int32_t sets = -1;  // Index into TreeParts::sets, or -1 for a threshold.
  double threshold = 0;
};

struct Surrogate {
  Rule rule;
  bool reversed = false;  // Its left is the split's right.
};

struct Node {
  Rule rule;
  int32_t left = -1, right = -1;  // Both -1 at a leaf, else both after this node.
  int32_t surrogates = -1;        // Index into TreeParts::surrogates.
  int32_t label = -1;             // The source's own class, -1 for the largest share, or kNoAnswer.
  Way fallback = Way::refuse;
  double count = 0;  // Training rows, weighted.

  bool is_leaf() const { return left < 0; }
};

// A tree under construction. Node 0 is the root.
struct TreeParts {
  std::vector<Node> nodes;
  std::vector<CategorySets> sets;
  std::vector<std::vector<Surrogate>> surrogates;
  size_t width = 0;
  std::vector<double> values;  // (nodes, width)

  // Copies the sets and surrogates of a node that comes from `source`, and points it at the copies.
  void adopt_rules(Node& node, const TreeParts& source);
};

// Immutable, and sound by construction. It may be any depth, so never recurse over it.
class Tree {
 public:
  // Throws std::invalid_argument unless the parts form one tree with every index in range.
  explicit Tree(TreeParts parts);

  const TreeParts& parts() const { return parts_; }
  const std::vector<Node>& nodes() const { return parts_.nodes; }
  const Node& node(size_t index) const { return parts_.nodes[index]; }
  size_t size() const { return parts_.nodes.size(); }
  size_t n_leaves() const { return (size() + 1) / 2; }
  size_t width() const { return parts_.width; }
  const double* value(size_t index) const { return parts_.values.data() + index * parts_.width; }

  // The features that its rules and surrogates read, ascending.
  const std::vector<int32_t>& features() const { return features_; }
  // Leaves, from left to right.
  const std::vector<int32_t>& leaves() const { return leaves_; }
  // True if every split sends every row left or right by its own rule or fallback, and every
  // leaf answers.
  bool is_plain() const { return plain_; }

  // Throws std::invalid_argument unless every rule suits its feature. `categories` has each
  // feature's number of categories, or -1 for a numeric one.
  void check_features(const std::vector<int32_t>& categories) const;

  // The same tree with the marked nodes made leaves, numbered depth first.
  Tree cut(const std::vector<bool>& make_leaf) const;

 private:
  void check_rule(const Rule& rule, size_t node);

  TreeParts parts_;
  std::vector<int32_t> features_, leaves_;
  bool plain_ = true;
};

}  // namespace combitree
