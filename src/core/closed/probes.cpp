// The few itemsets of high support weigh heavily on the mean, so they are listed. The rest are sampled: a
// number of probes is divided among the branches of the search tree, and divided again at each node. A branch
// whose share is less than one probe is taken with that probability, and stands for those left out.
#include "core/closed/probes.hpp"

#include <algorithm>
#include <cmath>

#include "core/closed/branch_shares.hpp"
#include "core/closed/count.hpp"
#include "core/closed/list.hpp"
#include "core/closed/per_worker.hpp"
#include "core/runtime/hash.hpp"

namespace itemsets::closed {
namespace {

// Past so many, no one support is far above those of the rest.
constexpr uint64_t listed_itemsets = 2000;
// A table with no more rows or candidates than this has few enough itemsets to count them all.
constexpr size_t small_side = 16;
// And so has a branch with no more cells than this.
constexpr double few_cells = 300;
// Tables that shrink by less belong to a tree so deep that more probes at every level would cost too much.
constexpr double shrinkage_worth_probes = 1.4;

// Trial samples show how many probes reach this error relative to the mean, or use up this much work.
constexpr double wanted_error = 0.005;
constexpr double allowed_probe_work = 6e8;
// Work is counted in cells read. Counting an itemset takes about as long as so many.
constexpr double work_per_itemset = 40;
constexpr double work_per_dense_itemset = 4;
// The trials grow fast enough that all of them cost less than the sample that they size.
constexpr double first_trial_probes = 30;
constexpr double trial_growth = 4;
constexpr double most_extrapolation = 24;
// A smaller trial shows the work, but not yet the error.
constexpr double trusted_trial_probes = 1000;
// This only ends the trials on a tree so small that probes cost nothing.
constexpr double most_probes = 1e6;
// A sample whose count is as unsure as this rests on few draws, and has usually missed much of the tree.
constexpr double shaky_count_error = 0.15;

// Weighted totals over some itemsets. Squares of counts can pass the range of a double.
struct Totals {
  long double count = 0;
  long double support = 0;
  bool sampled = false;

  void operator+=(const Totals& other) {
    count += other.count;
    support += other.support;
    sampled = sampled || other.sampled;
  }
};

// A branch that was drawn independently of all others. How these differ shows the variance.
struct Draw {
  long double count;
  long double support;
  double uncertainty;  // the part of its square that counts
};

// What is known on reaching a node of the search tree.
struct Path {
  uint64_t seed;  // a hash of the steps taken, so that no draw depends on the order of the visits
  double probes;
  double weight;  // how many nodes this one stands for

  Path step(uint32_t candidate, double share) const {
    const double due = probes * share;
    return {hash_bytes(&candidate, sizeof candidate, seed), std::max(due, 1.0), weight / std::min(due, 1.0)};
  }
  double draw() const { return std::ldexp(static_cast<double>(WordHash()(seed) >> 11), -53); }
};

struct BranchSample {
  Vector<std::pair<Count, double>> counts;
  Vector<Draw> draws;
  double work = 0;
};

// One thread's part of a sample. It counts the supports below `ceiling`.
class Sampler {
 public:
  Sampler(Count min_support, Count ceiling, Count max_support)
      : counter_(min_support, max_support, unlimited_), counts_(ceiling, 0) {}

  BranchSample sample(const Table& root, uint32_t candidate, const Path& from, const Branch& branch) {
    result_ = {};
    const uint64_t work_before = counter_.work();
    draw_independently(root, candidate, from, branch, 1);
    result_.work += static_cast<double>(counter_.work() - work_before);
    for (; highest_ > 0; --highest_)
      if (counts_[highest_] > 0) result_.counts.emplace_back(highest_, std::exchange(counts_[highest_], 0));
    return std::move(result_);
  }

