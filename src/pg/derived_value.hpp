// Functions from one baskets value to another.
#pragma once

#include "pg/datums.hpp"

namespace itemsets::pg {

// Returns the bytes that derive(value) makes of the first argument. Call it outside guard().
template <class Derive>
Datum return_derived(FunctionCallInfo fcinfo, const Derive& derive) {
  const ByteSpan bytes = bytes_of(PG_GETARG_DATUM(0));
  return guard_limited([&] {
    const Bytes derived = derive(Value(bytes));
    return return_baskets(fcinfo, Value(derived));
  });
}

}  // namespace itemsets::pg
