// The best partners of every item.
#pragma once

#include "core/constraints/item_constraints.hpp"
#include "core/partners/catalogue.hpp"

namespace itemsets {

enum class PartnerRanking { score, utility, support, lift };

// The defaults are those of SQL.
struct PartnersRequest {
  uint64_t k = 5;  // for each item
  uint64_t min_support = 1;
  PartnerRanking rank_by = PartnerRanking::score;
  WrittenChoice among{};
  WrittenItems excluding{};
  // Whether the catalogue is to have usual_earnings even if the ranking does without.
  bool with_earnings = true;
};

struct Partner {
  ItemId item;
  Count support;
  double score;  // times the partner's usual earnings, if ranked by utility
  double confidence;
  double lift;
  Utility utility;  // of the pair
};

struct PartnersAnswer {
  Catalogue catalogue;
  Vector<Vector<Partner>> partners;  // by item, in rank order
  int decimals = 0;
};

PartnersAnswer find_partners(Batch batch, const PartnersRequest& request);

}  // namespace itemsets
