#pragma once

#include <compare>
#include <cstdint>

namespace itemsets {

// Compared exactly. With a denominator of 0 it is above any other.
struct Fraction {
  uint64_t numerator = 0;
  uint64_t denominator = 1;

  std::strong_ordering operator<=>(const Fraction& other) const {
    return static_cast<unsigned __int128>(numerator) * other.denominator <=>
           static_cast<unsigned __int128>(other.numerator) * denominator;
  }
  double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
};

}  // namespace itemsets
