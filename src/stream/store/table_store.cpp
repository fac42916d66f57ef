#include "stream/store/table_store.hpp"

#include "pg/datums.hpp"
#include "stream/store/tables.hpp"

extern "C" {
#include <common/pg_prng.h>
}

namespace itemsets::stream {
namespace {

// For the first columns of the index.
class Keys {
 public:
  Keys(Oid stream, std::optional<Shelf> shelf, std::optional<uint64_t> slot = {},
       std::optional<uint64_t> group = {}) {
    keys_[0] = oid_key(1, stream);
    if (shelf) add(F_INT2EQ, Int16GetDatum(std::to_underlying(*shelf)));
    if (slot) add(F_INT8EQ, UInt64GetDatum(*slot));
    if (group) add(F_INT8EQ, UInt64GetDatum(*group));
  }

  std::span<ScanKeyData> all() { return std::span(keys_).first(count_); }

 private:
  void add(Oid equality, Datum value) {
    ScanKeyInit(&keys_[count_], count_ + 1, BTEqualStrategyNumber, equality, value);
    ++count_;
  }

  std::array<ScanKeyData, 4> keys_;
  int count_ = 1;
};

template <class Visit>
void scan_store(Keys keys, const Visit& visit) {
  Relation table = table_open(own_relation(store_table), AccessShareLock);
  scan_rows(table, GetActiveSnapshot(), keys.all(), [&](HeapTuple row) {
    visit(Address{static_cast<Shelf>(DatumGetInt16(column_of(table, row, store_shelf))),
                  DatumGetUInt64(column_of(table, row, store_slot)),
                  DatumGetUInt64(column_of(table, row, store_group))},
          column_of(table, row, store_record));
    return true;
  });
  table_close(table, AccessShareLock);
}

void delete_all(Relation table, Keys keys) {
  delete_rows(table, keys.all(), [](HeapTuple) { return true; });
}

// Frees what backend code allocates while it lives.
class Scratch {
 public:
  Scratch()
      : memory_(pg::call([] {
          return AllocSetContextCreate(CurrentMemoryContext, "itemsets records", ALLOCSET_DEFAULT_SIZES);
        })) {}
  ~Scratch() {
    // After an error, the transaction's resources may still point into it.
    if (std::uncaught_exceptions() == 0) MemoryContextDelete(memory_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class Body>
  void call(const Body& body) const {
    pg::call([&] {
      MemoryContext caller = MemoryContextSwitchTo(memory_);
      body();
      MemoryContextSwitchTo(caller);
    });
  }

 private:
  MemoryContext memory_;
};

}  // namespace

void TableStore::scan(Shelf shelf, uint64_t slot, std::optional<uint64_t> group, const Visit& visit) const {
  // These copies are not counted, so past this the records are fetched again one at a time.
  constexpr size_t most_copied_bytes = 1 << 20;
  struct Found {
    uint64_t group;
    bytea* record;
  };
  const Scratch scratch;
  List* records = NIL;
  scratch.call([&] {
    size_t copied = 0;
    scan_store({stream_, shelf, slot, group}, [&](const Address& address, Datum record) {
      bytea* copy = copied < most_copied_bytes ? DatumGetByteaPCopy(record) : nullptr;
      if (copy != nullptr) copied += VARSIZE(copy);
      records = lappend(records, new (allocate<Found>()) Found{address.group, copy});
    });
  });
  for (const Found* found : each<Found>(records)) {
    if (found->record != nullptr) {
      visit(found->group, pg::bytes_of(PointerGetDatum(found->record)));
    } else {
      TableStore::scan(shelf, slot, found->group, visit);
    }
  }
}

void save_draft(Oid stream, const Draft& draft) {
  Relation table = pg::call([] { return table_open(own_relation(store_table), RowExclusiveLock); });
  const auto see_changes = [] { CommandCounterIncrement(); };
  for (const auto& [shelf, slot] : draft.cleared())
    Scratch().call([&] { delete_all(table, {stream, shelf, slot}); });
  pg::call(see_changes);
  for (const auto& [address, bytes] : draft.changes()) {
    Scratch().call([&] {
      delete_all(table, {stream, address.shelf, address.slot, address.group});
      if (!bytes) return;
      const text* record =
          cstring_to_text_with_len(as_text(*bytes).data(), std::min<size_t>(bytes->size(), MaxAllocSize));
      insert_row(table, std::array{ObjectIdGetDatum(stream), Int16GetDatum(std::to_underlying(address.shelf)),
                                   UInt64GetDatum(address.slot), UInt64GetDatum(address.group),
                                   PointerGetDatum(record)});
    });
  }
  pg::call([&] { table_close(table, NoLock); });
  pg::call(see_changes);
}

void save_with_state(Oid stream, Draft& draft, State state) {
  state.version = pg_prng_uint64(&pg_global_prng_state);
  draft.put({Shelf::state}, state);
  draft.erase({Shelf::setback});
  save_draft(stream, draft);
}

void save_distrusted(Oid stream, Draft& draft, bool lacks_answers) {
  State state = draft.find<State>({Shelf::state}).value_or(State());
  state.fingerprint.reset();
  if (lacks_answers) state.parts = 0;
  save_with_state(stream, draft, std::move(state));
}

void scan_records(Oid stream, std::optional<Shelf> shelf,
                  const std::function<void(const Address&, Datum)>& visit) {
  scan_store({stream, shelf}, visit);
}

void delete_stored(Oid stream) {
  for (const char* name : {store_table, log_table}) {
    // The command may have dropped the extension too.
    Relation table = try_table_open(own_relation(name), RowExclusiveLock);
    if (table == nullptr) continue;
    delete_all(table, {stream, {}});
    table_close(table, NoLock);
  }
  CommandCounterIncrement();
}

}  // namespace itemsets::stream
