#include "core/topk/leaderboard.hpp"

#include <algorithm>
#include <thread>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Up to this k, keeping the scores in order costs less than selecting among them.
constexpr uint64_t small_k = 32;
// Past it, the k-th is selected once k has grown by one part in so many, which costs a few steps a score.
constexpr uint64_t parts_of_k_to_select = 8;
// One large family may displace all k scores, so new ones wait until they are one part in so many of k.
constexpr uint64_t parts_of_k_to_count = 64;

// Calls take(member) in result order until it returns false. The tree starts with the best members, and
// loses_tie(one, other) orders those of equal score.
template <class LosesTie, class Take>
void list_members(MemberTree& tree, Vector<Leaderboard::Waiting>& frontier, const LosesTie& loses_tie,
                  const Take& take) {
  const auto is_worse = [&](const Leaderboard::Waiting& left, const Leaderboard::Waiting& right) {
    if (left.utility != right.utility) [[likely]]
      return left.utility < right.utility;
    return left.size != right.size ? left.size > right.size : loses_tie(left.member, right.member);
  };
  frontier.clear();
  for (uint32_t queued = 0;;) {
    for (; queued < tree.size(); ++queued) {
      checkpoint();
      frontier.push_back({tree[queued].score.utility, tree[queued].score.size, queued});
      std::ranges::push_heap(frontier, is_worse);
    }
    if (frontier.empty()) return;
    std::ranges::pop_heap(frontier, is_worse);
    const uint32_t next = frontier.back().member;
    frontier.pop_back();
    if (!take(next)) return;
    tree.add_derived(next);
  }
}

}  // namespace

Leaderboard::Leaderboard(const Window& window, const Goal& goal)
    : window_(window), goal_(goal), threshold_(goal.k == 0 ? turnover_limit : goal.min_utility) {
  // A larger k may be far more than there are itemsets.
  constexpr uint64_t usual_k = 1024;
  scores_.reserve(2 * std::min(goal.k, usual_k));
  entries_.reserve(2 * std::min(goal.k, usual_k));
}

// Never blocks: a checkpoint may park the holder until every other thread has reached one.
std::unique_lock<std::mutex> Leaderboard::locked() const {
  if (!has_helpers()) return {};
  while (!mutex_.try_lock()) {
    checkpoint();
    std::this_thread::yield();
  }
  return {mutex_, std::adopt_lock};
}

bool Leaderboard::is_cut_off(Score score) const {
  return score.utility < threshold() || (!goal_.with_ties && kth_ && *kth_ < score);
}

bool Leaderboard::may_tie(Score best) const {
  const auto lock = locked();
  return !is_cut_off(best);
}

void Leaderboard::raise_threshold(Utility utility) {
  const auto lock = locked();
  threshold_ = std::max(threshold(), utility);
}

void Leaderboard::halt() {
  const auto lock = locked();
  if (!halted_threshold_) halted_threshold_ = threshold_.exchange(turnover_limit);
}

void Leaderboard::resume_below(uint64_t support) {
  threshold_ = std::exchange(halted_threshold_, std::nullopt).value_or(threshold());
  std::erase_if(entries_, [&](const Entry& entry) { return entry.family.support >= support; });
  scores_.clear();
  kth_.reset();
  counted_ = entries_after_sweep_ = 0;
  count_new_entries();
}

// A member with an option more than k places past those of the best member has k better ones beside it.
void Leaderboard::rank_options(Family& family) const {
  Vector<Option>& options = family.options;
  const auto is_better = [&](const Option& left, const Option& right) {
    return left.utility != right.utility ? left.utility > right.utility
                                         : window_.names()[left.item] < window_.names()[right.item];
  };
  const auto gainful =
      static_cast<uint32_t>(std::ranges::count_if(options, [](const Option& o) { return o.utility > 0; }));
  const size_t spare = goal_.with_ties ? options.size() : std::min<uint64_t>(goal_.k, options.size());
  const size_t useful = std::clamp(gainful, family.min_options, family.max_options) + spare;
  if (useful >= options.size()) return void(std::ranges::sort(options, is_better));
  std::ranges::partial_sort(options, options.begin() + static_cast<ptrdiff_t>(useful), is_better);
  options.resize(useful);
  options.shrink_to_fit();
  family.max_options = std::min<size_t>(family.max_options, useful);
}

void Leaderboard::find_kth_score() {
  if (scores_.size() < goal_.k || goal_.k == 0) return;
  const auto kth = scores_.begin() + static_cast<ptrdiff_t>(goal_.k - 1);
  if (goal_.k > small_k)
    std::nth_element(scores_.begin(), kth, scores_.end(), [](Score left, Score right) {
      checkpoint();
      return left < right;
    });
  kth_ = *kth;
  scores_.resize(goal_.k);
  threshold_.store(std::max(threshold(), kth_->utility), std::memory_order_relaxed);
}

