#include "core/closed/branch_shares.hpp"

#include <algorithm>
#include <cmath>

#include "core/runtime/threads.hpp"

namespace itemsets::closed {
namespace {

// The rows of a branch, by how many later candidates each has.
struct Shape {
  double candidates;
  double cells = 0;
  double squared_lengths = 0;
};

// The logarithm of about how many sets of up to `size` there are among `count` things.
double log_subsets(double count, double size) {
  if (size <= 0) return 0;
  const double part = std::min(size / count, 0.5);
  return -count * (part * std::log(part) + (1 - part) * std::log1p(-part));
}

// If cells were filled at random, a closed itemset would be about as common as a set of rows small enough to
// share a candidate, or a set of candidates small enough to keep its support, whichever is rarer.
double log_random_size(const Shape& shape, double support, double min_support) {
  const double columns = shape.candidates + 1;
  const double long_rows = shape.cells * shape.cells / shape.squared_lengths;
  const double log_sparseness = std::log(columns * shape.cells / shape.squared_lengths);
  return std::min(log_subsets(long_rows, std::log(columns) / log_sparseness),
                  log_subsets(shape.candidates, std::log(support / min_support) / log_sparseness));
}

}  // namespace

Vector<double> branch_shares(const Table& table, Count min_support) {
  // Real items are correlated, so that branches differ far less than the model has it. Of the two mistakes,
  // starving a large branch is also much the worse.
  constexpr double trust_in_model = 0.4;
  constexpr double trust_in_cells = 1.0 / 3;
  constexpr double even_part = 0.02;

  Vector<double> shares(table.candidate_count, 0);
  Vector<uint32_t> later(table.rows.size(), 0);
  double largest = 0;
  for (uint32_t candidate = table.candidate_count; candidate-- > 0;) {
    checkpoint();
    Shape shape{static_cast<double>(table.candidate_count - 1 - candidate)};
    for (const uint32_t row : table.rows_with(candidate)) {
      const double length = later[row]++;
      shape.cells += length;
      shape.squared_lengths += length * length;
    }
    if (shape.cells == 0) continue;
    shares[candidate] =
        trust_in_cells * std::log1p(shape.cells) +
        trust_in_model * log_random_size(shape, table.columns[candidate].support, min_support);
    largest = std::max(largest, shares[candidate]);
  }

  double total = 0;
  for (double& share : shares) total += share = std::exp(share - largest);
  for (double& share : shares) share = (1 - even_part) * share / total + even_part / table.candidate_count;
  return shares;
}

}  // namespace itemsets::closed
