// PostgreSQL copies a table's triggers to its partitions, but not to the tables that inherit from it. This
// does, for the triggers of streams. A sale may create such a table, so it looks at no stream.
#pragma once

#include "capture/capture.hpp"

namespace itemsets::capture {

// To all that descend from the table, and lack them.
void pass_triggers_down(Oid table);

}  // namespace itemsets::capture
