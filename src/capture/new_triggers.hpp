// Whoever makes one of a stream's triggers, it fires ALWAYS and goes with its stream. CREATE TRIGGER can say
// neither, and TimescaleDB makes those of a new chunk in the middle of a sale, with no event trigger.
#pragma once

#include "capture/capture.hpp"

namespace itemsets::capture {

void watch_new_triggers();

}  // namespace itemsets::capture
