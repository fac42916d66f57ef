#include "pg/aggregate_state.hpp"

namespace itemsets::pg {

AggregateState& AggregateState::make(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) == 0)
    elog(ERROR, "aggregate function called outside an aggregate");
  reuse_freed_memory();
  return *new (MemoryContextAlloc(context, sizeof(AggregateState))) AggregateState(context);
}

void AggregateState::add_value(ByteSpan bytes, bool from_lines) {
  auto* stored = static_cast<StoredValue*>(memory_.allocate(sizeof(StoredValue) + bytes.size()));
  *stored = {nullptr, bytes.size()};
  std::memcpy(stored + 1, bytes.data(), bytes.size());
  (oldest_ == nullptr ? oldest_ : newest_->newer) = stored;
  newest_ = stored;
  from_lines_ = from_lines;
}

void AggregateState::drop_value() {
  StoredValue* dropped = std::exchange(oldest_, oldest_->newer);
  memory_.deallocate(dropped, sizeof(StoredValue) + dropped->size);
}

Value AggregateState::stored_values() const {
  Vector<Segment> segments;
  for (const StoredValue* stored = oldest_; stored != nullptr; stored = stored->newer)
    read_segments({reinterpret_cast<const uint8_t*>(stored + 1), stored->size}, segments);
  return Value(std::move(segments));
}

Batch AggregateState::batch() const {
  if (reader_ != nullptr) return reader_->batch_of(lines_);
  const Value value = stored_values();
  if (!from_lines_) return decode(value);
  // What this query's own workers have just written needs no checking.
  Vector<Batch> shares;
  shares.reserve(value.segments().size());
  for (const Segment& segment : value.segments()) shares.push_back(read_payload(segment));
  return merged(std::move(shares));
}

Value AggregateState::value(Bytes& storage) const {
  if (reader_ == nullptr && (!from_lines_ || oldest_ == newest_)) return stored_values();
  storage = encode(batch());
  return Value(storage);
}

}  // namespace itemsets::pg
