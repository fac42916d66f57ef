#include "core/topk/vert_search.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"
#include "core/topk/closure.hpp"

namespace itemsets {
namespace {

struct Entry {
  uint64_t basket;    // ascends through the window, batch by batch
  Utility exact;      // of the whole itemset
  Utility last_item;  // of the item that it was last extended by
  Utility remaining;  // the gains of the items that may still extend it
};

// An itemset's iList.
struct List {
  Rank last_item = 0;
  Vector<Entry> entries;
  Utility utility = 0;
  Utility bound = 0;
  Utility twu = 0;  // of a single item

  void add(const Entry& entry) {
    entries.push_back(entry);
    utility += entry.exact;
    bound += std::max<Utility>(entry.exact + entry.remaining, 0);
  }
};

// The itemset of `left` extended by the last item of `right`.
List joined(const List& left, const List& right) {
  checkpoint();
  List list;
  list.last_item = right.last_item;
  auto other = right.entries.begin();
  for (const Entry& entry : left.entries) {
    while (other != right.entries.end() && other->basket < entry.basket) ++other;
    if (other == right.entries.end()) break;
    if (other->basket == entry.basket)
      list.add({entry.basket, entry.exact + other->last_item, other->last_item, other->remaining});
  }
  return list;
}

Vector<List> lists_of_items(const Window& window) {
  Vector<List> lists(window.sums().size());
  for (Rank rank = 0; rank < lists.size(); ++rank) {
    checkpoint();
    lists[rank].last_item = rank;
    lists[rank].entries.reserve(window.sums()[rank].support);
  }
  uint64_t basket = 0;
  for (const auto& batch : window.batches()) {
    for (size_t own = 0; own < batch->keys.size(); ++own, ++basket) {
      checkpoint();
      Utility remaining = 0;
      for (uint32_t line = batch->starts[own]; line < batch->starts[own + 1]; ++line) {
        const Utility utility = batch->utilities[line];
        lists[batch->ranks[line]].add({basket, utility, utility, remaining});
        remaining += std::max<Utility>(utility, 0);
      }
      for (uint32_t line = batch->starts[own]; line < batch->starts[own + 1]; ++line)
        lists[batch->ranks[line]].twu += remaining;
    }
  }
  return lists;
}

class VertSearch {
 public:
  explicit VertSearch(const Task& task) : task_(task), singles_(lists_of_items(task.window)) {}

  // Pricing the old answer on the whole new window is sound whatever came and went, losses included.
  void carry_threshold(const Answer& previous) {
    Vector<Utility> utilities;
    for (const Itemset& itemset : previous.itemsets) {
      prefix_.clear();
      for (const ItemId item : itemset.items)
        if (const auto rank = task_.window.rank_of(previous.item_names[item])) prefix_.push_back(*rank);
      if (prefix_.size() < itemset.items.size()) continue;
      const List list = list_of_prefix();
      if (qualifies(list)) utilities.push_back(list.utility);
    }
    if (task_.goal.k == 0 || utilities.size() < task_.goal.k) return;
    std::ranges::sort(utilities, std::greater());
    task_.board.raise_threshold(utilities[task_.goal.k - 1]);
  }

  void run() {
    prefix_.assign(task_.required.begin(), task_.required.end());
    Vector<Utility> twu(singles_.size());
    std::ranges::transform(singles_, twu.begin(), &List::twu);
    Vector<List> extensions;
    if (prefix_.empty()) {
      extensions = std::move(singles_);
    } else {
      const List required = list_of_prefix();
      offer(required);
      if (prefix_.size() >= task_.max_size) return;
      for (const List& single : singles_)
        if (!std::ranges::binary_search(task_.required, single.last_item))
          extensions.push_back(joined(required, single));
    }
    for (const List& list : extensions) offer_extension(list);
    std::erase_if(extensions, [&](const List& list) {
      return !is_frequent(list) || twu[list.last_item] < task_.board.threshold();
    });
    extend(extensions);
  }

 private:
  List list_of_prefix() const {
    List list = singles_[prefix_[0]];
    for (const Rank rank : std::span(prefix_).subspan(1)) list = joined(list, singles_[rank]);
    return list;
  }

  bool is_frequent(const List& list) const { return list.entries.size() >= task_.goal.min_support; }

  bool qualifies(const List& list) const {
    return is_frequent(list) && prefix_.size() >= task_.min_size && prefix_.size() <= task_.max_size &&
           task_.board.may_place({list.utility, static_cast<uint32_t>(prefix_.size())}) &&
           (!task_.goal.closed || ClosureCheck().is_closed(task_.window, prefix_, 1));
  }

  void offer(const List& list) {
    if (qualifies(list))
      task_.board.offer({prefix_, list.utility, static_cast<Count>(list.entries.size()), {}});
  }

  void offer_extension(const List& list) {
    prefix_.push_back(list.last_item);
    offer(list);
    prefix_.pop_back();
  }

  // The lists are of the prefix's extensions by one item, already offered, in descending order of TWU.
  void extend(const Vector<List>& extensions) {
    check_depth(prefix_.size() - task_.required.size());
    const auto next_size = static_cast<uint32_t>(prefix_.size() + 2);
    if (next_size > task_.max_size) return;
    for (size_t index = extensions.size(); index-- > 1;) {
      const List& list = extensions[index];
      if (!task_.board.may_place({list.bound, next_size})) continue;
      prefix_.push_back(list.last_item);
      Vector<List> longer;
      for (const List& other : std::span(extensions).first(index)) {
        List both = joined(list, other);
        if (!is_frequent(both)) continue;
        offer_extension(both);
        longer.push_back(std::move(both));
      }
      extend(longer);
      prefix_.pop_back();
    }
  }

  const Task& task_;
  Vector<List> singles_;
  Vector<Rank> prefix_;
};

}  // namespace

void vert_search(const Task& task, const Answer& previous) {
  VertSearch search(task);
  search.carry_threshold(previous);
  search.run();
}

}  // namespace itemsets
