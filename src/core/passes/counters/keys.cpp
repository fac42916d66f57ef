#include "core/passes/counters/keys.hpp"

#include <format>

#include "core/runtime/error.hpp"

namespace itemsets::passes {
namespace {

// Each bin is checked in a table of its own, which stays in the cache. Many more bins would be slow to fill.
constexpr size_t least_hashes_per_bin = 512;
constexpr size_t most_bins = 1024;

// Maps 32 bits of a hash evenly to the numbers below `count`.
size_t scaled_to(uint32_t bits, size_t count) { return uint64_t{bits} * count >> 32; }

}  // namespace

KeyCounter::KeyCounter(Order order) : order_(order) {
  require_fitting(order.slice < order.slice_count && order.expected_count <= max_lines);
  bins_.resize(std::min(order.expected_count / least_hashes_per_bin + 1, most_bins));
}

void KeyCounter::add_hash(uint64_t hash) {
  Vector<uint64_t>& bin = bins_[scaled_to(hash >> 32, bins_.size())];
  // Doubling would waste up to half of the memory.
  if (bin.size() == bin.capacity()) bin.reserve(bin.size() + bin.size() / 4 + 16);
  bin.push_back(hash);
}

void KeyCounter::add_stored(const Segment& segment, const Reading& /*reading*/) {
  const Names keys = decode_keys(segment);
  ranges_.add(keys);
  for_each_step(keys.size(), [&](size_t basket) {
    const uint64_t hash = NameHash()(keys[basket]);
    if (scaled_to(hash, order_.slice_count) == order_.slice) add_hash(hash);
  });
}

Vector<uint64_t> KeyCounter::take_repeated() {
  HashMap<uint64_t, bool, WordHash> seen;
  for (Vector<uint64_t>& bin : bins_) {
    checkpoint();
    seen.clear();
    for (const uint64_t hash : std::exchange(bin, {}))
      if (!seen.emplace(hash, true).second && repeated_.size() < order_.most_repeated)
        repeated_.push_back(hash);
  }
  return std::move(repeated_);
}

void KeyCounter::save(Writer& out) {
  ranges_.save(out);
  put(out, order_.sends_hashes ? Vector<uint64_t>() : take_repeated());
  for (Vector<uint64_t>& bin : bins_) {
    checkpoint();
    out.varint(bin.size());
    out.column(std::exchange(bin, {}), sizeof(uint64_t));
  }
}

void KeyCounter::merge(Reader& saved) {
  ranges_.merge(saved);
  repeated_.append_range(taken<Vector<uint64_t>>(saved));
  for (size_t bin = 0; bin < bins_.size(); ++bin) {
    checkpoint();
    for (const uint64_t hash : saved.column<uint64_t>(saved.varint_up_to(saved.rest().size())))
      add_hash(hash);
  }
}

void SplitCounter::add_stored(const Segment& segment, const Reading& reading) {
  const Bytes split = encode(reading.with_split_keys(decode(segment), true));
  for (const Segment& own : Value(split).segments()) keep(own);
}

void SplitCounter::merge(Reader& saved) {
  const auto value = taken<Bytes>(saved);
  for (const Segment& segment : Value(value).segments()) keep(segment);
}

void SplitCounter::keep(const Segment& segment) {
  line_count_ += segment.line_count;
  if (line_count_ > order_.most_lines)
    throw Error(
        ErrorKind::memory_limit,
        std::format("basket \"{:.100}\" lies in more than one row, as do too many others to be joined "
                    "within itemsets.max_memory",
                    decode_keys(segment).text(0)),
        "Keep each basket in one row. If receipt numbers repeat from store to store or from day to "
        "day, collect with a key such as ROW(store, day, receipt).");
  value_.append_range(segment.bytes);
}

}  // namespace itemsets::passes
