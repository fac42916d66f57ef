#include "core/baskets/collector.hpp"

#include <algorithm>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

constexpr size_t first_chunk_slots = 30;
constexpr size_t largest_chunk_slots = 65'536;

}  // namespace

void Collector::add_chunk(size_t least_slots) {
  const size_t capacity =
      std::max(least_slots, std::clamp<size_t>(line_count_, first_chunk_slots, largest_chunk_slots));
  check_line_count(line_count_ + capacity);
  auto* chunk = static_cast<Chunk*>(memory_->allocate(bytes_for(capacity), alignof(Chunk)));
  *chunk = {nullptr, static_cast<uint32_t>(capacity), 0, 0, 0};
  if (newest_ == nullptr) {
    oldest_ = chunk;
  } else {
    newest_->used = next_ - slots_of(newest_);
    newest_->newer = chunk;
  }
  newest_ = chunk;
  next_ = slots_of(chunk);
  limit_ = next_ + capacity;
}

void Collector::start_run(Name key) {
  const size_t text_slots = slots_for(key.text.size());
  if (static_cast<size_t>(limit_ - next_) < text_slots + 2) add_chunk(text_slots + 2);
  *next_++ = {key.order, static_cast<uint32_t>(key.text.size()), key_mark};
  char* text = reinterpret_cast<char*>(next_);
  std::ranges::copy(key.text, text);
  next_ += text_slots;
  last_key_ = {key.order, {text, key.text.size()}};
  ++newest_->run_count;
}

void Collector::drop_oldest() {
  --line_count_;
  ++dropped_;
  while (oldest_ != newest_ && dropped_ >= oldest_->line_count) {
    dropped_ -= oldest_->line_count;
    Chunk* spent = std::exchange(oldest_, oldest_->newer);
    memory_->deallocate(spent, bytes_for(spent->capacity), alignof(Chunk));
  }
}

template <class OnKey, class OnLine>
void Collector::replay(const OnKey& on_key, const OnLine& on_line) const {
  uint32_t to_skip = dropped_;
  for (Chunk* chunk = oldest_; chunk != nullptr; chunk = chunk->newer) {
    checkpoint();
    const Slot* slot = slots_of(chunk);
    const Slot* end = chunk == newest_ ? next_ : slot + chunk->used;
    while (slot < end) {
      const Name key{slot->number, {reinterpret_cast<const char*>(slot + 1), slot->detail}};
      slot += 1 + slots_for(slot->detail);
      const auto at_line = [&] { return slot < end && slot->decimals != key_mark; };
      for (; to_skip > 0 && at_line(); ++slot) --to_skip;
      if (at_line()) on_key(key);
      for (; at_line(); ++slot) on_line(*slot);
    }
  }
}

Batch Collector::batch(NameKind key_kind, Catalogue& catalogue) const {
  size_t runs = 0;
  for (const Chunk* chunk = oldest_; chunk != nullptr; chunk = chunk->newer) runs += chunk->run_count;
  Batch draft;
  draft.keys = Names(key_kind);
  draft.keys.reserve(runs);
  draft.starts.resize(runs + 1);
  draft.items.resize(line_count_);
  draft.utilities.resize(line_count_);

  // `local` is never cleared: an entry counts only if `used` points back at it.
  Vector<ItemId>& local = catalogue.scratch;
  local.resize(catalogue.names.size(), 0);
  Vector<ItemId> used;
  used.reserve(std::min<size_t>(line_count_, local.size()));
  uint32_t line = 0;
  const auto on_key = [&](Name key) {
    const uint32_t baskets = draft.keys.size();
    if (baskets > 0 && draft.keys[baskets - 1] == key) return;
    draft.starts[baskets] = line;
    draft.keys.push_back(key);
  };
  replay(on_key, [&](const Slot& slot) {
    ItemId& id = local[slot.detail];
    if (id >= used.size() || used[id] != slot.detail) {
      id = used.size();
      used.push_back(slot.detail);
    }
    if (slot.decimals > draft.decimals) [[unlikely]] {
      for (Utility& earlier : std::span(draft.utilities).first(line))
        earlier = rescaled({earlier, draft.decimals}, slot.decimals);
      draft.decimals = slot.decimals;
    }
    draft.items[line] = id;
    draft.utilities[line++] = rescaled({slot.number, slot.decimals}, draft.decimals);
  });
  draft.starts.resize(draft.keys.size() + 1);
  draft.starts.back() = line;
  draft.item_names = Names(catalogue.names.kind());
  draft.item_names.reserve(used.size());
  for (const ItemId item : used) draft.item_names.push_back(catalogue.names[item]);
  return canonical(std::move(draft));
}

}  // namespace itemsets
