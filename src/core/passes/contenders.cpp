#include "core/passes/contenders.hpp"

#include <map>

namespace itemsets::passes {
namespace {

// The supports of some itemsets and all their subsets, from one round of probes.
class ProbedSupports final : public SupportSource {
 public:
  ProbedSupports(BundleGround& ground, std::span<const Vector<Rank>> itemsets) : ground_(ground) {
    for (const Vector<Rank>& itemset : itemsets) {
      check_split_size(itemset.size());
      add_with_subsets(itemset);
      probes_[places_.at(itemset)].middle = MiddleRange();
    }
    sums_ = ground.prober.probe(probes_);
    for (ProbeSums& sums : sums_) sums.class_supports.resize(ground.class_sizes.size(), 0);
  }

  ClassCounts class_sizes() const override { return ground_.class_sizes; }
  ClassCounts class_supports_of(Rank rank) const override { return ground_.class_supports_of(rank); }
  void count_supports(std::span<const Rank> itemset, std::span<Count> supports) const override {
    std::ranges::copy(sums_of({std::from_range, itemset}).class_supports, supports.begin());
  }

  const ProbeSums& sums_of(const Vector<Rank>& itemset) const { return sums_[places_.at(itemset)]; }
  const Probe& probe_of(const Vector<Rank>& itemset) const { return probes_[places_.at(itemset)]; }

 private:
  void add_with_subsets(const Vector<Rank>& itemset) {
    checkpoint();
    if (itemset.size() < 2 || !places_.emplace(itemset, probes_.size()).second) return;
    probes_.push_back({itemset});
    for (size_t left_out = 0; left_out < itemset.size(); ++left_out) {
      Vector<Rank> subset = itemset;
      subset.erase(subset.begin() + left_out);
      add_with_subsets(subset);
    }
  }

  const BundleGround& ground_;
  std::map<Vector<Rank>, size_t, std::less<>, CountingAllocator<std::pair<const Vector<Rank>, size_t>>>
      places_;
  Vector<Probe> probes_;
  Vector<ProbeSums> sums_;
};

bool has_only_real_pairs(Evidence& evidence, std::span<const Rank> itemset) {
  for (size_t second = 1; second < itemset.size(); ++second)
    for (const Rank first : itemset.first(second))
      if (!evidence.expected_support(std::array{first, itemset[second]})) return false;
  return true;
}

}  // namespace

BundleGround::BundleGround(Passes& passes, const Census& census, const BundlesRequest& request)
    : passes(passes),
      census(census),
      request(request),
      filter(census.names, request.constraints),
      order(census.supports(), request.min_support, filter),
      test(request.min_support, order.size()),
      class_sizes(census.class_supports.size(), 0),
      prober(passes, census, order.items_by_rank(), true) {
  for (const auto [size, baskets] : census.sizes) {
    require_fitting(size_class_of(size) < class_sizes.size());
    class_sizes[size_class_of(size)] += baskets;
  }
  for (const ItemId item : order.items_by_rank())
    for (const Vector<Count>& supports : census.class_supports) item_supports.push_back(supports[item]);
}

bool BundleGround::shares_too_much(std::span<const Rank> itemset) const {
  return request.max_shared_items < itemset.size() &&
         std::ranges::any_of(
             prober.bundles,
             [&](const Vector<Rank>& bundle) {
               const auto is_shared = [&](Rank rank) { return std::ranges::contains(bundle, rank); };
               return std::cmp_greater(std::ranges::count_if(itemset, is_shared), request.max_shared_items);
             });
}

Vector<Contender> real_ones(BundleGround& ground, std::span<const Vector<Rank>> itemsets,
                            const std::function<bool(size_t, Count, double)>& is_wanted) {
  const ProbedSupports supports(ground, itemsets);
  Evidence evidence(supports, ground.test);
  Vector<Contender> contenders;
  Vector<Probe> medians;
  for (const auto& [place, itemset] : std::views::enumerate(itemsets)) {
    const ProbeSums& sums = supports.sums_of(itemset);
    if (sums.utility <= 0 || !has_only_real_pairs(evidence, itemset)) continue;
    const std::optional<double> expected = evidence.expected_support(itemset);
    const Count support = std::reduce(sums.class_supports.begin(), sums.class_supports.end());
    if (!expected || !is_wanted(place, support, *expected / support)) continue;
    contenders.push_back(
        {.candidate = {0, is_weak(*expected / support), ground.order.items_of(itemset), itemset},
         .utility = sums.utility,
         .support = support,
         .expected_support = *expected,
         .p_value = evidence.p_value(itemset)});
    medians.push_back(supports.probe_of(itemset));
  }
  ground.prober.find_middles(medians);
  for (auto&& [contender, median] : std::views::zip(contenders, medians))
    contender.cap = most_usual_baskets * median.middle.value_or(MiddleRange()).high;
  return contenders;
}

void score(BundleGround& ground, Vector<Contender>& contenders) {
  auto stale = contenders | std::views::filter(&Contender::is_stale);
  Vector<Probe> probes;
  for (const Contender& contender : stale)
    probes.push_back({contender.candidate.ranks, std::nullopt, contender.cap});
  const Vector<ProbeSums> all_sums = ground.prober.probe(probes);
  for (auto&& [contender, sums] : std::views::zip(stale, all_sums)) {
    const double chance_share = contender.expected_support / contender.support;
    const bool has_baskets = sums.fresh_support >= ground.request.min_support;
    contender.ceiling = has_baskets ? score_of(sums.gains, contender.support, chance_share) : 0;
    contender.candidate.score = score_of(sums.gains + sums.losses, contender.support, chance_share);
    contender.is_stale = false;
  }
  std::erase_if(contenders, [](const Contender& contender) { return contender.ceiling <= 0; });
}

}  // namespace itemsets::passes
