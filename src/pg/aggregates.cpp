// The support functions of collect() and top_k_agg().
#include "pg/aggregate_state.hpp"
#include "pg/call_site.hpp"
#include "pg/rows.hpp"
#include "pg/slow_search.hpp"
#include "pg/top_k.hpp"

extern "C" {
#include <utils/lsyscache.h>
}

namespace itemsets::pg {
namespace {

// What a worker sends: this, then a baskets value.
struct PartialHeader {
  std::optional<ShortRequest> request;
  bool from_lines;
};

void agree_on(AggregateState& state, const std::optional<ShortRequest>& request) {
  if (state.is_empty()) {
    state.request = request;
  } else if (state.request != request) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("k and the constraints of top_k_agg must be the same for all the rows of a group"));
  }
}

struct TopKSite {
  KeptMiner kept;
  std::optional<Oid> itemset_type;
};

}  // namespace

// A state exists even while no row has counted, since a moving aggregate's may not be NULL.
SQL_FUNCTION(itemsets_add_line) {
  constexpr int first_extra = 4;
  AggregateState& state = AggregateState::of(fcinfo);
  if (!LineReader::skips(fcinfo)) {
    if (PG_NARGS() > first_extra) agree_on(state, short_request(fcinfo, first_extra));
    guard([&] { state.add_line(fcinfo); });
  }
  PG_RETURN_POINTER(&state);
}

SQL_FUNCTION(itemsets_drop_line) {
  AggregateState& state = AggregateState::of(fcinfo);
  if (!LineReader::skips(fcinfo)) state.drop_line();
  PG_RETURN_POINTER(&state);
}

SQL_FUNCTION(itemsets_add_value) {
  constexpr int first_extra = 2;
  AggregateState& state = AggregateState::of(fcinfo);
  if (!PG_ARGISNULL(1)) {
    if (PG_NARGS() > first_extra) agree_on(state, short_request(fcinfo, first_extra));
    const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(1));
    guard([&] { state.add_value(bytes); });
  }
  PG_RETURN_POINTER(&state);
}

SQL_FUNCTION(itemsets_drop_value) {
  AggregateState& state = AggregateState::of(fcinfo);
  if (!PG_ARGISNULL(1)) state.drop_value();
  PG_RETURN_POINTER(&state);
}

SQL_FUNCTION(itemsets_serialize_state) {
  const AggregateState& state = AggregateState::of(fcinfo);
  return guard_limited([&] {
    const PartialHeader header{state.request, state.is_of_lines()};
    Bytes storage;
    const Value value = state.value(storage);
    const size_t size = VARHDRSZ + sizeof header + value.byte_count();
    auto* partial = call([&] { return static_cast<bytea*>(palloc(size)); });
    SET_VARSIZE(partial, size);
    std::memcpy(VARDATA(partial), &header, sizeof header);
    value.write(reinterpret_cast<uint8_t*>(VARDATA(partial)) + sizeof header);
    return PointerGetDatum(partial);
  });
}

// The bytes outlive the call to combine, which is their only reader.
SQL_FUNCTION(itemsets_deserialize_state) { PG_RETURN_DATUM(PG_GETARG_DATUM(0)); }

SQL_FUNCTION(itemsets_combine_states) {
  AggregateState& state = AggregateState::of(fcinfo);
  if (PG_ARGISNULL(1)) PG_RETURN_POINTER(&state);
  const ByteSpan partial = bytes_of(PG_GETARG_DATUM(1));
  PartialHeader header;
  std::memcpy(static_cast<void*>(&header), partial.data(), sizeof header);
  const ByteSpan value = partial.subspan(sizeof header);
  if (value.size() > sizeof format_version) {
    agree_on(state, header.request);
    guard([&] { state.add_value(value, header.from_lines); });
  }
  PG_RETURN_POINTER(&state);
}

SQL_FUNCTION(itemsets_collect_final) {
  const AggregateState* state = AggregateState::existing(fcinfo);
  if (state == nullptr) PG_RETURN_NULL();
  return guard_limited([&] {
    Bytes storage;
    return return_baskets(fcinfo, state->value(storage));
  });
}

SQL_FUNCTION(itemsets_top_k_final) {
  const AggregateState* state = AggregateState::existing(fcinfo);
  if (state == nullptr || state->is_empty() || !state->request) PG_RETURN_NULL();
  auto& site = call_site_state<TopKSite>(fcinfo);
  if (!site.itemset_type) site.itemset_type = get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid));
  const ShortRequest request = *state->request;
  return guard_limited(site.kept.held, [&] {
    Miner& miner = site.kept.miner;
    Bytes storage;
    miner.load(state->value(storage), scope_of(request));
    const SlowSearchNotice notice;
    return itemset_array(miner.search(goal_of(request)), *site.itemset_type);
  });
}

}  // namespace itemsets::pg
