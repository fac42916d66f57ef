#include "core/closed/branch_shares.hpp"

#include <algorithm>
#include <cmath>

#include "core/runtime/threads.hpp"

namespace itemsets::closed {
namespace {

// Real items are correlated, so branches differ far less than a model of independent items has it. These are
// the powers of its guess and of a branch's cells.
constexpr double trust_in_model = 0.4;
constexpr double trust_in_cells = 1.0 / 3;
// High supports move the mean most, so this part of the probes goes by support alone.
constexpr double part_by_support = 0.25;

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
  return -count * (part * std::log(part) + (1 - part) * std::log(1 - part));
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

Vector<Branch> weigh_branches(const Table& table, Count min_support) {
  Vector<Branch> branches(table.candidate_count);
  Vector<uint32_t> later(table.rows.size(), 0);
  double largest = 0;
  double supports = 0;
  for (uint32_t candidate = table.candidate_count; candidate-- > 0;) {
    checkpoint();
    const double support = table.columns[candidate].support;
    supports += support;
    Shape shape{static_cast<double>(table.candidate_count - 1 - candidate)};
    for (const uint32_t row : table.rows_with(candidate)) {
      const double length = later[row]++;
      shape.cells += length;
      shape.squared_lengths += length * length;
    }
    if (shape.cells == 0) continue;
    branches[candidate] = {trust_in_cells * std::log(1 + shape.cells) +
                               trust_in_model * log_random_size(shape, support, min_support),
                           shape.cells};
    largest = std::max(largest, branches[candidate].share);
  }

  double total = 0;
  for (Branch& branch : branches) total += branch.share = std::exp(branch.share - largest);
  for (uint32_t candidate = 0; candidate < table.candidate_count; ++candidate)
    branches[candidate].share = (1 - part_by_support) * branches[candidate].share / total +
                                part_by_support * table.columns[candidate].support / supports;
  return branches;
}

}  // namespace itemsets::closed
