#include "core/topk/family.hpp"

#include <algorithm>

namespace itemsets {

Score Family::best_score() const {
  Utility utility = base_utility;
  uint32_t count = 0;
  while (count < min_options || (count < max_options && options[count].utility > 0))
    utility += options[count++].utility;
  return {utility, static_cast<uint32_t>(base.size()) + count};
}

void MemberTree::add_leading(const Family& family, uint32_t count, Utility utility, int growth) {
  const uint32_t last = count == 0 ? none : count - 1;
  members_.push_back(
      {&family, {utility, static_cast<uint32_t>(family.base.size()) + count}, last, last, none, growth});
}

void MemberTree::add_best(const Family& family) {
  const Score best = family.best_score();
  add_leading(family, best.size - family.base.size(), best.utility, 0);
}

void MemberTree::add_derived(uint32_t index) {
  const Member member = members_[index];
  const Family& family = *member.family;
  const Vector<Option>& options = family.options;
  const Utility utility = member.score.utility;

  const bool has_moved = member.position != member.moving;
  if (!has_moved) {
    const uint32_t count = member.score.size - family.base.size();
    if (member.growth >= 0 && count < family.max_options)
      add_leading(family, count + 1, utility + options[count].utility, 1);
    if (member.growth <= 0 && count > family.min_options)
      add_leading(family, count - 1, utility - options[count - 1].utility, -1);
  }
  if (member.position == none) return;

  const auto add_step = [&](uint32_t moving, uint32_t from, uint32_t fixed) {
    const Score score{utility - options[from].utility + options[from + 1].utility, member.score.size};
    members_.push_back({&family, score, moving, from + 1, fixed, 0});
  };
  const size_t limit = member.fixed == none ? options.size() : members_[member.fixed].position;
  if (member.position + 1 < limit) add_step(member.moving, member.position, member.fixed);
  if (has_moved && member.moving > 0) add_step(member.moving - 1, member.moving - 1, index);
}

Vector<ItemId> MemberTree::items_of(uint32_t index) const {
  const Member& member = members_[index];
  const Family& family = *member.family;
  if (member.position == none) return family.base;
  // The options are sorted behind the place of the base, and merged forward into the whole.
  Vector<ItemId> items(member.score.size);
  const auto chosen = items.begin() + std::ssize(family.base);
  auto next = chosen;
  for (uint32_t position = 0; position < member.moving; ++position) *next++ = family.options[position].item;
  for (uint32_t at = index; at != none; at = members_[at].fixed)
    *next++ = family.options[members_[at].position].item;
  std::sort(chosen, items.end());
  auto option = chosen;
  next = items.begin();
  for (const ItemId item : family.base) {
    while (option != items.end() && *option < item) *next++ = *option++;
    *next++ = item;
  }
  return items;
}

}  // namespace itemsets
