// Showing other sessions how far a call has come, in the backend's own progress slots.
#pragma once

#include "core/passes/progress.hpp"

namespace itemsets::pg {

// While one lives, the core's progress shows in itemsets.progress. It does not call the backend's error
// handling.
class ShownProgress {
 public:
  ShownProgress();
  ~ShownProgress();
  ShownProgress(const ShownProgress&) = delete;
  ShownProgress& operator=(const ShownProgress&) = delete;
};

}  // namespace itemsets::pg
