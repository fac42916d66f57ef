#include "core/spmf/numbers.hpp"

#include <algorithm>
#include <charconv>

namespace itemsets::spmf {
namespace {

// The number sign × whole.fraction × 10^exponent.
struct Parts {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int16_t exponent = 0;
};

// Removes a sign, and tells whether it was a minus.
bool take_sign(std::string_view& word) {
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.remove_prefix(1);
  return negative;
}

std::string_view take_digits(std::string_view& word) {
  const auto end = std::ranges::find_if(word, [](char c) { return c < '0' || c > '9'; });
  const std::string_view digits(word.begin(), end);
  word.remove_prefix(digits.size());
  return digits;
}

std::optional<Parts> parts_of(std::string_view word) {
  Parts parts;
  parts.negative = take_sign(word);
  parts.whole = take_digits(word);
  if (word.starts_with('.')) {
    word.remove_prefix(1);
    parts.fraction = take_digits(word);
  }
  if (parts.whole.empty() && parts.fraction.empty()) return std::nullopt;
  if (word.starts_with('e') || word.starts_with('E')) {
    word.remove_prefix(1);
    const bool negative = take_sign(word);
    const std::string_view digits = take_digits(word);
    if (std::from_chars(digits.begin(), digits.end(), parts.exponent).ec != std::errc()) return std::nullopt;
    if (negative) parts.exponent = static_cast<int16_t>(-parts.exponent);
  }
  return word.empty() ? std::optional(parts) : std::nullopt;
}

Decimal trimmed(Decimal amount) {
  for (; amount.decimals > 0 && amount.digits % 10 == 0; --amount.decimals) amount.digits /= 10;
  return amount;
}

}  // namespace

bool is_number(std::string_view word) { return parts_of(word).has_value(); }

std::optional<Decimal> parse_utility(std::string_view word) {
  const std::optional<Parts> parts = parts_of(word);
  if (!parts) return std::nullopt;
  const int64_t whole_count = std::ssize(parts->whole);
  const auto digit = [&](int64_t place) {
    if (place < 0 || place >= whole_count + std::ssize(parts->fraction)) return 0;
    return (place < whole_count ? parts->whole[place] : parts->fraction[place - whole_count]) - '0';
  };
  // Only as many decimals as it has, so that a large whole amount keeps its range.
  const int64_t point = whole_count + parts->exponent;
  int decimals = max_decimals;
  const bool rounds_up = digit(point + decimals) >= 5;
  while (decimals > 0 && digit(point + decimals - 1) == (rounds_up ? 9 : 0)) --decimals;
  Utility digits = 0;
  for (int64_t place = 0; place < point + decimals; ++place) {
    if (digits >= turnover_limit / 10) throw_overflow();
    digits = digits * 10 + digit(place);
  }
  if (rounds_up) ++digits;
  return Decimal{parts->negative ? -digits : digits, decimals};
}

void append_utility(Decimal amount, std::string& out) {
  const auto [digits, decimals] = trimmed(amount);
  std::string text = std::to_string(magnitude(digits));
  if (decimals > 0) {
    text.insert(0, std::max<ptrdiff_t>(decimals + 1 - std::ssize(text), 0), '0');
    text.insert(text.end() - decimals, '.');
  }
  if (digits < 0) out += '-';
  out += text;
}

}  // namespace itemsets::spmf
