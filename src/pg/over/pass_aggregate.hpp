// itemsets._pass(baskets, order) runs one pass where the batches are. Its result is text: the saved sums of
// each process that took part, in base64, each ended by a semicolon.
#pragma once

#include "core/passes/pass.hpp"
#include "pg/boundary.hpp"

namespace itemsets::pg {

// Inside guard().
void merge_result(Datum result, passes::Pass& pass);

// Refuses a stored value that is too large to fetch. Inside guard().
ByteSpan row_bytes(Datum baskets);

}  // namespace itemsets::pg
