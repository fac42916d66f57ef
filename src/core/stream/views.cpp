#include "core/stream/views.hpp"

namespace itemsets::stream {
namespace {

using enum Column::Type;

constexpr Column rank_column{"rank", integer, "The itemset's place, from 1"};
constexpr Column itemset_column{"itemset", itemset, "The items as text: a stable key"};
constexpr Column label_column{"label", label,
                              "For display: names from item_labels, or else the items themselves"};
constexpr Column utility_column{
    "utility", numeric, "The utility of these items where all are bought. Sets overlap: do not sum it"};
constexpr Column support_column{"support", bigint, "The number of baskets that hold all the items"};
constexpr Column lift_column{"lift", real,
                             "How many times more often the items come together than by chance"};
constexpr Column exact_column{"exact", boolean, "False if the support statistics are estimates"};

std::vector<Column> ranked_columns(std::initializer_list<Column> more = {}) {
  std::vector<Column> columns{
      rank_column,
      itemset_column,
      label_column,
      {"size", integer, "The number of items"},
      utility_column,
      support_column,
      {"utility_share", real, "Utility as a share of the window's"},
      {"support_share", real, "Support as a share of the window's baskets"},
      lift_column,
      {"previous_rank", previous_rank,
       "The rank one batch earlier; NULL if it had none, or that window is not kept"}};
  columns.append_range(more);
  return columns;
}

}  // namespace

// History stores a part's number and the order of its columns, so both are only ever added to.
std::span<const Part> parts() {
  using enum Part::HistoryView;
  static const std::vector<Part> table{
      {0, "top_k", "the itemsets of highest utility", true, by_default, false, &Answers::top_k_rows,
       ranked_columns()},
      {1,
       "top_k_items",
       "the items of each top itemset",
       true,
       none,
       false,
       &Answers::item_rows,
       {rank_column,
        itemset_column,
        {"item", item, "One item of the set"},
        label_column,
        {"utility", numeric, "This item's part of the set's utility"},
        {"confidence", real, "How often this item is there when the rest of the set is"}}},
      {2,
       "stats",
       "the supports of the closed itemsets",
       true,
       by_default,
       false,
       &Answers::statistics_rows,
       {{"basket_count", bigint, "The number of baskets"},
        {"closed_itemsets", real, "The number of closed itemsets"},
        {"mean_support", real, "Their mean support"},
        {"stddev_support", real, "The standard deviation of their supports"},
        {"low_threshold", real, "The mean support less one standard deviation"},
        {"high_threshold", real, "The mean support plus one standard deviation"},
        {"events_low", real, "How many reach the low threshold"},
        {"events_mean", real, "How many reach the mean support"},
        {"events_high", real, "How many reach the high threshold"},
        {"max_support", bigint, "The highest support"},
        exact_column,
        {"mean_error", real, "The standard error of an estimated mean"},
        {"line_count", bigint, "The number of lines, one for each basket and item"},
        {"utility", numeric, "The utility of all lines"}}},
      {3, "events", "the closed itemsets that reach a threshold derived from the data", true, none, false,
       &Answers::event_rows,
       ranked_columns({{"min_support", real, "The support threshold that the window supplied"},
                       exact_column,
                       {"is_new", is_new, "Whether this was not listed as an event one batch earlier"}})},
      {4,
       "bundles",
       "the itemsets that sell together beyond chance, earn the most and differ from each other",
       true,
       on_request,
       false,
       &Answers::bundle_rows,
       {rank_column,
        itemset_column,
        label_column,
        utility_column,
        support_column,
        {"own_utility", numeric,
         "The utility of the lines that no higher rank has counted. It may be summed"},
        {"expected_support", real, "The support that chance would give"},
        {"affinity", real, "Support over expected support"},
        {"p_value", real, "The probability of that much support by chance"},
        {"largest_basket_share", real, "The share of the utility that comes from one basket"}}},
      {5,
       "partners",
       "the best partners of each item",
       false,
       none,
       false,
       &Answers::partner_rows,
       {{"item", text, "An item"},
        {"rank", integer, "The partner's place among the item's, from 1"},
        {"partner", text, "What sells with it"},
        {"score", real, "How likely the partner is to be bought too"},
        support_column,
        {"confidence", real, "The share of the item's baskets that hold the partner"},
        lift_column,
        {"utility", numeric, "The utility of the two where both are bought"}}},
      {6,
       "movers",
       "the itemsets whose utility rose or fell the most since one batch earlier",
       false,
       none,
       true,
       &Answers::mover_rows,
       {{"direction", text, "up or down"},
        {"rank", integer, "The itemset's place in its direction, from 1"},
        itemset_column,
        label_column,
        {"utility_before", numeric, "The utility in the window one batch earlier"},
        {"utility_after", numeric, "The utility in this window"},
        {"support_before", bigint, "The support in the window one batch earlier"},
        {"support_after", bigint, "The support in this window"},
        {"change", numeric, "The utility after, less that before"},
        {"p_value", real, "The probability of so large a change in its share of the baskets by chance"}}},
  };
  return table;
}

std::span<const View> views() {
  static const std::vector<View> table = [] {
    std::vector<View> all;
    for (const Part& part : parts()) {
      all.push_back({&part, false, part.is_default, part.ending, all.size()});
      if (part.history != Part::HistoryView::none)
        all.push_back({&part, true, part.history == Part::HistoryView::by_default,
                       all.back().ending + "_history", all.size()});
    }
    return all;
  }();
  return table;
}

const View* view_ending(std::string_view ending) {
  const auto found = std::ranges::find(views(), ending, &View::ending);
  return found == views().end() ? nullptr : &*found;
}

}  // namespace itemsets::stream
