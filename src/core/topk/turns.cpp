#include "core/topk/turns.hpp"

#include "core/topk/by_basket/beam.hpp"
#include "core/topk/by_basket/by_basket.hpp"

namespace itemsets {
namespace {

// Each range of supports ends at so many times the last. Every range reads the window again, but a wide one
// has weak bounds.
constexpr uint64_t range_growth = 4;
// After a long range the engine is less likely to cope than the next range is, so its turn grows slowly.
constexpr int64_t steps_spent_per_next_engine_step = 32;
// If the search by basket fails, its next turn is so much longer that those lost count for little.
constexpr int64_t turn_growth = 4;
// Before that the engine gets so many of its usual turns, since it may be the better search after all.
constexpr int64_t engine_turns_after_failure = 32;
// No search lasts this long, and the turns after it still fit in 64 bits.
constexpr int64_t longest_turn = int64_t{1} << 50;
// What the search by basket may hold, at most.
constexpr size_t bytes_per_line = 64;

uint32_t longest_basket(const WindowBatch& batch) {
  uint32_t longest = 0;
  for (size_t basket = 0, count = batch.basket_count(); basket < count; ++basket)
    longest = std::max(longest, batch.starts[basket + 1] - batch.starts[basket]);
  return longest;
}

bool suits_search_by_basket(const Task& task) {
  if (task.goal.min_support > most_support_by_basket || task.max_size < patience.least_max_size ||
      task.goal.k == no_count_limit || spare_bytes() / bytes_per_line < task.window.line_count())
    return false;
  return std::ranges::any_of(task.window.batches(), [](const auto& batch) {
    return longest_basket(*batch) >= patience.least_basket_size;
  });
}

// Far more than returns make up, as where one period is subtracted from another.
bool has_many_losses(const BasketLists& lists) {
  constexpr size_t lines_per_losing_line = 4;
  size_t lines = 0;
  size_t losing = 0;
  for (uint32_t number = 0; number < lists.size(); ++number) {
    lines += lists[number].ranks.size();
    losing += lists[number].gain == 0 ? lists[number].ranks.size() : 0;
  }
  return losing * lines_per_losing_line > lines;
}

int64_t first_turn(const Task& task) {
  const auto itemsets = static_cast<int64_t>(std::min<uint64_t>(task.goal.k, UINT32_MAX));
  return patience.steps + patience.steps_per_itemset * itemsets +
         patience.steps_per_line * static_cast<int64_t>(task.window.line_count());
}

Count end_of_range(uint64_t least_support) {
  uint64_t most = range_growth;
  while (most < least_support) most *= range_growth;
  return std::min<uint64_t>(most, most_support_by_basket);
}

}  // namespace

Patience patience;

void search_in_turns(Engine& engine, Window& window, const Task& task) {
  // The board has the itemsets of less support than this goal asks for.
  Goal goal = task.goal;
  Task rest{window,        goal,       task.min_size, task.max_size,
            task.required, task.board, nullptr,       patience.least_size_charged};
  // Returns the steps that the search took, or nothing if it was stopped.
  const auto take_turn = [&](int64_t steps, const auto& search) -> std::optional<int64_t> {
    Allowance allowance(task.board, steps);
    rest.allowance = &allowance;
    search();
    rest.allowance = nullptr;
    if (!allowance.is_used_up()) return allowance.spent();
    task.board.resume_below(goal.min_support);
    return std::nullopt;
  };
  const auto by_item = [&] { engine.search(window, rest); };
  if (!suits_search_by_basket(task)) return by_item();

  int64_t steps = first_turn(task);
  if (take_turn(steps, by_item)) return;
  window.sort_baskets();
  int64_t odds = patience.usual_odds;
  {
    const BasketLists lists(rest, most_support_by_basket);
    if (lists.unit() > 0 || has_many_losses(lists)) odds = patience.long_odds;
    take_turn(steps * odds, [&] { offer_by_beam(rest, lists); });
    task.board.resume_below(goal.min_support);
  }
  for (;;) {
    const Count most_support = end_of_range(goal.min_support);
    const auto spent = take_turn(steps * odds, [&] { search_by_basket(rest, most_support); });
    if (spent) goal.min_support = most_support + 1;
    if (goal.min_support > most_support_by_basket || steps > longest_turn) return by_item();
    if (spent) steps = std::max(steps, *spent / steps_spent_per_next_engine_step);
    if (take_turn(spent ? steps : steps * engine_turns_after_failure, by_item)) return;
    if (!spent) steps *= turn_growth;
  }
}

}  // namespace itemsets
