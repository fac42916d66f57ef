// Giving a stream another definition. It runs as the stream's owner, under the upkeep_lock, and never mines.
#pragma once

#include "stream/objects/anchor.hpp"

namespace itemsets::stream {

// Brings the objects and the history in line with the definition, which has all that as_it_stands() gives.
// With `mends`, the triggers and the view of lines are made anew even if they are to be the same.
void redefine(const Stream& stream, Definition wanted, bool mends = false);

}  // namespace itemsets::stream
