#include "core/compare/periods.hpp"

#include "core/frequent/ranked_baskets.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

void require_like_items(NameKind before, NameKind after) {
  if (before == after) return;
  throw Error(
      ErrorKind::wrong_type,
      std::string("before has ") + kind_name(before) + " items, but after has " + kind_name(after) + " items",
      "Cast them to one type before collecting the lines.");
}

void renumber(Batch& batch, const uint32_t* new_items, int decimals) {
  for_each_step(batch.line_count(), [&](size_t line) { batch.items[line] = new_items[batch.items[line]]; });
  if (batch.decimals == decimals) return;
  if (rescaled({turnover_of(batch.utilities), batch.decimals}, decimals) >= turnover_limit) throw_overflow();
  for (Utility& utility : batch.utilities) utility = rescaled({utility, batch.decimals}, decimals);
  batch.decimals = decimals;
}

}  // namespace

void align(Batch& before, Batch& after) {
  if (before.basket_count() == 0) before.item_names = Names(after.item_names.kind());
  if (after.basket_count() == 0) after.item_names = Names(before.item_names.kind());
  require_like_items(before.item_names.kind(), after.item_names.kind());
  check_line_count(before.line_count() + after.line_count());
  Names both = before.item_names;
  both.append(after.item_names);
  Ranking ranking = rank_names(both);
  const int decimals = std::max(before.decimals, after.decimals);
  renumber(before, ranking.rank_of.data(), decimals);
  renumber(after, ranking.rank_of.data() + before.item_names.size(), decimals);
  before.item_names = ranking.distinct;
  after.item_names = std::move(ranking.distinct);
}

Periods::Periods(const Batch& before, const Batch& after, const SearchOrder& order) {
  ranks.reserve(before.line_count() + after.line_count());
  utilities.reserve(ranks.capacity());
  // In parts, since growing one large map would hold up a cancel. Should two rows have one hash, the second
  // is merely not merged.
  constexpr int part_bits = 5;
  std::array<HashMap<uint64_t, uint32_t>, 1 << part_bits> rows_by_hash;
  const auto add = [&](const RankedBaskets& baskets, Count Supports::* support,
                       Utility Utilities::* utility) {
    for (size_t basket = 0; basket < baskets.basket_count(); ++basket) {
      checkpoint();
      const std::span<const Rank> own = baskets.ranks_in(basket);
      if (own.size() < 2) continue;
      const uint64_t hash = hash_bytes(own.data(), own.size_bytes());
      uint32_t row = rows_by_hash[hash >> (64 - part_bits)].try_emplace(hash, supports.size()).first->second;
      if (row == supports.size() || !std::ranges::equal(own, ranks_of(row))) {
        row = supports.size();
        supports.push_back({0, 0});
        ranks.insert(ranks.end(), own.begin(), own.end());
        utilities.resize(ranks.size(), {0, 0});
        starts.push_back(ranks.size());
      }
      ++(supports[row].*support);
      for (size_t place = 0; place < own.size(); ++place)
        utilities[starts[row] + place].*utility += baskets.utilities()[baskets.first_line(basket) + place];
    }
  };
  add(RankedBaskets(before, order.items_by_rank()), &Supports::before, &Utilities::before);
  add(RankedBaskets(after, order.items_by_rank()), &Supports::after, &Utilities::after);
  sales = ItemSales(starts, ranks, order.size());
}

}  // namespace itemsets
