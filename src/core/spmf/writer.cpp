#include "core/spmf/writer.hpp"

#include <limits>

#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"
#include "core/spmf/numbers.hpp"

namespace itemsets::spmf {
namespace {

// SPMF holds an item in an int, and gives negative ones a meaning.
bool can_stand_as_numbers(const Names& names) {
  return names.kind() == NameKind::integer && names.orders().front() >= 0 &&
         names.orders().back() <= std::numeric_limits<int32_t>::max();
}

void write_names(const Names& names, const std::function<void(std::string_view)>& emit) {
  emit("@CONVERTED_FROM_TEXT");
  for (size_t item = 0; item < names.size(); ++item) {
    checkpoint();
    if (names[item].text.find_first_of("\r\n") != std::string_view::npos)
      throw Error(ErrorKind::invalid_argument, "an SPMF file cannot name an item that has a line break",
                  R"(Collect regexp_replace(item, '[\r\n]', ' ', 'g') in its place.)");
    emit("@ITEM=" + std::to_string(item + 1) + "=" + names.text(item));
  }
}

void append_utilities(std::span<const Utility> utilities, int decimals, std::string& line) {
  // SPMF's miners prune by this total, and those that take losses need it to leave them out.
  Utility gains = 0;
  for (const Utility utility : utilities) gains += std::max<Utility>(utility, 0);
  line += ':';
  append_utility({gains, decimals}, line);
  for (char separator = ':'; const Utility utility : utilities) {
    checkpoint();
    line += std::exchange(separator, ' ');
    append_utility({utility, decimals}, line);
  }
}

}  // namespace

void write(const Batch& batch, Utilities utilities, const std::function<void(std::string_view)>& emit) {
  if (batch.basket_count() == 0) return;
  const bool is_renumbered = !can_stand_as_numbers(batch.item_names);
  if (is_renumbered) write_names(batch.item_names, emit);
  std::string line;
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    line.clear();
    const std::span<const ItemId> items = batch.items_of(basket);
    for (const ItemId item : items) {
      checkpoint();
      if (!line.empty()) line += ' ';
      line += std::to_string(is_renumbered ? item + 1 : batch.item_names[item].order);
    }
    if (utilities == Utilities::written)
      append_utilities(std::span(batch.utilities).subspan(batch.starts[basket], items.size()), batch.decimals,
                       line);
    emit(line);
  }
}

}  // namespace itemsets::spmf