 private:
  // The first draw on any path is independent of all others, which is what lets the variance be measured.
  Totals draw_independently(const Table& table, uint32_t candidate, const Path& from, const Branch& branch,
                            size_t depth) {
    const Path path = from.step(candidate, branch.share);
    const double probability = 1 / path.weight;
    if (path.draw() >= probability) return {};
    const Totals totals = visit(table, candidate, branch, path, depth);
    // A branch that was itself sampled adds its own variance, so its probability earns no discount.
    if (probability < 1 && totals.count > 0)
      result_.draws.push_back({totals.count, totals.support, totals.sampled ? 1 : 1 - probability});
    return totals;
  }

  Totals visit(const Table& parent, uint32_t candidate, const Branch& branch, Path path, size_t depth) {
    Projector& projector = counter_.projector;
    Totals totals;
    const Count support = parent.columns[candidate].support;
    if (parent.rows_with(candidate).size() <= small_side || branch.cells <= few_cells) {
      counter_.count_branch(parent, candidate, depth);
      result_.work += work_per_itemset * record_tally(support, path.weight, totals);
      return totals;
    }
    if (!projector.select(parent, candidate, counter_.min_support)) return totals;
    record(support, path.weight, totals);
    if (!projector.has_candidates()) return totals;
    Table& table = projector.build(depth);
    if (std::min<size_t>(table.rows.size(), table.candidate_count) <= small_side) {
      counter_.count_extensions(table, depth);
      result_.work += (table.columns.size() <= word_bits ? work_per_dense_itemset : work_per_itemset) *
                      record_tally(support, path.weight, totals);
      return totals;
    }

    // A smaller table is cheaper to probe, so it gets more probes: each level of the tree then costs about
    // the same, and a branch that is larger than it looked is less likely to be met by one probe alone.
    const double shrinkage =
        static_cast<double>(parent.cells.size()) / static_cast<double>(table.cells.size());
    if (depth > 1 && shrinkage >= shrinkage_worth_probes) path.probes *= shrinkage;
    table.index_candidates();
    const Vector<Branch> branches = weigh_branches(table, counter_.min_support);
    // Later draws are evenly spaced from a random start, so that a probe neither dies out nor multiplies.
    double spacing = path.step(table.candidate_count, 1).draw();
    for (uint32_t next = 0; next < table.candidate_count; ++next) {
      if (path.weight == 1) {
        totals += draw_independently(table, next, path, branches[next], depth + 1);
        continue;
      }
      const double probability = std::min(path.probes * branches[next].share, 1.0);
      totals.sampled = totals.sampled || probability < 1;
      spacing += probability;
      if (spacing < 1) continue;
      spacing -= 1;
      totals += visit(table, next, branches[next], path.step(next, branches[next].share), depth + 1);
    }
    return totals;
  }

  void record(Count support, double count, Totals& totals) {
    if (support >= counts_.size()) return;
    counts_[support] += count;
    highest_ = std::max(highest_, support);
    totals += {count, static_cast<long double>(count) * support};
  }

  // Empties the tally, and returns how many itemsets it had.
  double record_tally(Count highest, double weight, Totals& totals) {
    double counted = 0;
    Histogram& histogram = counter_.tally.histogram();
    for (Count support = counter_.min_support; support <= highest; ++support) {
      if (histogram[support] == 0) continue;
      const auto count = static_cast<double>(std::exchange(histogram[support], 0));
      record(support, weight * count, totals);
      counted += count;
    }
    return counted;
  }

  Allowance unlimited_;
  Counter counter_;
  Vector<double> counts_;
  Count highest_ = 0;
  BranchSample result_;
};

class Estimator {
 public:
  // `listed` has every itemset whose support is at least `ceiling`.
  Estimator(const Table& root, Count min_support, Count ceiling, Vector<double> listed, uint64_t seed)
      : root_(root),
        min_support_(min_support),
        ceiling_(ceiling),
        listed_(std::move(listed)),
        branches_(weigh_branches(root, min_support)),
        seed_(seed) {}

