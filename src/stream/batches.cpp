// A stream's stored batches: packing them, telling which ones a change touches, and joining them to a window.
#include <array>

#include "core/baskets/edit.hpp"
#include "core/baskets/key_outline.hpp"
#include "core/links/compress.hpp"
#include "pg/call_site.hpp"
#include "pg/datums.hpp"
#include "pg/derived_value.hpp"
#include "stream/identity.hpp"
#include "stream/row_arrays.hpp"

namespace itemsets::stream {
namespace {

struct DecodedKeys {
  std::optional<uint64_t> fingerprint;
  Names keys;
};

struct PlacedBatch {
  int32 place;
  ByteSpan bytes;
};

// Finds rows of stream_batches, under the active snapshot.
class StoredBatches {
 public:
  explicit StoredBatches(StreamId stream)
      : stream_(stream), table_(table_open(own_relation("stream_batches"), AccessShareLock)) {}

  ByteSpan bytes_of(Datum batch_id) const {
    std::array<ScanKeyData, 2> keys = {stream_key(stream_)};
    ScanKeyInit(&keys[1], 2, BTEqualStrategyNumber, F_INT8EQ, batch_id);
    SysScanDesc scan = begin_scan(table_, GetActiveSnapshot(), keys.size(), keys.data());
    HeapTuple tuple = systable_getnext(scan);
    if (tuple == nullptr) elog(ERROR, "a stream's stored batch is missing");
    const Datum stored = Row{tuple, RelationGetDescr(table_)}["baskets"];
    const Datum copy = PointerGetDatum(PG_DETOAST_DATUM_COPY(stored));
    systable_endscan(scan);
    return pg::bytes_of(copy);
  }

  void close() const { table_close(table_, NoLock); }

 private:
  StreamId stream_;
  Relation table_;
};

}  // namespace

// (baskets, whether to merge all its segments)
SQL_FUNCTION(itemsets_packed) {
  const Packing packing = PG_GETARG_BOOL(1) ? Packing::all_as_one : Packing::plain_segments;
  return pg::return_derived(fcinfo, [&](const Value& value) { return packed(value, packing); });
}

// (baskets, max_basket_size or NULL)
SQL_FUNCTION(itemsets_limited) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  if (PG_ARGISNULL(1)) PG_RETURN_DATUM(PG_GETARG_DATUM(0));
  const int32 max_items = PG_GETARG_INT32(1);
  return pg::return_derived(
      fcinfo, [&](const Value& value) { return segments_with_baskets_up_to(value, max_items); });
}

SQL_FUNCTION(itemsets_key_outline) { return pg::return_derived(fcinfo, key_outline); }

// (baskets, its outline, keys): shares_baskets, for many batches and the same keys.
SQL_FUNCTION(itemsets_holds_any) {
  const ByteSpan outline = pg::bytes_of(PG_GETARG_DATUM(1));
  const ByteSpan keys = pg::bytes_of(PG_GETARG_DATUM(2));
  auto& decoded = pg::call_site_state<DecodedKeys>(fcinfo);
  PG_RETURN_BOOL(pg::guard_limited([&] {
    if (const Value wanted(keys); decoded.fingerprint != wanted.fingerprint())
      decoded = {wanted.fingerprint(), keys_of(wanted)};
    if (!may_hold_any(Value(outline), decoded.keys)) return false;
    return holds_any(Value(pg::call([&] { return pg::bytes_of(PG_GETARG_DATUM(0)); })), decoded.keys);
  }));
}

// (stream, _batch[]) -> their baskets as one value, oldest first.
SQL_FUNCTION(itemsets_joined) {
  require_engine(fcinfo);
  ArrayType* list = PG_GETARG_ARRAYTYPE_P(1);
  MemoryContext scratch =
      AllocSetContextCreate(CurrentMemoryContext, "itemsets batches", ALLOCSET_DEFAULT_SIZES);
  MemoryContext caller = MemoryContextSwitchTo(scratch);
  auto* batches = static_cast<PlacedBatch*>(palloc(element_count(list) * sizeof(PlacedBatch)));
  size_t count = 0;
  const StoredBatches stored(PG_GETARG_INT64(0));
  for_each_element(list, [&](const Row& batch) {
    const NullableDatum fresh = batch.field("baskets");
    batches[count++] = {DatumGetInt32(batch["place"]),
                        fresh.isnull ? stored.bytes_of(batch["batch_id"]) : pg::bytes_of(fresh.value)};
  });
  stored.close();
  MemoryContextSwitchTo(caller);
  std::ranges::sort(batches, batches + count, {}, &PlacedBatch::place);
  const Datum window = pg::guard_limited([&] {
    Vector<Segment> segments;
    for (const PlacedBatch& batch : std::span(batches, count)) read_segments(batch.bytes, segments);
    return pg::return_baskets(fcinfo, Value(std::move(segments)));
  });
  MemoryContextDelete(scratch);
  return window;
}

}  // namespace itemsets::stream
