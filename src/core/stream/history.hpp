// The windows that a stream keeps, and whether the source still has all that they were computed from.
#pragma once

#include "core/stream/store.hpp"
#include "core/stream/timeline.hpp"

namespace itemsets::stream {

struct KeptWindow {
  uint64_t id = 0;   // the slot of its answers
  Bound last_batch;  // where that begins; a window is known by it
  Range range;
  bool is_full = false;
  bool is_current = false;  // when it was last stored
  bool is_sealed = false;   // it cannot be computed again, and so stays as stored
  uint64_t stamp = 0;       // a hash of what its answers were computed from
  uint32_t parts = 0;       // which answers it has, as bits
  Range compared;           // the later of the two windows that its comparison is about

  auto fields(this auto& self) {
    return std::tie(self.id, self.last_batch, self.range, self.is_full, self.is_current, self.is_sealed,
                    self.stamp, self.parts, self.compared);
  }
};

struct History {
  std::vector<KeptWindow> windows;  // oldest first
  std::vector<Bound> cuts;
  uint64_t last_id = 0;

  auto fields(this auto& self) { return std::tie(self.windows, self.cuts, self.last_id); }

  static History in(const Store& store) { return store.find<History>({Shelf::windows}).value_or(History()); }

  const KeptWindow* current() const {
    return !windows.empty() && windows.back().is_current ? &windows.back() : nullptr;
  }
  // The window one batch earlier, if it is kept.
  const KeptWindow* before(const KeptWindow& window) const;

  // The place of the window that ends with that batch, which is added if there is none.
  size_t place_of(const Bound& last_batch, const Source& source);
  // Both erase the answers of the windows that they remove.
  void keep_last(size_t count, Draft& draft);
  void remove(size_t first, size_t end, Draft& draft);
};

// What a batch of the kept windows held when it was last seen.
struct Tally {
  Range range;
  uint64_t lines = 0;
  uint64_t digest = 0;

  auto fields(this auto& self) { return std::tie(self.range, self.lines, self.digest); }
};
using Tallies = std::vector<Tally>;  // in order

// What the batches of a timeline hold now; nothing for one that was not read.
using Sightings = std::vector<std::optional<Tally>>;

struct ReviewScope {
  // Lines that leave a batch from here on are a correction, unless that empties it or it is the oldest left.
  size_t first_current = 0;
  // Batches from here on get a new digest. A late sale is not followed into the others.
  size_t first_followed = 0;
  // A batch that is one value hands no line on to the batches that begin within its bounds.
  bool has_single_values = false;
};

// Seals the windows that have a batch whose sales were purged, and brings the tallies up to date.
void review(History& history, Tallies& tallies, const Timeline& timeline, const Sightings& seen,
            const ReviewScope& scope, const Source& source);

// Those of batches that neither a kept window, of which the oldest begins at `low`, nor the timeline holds.
void forget_tallies_before(const Bound& low, Tallies& tallies, const Timeline& timeline,
                           const Source& source);

}  // namespace itemsets::stream
