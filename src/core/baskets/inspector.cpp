#include "core/baskets/inspector.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/dictionary.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

struct Member {
  std::string text;
  std::optional<ItemId> item;
};

// What cannot be a name of the batch's kind comes last, as it was written.
std::vector<Member> members_of(const Names& known, std::span<const std::string> written) {
  Names names(known.kind());
  Names others(NameKind::text);
  std::string storage;
  for (const std::string& text : written) {
    if (const auto name = parse_name(known.kind(), text, storage)) {
      names.push_back(*name);
    } else {
      others.push_back(name_of(NameKind::text, text));
    }
  }
  names = rank_names(names).distinct;
  others = rank_names(others).distinct;
  std::vector<Member> members;
  for (size_t index = 0; index < names.size(); ++index)
    members.push_back({names.text(index), known.find(names[index])});
  for (size_t index = 0; index < others.size(); ++index)
    members.push_back({others.text(index), std::nullopt});
  return members;
}

}  // namespace

Inspector::Inspector(Batch batch) : batch_(std::move(batch)), sales_(batch_.line_count()) {
  Vector<uint32_t> next = item_supports(batch_);
  next.push_back(0);
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  first_sale_ = next;
  for (Count basket = 0; basket < batch_.basket_count(); ++basket) {
    checkpoint(basket);
    for (uint32_t line = batch_.starts[basket]; line < batch_.starts[basket + 1]; ++line)
      sales_[next[batch_.items[line]]++] = {basket, line};
  }
}

std::span<const Inspector::Sale> Inspector::sales_of(std::optional<ItemId> item) const {
  if (!item) return {};
  return {sales_.data() + first_sale_[*item], sales_.data() + first_sale_[*item + 1]};
}

Inspection Inspector::inspect(std::span<const std::string> items) const {
  const std::vector<Member> members = members_of(batch_.item_names, items);
  Inspection inspection;
  if (members.empty()) return inspection;
  Vector<uint32_t> missing(batch_.basket_count(), members.size());
  for (const Member& member : members) {
    checkpoint();
    for (const Sale& sale : sales_of(member.item)) --missing[sale.basket];
  }
  for (const Sale& sale : sales_of(members[0].item))
    if (missing[sale.basket] == 0) inspection.baskets.push_back({sale.basket, 0});
  const auto missing_one = static_cast<Count>(std::ranges::count(missing, 1));

  for (const Member& member : members) {
    checkpoint();
    ItemShare share{member.text, 0, static_cast<Count>(inspection.baskets.size()) + missing_one};
    auto basket = inspection.baskets.begin();
    for (const Sale& sale : sales_of(member.item)) {
      if (missing[sale.basket] == 1) --share.support_of_rest;  // it misses another item
      if (missing[sale.basket] != 0) continue;
      share.utility += batch_.utilities[sale.line];
      basket++->utility += batch_.utilities[sale.line];
    }
    inspection.items.push_back(std::move(share));
  }
  return inspection;
}

}  // namespace itemsets
