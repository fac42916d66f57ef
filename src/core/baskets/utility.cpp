#include "core/baskets/utility.hpp"

#include "core/runtime/error.hpp"

namespace itemsets {

void throw_overflow() {
  throw Error(ErrorKind::overflow, "utilities are out of range for itemsets.baskets",
              "Their magnitudes must add up to fewer than 10^18 units of the finest decimal place in use. "
              "Round the utility, or count it in a larger unit.");
}

}  // namespace itemsets
