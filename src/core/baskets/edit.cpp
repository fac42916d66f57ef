#include "core/baskets/edit.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/baskets/dictionary.hpp"
#include "core/baskets/item_names.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Asks keep(batch, basket, line) about each line in turn.
template <class Keep>
Batch filtered(Batch batch, const Keep& keep) {
  Names keys(batch.keys.kind());
  Vector<uint32_t> starts{0};
  uint32_t kept = 0;
  for (size_t basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    for (uint32_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line) {
      if (!keep(batch, basket, line)) continue;
      batch.items[kept] = batch.items[line];
      batch.utilities[kept++] = batch.utilities[line];
    }
    if (kept == starts.back()) continue;
    keys.push_back(batch.keys[basket]);
    starts.push_back(kept);
  }
  batch.keys = std::move(keys);
  batch.starts = std::move(starts);
  batch.items.resize(kept);
  batch.utilities.resize(kept);
  return canonical(std::move(batch));
}

struct Scientific {
  int64_t digits;
  int exponent;
};

// The 15 significant digits that a cast to numeric keeps.
Scientific significant_digits(double number) {
  constexpr int fraction_digits = 14;
  std::array<char, 32> text{};
  char* end =
      std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific, fraction_digits).ptr;
  end = std::remove_if(text.data(), end, [](char c) { return c == '.' || c == '+'; });
  Scientific result{};
  const char* mark = std::from_chars(text.data(), end, result.digits).ptr;
  std::from_chars(mark + 1, end, result.exponent);
  if (result.digits == 0) return {0, 0};
  for (result.exponent -= fraction_digits; result.digits % 10 == 0; ++result.exponent) result.digits /= 10;
  return result;
}

__int128 power_of_ten(int exponent) {
  __int128 power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

bool has_any(const Segment& segment, const Names& keys) {
  if (keys.size() == 0) return false;
  require_same_kind("keys", segment.key_kind, keys.kind());
  const Names own = decode_keys(segment);
  const Names& fewer = own.size() < keys.size() ? own : keys;
  const Names& more = own.size() < keys.size() ? keys : own;
  for (size_t index = 0; index < fewer.size(); ++index) {
    checkpoint(index);
    if (more.find(fewer[index])) return true;
  }
  return false;
}

}  // namespace

Batch scaled(Batch batch, double factor) {
  if (!std::isfinite(factor)) throw Error(ErrorKind::not_finite, "factor must be a finite number");
  const Scientific multiplier = significant_digits(factor);
  const int exact_decimals = batch.decimals - multiplier.exponent;
  batch.decimals = std::clamp(exact_decimals, 0, max_decimals);
  // A product is below 10^33, so past these shifts it has overflowed or vanished anyway.
  const __int128 up = power_of_ten(std::min(batch.decimals - exact_decimals, 19));
  const __int128 down = power_of_ten(std::min(exact_decimals - batch.decimals, 35));
  for (size_t line = 0; line < batch.line_count(); ++line) {
    checkpoint(line);
    __int128 product = static_cast<__int128>(batch.utilities[line]) * multiplier.digits;
    if (down > 1) product = (product + (product < 0 ? -down : down) / 2) / down;
    if (product >= turnover_limit || product <= -turnover_limit ||
        __builtin_mul_overflow(product, up, &batch.utilities[line]))
      throw_overflow();
  }
  return canonical(std::move(batch));
}

Batch with_baskets_up_to(Batch batch, size_t max_items) {
  const auto is_large = [&](size_t begin, size_t end) { return end - begin > max_items; };
  if (std::ranges::adjacent_find(batch.starts, is_large) == batch.starts.end()) return batch;
  return filtered(std::move(batch), [&](const Batch& all, size_t basket, size_t /*line*/) {
    return all.items_of(basket).size() <= max_items;
  });
}

Bytes segments_with_baskets_up_to(const Value& value, size_t max_items) {
  if (!keys_lie_apart(value)) return encode(with_baskets_up_to(decode(value), max_items));
  Vector<Bytes> parts(value.segments().size());
  const auto limit_one = [&](unsigned /*worker*/, size_t index) {
    const Batch batch = with_baskets_up_to(decode(value.segments()[index]), max_items);
    if (batch.basket_count() > 0) write_plain_segment(batch, parts[index]);
  };
  parallel_for(parts.size(), limit_one, value.line_count());
  Bytes bytes{format_version};
  for (const Bytes& part : parts) Writer(bytes).bytes(part.data(), part.size());
  return bytes;
}

Batch with_marked_items(Batch batch, std::span<const uint8_t> marks) {
  return filtered(std::move(batch), [&](const Batch& all, size_t /*basket*/, size_t line) {
    return marks[all.items[line]] != 0;
  });
}

Batch sampled(Batch batch, size_t lines) {
  if (batch.line_count() <= lines) return batch;
  bool keep = false;
  return filtered(std::move(batch), [&](const Batch& all, size_t basket, size_t line) {
    if (line == all.starts[basket]) keep = is_sampled(all, basket, lines);
    return keep;
  });
}

Batch without_items(Batch batch, std::span<const std::string> items) {
  Vector<uint8_t> wanted;
  // Goes on as if nothing was found, so that what a uuid stands for does not depend on what else a batch
  // holds.
  const auto leave_out = [&](Name name) -> std::optional<ItemId> {
    if (const auto item = batch.item_names.find(name)) {
      wanted.resize(batch.item_names.size(), 1);
      wanted[*item] = 0;
    }
    return std::nullopt;
  };
  for (const std::string& written : items) find_written(batch.item_names.kind(), written, leave_out);
  return wanted.empty() ? std::move(batch) : with_marked_items(std::move(batch), wanted);
}

Batch with_keys(Batch batch, const Names& keys, bool listed) {
  bool keep = false;
  return filtered(std::move(batch), [&](const Batch& all, size_t basket, size_t line) {
    if (line == all.starts[basket]) keep = keys.find(all.keys[basket]).has_value() == listed;
    return keep;
  });
}

Names keys_of(const Value& value) {
  if (value.segments().size() == 1) return decode_keys(value.segments()[0]);
  Names keys(value.segments().empty() ? NameKind::integer : value.segments()[0].key_kind);
  for (const Segment& segment : value.segments()) keys.append(decode_keys(segment));
  return rank_names(keys).distinct;
}

bool keys_lie_apart(const Value& value) {
  if (value.segments().size() < 2) return true;
  size_t baskets = 0;
  for (const Segment& segment : value.segments()) baskets += segment.basket_count;
  HashMap<uint64_t, bool> hashes;
  hashes.reserve(baskets);
  for (const Segment& segment : value.segments()) {
    const Names keys = decode_keys(segment);
    for (size_t index = 0; index < keys.size(); ++index) {
      checkpoint(index);
      if (!hashes.emplace(NameHash()(keys[index]), true).second) return false;
    }
  }
  return true;
}

bool holds_any(const Value& value, const Names& keys) {
  return std::ranges::any_of(value.segments(),
                             [&](const Segment& segment) { return has_any(segment, keys); });
}

Bytes without_baskets(const Value& value, const Value& keys) {
  const Names unwanted = keys_of(keys);
  Bytes bytes{format_version};
  for (const Segment& segment : value.segments()) {
    if (!has_any(segment, unwanted)) {
      Writer(bytes).bytes(segment.bytes.data(), segment.bytes.size());
      continue;
    }
    const Batch rest = with_keys(decode(segment), unwanted, false);
    if (rest.basket_count() > 0) write_plain_segment(rest, bytes);
  }
  return bytes;
}

}  // namespace itemsets
