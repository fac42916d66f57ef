// Numbering names: in order of arrival, or in result order.
#pragma once

#include <tsl/robin_set.h>

#include "core/baskets/names.hpp"

namespace itemsets {

// Gives each distinct name the next free number.
class Dictionary {
 public:
  explicit Dictionary(NameKind kind) : names_(kind), numbers_(0, Hash{&names_}, Equal{&names_}) {}
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;

  const Names& names() const { return names_; }

  void reserve(size_t count) {
    names_.reserve(count);
    numbers_.reserve(count);
  }

  uint32_t intern(Name name) {
    const size_t hash = NameHash()(name);
    const auto found = numbers_.find(name, hash);
    if (found != numbers_.end()) return *found;
    names_.push_back(name);
    return *numbers_.insert(names_.size() - 1).first;
  }

  std::optional<uint32_t> find(Name name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? std::nullopt : std::optional(*found);
  }

 private:
  // The set holds numbers, and hashes and compares the names behind them.
  struct Hash {
    const Names* names;
    size_t operator()(const Name& name) const { return NameHash()(name); }
    size_t operator()(uint32_t number) const { return NameHash()((*names)[number]); }
  };
  struct Equal {
    using is_transparent = void;
    const Names* names;
    bool operator()(uint32_t left, uint32_t right) const { return left == right; }
    bool operator()(uint32_t number, const Name& name) const { return (*names)[number] == name; }
  };

  Names names_;
  tsl::robin_set<uint32_t, Hash, Equal, CountingAllocator<uint32_t>, true> numbers_;
};

struct Ranking {
  Names distinct;            // ascending
  Vector<uint32_t> rank_of;  // for each name given, its place in `distinct`
};

// `repeat_often` only chooses the quicker way.
Ranking rank_names(const Names& names, bool repeat_often = false);

}  // namespace itemsets
