// The rows that a search looks at: the user's, or a share of them, and then any synthetic ones.
//
// A forest has all but memorised its training rows, so on those alone a search learns their noise.
// A synthetic row is a real one, moved along the line between two of its near neighbours.
#pragma once

#include <vector>

#include "data/binned.hpp"

namespace combitree {

// The features that a search may split on, the strongest first.
struct Splitting {
  std::vector<FeatureBins> bins;
  std::vector<double> strengths;
};

class SearchRows {
 public:
  // All the table's rows, or `most` spread evenly through it. Only `features` are kept.
  // The source must outlive this.
  SearchRows(const Table& source, std::vector<int32_t> features, size_t most, uint64_t seed,
             Workers& workers);
  SearchRows(const SearchRows&) = delete;

  const Table& source() const { return source_; }
  const Table& table() const { return table_; }
  const std::vector<int32_t>& features() const { return features_; }
  // Where the real rows lie in the source.
  Rows real() const { return real_; }
  // The source, with the kept columns of that synthetic copy of its rows, counting from 1.
  Table whole_copy(size_t copy) const;

  // Adds `copies` synthetic rows for each of the n real ones. Row i is made from row i % n.
  // Every cell is one that a real row has in that column.
  void smooth(const Splitting& splitting, size_t copies, Workers& workers);

 private:
  // Replaces each kept column j with the cells that fill(j, cells) writes.
  template <class Fill>
  void rebuild(size_t rows, Workers& workers, Fill fill);

  const Table& source_;
  std::vector<int32_t> features_;
  std::vector<Row> real_;
  uint64_t seed_;
  std::vector<std::vector<double>> columns_;
  Table table_;
};

}  // namespace combitree
