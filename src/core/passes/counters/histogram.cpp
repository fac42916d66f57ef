#include "core/passes/counters/histogram.hpp"

namespace itemsets::passes {
namespace {

// Bins this wide hold all utilities in two.
constexpr int most_width_bits = 62;

}  // namespace

void Histogram::add(Utility value, MiddleRange range, uint32_t most_bins) {
  ++count_;
  below_ += value < range.low ? 1 : 0;
  if (value < range.low || value > range.high) return;
  ++bins_[value >> width_bits_];
  while (bins_.size() > most_bins) widen_bins(width_bits_ + 1);
}

void Histogram::widen_bins(int width_bits) {
  require_fitting(width_bits <= most_width_bits);
  if (width_bits <= width_bits_) return;
  for (const auto& [number, count] : std::exchange(bins_, {}))
    bins_[number >> (width_bits - width_bits_)] += count;
  width_bits_ = width_bits;
}

Vector<Histogram::Bin> Histogram::sorted_bins() const {
  Vector<Bin> bins;
  for (const auto& [number, count] : bins_) bins.push_back({number, count});
  std::ranges::sort(bins, {}, &Bin::number);
  return bins;
}

void Histogram::save(Writer& out) const {
  put(out, count_);
  put(out, below_);
  out.varint(width_bits_);
  put(out, sorted_bins());
}

void Histogram::merge(Reader& saved, uint32_t most_bins) {
  count_ += taken<Count>(saved);
  below_ += taken<Count>(saved);
  const auto width_bits = static_cast<int>(saved.varint_up_to(most_width_bits));
  widen_bins(width_bits);
  for (const auto& [number, count] : taken<Vector<Bin>>(saved))
    bins_[number >> (width_bits_ - width_bits)] += count;
  while (bins_.size() > most_bins) widen_bins(width_bits_ + 1);
}

MiddleRange Histogram::narrowed(MiddleRange range) const {
  if (count_ == 0) return {0, 0, true};
  const Vector<Bin> bins = sorted_bins();
  const auto start_of_bin_with = [&](Count place) {
    uint64_t seen = below_;
    const auto bin = std::ranges::find_if(bins, [&](Bin own) { return (seen += own.count) > place; });
    require_fitting(bin != bins.end());
    return bin->number << width_bits_;
  };
  const Utility width = Utility{1} << width_bits_;
  return {std::max(range.low, start_of_bin_with((count_ - 1) / 2)),
          std::min(range.high, start_of_bin_with(count_ / 2) + width - 1), width == 1};
}

}  // namespace itemsets::passes
