// Where a stream's batches lie. With an index on order_by, finding out reads no more than the newest batch.
#pragma once

#include <limits>

#include "core/stream/source.hpp"

namespace itemsets::stream {

struct Batching {
  enum class Kind : uint8_t { by_time, by_count, by_value };

  Kind kind = Kind::by_value;
  uint64_t baskets = 0;               // in a batch by count
  std::optional<size_t> window_size;  // nothing keeps everything
  bool follows_clock = false;
  bool complete_batches = false;
  size_t keep_history = 1;
};

// What earlier refreshes found.
struct Recollection {
  std::vector<Bound> cuts;            // the lower bounds of batches by count
  std::optional<uint64_t> most_open;  // no more baskets than this follow the last cut
  std::vector<Bound> starts;          // of the batches that history knows, in order
};

struct Timeline {
  // Batch i lies between bounds i and i + 1, and the last batch ends the current window. None without one.
  std::vector<Bound> bounds;
  size_t first_place = 0;       // of the stream's very first batch, or 0 if that is earlier still
  bool is_exhaustive = false;   // no line comes before the bounds
  bool newest_is_over = false;  // the last batch takes no more baskets in the ordinary course of trade
  Instant valid_from = std::numeric_limits<Instant>::min();   // the clock changes none of this from...
  Instant valid_until = std::numeric_limits<Instant>::max();  // ...until
  std::vector<Bound> cuts;
  uint64_t most_open = 0;

  size_t batch_count() const { return bounds.empty() ? 0 : bounds.size() - 1; }
  Range range_of(size_t first, size_t last) const { return {bounds[first], bounds[last + 1]}; }
};

// The batches of the last `depth` windows. `minds_end` tells whether newest_is_over has to stay true to the
// clock.
Timeline timeline_of(const Batching& batching, const Source& source, size_t depth, bool minds_end,
                     const Recollection& known);

}  // namespace itemsets::stream
