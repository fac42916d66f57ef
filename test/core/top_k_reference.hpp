// Top-k straight from its definition.
#pragma once

#include <ostream>

#include "core/support.hpp"
#include "core/topk/miner.hpp"

namespace itemsets::testing {

struct Found {
  Utility utility;
  std::vector<int64_t> items;
  Count support;

  bool operator==(const Found&) const = default;
  bool operator<(const Found& other) const {
    if (utility != other.utility) return utility > other.utility;
    return items.size() != other.items.size() ? items.size() < other.items.size() : items < other.items;
  }
};

inline std::ostream& operator<<(std::ostream& out, const Found& found) {
  for (const int64_t item : found.items) out << item << ' ';
  return out << "earn " << found.utility << " in " << found.support;
}

inline std::vector<Found> found_in(const Answer& answer) {
  std::vector<Found> all;
  for (const Itemset& itemset : answer.itemsets) {
    all.push_back({itemset.utility, {}, itemset.support});
    for (const ItemId item : itemset.items) all.back().items.push_back(answer.item_names[item].order);
  }
  return all;
}

class BruteForce {
 public:
  BruteForce(const Lines& lines, const Scope& scope, const Goal& goal) : scope_(scope), goal_(goal) {
    for (const Line& line : lines)
      if (std::ranges::count(scope.excluding, std::to_string(line.item)) == 0)
        baskets_[line.basket][line.item] += line.utility;
    std::vector<const Basket*> all;
    for (const auto& [key, basket] : baskets_) all.push_back(&basket);
    extend(all);
    std::sort(found_.begin(), found_.end());
    size_t kept = std::min<uint64_t>(goal.k, found_.size());
    while (goal.with_ties && kept > 0 && kept < found_.size() &&
           found_[kept].utility == found_[kept - 1].utility)
      ++kept;
    found_.resize(kept);
  }

  const std::vector<Found>& found() const { return found_; }

 private:
  using Basket = std::map<int64_t, Utility>;

  // Visits every itemset that occurs and is not too large.
  void extend(const std::vector<const Basket*>& holders) {
    std::map<int64_t, std::vector<const Basket*>> holders_with;
    Utility utility = 0;
    for (const Basket* basket : holders) {
      for (const auto& line : *basket) holders_with[line.first].push_back(basket);
      for (const int64_t item : items_) utility += basket->at(item);
    }
    const auto in_all = std::ranges::count_if(
        holders_with, [&](const auto& with) { return with.second.size() == holders.size(); });
    const auto has = [&](const std::string& item) {
      return std::ranges::count(items_, std::stoll(item)) > 0;
    };
    if (items_.size() >= scope_.min_size && holders.size() >= goal_.min_support &&
        utility >= goal_.min_utility && std::ranges::all_of(scope_.containing, has) &&
        (!goal_.closed || static_cast<size_t>(in_all) == items_.size()))
      found_.push_back({utility, items_, static_cast<Count>(holders.size())});
    if (items_.size() == scope_.max_size) return;
    for (const auto& [item, fewer] : holders_with) {
      if (!items_.empty() && item <= items_.back()) continue;
      items_.push_back(item);
      extend(fewer);
      items_.pop_back();
    }
  }

  const Scope& scope_;
  const Goal& goal_;
  std::map<int64_t, Basket> baskets_;
  std::vector<int64_t> items_;
  std::vector<Found> found_;
};

}  // namespace itemsets::testing
