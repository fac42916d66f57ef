// The utilities of a linked segment. An item sells at few prices and in few quantities, so a line needs
// only a small code, which its item gives a meaning.
#pragma once

#include "core/baskets/batch.hpp"
#include "core/baskets/wire.hpp"

namespace itemsets {

void pack_utilities(const Batch& batch, Writer& out);

// Fills in the utilities of a batch whose items are known to have names.
void unpack_utilities(Reader& in, Batch& batch);

}  // namespace itemsets
