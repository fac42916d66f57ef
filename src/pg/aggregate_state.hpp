// The state that every aggregate of the extension shares: a queue of lines, or of whole values.
#pragma once

#include "core/baskets/collector.hpp"
#include "pg/line_reader.hpp"
#include "pg/state_memory.hpp"
#include "pg/top_k_arguments.hpp"

namespace itemsets::pg {

// Lives in the aggregate's context and is never destroyed. Its methods run inside guard(); those that add or
// drop, with no destructor in the way.
class AggregateState {
 public:
  // The call's first argument, or null where no row has counted. Backend code.
  static AggregateState* existing(FunctionCallInfo fcinfo) {
    return PG_ARGISNULL(0) ? nullptr : reinterpret_cast<AggregateState*>(PG_GETARG_POINTER(0));
  }
  // The same, made if need be.
  static AggregateState& of(FunctionCallInfo fcinfo) {
    AggregateState* state = existing(fcinfo);
    return state != nullptr ? *state : make(fcinfo);
  }

  bool is_empty() const { return lines_.line_count() == 0 && oldest_ == nullptr; }

  [[gnu::always_inline]] void add_line(FunctionCallInfo fcinfo) {
    reader_ = &LineReader::of(fcinfo);
    reader_->add_to(lines_, fcinfo);
  }
  void drop_line() { lines_.drop_oldest(); }

  // `from_lines` marks what a parallel worker made of its share of the lines.
  void add_value(ByteSpan bytes, bool from_lines = false);
  void drop_value();

  // Lines become one segment, whatever their order and however they were shared among workers. Values
  // keep their segments, so that a miner recognises them.
  bool is_of_lines() const { return reader_ != nullptr || from_lines_; }
  Batch batch() const;
  // `storage` holds the bytes of what had to be encoded.
  Value value(Bytes& storage) const;

  // Those of top_k_agg, from the first row that counted.
  std::optional<ShortRequest> request;

 private:
  struct StoredValue {
    StoredValue* newer;
    size_t size;  // of the bytes that follow it in memory
  };

  explicit AggregateState(MemoryContext context) : memory_(context), lines_(&memory_) {}
  static AggregateState& make(FunctionCallInfo fcinfo);
  Value stored_values() const;

  StateMemory memory_;
  Collector lines_;
  LineReader* reader_ = nullptr;
  StoredValue* oldest_ = nullptr;
  StoredValue* newest_ = nullptr;
  bool from_lines_ = false;
};

}  // namespace itemsets::pg
