#include "core/passes/pass.hpp"

#include <format>

#include "core/baskets/packed.hpp"
#include "core/passes/counters/census.hpp"
#include "core/passes/counters/keys.hpp"
#include "core/passes/counters/pair_rows.hpp"
#include "core/passes/counters/probes.hpp"
#include "core/passes/counters/tasks.hpp"
#include "core/passes/progress.hpp"
#include "core/runtime/error.hpp"

namespace itemsets::passes {
namespace {

// Servers of one pass must agree on every order and its sums.
constexpr uint8_t protocol_version = 1;

template <class... Counters>
std::unique_ptr<Counter> counter_of_kind(uint8_t kind, Reader& order) {
  std::unique_ptr<Counter> counter;
  ((kind == Counters::kind
        ? void(counter = std::make_unique<Counters>(taken<typename Counters::Order>(order)))
        : void()),
   ...);
  require_fitting(counter != nullptr);
  return counter;
}

Bytes sealed(const Bytes& plain) {
  Bytes bytes{protocol_version};
  Writer out(bytes);
  out.varint(plain.size());
  pack_bytes(plain, out);
  return bytes;
}

Bytes opened(ByteSpan bytes) {
  Reader in(bytes);
  if (in.byte() != protocol_version)
    throw Error(ErrorKind::damaged_value, "a pass came from another release of pg_itemsets",
                "Install the same release on every server.");
  return unpack_bytes(in, in.varint_up_to(max_value_bytes));
}

}  // namespace

void throw_row_too_large(uint64_t bytes) {
  throw Error(ErrorKind::memory_limit,
              std::format("one row of {} bytes is too large for itemsets.max_memory", bytes),
              "Store smaller batches, such as one for each store and day, or raise itemsets.max_memory.");
}

Extent Extent::of(const Segment& segment) {
  return {.lines = segment.line_count,
          .most_lines = segment.line_count,
          .baskets = segment.basket_count,
          .bytes = segment.bytes.size(),
          .fingerprint = segment.fingerprint,
          .key_kind = std::to_underlying(segment.key_kind),
          .item_kind = std::to_underlying(segment.item_kind),
          .decimals = segment.decimals,
          .turnover = segment.turnover};
}

void Extent::add(const Extent& other) {
  require_fitting(other.decimals >= 0 && other.decimals <= max_decimals && other.turnover >= 0 &&
                  std::max(other.key_kind, other.item_kind) <= std::to_underlying(NameKind::text));
  if (lines == 0) {
    key_kind = other.key_kind;
    item_kind = other.item_kind;
  } else if (other.lines > 0) {
    require_same_kind("keys", NameKind{key_kind}, NameKind{other.key_kind});
    require_same_kind("items", NameKind{item_kind}, NameKind{other.item_kind});
  }
  rows += other.rows;
  lines += other.lines;
  most_lines = std::max(most_lines, other.most_lines);
  baskets += other.baskets;
  bytes += other.bytes;
  fingerprint += other.fingerprint;
  parts += other.parts;
  if (baskets > most_baskets)
    throw Error(ErrorKind::size_limit,
                std::format("one call cannot take more than {} baskets", most_baskets));

  const int finest = std::max(decimals, other.decimals);
  const Utility own = rescaled({turnover, decimals}, finest);
  const Utility added = rescaled({other.turnover, other.decimals}, finest);
  if (added >= turnover_limit - own) throw_overflow();
  turnover = own + added;
  decimals = finest;
}

Pass::Pass(uint8_t kind, Reading reading, Counter& counter)
    : kind_(kind), reading_(std::move(reading)), counter_(&counter) {
  extent_.add({.decimals = reading_.decimals});
}

Pass::Pass(ByteSpan order) {
  const Bytes plain = opened(order);
  Reader in(plain);
  kind_ = in.byte();
  take(in, reading_);
  extent_.add({.decimals = reading_.decimals});
  own_counter_ =
      counter_of_kind<CensusCounter, KeyCounter, SplitCounter, TaskCounter, ProbeCounter, PairRowCounter>(
          kind_, in);
  counter_ = own_counter_.get();
}

Bytes Pass::order() const {
  Bytes plain{kind_};
  Writer out(plain);
  put(out, reading_);
  counter_->save_order(out);
  return sealed(plain);
}

void Pass::add(ByteSpan row) {
  Vector<Segment> segments;
  read_segments(row, segments);
  for (const Segment& segment : segments) {
    if (size_t{segment.line_count} * decoded_bytes_per_line > spare_bytes()) throw_row_too_large(row.size());
    extent_.add(Extent::of(segment));
    counter_->add_stored(segment, reading_);
  }
  note_batches_done(++extent_.rows);
}

Bytes Pass::save() {
  Bytes plain;
  Writer out(plain);
  extent_.parts = 1;
  put(out, extent_);
  counter_->save(out);
  own_counter_.reset();
  return sealed(plain);
}

void Pass::merge(ByteSpan saved) {
  const Bytes plain = opened(saved);
  Reader in(plain);
  extent_.add(taken<Extent>(in));
  counter_->merge(in);
  note_batches_done(extent_.rows);
}

}  // namespace itemsets::passes
