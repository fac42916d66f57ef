// Random sales, and the plainest way to turn them into batches and values.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory_resource>
#include <random>
#include <vector>

#include "core/baskets/collector.hpp"
#include "core/baskets/value.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets::testing {

// THOROUGH=1 runs twenty times as many cases.
inline int cases(int quick) {
  const char* thorough = std::getenv("THOROUGH");
  return thorough != nullptr && *thorough == '1' ? 20 * quick : quick;
}

using Random = std::mt19937_64;

inline int between(Random& random, int lowest, int highest) {
  return lowest + static_cast<int>(random() % static_cast<uint64_t>(highest - lowest + 1));
}

inline bool chance(Random& random, int percent) { return between(random, 1, 100) <= percent; }

struct Line {
  int64_t basket;
  int64_t item;
  Utility utility;
};
using Lines = std::vector<Line>;

struct Shop {
  int items;
  int percent_present;
  int lowest_utility;
  int highest_utility;
};

// Narrow ranges of utility give ties and zeros, and those that start below zero give losses.
inline Shop random_shop(Random& random, int most_items) {
  const int highest = chance(random, 40) ? between(random, 1, 3) : 100;
  const int lowest = chance(random, 50) ? between(random, 0, 1) : -between(random, 0, 2 * highest);
  return {between(random, 1, most_items), between(random, 10, 95), lowest, highest};
}

// Baskets numbered from `first_basket`, in which low items are the more common, and a few lines repeat.
inline Lines random_lines(Random& random, const Shop& shop, int baskets, int first_basket = 0) {
  Lines lines;
  for (int basket = first_basket; basket < first_basket + baskets; ++basket) {
    const int surely = between(random, 0, shop.items - 1);
    for (int item = 0; item < shop.items; ++item) {
      if (item != surely && !chance(random, shop.percent_present + (shop.items - 2 * item) * 15 / shop.items))
        continue;
      do {
        lines.push_back({basket, item, between(random, shop.lowest_utility, shop.highest_utility)});
      } while (chance(random, 3));
    }
  }
  return lines;
}

inline Batch batch_of(const Lines& lines, int decimals = 0) {
  std::pmr::monotonic_buffer_resource memory;
  Collector collector(&memory);
  for (const Line& line : lines)
    collector.add(Collector::Field(line.basket), Collector::Field(line.item), {line.utility, decimals});
  return canonical(collector.draft(NameKind::integer, NameKind::integer));
}

// A value with a segment for each part that has lines.
inline Bytes value_of(const std::vector<Lines>& parts, int decimals = 0) {
  Bytes bytes{format_version};
  for (const Lines& part : parts)
    if (!part.empty()) write_plain_segment(batch_of(part, decimals), bytes);
  return bytes;
}

inline Lines joined(const std::vector<Lines>& parts) {
  Lines lines;
  for (const Lines& part : parts) lines.insert(lines.end(), part.begin(), part.end());
  return lines;
}

template <class Body>
std::optional<ErrorKind> error_of(const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.kind();
  }
  return std::nullopt;
}

class WithThreads {
 public:
  explicit WithThreads(unsigned threads) : before_(std::exchange(host.max_threads, threads)) {}
  ~WithThreads() { host.max_threads = before_; }
  WithThreads(const WithThreads&) = delete;
  WithThreads& operator=(const WithThreads&) = delete;

 private:
  unsigned before_;
};

}  // namespace itemsets::testing
