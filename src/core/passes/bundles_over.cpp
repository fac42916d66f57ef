// Bundles in passes. One search finds a field of contenders, and bundles are picked from it for as long as
// its best beats all that it left out.
#include "core/passes/contender_search.hpp"
#include "core/passes/over.hpp"

namespace itemsets::passes {
namespace {

// Most contenders are variants of a better one, and fall with it.
constexpr size_t contenders_per_place = 8;
constexpr size_t most_contenders = 1024;

class Picker {
 public:
  explicit Picker(BundleGround& ground) : ground_(ground) {}

  std::optional<Contender> best(Admitted admitted) {
    std::optional<Field>& field = fields_[std::to_underlying(admitted)];
    if (field) {
      const Contender* best = best_of(*field);
      if (best != nullptr && best->candidate.score > field->cut) return *best;
      if (field->cut == 0) return std::nullopt;
    }
    const uint64_t places =
        std::min<uint64_t>(ground_.request.k - ground_.prober.bundles.size(), most_contenders);
    const size_t room = ground_.passes.table_bytes() / ProbeCounter::bytes_per_probe / 2 + 1;
    field = best_contenders(ground_, admitted,
                            std::min({(places + 1) * contenders_per_place, most_contenders, room}));
    const Contender* best = best_of(*field);
    return best == nullptr ? std::nullopt : std::optional(*best);
  }

  void spend(const Vector<Rank>& bundle) {
    ground_.prober.bundles.push_back(bundle);
    for (std::optional<Field>& field : fields_) {
      if (!field) continue;
      std::erase_if(field->contenders, [&](const Contender& contender) {
        return contender.candidate.ranks == bundle || ground_.shares_too_much(contender.candidate.ranks);
      });
      for (Contender& contender : field->contenders)
        contender.is_stale |= std::ranges::find_first_of(bundle, contender.candidate.ranks) != bundle.end();
    }
  }

 private:
  // Null if none has a positive score. The stale ones are scored again only if one of them may win.
  const Contender* best_of(Field& field) {
    const Contender* best = nullptr;
    float stale_ceiling = 0;
    for (const Contender& contender : field.contenders) {
      if (contender.is_stale) {
        stale_ceiling = std::max(stale_ceiling, contender.ceiling);
      } else if (contender.candidate.score > 0 &&
                 (best == nullptr || contender.candidate.beats(best->candidate))) {
        best = &contender;
      }
    }
    if (stale_ceiling == 0 || (best != nullptr && best->candidate.score > stale_ceiling)) return best;
    score(ground_, field.contenders);
    return best_of(field);
  }

  BundleGround& ground_;
  std::array<std::optional<Field>, 2> fields_;  // by what is admitted
};

}  // namespace

Bundles bundles_over(Passes& passes, const BundlesRequest& request) {
  const Census census =
      passes.take_census({request.max_size, true}, Passes::Unit::coarsest, request.constraints.excluding);
  BundleGround ground(passes, census, request);
  Bundles bundles{{}, census.names, census.decimals};
  if (!may_have_bundles(request, ground.order)) return bundles;

  Picker picker(ground);
  WeakPlaces places;
  while (bundles.rows.size() < request.k) {
    std::optional<Contender> best;
    if (places.wants_strong()) best = picker.best(Admitted::strong);
    if (!best) best = picker.best(Admitted::any);
    if (!best) break;
    places.take(best->candidate.is_weak);
    picker.spend(best->candidate.ranks);
    bundles.rows.push_back({.items = std::move(best->candidate.items),
                            .utility = best->utility,
                            .support = best->support,
                            .expected_support = best->expected_support,
                            .affinity = best->support / best->expected_support,
                            .p_value = best->p_value});
  }
  for (auto&& [bundle, sums] : std::views::zip(bundles.rows, ground.prober.bundle_sums())) {
    bundle.own_utility = sums.own_utility;
    bundle.largest_basket_share = sums.shares.largest().value_or(0);
  }
  return bundles;
}

}  // namespace itemsets::passes
