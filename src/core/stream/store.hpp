// What a stream stores: records, each at an address.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/stream/record.hpp"

namespace itemsets::stream {

// For what grows with the number of groups, and so counts against the memory limit.
template <class Key, class Mapped>
using Map = std::map<Key, Mapped, std::less<>, CountingAllocator<std::pair<const Key, Mapped>>>;
template <class Key>
using Set = std::set<Key, std::less<>, CountingAllocator<Key>>;

// The numbers are stored. Those below `state` are history, which is dumped; the others can be derived.
enum class Shelf : uint8_t {
  windows = 0,
  tallies = 1,
  first_answers = 2,  // one shelf for each Part, by window and group
  state = 100,
  groups = 101,    // by group
  pieces = 102,    // by piece and group
  reserves = 103,  // by kind and group
  setback = 104,
  partner_lists = 105,  // by group, which is here the slot
};

struct Address {
  Shelf shelf;
  uint64_t slot = 0;
  uint64_t group = 0;

  auto operator<=>(const Address&) const = default;
};

class Store {
 public:
  using Visit = std::function<void(uint64_t group, ByteSpan)>;

  virtual ~Store() = default;

  // Visits the record of one group, or those of all.
  virtual void scan(Shelf shelf, uint64_t slot, std::optional<uint64_t> group, const Visit& visit) const = 0;

  template <class T>
  std::optional<T> find(const Address& address) const {
    std::optional<T> found;
    scan(address.shelf, address.slot, address.group,
         [&](uint64_t /*group*/, ByteSpan bytes) { found = from_record<T>(bytes); });
    return found;
  }
};

// A store as it would be after some changes. A read looks at it and throws it away; a refresh saves it.
class Draft final : public Store {
 public:
  explicit Draft(const Store& base) : base_(base) {}

  void scan(Shelf shelf, uint64_t slot, std::optional<uint64_t> group, const Visit& visit) const override;

  template <class T>
  void put(const Address& address, const T& value) {
    put_record(address, to_record(value));
  }
  void put_record(const Address& address, Bytes record) { changes_[address] = std::move(record); }
  void erase(const Address& address) { changes_[address] = std::nullopt; }
  // Erases what the base has in that slot, for every group.
  void clear(Shelf shelf, uint64_t slot) { cleared_.emplace(shelf, slot); }

  const Store& base() const { return base_; }
  // To be saved in this order.
  const Set<std::pair<Shelf, uint64_t>>& cleared() const { return cleared_; }
  const Map<Address, std::optional<Bytes>>& changes() const { return changes_; }

 private:
  const Store& base_;
  Set<std::pair<Shelf, uint64_t>> cleared_;
  Map<Address, std::optional<Bytes>> changes_;
};

}  // namespace itemsets::stream