  // Only a fresh sample, whose size was settled beforehand, is free of bias.
  std::optional<Estimate> estimate() {
    for (double probes = first_trial_probes;; probes *= trial_growth) {
      const Sample trial = sample(probes);
      double enough = std::min(probes * allowed_probe_work / (trial.work + 1), most_probes);
      if (probes >= trusted_trial_probes && trial.count_error <= shaky_count_error)
        enough =
            std::min(enough, probes * std::pow(trial.estimate.mean_error / trial.mean / wanted_error, 2));
      if (enough > probes * most_extrapolation) continue;
      Sample fresh = sample(std::max(enough, probes));
      if (fresh.count_error > shaky_count_error || !std::isfinite(fresh.count)) return std::nullopt;
      return std::move(fresh.estimate);
    }
  }

 private:
  struct Sample {
    Estimate estimate;
    double count = 0;
    double count_error = 0;  // relative, and at most 1
    double mean = 0;
    double work = 0;
  };

  Sample sample(double probes) {
    const Path start{++seed_, probes, 1};
    Vector<BranchSample> parts(root_.candidate_count);
    parallel_for(parts.size(), [&](unsigned worker, size_t candidate) {
      parts[candidate] = samplers_.of(worker, min_support_, ceiling_, static_cast<Count>(listed_.size()))
                             .sample(root_, static_cast<uint32_t>(candidate), start, branches_[candidate]);
    });

    // Adding in the order of the branches rounds the same way whichever thread took each.
    Sample result{{listed_}};
    Vector<double>& counts = result.estimate.counts;
    for (const BranchSample& part : parts) {
      for (const auto& [support, count] : part.counts) counts[support] += count;
      result.work += part.work;
    }
    Totals all;
    for (size_t support = 0; support < counts.size(); ++support)
      all += {counts[support], static_cast<long double>(counts[support]) * support};
    result.count = static_cast<double>(all.count);
    result.mean = static_cast<double>(all.support / all.count);
    measure_errors(parts, all, result);
    return result;
  }

  // A jackknife: how far the mean would move without each draw.
  static void measure_errors(const Vector<BranchSample>& parts, const Totals& all, Sample& sample) {
    long double mean_variance = 0;
    long double count_variance = 0;
    for (const BranchSample& part : parts) {
      for (const Draw& draw : part.draws) {
        // Rounding can lose what little is left beside a draw that is nearly everything.
        const long double rest = std::max(all.count - draw.count, all.count * 1e-9L);
        const long double shift = (draw.support - draw.count * all.support / all.count) / rest;
        mean_variance += draw.uncertainty * shift * shift;
        count_variance += draw.uncertainty * draw.count * draw.count;
      }
    }
    sample.estimate.mean_error = static_cast<double>(std::sqrt(mean_variance));
    sample.count_error = static_cast<double>(std::min(std::sqrt(count_variance) / all.count, 1.0L));
  }

  const Table& root_;
  const Count min_support_;
  const Count ceiling_;
  const Vector<double> listed_;
  const Vector<Branch> branches_;  // of the root
  PerWorker<Sampler> samplers_;
  uint64_t seed_;
};

}  // namespace

std::optional<Estimate> estimate_by_probes(const Table& baskets, const Table& root, Count min_support,
                                           uint64_t seed) {
  const Vector<Itemset> highest = list_closed(baskets, {.k = listed_itemsets, .min_support = min_support});
  // A full list may end part of the way through its lowest support. If that is the highest as well, there is
  // at most one such itemset for each item, and they are counted instead.
  const Count max_support = highest.front().support;
  const Count ceiling = highest.size() < listed_itemsets ? min_support : highest.back().support + 1;
  Vector<double> listed(size_t{max_support} + 1, 0);
  for (const Itemset& itemset : highest) listed[itemset.support] += itemset.support >= ceiling ? 1 : 0;
  if (ceiling > max_support)
    listed.back() =
        static_cast<double>(count_closed(baskets, max_support, UINT64_MAX).value().at(max_support));
  if (std::min(ceiling, max_support) == min_support) return Estimate{std::move(listed)};
  return Estimator(root, min_support, std::min(ceiling, max_support), std::move(listed), seed).estimate();
}

}  // namespace itemsets::closed
