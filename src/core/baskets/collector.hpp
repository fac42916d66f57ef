// Gathering sales lines, in any order, into a batch.
#pragma once

#include <memory_resource>

#include "core/baskets/batch.hpp"

namespace itemsets {

// The item names that many collectors share, so that a small group needs no hash table of its own. Two
// numbers may have the same name.
struct Catalogue {
  explicit Catalogue(NameKind kind) : names(kind) {}

  Names names;
  Vector<ItemId> scratch;
};

// A queue of lines. It has no destructor: its memory goes when the resource's does.
class Collector {
 public:
  explicit Collector(std::pmr::memory_resource* memory) : memory_(memory) {}

  size_t line_count() const { return line_count_; }

  void add(Name key, ItemId item, Decimal utility) {
    if (next_ == limit_ || key != last_key_) start_run(key);
    *next_++ = {utility.digits, item, utility.decimals};
    ++newest_->line_count;
    ++line_count_;
  }

  void drop_oldest();

  Batch batch(NameKind key_kind, Catalogue& catalogue) const;

 private:
  // A line; or a key, whose text fills the slots that follow.
  struct Slot {
    int64_t number;   // the utility's digits, or the key's order
    uint32_t detail;  // the item, or the length of the key's text
    int32_t decimals;
  };
  static constexpr int32_t key_mark = -1;

  // Starts with a key, so that older chunks can go. Its slots follow it in memory.
  struct Chunk {
    Chunk* newer;
    uint32_t capacity;
    uint32_t used;  // set once it is no longer the newest
    uint32_t line_count;
    uint32_t run_count;
  };

  static size_t slots_for(size_t text_bytes) { return (text_bytes + sizeof(Slot) - 1) / sizeof(Slot); }
  static Slot* slots_of(Chunk* chunk) { return reinterpret_cast<Slot*>(chunk + 1); }
  static size_t bytes_for(size_t slots) { return sizeof(Chunk) + slots * sizeof(Slot); }

  void start_run(Name key);
  void add_chunk(size_t least_slots);
  template <class OnKey, class OnLine>
  void replay(const OnKey& on_key, const OnLine& on_line) const;

  std::pmr::memory_resource* memory_;
  Chunk* oldest_ = nullptr;
  Chunk* newest_ = nullptr;
  Slot* next_ = nullptr;
  Slot* limit_ = nullptr;
  Name last_key_;
  uint32_t line_count_ = 0;
  uint32_t dropped_ = 0;  // of the oldest chunk's lines
};

}  // namespace itemsets
