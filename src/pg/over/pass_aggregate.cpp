#include "pg/over/pass_aggregate.hpp"

#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/progress.hpp"

extern "C" {
#include <access/detoast.h>
#include <utils/builtins.h>
#include <utils/expandeddatum.h>
#include <utils/memutils.h>
}

namespace itemsets::pg {
namespace {

constexpr char end_of_part = ';';

// The state is an expanded text, which is written out only when it leaves the aggregate. So it needs no
// serial functions, and its type is not `internal`, which Citus would not split.
struct State {
  ExpandedObjectHeader header;
  text* saved;
  std::optional<passes::Pass> pass;
  std::optional<ShownProgress> progress;
  size_t held = 0;
};

// Sums may take a good part of the memory, so no copy of them is left behind.
bytea* converted(PGFunction convert, std::string_view bytes) {
  text* input = cstring_to_text_with_len(bytes.data(), bytes.size());
  bytea* output =
      DatumGetByteaP(DirectFunctionCall2(convert, PointerGetDatum(input), CStringGetTextDatum("base64")));
  pfree(input);
  return output;
}

Size saved_size(ExpandedObjectHeader* header) {
  State& state = *reinterpret_cast<State*>(header);
  guard_limited(state.held, [&] {
    if (!state.pass) return;
    const Bytes bytes = state.pass->save();
    state.pass.reset();
    state.progress.reset();
    call([&] {
      MemoryContext caller = MemoryContextSwitchTo(header->eoh_context);
      state.saved = converted(binary_encode, as_text(bytes));
      MemoryContextSwitchTo(caller);
    });
  });
  return VARSIZE(state.saved) + sizeof end_of_part;
}

void write_saved(ExpandedObjectHeader* header, void* result, Size size) {
  std::memcpy(result, reinterpret_cast<State*>(header)->saved, size - sizeof end_of_part);
  static_cast<char*>(result)[size - sizeof end_of_part] = end_of_part;
  SET_VARSIZE(result, size);
}

constexpr ExpandedObjectMethods state_methods{saved_size, write_saved};

State& state_of(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) == AGG_CONTEXT_AGGREGATE && !PG_ARGISNULL(2)) {
    if (PG_ARGISNULL(0)) {
      MemoryContext own = AllocSetContextCreate(context, "itemsets pass", ALLOCSET_SMALL_SIZES);
      State* state = guard([&] { return make_in<State>(own); });
      EOH_init_header(&state->header, &state_methods, own);
      const ByteSpan order = bytes_of(PG_GETARG_DATUM(2));
      guard_limited(state->held, [&] {
        state->progress.emplace();
        state->pass.emplace(order);
      });
      return *state;
    }
    if (VARATT_IS_EXTERNAL_EXPANDED(PG_GETARG_POINTER(0))) {
      auto* state = reinterpret_cast<State*>(DatumGetEOHP(PG_GETARG_DATUM(0)));
      if (state->header.eoh_methods == &state_methods && state->pass) return *state;
    }
  }
  ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
          errmsg("itemsets._pass is only for top_k_over, bundles_over and partners_over"));
}

}  // namespace

ByteSpan row_bytes(Datum baskets) {
  // A row is not counted, and what it decodes to is several times larger.
  constexpr size_t least_growth = 4;
  const size_t size = call([&] { return toast_raw_datum_size(baskets); });
  if (size > max_memory_bytes() / least_growth) passes::throw_row_too_large(size - VARHDRSZ);
  return call([&] { return bytes_of(baskets); });
}

void merge_result(Datum result, passes::Pass& pass) {
  std::string_view parts = as_text(call([&] { return bytes_of(result); }));
  for (size_t end = 0; (end = parts.find(end_of_part)) != std::string_view::npos;
       parts.remove_prefix(end + 1)) {
    bytea* saved = call([&] { return converted(binary_decode, parts.substr(0, end)); });
    pass.merge(bytes_of(PointerGetDatum(saved)));
    pfree(saved);
  }
}

SQL_FUNCTION(itemsets_pass_add) {
  State& state = state_of(fcinfo);
  if (!PG_ARGISNULL(1)) {
    guard_limited(state.held, [&] {
      if (state.pass) state.pass->add(row_bytes(PG_GETARG_DATUM(1)));
    });
  }
  return EOHPGetRWDatum(&state.header);
}

}  // namespace itemsets::pg
