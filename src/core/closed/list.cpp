#include "core/closed/list.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/closed/bicliques.hpp"
#include "core/closed/count.hpp"
#include "core/closed/per_worker.hpp"
#include "core/runtime/error.hpp"

namespace itemsets::closed {
namespace {

// A list that doubles as it grows holds each entry up to three times over, and its items once.
constexpr size_t bytes_per_itemset = 3 * sizeof(Itemset) + 8 * sizeof(ItemId);

// Where itemsets must gain this many items, the commonest items no longer lead straight to the answer, and
// the search is mostly a proof that nothing long enough is left.
constexpr size_t many_items = 5;

[[noreturn]] void throw_too_many(uint64_t most) {
  throw Error(ErrorKind::memory_limit,
              "the answer has more than " + std::to_string(most) +
                  " closed itemsets, which is more than itemsets.max_memory allows",
              "Give k, or ask for a higher support. itemsets.support_stats() counts closed itemsets without "
              "listing them.");
}

// The best k so far, shared by all threads. Once it is full, its last support is a floor for the search.
class Leaders {
 public:
  Leaders(uint64_t k, Count min_support, uint64_t most) : k_(k), most_(most), floor_(min_support) {}

  const std::atomic<Count>& floor() const { return floor_; }
  size_t size() const { return heap_.size(); }

  void offer(Itemset itemset) {
    const std::lock_guard lock(mutex_);
    if (heap_.size() == k_) {
      if (!comes_before(itemset, heap_.front())) return;
      std::ranges::pop_heap(heap_, comes_before);
      heap_.pop_back();
    }
    if (heap_.size() == most_) throw_too_many(most_);
    heap_.push_back(std::move(itemset));
    if (k_ > most_) return;
    std::ranges::push_heap(heap_, comes_before);
    if (heap_.size() == k_) floor_.store(heap_.front().support, std::memory_order_relaxed);
  }

  Vector<Itemset> in_order() && {
    std::ranges::sort(heap_, [](const Itemset& left, const Itemset& right) {
      checkpoint();
      return comes_before(left, right);
    });
    return std::move(heap_);
  }

 private:
  const uint64_t k_;
  const uint64_t most_;
  std::atomic<Count> floor_;
  std::mutex mutex_;
  Vector<Itemset> heap_;  // the last on top; in no order if it can never fill
};

class Lister {
 public:
  Lister(const Listing& listing, Leaders& leaders) : listing_(listing), leaders_(leaders) {}

  // Lists the items that every basket holds, and returns their table if they can be extended.
  const Table* start(const Table& baskets) {
    if (!projector_.select_all(baskets, leaders_.floor(), listing_.min_size)) return nullptr;
    return take_selection(baskets.priced, 0);
  }

  std::span<const ItemId> items() const { return items_; }
  uint64_t nodes() const { return nodes_; }

  void list_branch(std::span<const ItemId> common, const Table& root, uint32_t candidate) {
    items_.assign(common.begin(), common.end());
    list_branch(root, candidate, 1);
  }

 private:
  void list_branch(const Table& table, uint32_t candidate, size_t depth) {
    if (!projector_.select(table, candidate, leaders_.floor())) return;
    ++nodes_;
    const size_t size = items_.size();
    // The commonest candidates come first, to raise the floor early.
    if (const Table* extensions = take_selection(table.priced, depth))
      for (uint32_t next = extensions->candidate_count; next-- > 0;)
        list_branch(*extensions, next, depth + 1);
    items_.resize(size);
  }

  const Table* take_selection(bool priced, size_t depth) {
    items_.insert(items_.end(), projector_.added_items().begin(), projector_.added_items().end());
    if (items_.size() > listing_.max_size) return nullptr;
    if (!items_.empty() && items_.size() >= listing_.min_size)
      offer({{}, priced ? projector_.utility() : 0, projector_.support()});
    if (items_.size() == listing_.max_size || !projector_.has_candidates()) return nullptr;
    Table& table = projector_.build(depth);
    if (!can_reach_min_size(table) || listed_as_bicliques(table)) return nullptr;
    table.index_candidates();
    return &table;
  }

  // The itemset has only the items beyond the present ones.
  void offer(Itemset itemset) const {
    itemset.items.append_range(items_);
    std::ranges::sort(itemset.items);
    leaders_.offer(std::move(itemset));
  }

  bool listed_as_bicliques(const Table& table) {
    if (items_.size() + many_items > listing_.min_size) return false;
    const std::optional<uint64_t> nodes =
        search_bicliques(table, {listing_.min_size - items_.size(), listing_.max_size - items_.size(),
                                 leaders_.floor(), [&](Itemset itemset) { offer(std::move(itemset)); }});
    nodes_ += nodes.value_or(0);
    return nodes.has_value();
  }

  bool can_reach_min_size(const Table& table) const {
    Count long_enough = 0;
    for (const Table::Row& row : table.rows)
      long_enough += items_.size() + (row.split - row.begin) >= listing_.min_size ? row.weight : 0;
    return long_enough >= leaders_.floor();
  }

