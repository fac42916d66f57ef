#include "core/stream/suggestions.hpp"

namespace itemsets::stream {
namespace {

// The records of a group are its catalogue's digest, the catalogue, and the lists of so many items each.
enum Record : uint64_t { digest_record, catalogue_record, first_lists };
constexpr size_t lists_per_record = 16;

Address address_of(uint64_t group, uint64_t record) { return {Shelf::partner_lists, group, record}; }

}  // namespace

void save_partner_lists(Draft& draft, uint64_t group, const PartnersAnswer& answer) {
  erase_partner_lists(draft, group);
  Bytes catalogue = to_record(answer.catalogue);
  draft.put(address_of(group, digest_record), uint64_t{hash_bytes(catalogue.data(), catalogue.size())});
  draft.put_record(address_of(group, catalogue_record), std::move(catalogue));
  const auto scored = [](const Vector<Partner>& partners) {
    return partners | std::views::transform(
                          [](const Partner& partner) { return ScoredPartner{partner.item, partner.score}; });
  };
  for (const auto [place, lists] :
       answer.partners | std::views::chunk(lists_per_record) | std::views::enumerate) {
    checkpoint();
    draft.put(address_of(group, first_lists + place), lists | std::views::transform(scored));
  }
}

void erase_partner_lists(Draft& draft, uint64_t group) { draft.clear(Shelf::partner_lists, group); }

Vector<Suggestion> suggest(const Store& store, uint64_t group, KeptCatalogue& kept,
                           const CartRequest& request) {
  const std::optional<uint64_t> digest = store.find<uint64_t>(address_of(group, digest_record));
  if (!digest) return {};
  if (kept.digest != *digest) {
    kept = {};
    kept = {*digest, store.find<Catalogue>(address_of(group, catalogue_record)).value()};
  }
  Vector<Vector<ScoredPartner>> lists;
  const auto partners_of = [&](ItemId item) -> std::span<const ScoredPartner> {
    lists = store.find<decltype(lists)>(address_of(group, first_lists + item / lists_per_record)).value();
    return lists.at(item % lists_per_record);
  };
  return rank_for_cart(kept.catalogue, partners_of, request);
}

}  // namespace itemsets::stream
