#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace itemsets::testing {

// Runs the check with each version of the vector code that this processor can.
template <class Check>
void on_each_target(const Check& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace itemsets::testing
