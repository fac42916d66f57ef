#include "core/topk/by_basket/beam.hpp"

#include <array>
#include <bit>

#include "core/runtime/hash.hpp"
#include "core/runtime/threads.hpp"
#include "core/topk/by_basket/common_items.hpp"
#include "core/topk/by_basket/overlap_table.hpp"

namespace itemsets {
namespace {

// With their neighbours, so many choices a round give hundreds of good ones, in milliseconds.
constexpr size_t beam_width = 16;
// Losses may spoil the choices that gain most, so more are priced than are needed.
constexpr uint64_t choices_per_itemset = 4;

struct Choice {
  Word baskets;
  Utility gain;  // of their common items
};

class Beam {
 public:
  explicit Beam(const BasketLists& lists) : lists_(lists), holders_(lists.item_count(), 0) {
    for (uint32_t basket = 0; basket < std::min<size_t>(lists.size(), word_bits) && lists[basket].gain > 0;
         ++basket) {
      for (const Rank rank : lists[basket].ranks) holders_[rank] |= Word{1} << basket;
      add({Word{1} << basket, lists[basket].gain});
    }
  }

  // Each round adds a basket to the best choices of the last.
  Vector<Choice> run() && {
    for (size_t first = 0; first < choices_.size();) {
      const size_t end = choices_.size();
      std::ranges::sort(std::span(choices_).subspan(first), std::greater(), &Choice::gain);
      for (size_t at = first; at < std::min(end, first + beam_width); ++at) extend(choices_[at].baskets);
      first = end;
    }
    std::ranges::sort(choices_, std::greater(), &Choice::gain);
    return std::move(choices_);
  }

 private:
  void add(Choice choice) {
    if (seen_.try_emplace(choice.baskets, true).second) choices_.push_back(choice);
  }

  void extend(Word baskets) {
    std::array<Choice, word_bits> with;
    with.fill({~Word{0}, 0});
    for (const Rank rank : lists_[std::bit_width(baskets) - 1].ranks) {
      checkpoint();
      const Word holders = holders_[rank];
      if ((holders & baskets) != baskets) continue;
      Utility gain = 0;
      const Utility* utility = lists_.utilities_of(rank);
      for (Word left = holders; left != 0; left &= left - 1, ++utility)
        gain += (baskets & left & -left) != 0 ? *utility : 0;
      utility = lists_.utilities_of(rank);
      for (Word left = holders; left != 0; left &= left - 1, ++utility) {
        Choice& choice = with[std::countr_zero(left)];
        choice.baskets &= holders;
        choice.gain += std::max<Utility>(gain + *utility, 0);
      }
    }
    for (size_t basket = 0; basket < word_bits; ++basket)
      if ((baskets >> basket & 1) == 0 && with[basket].gain > 0) add(with[basket]);
  }

  const BasketLists& lists_;
  Vector<Word> holders_;  // by rank
  HashMap<Word, bool, WordHash> seen_;
  Vector<Choice> choices_;
};

}  // namespace

void offer_by_beam(const Task& task, const BasketLists& lists) {
  Allowance::Meter meter;
  meter.draw_on(task.allowance);
  CommonItems common_items(task, lists, most_support_by_basket, meter);
  Vector<uint32_t> baskets;
  uint64_t priced = 0;
  for (const Choice& choice : Beam(lists).run()) {
    if (choice.gain < task.board.threshold() || priced++ / choices_per_itemset > task.goal.k) return;
    baskets.clear();
    for (Word left = choice.baskets; left != 0; left &= left - 1) baskets.push_back(std::countr_zero(left));
    // Until k closed itemsets are known there is no threshold, and every return would split the items.
    common_items.offer(baskets, task.goal.closed);
  }
}

}  // namespace itemsets
