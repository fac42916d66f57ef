#include "core/bundles/bundles.hpp"

#include "core/baskets/edit.hpp"
#include "core/bundles/basket_shares.hpp"
#include "core/bundles/bundle_search.hpp"
#include "core/bundles/spent_lines.hpp"

namespace itemsets {
namespace {

// A root is searched down to this share of the best score so far, so that its ceiling spares it the next
// few rounds too.
constexpr float floor_share = 0.7F;
// A round starts with one root, to get a floor, and then gives the threads more at a time, up to this.
constexpr size_t most_roots_at_once = 64;

struct Root {
  Ceilings ceilings;
  Rank rank;
};

// Roots by their ceilings for the bundles that are admitted.
class RootQueue {
 public:
  void admit(Admitted admitted) {
    if (std::exchange(order_.admitted, admitted) != admitted) std::ranges::make_heap(heap_, order_);
  }

  void push(Root root) {
    if (root.ceilings.any <= 0) return;
    heap_.push_back(root);
    std::ranges::push_heap(heap_, order_);
  }

  bool may_reach(float score) const {
    const float highest = heap_.empty() ? 0 : heap_.front().ceilings.of(order_.admitted);
    return highest > 0 && highest >= score;
  }

  Root pop() {
    std::ranges::pop_heap(heap_, order_);
    const Root root = heap_.back();
    heap_.pop_back();
    return root;
  }

 private:
  struct Order {
    Admitted admitted = Admitted::any;

    bool operator()(const Root& one, const Root& other) const {
      return one.ceilings.of(admitted) < other.ceilings.of(admitted);
    }
  };

  Order order_;
  Vector<Root> heap_;
};

// Picks one bundle after another. Scores mostly fall as lines are spent, so each root keeps a ceiling, and a
// round searches only the roots whose ceilings reach the best score that it has found.
class Picker {
 public:
  Picker(const BundlesRequest& request, const SearchOrder& order, const ClassedBaskets& baskets,
         const SplitTest& test)
      : pairs_(find_real_pairs(baskets, test, request.max_size)),
        spent_(baskets.line_count(), 0),
        counted_(baskets.line_count(), 0),
        bundles_with_(request.max_shared_items < request.max_size ? order.size() : 0),
        task_{request, order, baskets, test, pairs_, spent_, bundles_with_},
        evidence_(baskets, test) {
    searches_.reserve(worker_count());
    while (searches_.size() < worker_count()) searches_.emplace_back(task_);
    queue_roots();
  }

  std::optional<Bundle> pick() {
    Candidate best;
    if (places_.wants_strong()) best = best_candidate(Admitted::strong);
    if (best.items.empty()) best = best_candidate(Admitted::any);
    if (best.items.empty()) return std::nullopt;
    places_.take(best.is_weak);
    if (!bundles_with_.empty())
      for (const Rank rank : best.ranks) bundles_with_[rank].push_back(bundle_count_);
    ++bundle_count_;
    return spend(std::move(best));
  }

 private:
  void queue_roots();
  Candidate best_candidate(Admitted admitted);
  Bundle spend(Candidate candidate);

  Vector<RealPairs> pairs_;
  Vector<uint8_t> spent_;
  Vector<uint8_t> counted_;  // by line: in the own_utility of a bundle
  Vector<Vector<uint32_t>> bundles_with_;
  uint32_t bundle_count_ = 0;
  WeakPlaces places_;
  BundleTask task_;
  Evidence evidence_;
  Vector<BundleSearch> searches_;  // by worker
  RootQueue roots_;
};

void Picker::queue_roots() {
  for (Rank rank = task_.order.least_rank_at(0); rank < pairs_.size(); ++rank) {
    const float ceiling = score_of(pairs_[rank].most_utility, pairs_[rank].most_support, 0);
    roots_.push({{ceiling, ceiling}, rank});
  }
}

Candidate Picker::best_candidate(Admitted admitted) {
  roots_.admit(admitted);
  Candidate best;
  Vector<Root> searched;
  Vector<RootResult> results;
  for (size_t wanted = 1;; wanted = std::min(2 * wanted, most_roots_at_once)) {
    const size_t first = searched.size();
    while (searched.size() < first + wanted && roots_.may_reach(best.score)) searched.push_back(roots_.pop());
    if (searched.size() == first) break;
    results.resize(searched.size() - first);
    parallel_for(results.size(), [&](unsigned worker, size_t index) {
      results[index] =
          searches_[worker].search(searched[first + index].rank, admitted, floor_share * best.score);
    });
    for (size_t index = 0; index < results.size(); ++index) {
      searched[first + index].ceilings = results[index].ceilings;
      if (results[index].best.beats(best)) best = std::move(results[index].best);
    }
  }
  for (const Root& root : searched) roots_.push(root);
  return best;
}

Bundle Picker::spend(Candidate candidate) {
  Bundle bundle{.items = std::move(candidate.items)};
  BasketShares shares;
  const SpentLines taken{task_.baskets.utilities(), spent_.data(), counted_.data()};
  task_.baskets.for_each_holder(candidate.ranks, [&](std::span<const uint32_t> lines) {
    const Utility utility = taken.take(lines, bundle.own_utility);
    ++bundle.support;
    bundle.utility += utility;
    shares.add(utility);
  });
  bundle.expected_support = evidence_.expected_support(candidate.ranks).value_or(0);
  bundle.affinity = bundle.support / bundle.expected_support;
  bundle.p_value = evidence_.p_value(candidate.ranks);
  bundle.largest_basket_share = shares.largest().value_or(0);
  return bundle;
}

}  // namespace

Bundles find_bundles(Batch batch, const BundlesRequest& request) {
  const KeptThreads threads;
  batch = without_items(std::move(batch), request.constraints.excluding);
  const Vector<Count> supports = item_supports(batch);
  const SearchOrder order(supports, request.min_support, ItemFilter(batch.item_names, request.constraints));
  Bundles bundles{{}, batch.item_names, batch.decimals};
  if (!may_have_bundles(request, order)) return bundles;

  const ClassedBaskets baskets(batch, order.items_by_rank());
  batch = Batch();
  const SplitTest test(request.min_support, order.size());
  Picker picker(request, order, baskets, test);
  while (bundles.rows.size() < request.k) {
    std::optional<Bundle> bundle = picker.pick();
    if (!bundle) break;
    bundles.rows.push_back(std::move(*bundle));
  }
  return bundles;
}

}  // namespace itemsets
