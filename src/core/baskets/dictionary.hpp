// Numbering names: in order of arrival, or in result order.
#pragma once

#include <tsl/robin_set.h>

#include "core/baskets/names.hpp"

namespace itemsets {

// Gives each distinct name the next free number.
class Dictionary {
 public:
  explicit Dictionary(NameKind kind) : names_(kind) {}

  const Names& names() const& { return names_; }
  Names names() && { return std::move(names_); }

  void reserve(size_t count) {
    names_.reserve(count);
    entries_.reserve(count);
  }

  uint32_t intern(Name name) {
    const Sought sought = sought_for(name);
    const auto found = entries_.find(sought);
    return found != entries_.end() ? found->number : add(name.order, name.text, sought.word);
  }

  // The numbers of an ascending list of names.
  Vector<uint32_t> intern_all(const Names& ascending);

  std::optional<uint32_t> find(Name name) const {
    const auto found = entries_.find(sought_for(name));
    return found == entries_.end() ? std::nullopt : std::optional(found->number);
  }

 private:
  // The word is an integer or a short text itself, so that finding it reads one bucket and nothing else. For
  // any other name it is a hash, and the text behind it is compared.
  struct [[gnu::packed, gnu::aligned(4)]] Entry {
    uint64_t word;
    uint32_t number;
  };
  struct Sought {
    uint64_t word;
    const Names* to_compare;  // null where the word is the name
    std::string_view text;
  };
  struct Hash {
    // One multiplication: the wait for WordHash would be much of a look-up.
    size_t operator()(const auto& entry) const {
      const auto product = static_cast<unsigned __int128>(entry.word) * XXH_PRIME64_1;
      return static_cast<uint64_t>(product >> 64) ^ __builtin_bswap64(static_cast<uint64_t>(product));
    }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& left, const Entry& right) const { return left.number == right.number; }
    bool operator()(const Entry& entry, const Sought& sought) const {
      return entry.word == sought.word && (sought.to_compare == nullptr ||
                                           same_text((*sought.to_compare)[entry.number].text, sought.text));
    }
  };

  Sought sought_for(Name name) const {
    const auto order = static_cast<uint64_t>(name.order);
    if (names_.kind() == NameKind::integer) return {order, nullptr, {}};
    if (names_.kind() == NameKind::text && name.text.size() <= text_order_bytes)
      return {order << 8 | name.text.size(), nullptr, {}};
    // No short text has this size.
    return {TextHash()(name.text) | UINT8_MAX, &names_, name.text};
  }
  [[gnu::noinline]] uint32_t add(int64_t order, std::string_view text, uint64_t word);

  Names names_;
  tsl::robin_set<Entry, Hash, Equal, CountingAllocator<Entry>> entries_;
  // What intern_all() has learnt of small integers, plus one. An ascending list reads it in order.
  Vector<uint32_t> small_numbers_;
};

// Each mark is 0 or 1. Replaces it by the number of ones before it, and returns the places of the ones.
Vector<uint32_t> number_marked(Vector<uint32_t>& marks);

struct Ranking {
  Names distinct;            // ascending
  Vector<uint32_t> rank_of;  // for each name given, its place in `distinct`
};

// `repeat_often` only chooses the quicker way.
Ranking rank_names(const Names& names, bool repeat_often = false);

// The same for a list that is given as places in `names`, each of which it uses.
Ranking rank_names(const Names& names, Vector<uint32_t> places);

}  // namespace itemsets
