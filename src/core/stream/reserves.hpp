// A reserve is what a refresh stores beside an answer, so that the answer after a few more sales follows from
// the changed baskets alone: the runners-up, and a bound on all the rest.
#pragma once

#include "core/baskets/inspector.hpp"
#include "core/closed/list.hpp"
#include "core/stream/question.hpp"

namespace itemsets::stream {

// Whole baskets. One that has changed is on both sides.
struct Change {
  Inspector gone;
  Inspector come;
};

// The totals of a window and of each of its items.
struct Census {
  Names items;
  Vector<Count> supports;
  Vector<Utility> peaks;  // no line of the item has more utility
  Count basket_count = 0;
  uint64_t line_count = 0;
  Utility utility = 0;
  int decimals = 0;

  auto fields(this auto& self) {
    return std::tie(self.items, self.supports, self.peaks, self.basket_count, self.line_count, self.utility,
                    self.decimals);
  }
};

Census census_of(const Batch& batch);
// Here and below, the change counts in no finer unit than the reserve.
Census amended(const Census& census, const Change& change);

Census with_baskets_added(const Census& census, const Batch& baskets);
// Adds what they hold of its items and itemsets, and their totals.
void add_baskets(Answer& answer, Inspector& baskets);

// How many itemsets a reserve holds for an answer of k.
uint64_t reserve_size(uint64_t k);

struct TopKReserve {
  Answer answer;
  Utility floor = 0;         // no other itemset that meets the constraints has more utility
  uint64_t min_support = 1;  // among those constraints

  auto fields(this auto& self) { return std::tie(self.answer, self.floor, self.min_support); }
};

// The first k of a longer list in result order, with their ties if the goal asks for them.
void cut_to_goal(Vector<Itemset>& itemsets, const Goal& goal);

// Its itemsets keep their order. The census is that of the window after the change, and needed only if the
// reserve has a min_support.
TopKReserve amended(TopKReserve reserve, Change& change, const Scope& scope, const Census* census);

// The top-k, if the reserve proves it even with its floor higher by `margin`.
std::optional<Answer> proven_top_k(const TopKReserve& reserve, const Question& question, Utility margin);

// Itemsets of high support, and every subset of each.
struct EventReserve {
  Answer answer;
  Count floor = 0;  // no other itemset has more support

  auto fields(this auto& self) { return std::tie(self.answer, self.floor); }
};

// `closed` is the answer to the listing. Nothing if its itemsets have too many subsets.
std::optional<EventReserve> event_reserve(Answer closed, const closed::Listing& listing, Inspector& window);

std::optional<Answer> amended(const EventReserve& reserve, Change& change, const closed::Listing& listing);

std::vector<std::string> texts_of(const Names& names, std::span<const ItemId> items);

}  // namespace itemsets::stream
