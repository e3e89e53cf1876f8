// A Tree crosses to Python as its state: a dict of arrays with one entry a node, and lists for
// the few nodes that have category sets or surrogates. _core.pyi describes it. Readers, pickles and
// saved files all come in this way, so all are checked alike.
#include "tree/tree.hpp"

#include <algorithm>
#include <memory>

#include "bindings.hpp"
#include "tree/rounding.hpp"
#include "tree/router.hpp"

namespace combitree::bindings {
namespace {

using Codes = std::vector<int32_t>;
using SetsState = std::tuple<size_t, Codes, Codes>;
using SurrogateState = std::tuple<size_t, int32_t, std::optional<double>, Codes, Codes, bool>;
using UnlistedState = std::tuple<size_t, size_t, Codes, Codes, std::optional<int8_t>>;

// Calls visit(name, member of the node) for each per-node array of the state.
template <class Visit>
void for_each_field(Visit visit) {
  visit("left", [](auto& node) -> auto& { return node.left; });
  visit("right", [](auto& node) -> auto& { return node.right; });
  visit("feature", [](auto& node) -> auto& { return node.rule.feature; });
  visit("threshold", [](auto& node) -> auto& { return node.rule.threshold; });
  visit("fallback", [](auto& node) -> auto& { return node.fallback; });
  visit("count", [](auto& node) -> auto& { return node.count; });
  visit("label", [](auto& node) -> auto& { return node.label; });
}

template <class Field>
using FieldType = std::decay_t<std::invoke_result_t<Field, Node&>>;
// Integers cross as int64, so that one too large is refused and does not wrap.
template <class Field>
using WireType = std::conditional_t<std::is_same_v<FieldType<Field>, double>, double, int64_t>;

Node& split_at(TreeParts& parts, size_t index) {
  if (index >= parts.nodes.size() || parts.nodes[index].is_leaf())
    throw py::value_error("tree node " + std::to_string(index) + " is out of range or not a split");
  return parts.nodes[index];
}

int32_t add_sets(TreeParts& parts, const Codes& left, const Codes& right) {
  parts.sets.push_back({left, right});
  return static_cast<int32_t>(parts.sets.size()) - 1;
}

// Rank 0 is the split's own rule, and its surrogates follow.
CategorySets& sets_at(TreeParts& parts, size_t index, size_t rank) {
  const Node& node = split_at(parts, index);
  int32_t sets = rank == 0 ? node.rule.sets : -1;
  if (rank > 0 && node.surrogates >= 0 && rank <= parts.surrogates[node.surrogates].size())
    sets = parts.surrogates[node.surrogates][rank - 1].rule.sets;
  if (sets < 0)
    throw py::value_error("tree node " + std::to_string(index) + " has 'unlisted' but no 'sets'");
  return parts.sets[sets];
}

TreeParts parts_of(const py::dict& state) {
  const auto entry = [&](const char* name) -> py::object {
    if (!state.contains(name)) throw py::value_error(std::string("a tree needs '") + name + "'");
    return state[name];
  };
  const Array<double> values(entry("values"));
  if (values.ndim() != 2) throw py::value_error("a tree's 'values' must be (nodes, width)");
  TreeParts parts;
  parts.width = values.shape(1);
  parts.values = to_vector(values);
  for_each_field([&](const char* name, auto field) {
    using Wire = WireType<decltype(field)>;
    const Array<Wire> cells(entry(name));
    if (cells.ndim() != 1 || cells.size() != values.shape(0))
      throw py::value_error(std::string("a tree's '") + name + "' needs one entry for each node");
    parts.nodes.resize(cells.size());
    const Wire* cell = cells.data();
    for (Node& node : parts.nodes) {
      field(node) = static_cast<FieldType<decltype(field)>>(*cell);
      if (std::is_integral_v<Wire> && static_cast<Wire>(field(node)) != *cell)
        throw py::value_error(std::string("a tree's '") + name + "' has an entry out of range");
      ++cell;
    }
  });
  for (const auto& [index, left, right] : entry("sets").cast<std::vector<SetsState>>())
    split_at(parts, index).rule.sets = add_sets(parts, left, right);
  for (const auto& [index, feature, threshold, left, right, reversed] :
       entry("surrogates").cast<std::vector<SurrogateState>>()) {
    Node& node = split_at(parts, index);
    if (node.surrogates < 0) {
      node.surrogates = static_cast<int32_t>(parts.surrogates.size());
      parts.surrogates.emplace_back();
    }
    const Rule rule{feature, threshold ? -1 : add_sets(parts, left, right), threshold.value_or(0)};
    parts.surrogates[node.surrogates].push_back({rule, reversed});
  }
  if (!state.contains("unlisted")) return parts;
  for (const auto& [index, rank, stay, refuse, rest] :
       entry("unlisted").cast<std::vector<UnlistedState>>())
    sets_at(parts, index, rank).unlisted = {
        stay, refuse, rest ? std::optional(static_cast<Way>(*rest)) : std::nullopt};
  return parts;
}

TreeParts checked_parts_of(const py::dict& state) {
  try {
    return parts_of(state);
  } catch (const py::cast_error&) {
    throw py::value_error(
        "a tree's 'sets', 'surrogates' or 'unlisted' has an entry of the wrong form");
  }
}

std::shared_ptr<Tree> from_state(const py::dict& state) {
  return std::make_shared<Tree>(checked_parts_of(state));
}

// The inverse of joined_state.
std::vector<std::shared_ptr<Tree>> split_state(const py::dict& state, const Array<int64_t>& sizes) {
  const TreeParts all = checked_parts_of(state);
  const py::value_error mismatch("the trees' sizes do not add up to their nodes");
  std::vector<std::shared_ptr<Tree>> trees;
  size_t begin = 0;
  for (const size_t size : to_vector(sizes)) {
    if (size > all.nodes.size() - begin) throw mismatch;
    TreeParts own;
    own.width = all.width;
    own.nodes.assign(all.nodes.data() + begin, all.nodes.data() + begin + size);
    const double* values = all.values.data() + begin * all.width;
    own.values.assign(values, values + size * all.width);
    for (Node& node : own.nodes) own.adopt_rules(node, all);
    trees.push_back(std::make_shared<Tree>(std::move(own)));
    begin += size;
  }
  if (begin != all.nodes.size()) throw mismatch;
  return trees;
}

// The trees' states end to end. Children are numbered within their own tree, and the nodes in
// 'sets', 'surrogates' and 'unlisted' across all of them.
py::dict joined_state(const std::vector<const Tree*>& trees) {
  size_t size = 0, width = 0;
  for (const Tree* tree : trees) {
    if (!tree || (size && tree->width() != width))
      throw py::value_error("trees that are stored together must have values of one width");
    size += tree->size();
    width = tree->width();
  }
  py::dict state;
  for_each_field([&](const char* name, auto field) {
    using Wire = WireType<decltype(field)>;
    Array<Wire> cells(static_cast<py::ssize_t>(size));
    Wire* cell = cells.mutable_data();
    for (const Tree* tree : trees)
      for (const Node& node : tree->nodes()) *cell++ = static_cast<Wire>(field(node));
    state[name] = cells;
  });
  Array<double> values({size, width});
  double* value = values.mutable_data();
  for (const Tree* tree : trees) value = std::copy_n(tree->value(0), tree->size() * width, value);
  state["values"] = values;

  std::vector<SetsState> sets;
  std::vector<SurrogateState> surrogates;
  std::vector<UnlistedState> unlisted;
  const auto add_split = [&](size_t i, const Node& node, const TreeParts& parts) {
    auto add_unlisted = [&, rank = size_t{0}](const Rule& rule) mutable {
      if (rule.sets >= 0 && !parts.sets[rule.sets].unlisted.empty()) {
        const auto& [stay, refuse, rest] = parts.sets[rule.sets].unlisted;
        unlisted.emplace_back(i, rank, stay, refuse,
                              rest ? std::optional(static_cast<int8_t>(*rest)) : std::nullopt);
      }
      ++rank;
    };
    add_unlisted(node.rule);
    if (node.rule.sets >= 0)
      sets.emplace_back(i, parts.sets[node.rule.sets].left, parts.sets[node.rule.sets].right);
    if (node.surrogates < 0) return;
    for (const auto& [rule, reversed] : parts.surrogates[node.surrogates]) {
      const CategorySets sides = rule.sets < 0 ? CategorySets{} : parts.sets[rule.sets];
      const auto threshold = rule.sets < 0 ? std::optional(rule.threshold) : std::nullopt;
      surrogates.emplace_back(i, rule.feature, threshold, sides.left, sides.right, reversed);
      add_unlisted(rule);
    }
  };
  size_t index = 0;
  for (const Tree* tree : trees)
    for (const Node& node : tree->nodes()) {
      if (!node.is_leaf()) add_split(index, node, tree->parts());
      ++index;
    }
  state["sets"] = sets;
  state["surrogates"] = surrogates;
  if (!unlisted.empty()) state["unlisted"] = unlisted;
  return state;
}

py::dict state_of(const Tree& tree) { return joined_state({&tree}); }

Array<int32_t> route_table(const Tree& tree, const HeldTable& table, int threads,
                           bool mark_refused) {
  Array<int32_t> nodes(static_cast<py::ssize_t>(table.rows));
  int32_t* out = nodes.mutable_data();
  without_gil(threads, [&](Workers& workers) { route(tree, table, workers, out, mark_refused); });
  return nodes;
}

}  // namespace

void register_tree(py::module_& module) {
  py::class_<Tree, std::shared_ptr<Tree>>(module, "Tree")
      .def(py::init(&from_state), "state"_a)
      .def("state", &state_of)
      .def("__reduce__",
           [](const Tree& tree) {
             return py::make_tuple(py::type::of<Tree>(), py::make_tuple(state_of(tree)));
           })
      .def("route", &route_table, "table"_a, "threads"_a, "mark_refused"_a = false)
      .def_property_readonly("size", &Tree::size)
      .def_property_readonly("width", &Tree::width)
      .def_property_readonly("n_leaves", &Tree::n_leaves)
      .def_property_readonly("features", &Tree::features)
      .def_property_readonly("leaves", &Tree::leaves);
  module.def("joined_state", &joined_state, "trees"_a);
  module.def("split_state", &split_state, "state"_a, "sizes"_a);
  module.def(
      "rounding_of", [](const Tree& tree, const HeldTable& table, const Codes& times, int threads) {
        Rounding found = without_gil(
            threads, [&](Workers& workers) { return rounding_of(tree, table, times, workers); });
        return std::pair(std::move(found.thresholds), std::move(found.gaps));
      });
  module.def("check_features", [](const std::vector<const Tree*>& trees, const Codes& categories) {
    for (const Tree* tree : trees)
      if (tree) tree->check_features(categories);
  });
}

}  // namespace combitree::bindings
