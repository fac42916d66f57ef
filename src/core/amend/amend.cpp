// Call an item touched if a changed basket has it, or had it. An itemset with any other item is in no changed
// basket, so it keeps its utility and support: if it was not listed, it still comes after the last that was.
// The itemsets of touched items alone are mined again, from those items' lines. If k of the two kinds
// together are no worse than the earlier last, they are the answer.
#include "core/amend/amend.hpp"

#include <algorithm>
#include <mutex>

#include "core/amend/touched_items.hpp"
#include "core/baskets/dictionary.hpp"
#include "core/baskets/edit.hpp"
#include "core/runtime/threads.hpp"
#include "core/topk/miner.hpp"

namespace itemsets {
namespace {

bool comes_before(const Itemset& left, const Itemset& right) {
  checkpoint();
  if (left.utility != right.utility) return left.utility > right.utility;
  if (left.items.size() != right.items.size()) return left.items.size() < right.items.size();
  return left.items < right.items;
}

// Calls visit(place in one, place in other) for each name of both. They ascend.
template <class Visit>
void for_each_shared(const Names& one, const Names& other, const Visit& visit) {
  for (uint32_t left = 0, right = 0; left < one.size() && right < other.size();) {
    checkpoint(left + right);
    const auto order = one[left] <=> other[right];
    if (order == 0) visit(left, right);
    left += order <= 0 ? 1 : 0;
    right += order >= 0 ? 1 : 0;
  }
}

// The answer's itemsets in the numbering of `names`, which has all of their items.
Vector<Itemset> renumbered(const Answer& answer, const Names& names) {
  Vector<ItemId> places(answer.item_names.size());
  for_each_shared(answer.item_names, names, [&](ItemId own, ItemId place) { places[own] = place; });
  Vector<Itemset> itemsets = answer.itemsets;
  for (Itemset& itemset : itemsets) {
    checkpoint();
    for (ItemId& item : itemset.items) item = places[item];
  }
  return itemsets;
}

Vector<uint8_t> marks_of(const Names& marked, const Names& names) {
  Vector<uint8_t> marks(names.size(), 0);
  for_each_shared(marked, names, [&](ItemId /*own*/, ItemId place) { marks[place] = 1; });
  return marks;
}

// Reads the window once. Adds up the totals of `answer` and the supports of its names, and returns the lines
// of the touched items.
Batch survey(const Value& window, const Scope& scope, const Names& touched, Answer& answer) {
  answer.decimals = window.decimals();
  answer.item_supports.assign(answer.item_names.size(), 0);
  Vector<Batch> parts(window.segments().size());
  std::mutex mutex;
  const auto read_one = [&](unsigned /*worker*/, size_t index) {
    Batch batch = without_items(decode(window.segments()[index]), scope.excluding);
    const Vector<Count> supports = item_supports(batch);
    Vector<std::pair<ItemId, Count>> shares;
    for_each_shared(answer.item_names, batch.item_names,
                    [&](ItemId item, ItemId own) { shares.emplace_back(item, supports[own]); });
    const Utility utility = rescaled({total_utility(batch), batch.decimals}, window.decimals());
    {
      const std::lock_guard lock(mutex);
      for (const auto& [item, support] : shares) answer.item_supports[item] += support;
      answer.basket_count += batch.basket_count();
      answer.total_utility += utility;
    }
    const Vector<uint8_t> marks = marks_of(touched, batch.item_names);
    // A copy, so that the room of the other lines is given back.
    parts[index] = Batch(static_cast<const Batch&>(with_marked_items(std::move(batch), marks)));
  };
  parallel_for(parts.size(), read_one, window.line_count());
  return merged(std::move(parts));
}

// The goal and the result are in the unit of `decimals`, which is no coarser than the batch's.
Answer mined(const Batch& batch, int decimals, const Scope& scope, Goal goal) {
  if (batch.basket_count() == 0) return {};
  const Utility unit = powers_of_ten[decimals - batch.decimals];
  goal.min_utility = (goal.min_utility + unit - 1) / unit;
  const Bytes bytes = encode(batch);
  Miner miner;
  miner.load(Value(bytes), scope);
  Answer answer = miner.search(goal);
  for (Itemset& itemset : answer.itemsets) itemset.utility *= unit;
  return answer;
}

}  // namespace

std::optional<Answer> amended(const Earlier& earlier, const Value& window, const Scope& scope,
                              const Goal& goal) {
  // Whether a set of touched items is closed depends on the other items.
  if (goal.closed || goal.k == 0) return std::nullopt;
  const std::optional<Names> touched = touched_items(earlier.gone, earlier.come, window);
  if (!touched) return std::nullopt;

  Answer answer;
  Names names = *touched;
  for (size_t item = 0; item < earlier.answer.item_names.size(); ++item)
    names.push_back(earlier.answer.item_names[item]);
  answer.item_names = rank_names(names).distinct;
  Vector<Itemset>& itemsets = answer.itemsets = renumbered(earlier.answer, answer.item_names);
  // A list that is not full left nothing out.
  const std::optional<Itemset> last =
      itemsets.size() >= goal.k ? std::optional(itemsets.back()) : std::nullopt;
  const Vector<uint8_t> is_touched = marks_of(*touched, answer.item_names);
  std::erase_if(itemsets, [&](const Itemset& itemset) {
    return std::ranges::all_of(itemset.items, [&](ItemId item) { return is_touched[item] != 0; });
  });

  Goal narrowed = goal;
  if (last) narrowed.min_utility = std::max(goal.min_utility, last->utility);
  const Answer again = mined(survey(window, scope, *touched, answer), window.decimals(), scope, narrowed);
  std::ranges::move(renumbered(again, answer.item_names), std::back_inserter(itemsets));
  std::ranges::sort(itemsets, comes_before);

  if (itemsets.size() < goal.k) return last ? std::nullopt : std::optional(std::move(answer));
  const Itemset& kth = itemsets[goal.k - 1];
  if (last && !goal.with_ties && comes_before(*last, kth)) return std::nullopt;
  size_t count = goal.k;
  while (goal.with_ties && count < itemsets.size() && itemsets[count].utility == kth.utility) ++count;
  itemsets.resize(count);
  return answer;
}

}  // namespace itemsets