// Selecting now and then costs far less than keeping a heap, and the threshold lags by little.
bool Leaderboard::count(Score score) {
  if (score.utility < threshold() || (kth_ && *kth_ <= score)) return false;
  scores_.push_back(score);
  if (goal_.k <= small_k)
    for (auto own = scores_.end() - 1; own != scores_.begin() && score < own[-1]; --own)
      std::swap(own[0], own[-1]);
  const uint64_t spare = kth_ && goal_.k > small_k ? std::max(goal_.k / parts_of_k_to_select, small_k) : 0;
  if (scores_.size() >= goal_.k + spare) find_kth_score();
  return true;
}

void Leaderboard::count_new_entries() {
  if (goal_.k == no_count_limit) return;
  members_.clear();
  for (const Entry& entry : std::span(entries_).subspan(counted_)) {
    if (entry.family.options.empty()) {
      count(entry.best);
    } else {
      members_.add_best(entry.family);
    }
  }
  const auto either_way = [](uint32_t /*left*/, uint32_t /*right*/) { return false; };
  uint64_t listed = 0;
  list_members(members_, frontier_, either_way,
               [&](uint32_t member) { return count(members_[member].score) && ++listed < goal_.k; });

  counted_ = entries_.size();
}

void Leaderboard::drop_cut_off_entries() {
  std::erase_if(entries_, [&](const Entry& entry) { return is_cut_off(entry.best); });
  counted_ = entries_after_sweep_ = entries_.size();
}

void Leaderboard::offer(Family family) {
  if (family.options.size() > 1) rank_options(family);
  const Score best = family.best_score();
  const auto lock = locked();
  if (is_cut_off(best)) return;
  entries_.push_back({std::move(family), best});
  if (kth_ && (entries_.size() - counted_) * parts_of_k_to_count < goal_.k) return;
  count_new_entries();
  if (entries_.size() > 2 * entries_after_sweep_ + small_k) drop_cut_off_entries();
}

Vector<Itemset> Leaderboard::best_members() const {
  MemberTree tree;
  for (const Entry& entry : entries_) tree.add_best(entry.family);
  // Most members are told apart by their scores, and never need their items.
  Vector<Vector<ItemId>> items;
  const auto items_of = [&](uint32_t member) -> Vector<ItemId>& {
    items.resize(tree.size());
    if (items[member].empty()) items[member] = tree.items_of(member);
    return items[member];
  };
  const auto has_later_items = [&](uint32_t left, uint32_t right) {
    return items_of(left) > items_of(right);
  };
  Vector<Itemset> itemsets;
  itemsets.reserve(scores_.size());
  Vector<Waiting> frontier;
  frontier.reserve(2 * entries_.size());
  list_members(tree, frontier, has_later_items, [&](uint32_t member) {
    const Utility utility = tree[member].score.utility;
    if (utility < threshold() || (itemsets.size() >= goal_.k && !goal_.with_ties)) return false;
    itemsets.push_back({member < items.size() ? std::move(items_of(member)) : tree.items_of(member), utility,
                        tree[member].family->support});
    return true;
  });
  return itemsets;
}

Answer Leaderboard::answer() {
  count_new_entries();
  find_kth_score();
  drop_cut_off_entries();
  const auto for_each_item = [&](const auto& visit) {
    for (Entry& entry : entries_) {
      checkpoint();
      for (ItemId& item : entry.family.base) visit(item);
      for (Option& option : entry.family.options) visit(option.item);
    }
  };
  Vector<uint32_t> place(window_.sums().size(), 0);
  Vector<Rank> used;
  Names names(window_.names().kind());
  for_each_item([&](Rank rank) {
    if (place[rank] != 0) return;
    used.push_back(rank);
    names.push_back(window_.names()[rank]);
    place[rank] = used.size();
  });
  Ranking ranking = rank_names(names);
  for_each_item([&](ItemId& item) { item = ranking.rank_of[place[item] - 1]; });
  for (Entry& entry : entries_) std::ranges::sort(entry.family.base);

  Answer answer{best_members(),         std::move(ranking.distinct), Vector<Count>(used.size()),
                window_.basket_count(), window_.total_utility(),     window_.options().decimals};
  for (size_t index = 0; index < used.size(); ++index)
    answer.item_supports[ranking.rank_of[index]] = window_.sums()[used[index]].support;
  return answer;
}

}  // namespace itemsets
