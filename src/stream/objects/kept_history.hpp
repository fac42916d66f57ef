// What becomes of a stream's history when its definition changes.
#pragma once

#include "stream/identity.hpp"

namespace itemsets::stream {

// Leaves the windows that cannot be computed again, and refuses if the new definition could not show them.
// The stream still has the old one. Runs inside guard().
void carry_history_over(const Stream& stream, const Definition& old, const Definition& wanted,
                        bool keeps_types);

}  // namespace itemsets::stream
