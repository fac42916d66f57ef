// A stream's top-k: mined, or amended from the stored one.
#include "pg/top_k.hpp"

#include "core/amend/amend.hpp"
#include "core/baskets/dictionary.hpp"
#include "pg/datums.hpp"
#include "pg/miner_cache.hpp"
#include "stream/identity.hpp"
#include "stream/ranked.hpp"

namespace itemsets::stream {
namespace {

enum AmendingArgument : uint8 { kStored = pg::top_k_argument_count, kGone, kCome };

Value value_argument(FunctionCallInfo fcinfo, AmendingArgument argument) {
  if (PG_ARGISNULL(argument)) return Value(Vector<Segment>());
  return Value(pg::call([&] { return pg::bytes_of(PG_GETARG_DATUM(argument)); }));
}

// Its itemsets and their names, in the terms of the window. Nothing if its items are of another kind.
std::optional<Answer> answer_from(std::span<const Listed> list, const Value& window) {
  Answer answer;
  Dictionary dictionary(window.segments()[0].item_kind);
  std::string storage;
  for (const Listed& listed : list) {
    Itemset& itemset = answer.itemsets.emplace_back();
    for (const std::string& item : items_of(listed.itemset)) {
      const std::optional<Name> name = parse_name(dictionary.names().kind(), item, storage);
      if (!name) return std::nullopt;
      itemset.items.push_back(dictionary.intern(*name));
    }
    itemset.utility = pg::call([&] {
      CHECK_FOR_INTERRUPTS();
      return pg::rounded_up(listed.utility, powers_of_ten[window.decimals()]);
    });
    itemset.support = DatumGetInt64(listed.support);
  }
  Ranking ranking = rank_names(dictionary.names());
  for (Itemset& itemset : answer.itemsets)
    for (ItemId& item : itemset.items) item = ranking.rank_of[item];
  answer.item_names = std::move(ranking.distinct);
  return answer;
}

std::optional<Answer> amend_stored(FunctionCallInfo fcinfo, const Value& window, const itemsets::Scope& scope,
                                   const Goal& goal) {
  if (PG_ARGISNULL(kStored)) return std::nullopt;
  std::optional<Answer> stored =
      answer_from(pg::call([&] { return listed_in(PG_GETARG_ARRAYTYPE_P(kStored)); }), window);
  if (!stored) return std::nullopt;
  return amended({std::move(*stored), value_argument(fcinfo, kGone), value_argument(fcinfo, kCome)}, window,
                 scope, goal);
}

}  // namespace

// Takes the arguments of top_k, then the stored list or NULL, and the baskets that have gone and come since.
SQL_FUNCTION(itemsets_ranked_top_k) {
  require_engine(fcinfo);
  return pg::mine_top_k(
      fcinfo, [](FunctionCallInfo, const Answer& answer) { return ranked_array(answer); }, amend_stored);
}

SQL_FUNCTION(itemsets_prefers_amending) { PG_RETURN_BOOL(pg::prefers_amending()); }

}  // namespace itemsets::stream
