#include "core/passes/passes.hpp"

#include "core/baskets/lists.hpp"
#include "core/passes/counters/keys.hpp"

namespace itemsets::passes {
namespace {

// What mining in memory takes on most data.
constexpr size_t mined_bytes_per_line = 48;
// Split baskets stay in memory through all the passes, and may take this part of what is spare.
constexpr size_t split_memory_parts = 4;
// A bin of hashes grows by a quarter at a time.
constexpr size_t bytes_per_key = 10;

}  // namespace

void Batches::feed(Pass& pass) {
  for_each_row([&](ByteSpan row) {
    pass.add(row);
    return true;
  });
}

bool Passes::is_small(const Extent& extent) const {
  return extent.lines * mined_bytes_per_line + extent.bytes <= memory_ && extent.bytes < max_value_bytes;
}

std::optional<Bytes> Passes::fetch_if_small() {
  begin_phase(Phase::reading, 0, extent_ ? extent_->rows : 0);
  if (extent_ && !is_small(*extent_)) return std::nullopt;
  Bytes value{format_version};
  Extent seen;
  const bool is_whole = batches_.for_each_row([&](ByteSpan row) {
    Vector<Segment> segments;
    read_segments(row, segments);
    for (const Segment& segment : segments) seen.add(Extent::of(segment));
    if (!is_small(seen)) return false;
    for (const Segment& segment : segments) Writer(value).bytes(segment.bytes.data(), segment.bytes.size());
    note_batches_done(++seen.rows);
    return true;
  });
  if (!is_whole) return std::nullopt;
  begin_phase(Phase::mining);
  return value;
}

void Passes::check_unchanged(const Extent& seen) {
  if (!extent_) extent_ = seen;
  if (seen.fingerprint != extent_->fingerprint || seen.lines != extent_->lines) throw BatchesChanged{};
}

void Passes::run(uint8_t kind, Counter& counter, Phase phase) {
  if (pass_count_ == most_passes_if_small_ && extent_ && is_small(*extent_)) throw SmallEnoughToFetch{};
  begin_phase(phase, ++pass_count_, extent_ ? extent_->rows : 0);
  Pass pass(kind, reading_, counter);
  batches_.feed(pass);
  check_unchanged(pass.extent());
  if (split_baskets_) counter.add(reading_.admitted(*split_baskets_));
}

void Passes::for_each_batch(const std::function<void(Batch)>& visit, Phase phase) {
  if (!split_baskets_) take_census({}, Unit::coarsest, {});
  const Reading reading{.max_basket_size = reading_.max_basket_size, .split_keys = reading_.split_keys};
  begin_phase(phase, ++pass_count_, extent_ ? extent_->rows : 0);
  Extent seen;
  batches_.for_each_row([&](ByteSpan row) {
    for (const Segment& segment : Value(row).segments()) {
      seen.add(Extent::of(segment));
      visit(reading.admitted(reading.with_split_keys(decode(segment), false)));
    }
    note_batches_done(++seen.rows);
    return true;
  });
  check_unchanged(seen);
  if (split_baskets_) visit(reading.admitted(*split_baskets_));
}

size_t Passes::table_bytes() const {
  constexpr size_t copies_here = 3;
  const Extent extent = extent_.value_or(Extent());
  // An answer that has taken nearly all the memory would otherwise crawl to its end.
  const size_t least = memory_ / 16;
  const size_t spare = std::max(
      std::min(memory_, spare_bytes() - std::min(spare_bytes(), extent.most_lines * decoded_bytes_per_line)),
      least);
  // Each part's sums arrive packed, and are copied a few times on their way.
  return spare / (copies_here + std::min(extent.parts, most_parts_at_once));
}

// Stops early once their baskets must have more than so many lines, which is an error.
Vector<uint64_t> Passes::repeated_keys(bool across_parts, size_t most_lines) {
  const uint64_t baskets = extent_.value_or(Extent()).baskets;
  const size_t most_bytes = table_bytes() * (across_parts ? 1 : 2);
  const auto slice_count =
      static_cast<uint32_t>(baskets * bytes_per_key / std::max<size_t>(most_bytes, 1) + 1);
  Vector<uint64_t> repeated;
  for (uint32_t slice = 0; slice < slice_count; ++slice) {
    const auto keys = run<KeyCounter>(
        {slice, slice_count, baskets / slice_count, most_lines + 1, across_parts}, Phase::checking_keys);
    if (!keys->has_compared_all()) return repeated_keys(true, most_lines);
    repeated.append_range(keys->take_repeated());
    if (repeated.size() > most_lines) break;
  }
  sort_with_checkpoints(repeated);
  repeated.erase(std::ranges::unique(repeated).begin(), repeated.end());
  return repeated;
}

bool Passes::join_split_baskets(KeyRanges& ranges) {
  const size_t most_lines = spare_bytes() / split_memory_parts / mined_bytes_per_line;
  if (ranges.may_meet()) reading_.split_keys = repeated_keys(ranges.may_meet_across_parts(), most_lines);
  const bool are_any = !reading_.split_keys.empty();
  split_baskets_ = are_any ? run<SplitCounter>({most_lines}, Phase::checking_keys)->baskets() : Batch();
  return are_any;
}

Census Passes::take_census(const CensusCounter::Order& order, Unit unit, WrittenItems excluding) {
  reading_.excluding = std::move(excluding);
  reading_.decimals = 0;
  if (!split_baskets_) reading_.split_keys.clear();
  auto counter = run<CensusCounter>(order, Phase::census);
  if (!split_baskets_ && join_split_baskets(counter->key_ranges())) {
    counter.reset();
    counter = run<CensusCounter>(order, Phase::census);
  }
  Census census = counter->take_census(unit == Unit::as_stored ? extent_.value_or(Extent()).decimals : 0);
  reading_.decimals = census.decimals;
  return census;
}

}  // namespace itemsets::passes
