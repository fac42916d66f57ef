// Gathering sales lines, in any order, into a batch.
#pragma once

#include <memory_resource>

#include "core/baskets/batch.hpp"
#include "core/baskets/wire.hpp"

namespace itemsets {

// A queue of lines, each in as few bytes as it needs. Names are only copied as they come, and numbered at
// the end: a hash table that is consulted between the rows of a scan is never in the cache.
//
// It has no destructor: its memory goes when the resource's does.
class Collector {
 public:
  // A key or an item: the low bytes of an integer, or a view of text.
  struct Field {
    explicit Field(int64_t integer) : word(integer), size((std::bit_width(word | 1) + 7) / 8) {}
    explicit Field(std::string_view bytes)
        : word(leading_word(bytes)), size(bytes.size()), text(bytes.data()) {}

    uint64_t word;
    size_t size;
    const char* text = "";  // read only where the word does not hold it all
  };
  static constexpr size_t max_item_bytes = 16;

  explicit Collector(std::pmr::memory_resource* memory) : memory_(memory) {}

  size_t line_count() const { return line_count_; }

  [[gnu::always_inline]] void add(const Field& key, const Field& item, Decimal utility) {
    const bool same_key =
        key.word == last_key_.word && key.size == last_key_.size &&
        (key.size <= sizeof key.word || same_text({key.text, key.size}, {last_key_.text, key.size}));
    const bool is_full = static_cast<size_t>(limit_ - next_) < line_room + (same_key ? 0 : key.size);
    if (is_full) add_chunk(key.size);
    const bool has_key = is_full || !same_key;
    const Field digits(static_cast<int64_t>(folded(utility.digits)));
    char* out = put(next_, Head{static_cast<uint8_t>(item.size + digits.size),
                                static_cast<uint8_t>(digits.size << 4 | utility.decimals << 1 | has_key)});
    if (has_key) {
      out = put(out, static_cast<uint8_t>(std::min<size_t>(key.size, long_key)));
      if (key.size >= long_key) out = put(out, static_cast<uint32_t>(key.size));
      last_key_ = key;
      last_key_.text = out;
      out = put_field(out, key);
      ++newest_->run_count;
    }
    next_ = put_field(put_field(out, item), digits);
    lowest_item_ = std::min(lowest_item_, item.word);
    highest_item_ = std::max(highest_item_, item.word);
    ++newest_->line_count;
    ++line_count_;
  }

  void drop_oldest();

  // The lines as they came, but for those of one key being together. The kinds say how to read the fields.
  Batch draft(NameKind key_kind, NameKind item_kind) const;

 private:
  // A line is this; the size and bytes of its key, unless that is the last line's; its item; its utility.
  struct Head {
    uint8_t size;     // of the item and the utility
    uint8_t details;  // the size of the utility, its decimals, and whether a key follows
  };
  // In place of a key's size, which then follows in four bytes.
  static constexpr uint8_t long_key = UINT8_MAX;
  // The most that a line takes besides its key's bytes. Short fields are written and read as whole words.
  static constexpr size_t line_room = sizeof(Head) + 1 + sizeof(uint32_t) + max_item_bytes + sizeof(uint64_t);

  // Its lines follow it in memory. The first has a key, so that older chunks can go.
  struct Chunk {
    Chunk* newer;
    size_t size;
    uint32_t line_count;
    uint32_t run_count;
  };

  template <class T>
  static char* put(char* out, T value) {
    std::memcpy(out, &value, sizeof value);
    return out + sizeof value;
  }
  [[gnu::always_inline]] static char* put_field(char* out, const Field& field) {
    put(out, field.word);
    if (field.size > 2 * sizeof field.word) {
      std::memcpy(out, field.text, field.size);
    } else if (field.size > sizeof field.word) {
      const size_t last_word = field.size - sizeof field.word;
      put(out + last_word, load_bytes<uint64_t>(field.text + last_word));
    }
    return out + field.size;
  }

  void add_chunk(size_t key_bytes);
  template <class OnKey, class OnLine>
  void replay(const OnKey& on_key, const OnLine& on_line) const;
  template <class OnKey, class NumberItem>
  void read_lines(Batch& draft, const OnKey& on_key, const NumberItem& number_item) const;
  template <class OnKey>
  void read_items(Batch& draft, NameKind kind, const OnKey& on_key) const;

  std::pmr::memory_resource* memory_;
  Chunk* oldest_ = nullptr;
  Chunk* newest_ = nullptr;
  char* next_ = nullptr;
  char* limit_ = nullptr;
  Field last_key_{0};
  uint64_t lowest_item_ = UINT64_MAX;  // of the items' words, dropped ones included
  uint64_t highest_item_ = 0;
  uint32_t line_count_ = 0;
  uint32_t dropped_ = 0;  // of the oldest chunk's lines
};

}  // namespace itemsets
