// The lines that a stream follows, under one snapshot and one clock.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/baskets/wire.hpp"

namespace itemsets::stream {

// A value of order_by, as text that is equal only for equal values. Nothing means unbounded.
using Bound = std::optional<std::string>;
// Likewise a value of group_by. Nothing is NULL.
using GroupKey = std::optional<CountedString>;
// In microseconds, as timestamptz counts them.
using Instant = int64_t;

// Includes `low`, and not `high`.
struct Range {
  Bound low;
  Bound high;

  auto fields(this auto& self) { return std::tie(self.low, self.high); }
  bool operator==(const Range&) const = default;
};

class Source {
 public:
  virtual ~Source() = default;

  virtual bool precedes(const std::string& left, const std::string& right) const = 0;

  // The distinct values of order_by in a range: the first, or the last `count` in descending order.
  virtual Bound first_value(const Range& range) const = 0;
  virtual std::vector<std::string> last_values(const Range& range, size_t count) const = 0;
  // In order, each value with the number of baskets that begin there.
  virtual void count_baskets(const Range& range,
                             const std::function<void(const std::string&, uint64_t)>& visit) const = 0;

  // Gives `baskets` values, with no key in two, for each group of each of the batches at `places`, which
  // ascend. Batch i lies between bounds i and i + 1. With `only_changed` it may leave out the baskets that
  // the log does not name.
  using VisitBatch = std::function<void(size_t place, GroupKey, ByteSpan)>;
  virtual void read(std::span<const Bound> bounds, std::span<const size_t> places, bool only_changed,
                    const VisitBatch& visit) const = 0;

  // The least value that is dated after the clock; nothing unless order_by is a time.
  virtual Bound not_yet() const = 0;
  // These are for an order_by that is a time. Far times come to the limits of an Instant.
  virtual Instant instant_of(const std::string& value) const = 0;
  virtual int64_t batch_of(const std::string& value) const = 0;
  virtual int64_t batch_of_clock() const = 0;
  virtual std::string start_of(int64_t batch) const = 0;

  // For lower bounds, where nothing comes first.
  bool starts_before(const Bound& left, const Bound& right) const {
    return right && (!left || precedes(*left, *right));
  }
  bool starts_within(const Bound& low, const Range& range) const {
    return !starts_before(low, range.low) && (!range.high || starts_before(low, range.high));
  }
};

}  // namespace itemsets::stream
