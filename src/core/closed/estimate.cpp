#include "core/closed/estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/closed/count.hpp"
#include "core/closed/probes.hpp"
#include "core/closed/sweep.hpp"
#include "core/runtime/hash.hpp"

namespace itemsets::closed {
namespace {

// A first sweep of this population tells the count's order of magnitude, and what a sweep costs.
constexpr size_t pilot_population = 48;
// Up to here, probes are the more precise for the same work.
constexpr double most_for_probes = 1e9;
// Enough independent sweeps to show their error. More would each be too small to find most of the itemsets.
constexpr size_t sweep_count = 12;
// Two errors are to cover the truth 19 times in 20. So few sweeps ask a tenth more by Student's t, and their
// skew as much again.
constexpr double few_sweeps_factor = 1.25;
// For all the sweeps together, in cells read: a second or two.
constexpr double allowed_sweep_work = 1.1e9;
// Where sweeps are cheap, this population already brings the error far below a percent.
constexpr double most_population = 1000;

struct Moments {
  long double count = 0;
  long double support = 0;

  long double mean() const { return support / count; }
};

Moments moments_of(const Vector<double>& counts) {
  Moments moments;
  for (size_t support = 0; support < counts.size(); ++support) {
    moments.count += counts[support];
    moments.support += static_cast<long double>(counts[support]) * support;
  }
  return moments;
}

// The sweeps count by their counts. Where one outweighs the rest, a jackknife has in effect a single
// difference to go by, which may be small by chance; so the spread of all their means is asked too.
double error_of_mean(std::span<const Moments> sweeps, const Moments& all) {
  long double jackknife = 0;
  long double spread = 0;
  long double squared_shares = 0;
  for (const Moments& sweep : sweeps) {
    Moments rest;
    for (const Moments& other : sweeps)
      if (&other != &sweep) rest = {rest.count + other.count, rest.support + other.support};
    jackknife += std::pow(rest.mean() - all.mean(), 2);
    spread += std::pow(sweep.mean() - all.mean(), 2);
    squared_shares += std::pow(sweep.count / all.count / sweep_count, 2);
  }
  const long double variance =
      std::max(jackknife * (sweep_count - 1) / sweep_count, spread / (sweep_count - 1) * squared_shares);
  return few_sweeps_factor * static_cast<double>(std::sqrt(variance));
}

// `highest` is the exact histogram of the highest support alone.
Estimate estimate_by_sweeps(const Sweep& sweep, size_t population, const Histogram& highest, uint64_t seed) {
  std::array<Vector<double>, sweep_count> counts;
  parallel_for(
      sweep_count,
      [&](unsigned /*worker*/, size_t index) { counts[index] = sweep.run(population, seed + index).counts; },
      steps_worth_a_thread);
  Estimate estimate{Vector<double>(highest.size(), 0)};
  std::array<Moments, sweep_count> moments;
  for (size_t index = 0; index < sweep_count; ++index) {
    Vector<double>& own = counts[index];
    own.resize(highest.size(), 0);
    own.back() = static_cast<double>(highest.back());
    moments[index] = moments_of(own);
    for (size_t support = 0; support < own.size(); ++support)
      estimate.counts[support] += own[support] / sweep_count;
  }
  estimate.counts.back() = static_cast<double>(highest.back());
  const Moments all = moments_of(estimate.counts);
  if (!std::isfinite(static_cast<double>(all.count))) throw_count_out_of_range();
  estimate.mean_error = error_of_mean(moments, all);
  return estimate;
}

// Longest first. The rows are distinct, so the order is the same whatever the baskets' keys were. Returns a
// hash of them all.
uint64_t order_rows_by_content(Table& table) {
  Vector<std::pair<uint64_t, Table::Row>> hashed;
  hashed.reserve(table.rows.size());
  for (const Table::Row& row : table.rows) {
    checkpoint(hashed.size());
    hashed.emplace_back(hash_bytes(table.cells_of(row).data(), table.cells_of(row).size_bytes()), row);
  }
  std::ranges::sort(hashed, [&](const auto& left, const auto& right) {
    checkpoint();
    const size_t left_size = table.cells_of(left.second).size();
    const size_t right_size = table.cells_of(right.second).size();
    if (left_size != right_size) return left_size > right_size;
    if (left.first != right.first) return left.first < right.first;
    return std::ranges::lexicographical_compare(table.cells_of(left.second), table.cells_of(right.second));
  });
  uint64_t content = 0;
  for (size_t at = 0; at < hashed.size(); ++at) {
    table.rows[at] = hashed[at].second;
    content += hashed[at].first * table.rows[at].weight;
  }
  return content;
}

}  // namespace

Estimate estimate_closed(const Table& baskets, Count min_support) {
  Projector projector;
  if (!projector.select_all(baskets, min_support)) return {};
  const bool has_common_items = !projector.added_items().empty();
  Table& root = projector.build(0);
  if (root.candidate_count == 0 && !has_common_items) return {};
  // With one seed for all, similar windows would all err the same way.
  const uint64_t seed = order_rows_by_content(root);
  root.index_candidates();

  const Sweep sweep(root, min_support);
  const Sweep::Result pilot = sweep.run(pilot_population, seed);
  if (moments_of(pilot.counts).count <= most_for_probes)
    if (auto estimate = estimate_by_probes(baskets, root, min_support, seed)) return std::move(*estimate);

  const Count max_support = has_common_items ? baskets.weight() : root.columns.back().support;
  Histogram highest = count_closed(baskets, max_support, UINT64_MAX).value();
  highest.resize(size_t{max_support} + 1);
  const double scale = std::clamp(allowed_sweep_work / sweep_count / static_cast<double>(pilot.work + 1), 1.0,
                                  most_population / pilot_population);
  return estimate_by_sweeps(sweep, static_cast<size_t>(pilot_population * scale), highest, seed + 1);
}

}  // namespace itemsets::closed
