// The index of a value, kept by one place in a query, so that many questions about it share the work.
#pragma once

#include <optional>

#include "pg/constraint_arguments.hpp"

namespace itemsets::pg {

// An Index is made from a Batch.
template <class Index>
class KeptIndex {
 public:
  // That of the call's first argument. Runs inside guard_limited(held, ...).
  Index& index_of(FunctionCallInfo fcinfo, const WrittenItems& excluding = {}) {
    const Datum baskets = PG_GETARG_DATUM(0);
    if (excluding != excluding_) index_.reset();
    const std::optional<std::string_view> toast_pointer = toast_pointer_of(baskets);
    if (index_ && toast_pointer && toast_pointer == toast_pointer_) return *index_;
    const Value value(call([&] { return bytes_of(baskets); }));
    if (!index_ || value.fingerprint() != fingerprint_) {
      index_.reset();
      fingerprint_ = value.fingerprint();
      excluding_ = excluding;
      toast_pointer_.reset();
      index_.emplace(decode_for_call(fcinfo, value, excluding));
    }
    toast_pointer_ = toast_pointer;
    return *index_;
  }

  size_t held = 0;  // bytes

 private:
  // Nothing unless the value is stored out of line. Within a query it stands for the value, and saves
  // fetching that for every call.
  static std::optional<std::string_view> toast_pointer_of(Datum datum) {
    const char* pointer = DatumGetPointer(datum);
    if (!VARATT_IS_EXTERNAL_ONDISK(pointer)) return std::nullopt;
    return std::string_view(pointer, VARSIZE_EXTERNAL(pointer));
  }

  std::optional<Index> index_;
  uint64_t fingerprint_ = 0;
  std::optional<std::string> toast_pointer_;
  WrittenItems excluding_;
};

}  // namespace itemsets::pg