  const Listing& listing_;
  Leaders& leaders_;
  Projector projector_;
  Vector<ItemId> items_;
  uint64_t nodes_ = 0;
};

// Returns how many nodes it visited.
uint64_t search(const Table& baskets, const Listing& listing, Leaders& leaders) {
  Lister first(listing, leaders);
  PerWorker<Lister> listers;
  if (const Table* root = first.start(baskets)) {
    parallel_for(root->candidate_count, [&](unsigned worker, size_t index) {
      listers.of(worker, listing, leaders)
          .list_branch(first.items(), *root, root->candidate_count - 1 - static_cast<uint32_t>(index));
    });
  }
  uint64_t nodes = first.nodes();
  listers.for_each([&](const Lister& lister) { nodes += lister.nodes(); });
  return nodes;
}

// Of each item, among the baskets that have at least `min_size`.
Vector<Count> supports_of(const Table& baskets, size_t min_size) {
  Vector<Count> supports(baskets.columns.size(), 0);
  for (const Table::Row& row : baskets.rows) {
    checkpoint();
    if (baskets.candidates_of(row).size() < min_size) continue;
    for (const uint32_t column : baskets.cells_of(row)) supports[column] += row.weight;
  }
  return supports;
}

// A search for long itemsets finds its first ones late, and until then cannot raise its floor. So the floor
// is lowered instead, search by search, until k reach it.
Vector<Itemset> list_by_lowering_floor(const Table& baskets, const Listing& listing, uint64_t most) {
  // If each search takes this many times as long as the last, neither those before the final one nor the step
  // past the true floor cost much.
  constexpr double wanted_growth = 3;
  // The growth quickens as the floor falls, so a long step is not safe however flat it has been. It can be a
  // power of the step as high as the itemsets are long, so shorter ones than these allow longer steps.
  constexpr double safe_step = 1.5;
  constexpr double long_size = 24;
  const double longest_step = std::pow(safe_step, std::max(long_size / listing.min_size, 1.0));

  Vector<Count> supports = supports_of(baskets, listing.min_size);
  if (supports.size() < listing.min_size) return {};
  const auto rarest_needed = supports.begin() + (listing.min_size - 1);
  std::ranges::nth_element(supports, rarest_needed, std::greater());
  const auto min_support = static_cast<Count>(listing.min_support);
  double last_nodes = HUGE_VAL;
  double step = longest_step;
  for (Count floor = std::max(*rarest_needed, min_support);;) {
    Leaders leaders(listing.k, floor, most);
    const auto nodes = static_cast<double>(search(baskets, listing, leaders) + baskets.columns.size());
    if (leaders.size() == listing.k || floor == min_support) return std::move(leaders).in_order();
    // Nodes multiply about as a power of the floor. Itemsets do so far faster, so the first ones mean that
    // the end is near.
    const double growth = leaders.size() == 0 ? wanted_growth : std::sqrt(wanted_growth);
    const double last_growth = nodes / std::exchange(last_nodes, nodes);
    step = last_growth > 1 ? std::pow(step, std::log(growth) / std::log(last_growth)) : longest_step;
    const auto lower = static_cast<Count>(std::ceil(floor / std::min(step, longest_step)));
    const Count next = std::clamp(lower, min_support, floor - 1);
    step = static_cast<double>(std::exchange(floor, next)) / next;
  }
}

// A support that k closed itemsets reach, or 0. Items of different supports have different closures.
Count support_of_k_items(const Table& baskets, uint64_t k) {
  if (k > baskets.columns.size() || baskets.columns.size() != baskets.candidate_count) return 0;
  const Vector<Count> supports = supports_of(baskets, 0);
  Vector<uint8_t> occurs(size_t{std::ranges::max(supports)} + 1, 0);
  for (const Count support : supports) occurs[support] = 1;
  auto support = static_cast<Count>(occurs.size() - 1);
  while (support > 0 && (k -= occurs[support]) > 0) --support;
  return support;
}

}  // namespace

bool comes_before(const Itemset& left, const Itemset& right) {
  if (left.support != right.support) return left.support > right.support;
  if (left.utility != right.utility) return left.utility > right.utility;
  if (left.items.size() != right.items.size()) return left.items.size() < right.items.size();
  return left.items < right.items;
}

Vector<Itemset> list_closed(const Table& baskets, const Listing& listing, size_t memory) {
  if (listing.k == 0 || listing.min_support > baskets.weight()) return {};
  const auto min_support = static_cast<Count>(listing.min_support);
  const uint64_t most = memory / bytes_per_itemset;
  // Counting is far quicker than listing, so it refuses sooner. It knows no sizes, but there are no more
  // sets of one item than there are items.
  if (listing.k > most && listing.min_size <= 2 && listing.max_size == no_size_limit &&
      !count_closed(baskets, min_support, most + baskets.columns.size()))
    throw_too_many(most);

  if (listing.min_size >= many_items && listing.k <= most)
    return list_by_lowering_floor(baskets, listing, most);
  const bool any_size = listing.min_size <= 1 && listing.max_size == no_size_limit;
  Leaders leaders(listing.k, std::max(min_support, any_size ? support_of_k_items(baskets, listing.k) : 0),
                  most);
  search(baskets, listing, leaders);
  return std::move(leaders).in_order();
}

Answer closed_answer(const Batch& batch, const Listing& listing) {
  const size_t memory = spare_bytes();
  return answer_of(batch, list_closed(priced_table_of(batch), listing, memory));
}

}  // namespace itemsets::closed
