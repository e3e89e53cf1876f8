#include "search/candidate.hpp"

#include <utility>

#include "data/mean.hpp"

namespace combitree {

std::vector<int32_t> Candidate::subtree(int32_t top) const {
  std::vector<int32_t> found{top};
  for (size_t i = 0; i < found.size(); ++i)
    if (const CandidateNode& at = nodes[found[i]]; !at.is_leaf())
      found.insert(found.end(), {at.left, at.right});
  return found;
}

double Candidate::cost(int32_t top) const {
  double sum = 0;
  for (const int32_t node : subtree(top))
    if (nodes[node].is_leaf()) sum += nodes[node].cost;
  return sum;
}

void Candidate::split(int32_t node, const Cut& cut) {
  nodes[node].cut = cut;
  nodes[node].left = static_cast<int32_t>(nodes.size());
  nodes[node].right = nodes[node].left + 1;
  nodes.resize(nodes.size() + 2);
}

void Candidate::graft(int32_t node, const Candidate& from, int32_t top) {
  for (std::vector<std::pair<int32_t, int32_t>> pending{{node, top}}; !pending.empty();) {
    const auto [to, source] = pending.back();
    pending.pop_back();
    const CandidateNode& model = from.nodes[source];
    if (model.is_leaf()) continue;
    split(to, model.cut);
    pending.insert(pending.end(), {{nodes[to].left, model.left}, {nodes[to].right, model.right}});
  }
}

void Candidate::compact() {
  std::vector<CandidateNode> kept{nodes[0]};
  for (size_t i = 0; i < kept.size(); ++i) {
    if (kept[i].is_leaf()) continue;
    for (const auto side : {&CandidateNode::left, &CandidateNode::right})
      kept.push_back(nodes[std::exchange(kept[i].*side, static_cast<int32_t>(kept.size()))]);
  }
  nodes = std::move(kept);
}

Tree tree_of(const Candidate& candidate, const Binned& binned, const std::vector<double>& targets,
             size_t width, Weights weights) {
  TreeParts parts;
  parts.width = width;
  parts.nodes.resize(candidate.nodes.size());
  parts.values.resize(candidate.nodes.size() * width);
  for (int32_t i = 0; static_cast<size_t>(i) < candidate.nodes.size(); ++i) {
    if (CandidateNode at = candidate.nodes[i]; !at.is_leaf())
      set_rule(parts, i, at.left, at.right, at.cut, binned, candidate.rows_of(at.left),
               candidate.rows_of(at.right));
    const Rows rows = candidate.rows_of(i);
    parts.nodes[i].count = static_cast<double>(rows.size);
    const double total = weights.total(rows);
    std::vector<Mean> means(width);
    for (const Row row : rows)
      for (size_t c = 0; c < width; ++c)
        means[c].add(targets[row * width + c], weights[row] / total);
    for (size_t c = 0; c < width; ++c) parts.values[i * width + c] = means[c].value();
  }
  return Tree(std::move(parts)).cut(std::vector<bool>(candidate.nodes.size()));
}

}  // namespace combitree
