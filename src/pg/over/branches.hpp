// postgres_fdw sends a shard only a whole aggregate over one foreign table. So a query over partitions or
// UNION ALL is taken apart, and a pass runs on each branch.
#pragma once

#include "pg/nodes.hpp"

extern "C" {
#include <nodes/plannodes.h>
}

namespace itemsets::pg {

// Queries whose rows together are those of the rewritten `query`. `plan` is its own, and tells which
// partitions it reads. A branch may name a partition that the caller may read only through its parent.
// Backend code.
List* branches_of(Query* query, const PlannedStmt* plan);

}  // namespace itemsets::pg
