#include "core/baskets/names.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "core/baskets/item_names.hpp"

namespace itemsets {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr const char* blanks = " \t\n\r";
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

bool is_special_numeric(std::string_view text) {
  return text == "NaN" || text == "Infinity" || text == "-Infinity";
}

std::optional<std::string> plain_numeric(std::string_view written) {
  if (is_special_numeric(written)) return std::string(written);
  const bool negative = written.starts_with('-');
  if (negative || written.starts_with('+')) written.remove_prefix(1);
  std::string_view whole = written.substr(0, written.find('.'));
  std::string_view fraction = written.substr(std::min(whole.size() + 1, written.size()));
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (whole.size() + fraction.size() == 0 || !std::ranges::all_of(whole, is_digit) ||
      !std::ranges::all_of(fraction, is_digit))
    return std::nullopt;
  while (whole.starts_with('0')) whole.remove_prefix(1);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  std::string text = negative && whole.size() + fraction.size() > 0 ? "-" : "";
  text += whole.empty() ? "0" : whole;
  if (!fraction.empty()) text.append(".").append(fraction);
  return text;
}

}  // namespace

// The signed length of the whole part: numerics of one order compare as their text does.
int64_t numeric_order(std::string_view text) {
  const auto length = is_special_numeric(text) ? std::numeric_limits<int64_t>::max()
                                               : static_cast<int64_t>(std::min(text.find('.'), text.size()));
  return text.starts_with('-') ? -length : length;
}

std::optional<Name> parse_name(NameKind kind, std::string_view written, std::string& storage) {
  auto text = kind == NameKind::text ? std::string(written) : plain_numeric(trimmed(written));
  if (!text) return std::nullopt;
  storage = std::move(*text);
  if (kind != NameKind::integer) return name_of(kind, storage);
  Name name;
  const char* end = storage.data() + storage.size();
  const auto parsed = std::from_chars(storage.data(), end, name.order);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return name;
}

std::string to_text(NameKind kind, Name name) {
  return kind == NameKind::integer ? std::to_string(name.order) : std::string(name.text);
}

void Names::push_text(std::string_view text) {
  const size_t begin = text_.size();
  text_.resize(begin + text.size());
  std::copy_n(text.data(), text.size(), text_.data() + begin);
  ends_.push_back(text_.size());
}

void Names::append(const Names& others) {
  for (const size_t end : others.ends_) ends_.push_back(text_.size() + end);
  orders_.insert(orders_.end(), others.orders_.begin(), others.orders_.end());
  text_.insert(text_.end(), others.text_.begin(), others.text_.end());
}

bool Names::is_ascending() const {
  for (size_t index = 1; index < orders_.size(); ++index)
    if (orders_[index - 1] >= orders_[index] && (*this)[index - 1] >= (*this)[index]) return false;
  return true;
}

std::optional<uint32_t> Names::find(Name name) const {
  // The search walks the orders only to learn positions.
  const auto found = std::partition_point(orders_.begin(), orders_.end(), [&](const int64_t& order) {
    return (*this)[&order - orders_.data()] < name;
  });
  const auto index = static_cast<uint32_t>(found - orders_.begin());
  if (index == size() || (*this)[index] != name) return std::nullopt;
  return index;
}

std::optional<uint32_t> Names::find_written(std::string_view written) const {
  return itemsets::find_written(kind_, written, [this](Name name) { return find(name); });
}

}  // namespace itemsets
