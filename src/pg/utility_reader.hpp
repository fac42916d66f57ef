#pragma once

#include "core/baskets/utility.hpp"
#include "pg/postgres.hpp"

namespace itemsets::pg {

// Reads a utility as round(x::numeric, 6). Both throws and raises, so it runs inside guard() with no
// destructor in the way.
class UtilityReader {
 public:
  explicit UtilityReader(Oid type);

  Decimal read(Datum utility) const {
    if (type_ == INT4OID) return {DatumGetInt32(utility), 0};
    if (type_ == INT8OID) return {DatumGetInt64(utility), 0};
    return read_other(utility);
  }

 private:
  Decimal read_other(Datum utility) const;

  Oid type_;
  Decimal smallest_coin_{};
};

}  // namespace itemsets::pg
