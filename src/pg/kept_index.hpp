// The index of a value, kept by one place in a query, so that many questions about it share the work.
#pragma once

#include <optional>

#include "core/constraints/item_constraints.hpp"
#include "pg/datums.hpp"

namespace itemsets::pg {

// An Index is made from a Batch.
template <class Index>
class KeptIndex {
 public:
  // Runs inside guard_limited(held, ...).
  Index& index_of(Datum baskets, const WrittenItems& excluding = {}) {
    if (excluding != excluding_) index_.reset();
    const std::string_view toast_pointer = toast_pointer_of(baskets);
    if (index_ && !toast_pointer.empty() && toast_pointer == toast_pointer_) return *index_;
    const Value value(call([&] { return bytes_of(baskets); }));
    if (!index_ || value.fingerprint() != fingerprint_) {
      index_.reset();
      fingerprint_ = value.fingerprint();
      excluding_ = excluding;
      toast_pointer_.clear();
      index_.emplace(decode_without(value, excluding));
    }
    toast_pointer_ = toast_pointer;
    return *index_;
  }

  size_t held = 0;  // bytes

 private:
  // Empty unless the value is stored out of line. Within a query it stands for the value, and saves fetching
  // that for every call.
  static std::string_view toast_pointer_of(Datum datum) {
    const char* pointer = DatumGetPointer(datum);
    if (!VARATT_IS_EXTERNAL_ONDISK(pointer)) return {};
    return {pointer, VARSIZE_EXTERNAL(pointer)};
  }

  std::optional<Index> index_;
  uint64_t fingerprint_ = 0;
  std::string toast_pointer_;
  WrittenItems excluding_;
};

}  // namespace itemsets::pg
