#include "core/stream/answers.hpp"

#include <cmath>

#include "core/baskets/edit.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets::stream {
namespace {

// An estimate's own error is about this large a part of it, so a new sample for fewer changed lines would
// add only jitter.
constexpr uint64_t lines_per_carried_change = 100;

constexpr Utility changes_in_hand = 2;

// With more, their items are in much of the window.
constexpr size_t most_arriving_lines = 500;

// Where itemsets lie too close for the floor to prove anything. Only one within an arriving basket can have
// gained, so it mines just those baskets' items. The reserve has the change, but its old floor.
std::optional<Answer> proven_by_arrivals(const TopKReserve& reserve, GroupWindow& window,
                                         const Question& question) {
  const Batch& come = window.change()->come.batch();
  const bool loses_a_loss = std::ranges::any_of(window.change()->gone.batch().utilities,
                                                [](Utility utility) { return utility < 0; });
  if (loses_a_loss || come.line_count() == 0 || come.line_count() > most_arriving_lines) return std::nullopt;
  std::optional<Answer> answer = proven_top_k(reserve, question, 0);
  if (!answer) return std::nullopt;

  Batch lines = decode(window.value());
  Vector<uint8_t> marks(lines.item_names.size(), 0);
  for (size_t item = 0; item < marks.size(); ++item)
    marks[item] = come.item_names.find(lines.item_names[item]).has_value();
  const Bytes bytes = encode(with_marked_items(std::move(lines), marks));
  const Value value(bytes);
  Goal goal = question.goal_for(answer->decimals, answer->basket_count);
  if (value.decimals() > answer->decimals) return std::nullopt;
  if (answer->itemsets.size() >= goal.k) goal.min_utility = answer->itemsets.back().utility;
  goal.min_utility =
      std::max<Utility>(goal.min_utility / powers_of_ten[answer->decimals - value.decimals()], 1);
  Miner miner;
  miner.load(value, question.scope);
  const Answer rivals =
      miner.search({reserve.answer.itemsets.size() + 1, goal.min_support, goal.min_utility});

  Set<std::string> known;
  for (const Itemset& itemset : reserve.answer.itemsets)
    known.insert(itemset_text(reserve.answer.item_names, itemset.items));
  const auto is_known = [&](const Itemset& itemset) {
    return known.contains(itemset_text(rivals.item_names, itemset.items));
  };
  return std::ranges::all_of(rivals.itemsets, is_known) ? answer : std::nullopt;
}

template <class T>
struct Stamped {
  uint64_t digest = 0;
  T reserve;

  auto fields(this auto& self) { return std::tie(self.digest, self.reserve); }
};

}  // namespace

Rows ranked_rows(const Answer& answer, std::initializer_list<Cell> more) {
  Rows rows;
  const auto total = static_cast<double>(answer.total_utility);
  std::vector<Cell> cells;
  for (const auto& [place, itemset] : std::views::enumerate(answer.itemsets)) {
    const std::string items = itemset_text(answer.item_names, itemset.items);
    const double lift = lift_of(itemset, answer);
    cells = {whole(place + 1),
             items,
             whole(itemset.items.size()),
             Decimal{itemset.utility, answer.decimals},
             whole(itemset.support),
             known_if(total > 0, static_cast<double>(itemset.utility) / total),
             static_cast<double>(itemset.support) / answer.basket_count,
             known_if(!std::isinf(lift), lift)};
    cells.append_range(more);
    rows.add(cells);
  }
  return rows;
}

// The reserve of the stored window, if it is known how this one differs from that.
template <class T>
std::optional<T> Answers::stored(Reserve reserve) {
  const std::optional<uint64_t> digest = window_.stored_digest();
  if (!digest) return std::nullopt;
  auto found = store_.find<Stamped<T>>({Shelf::reserves, std::to_underlying(reserve), group_});
  if (!found || found->digest != hash_of(question_.meaning, *digest) || window_.change() == nullptr)
    return std::nullopt;
  return std::move(found->reserve);
}

// Whether a reserve in that unit can take the change, and give figures in the window's unit.
bool Answers::fits(int decimals) {
  const Change& change = *window_.change();
  return decimals == window_.decimals() &&
         decimals >= std::max(change.gone.batch().decimals, change.come.batch().decimals);
}

bool Answers::wants_reserves() const {
  return purpose_ == Purpose::to_store && window_.line_count() >= question_.least_lines_for_reserves;
}

void Answers::save_reserves(Draft& draft, uint64_t digest) const {
  const auto save = [&]<class T>(Reserve reserve, const std::optional<T>& value) {
    if (value)
      draft.put({Shelf::reserves, std::to_underlying(reserve), group_},
                Stamped<T>{hash_of(question_.meaning, digest), *value});
  };
  const bool is_estimate = statistics_ && !statistics_->statistics.exact;
  if (is_estimate) save(Reserve::estimate, statistics_);
  if (is_estimate || wants_reserves()) save(Reserve::census, census_);
  save(Reserve::top_k, top_k_reserve_);
  save(Reserve::splits, splits_);
  save(Reserve::events, event_reserve_);
  if (partner_lists_) save_partner_lists(draft, group_, *partner_lists_);
}

void Answers::erase_reserves(Draft& draft, uint64_t group) {
  erase_partner_lists(draft, group);
  for (uint64_t reserve = 0; reserve < std::to_underlying(Reserve::count); ++reserve)
    draft.erase({Shelf::reserves, reserve, group});
}

const Census& Answers::census() {
  if (census_) return *census_;
  if (window_.batch_if_decoded() == nullptr) {
    if (const auto earlier = stored<Census>(Reserve::census); earlier && fits(earlier->decimals))
      return census_.emplace(amended(*earlier, *window_.change()));
  }
  if (!in_passes_) return census_.emplace(census_of(window_.batch()));
  Census sum;
  sum.decimals = window_.decimals();
  window_.passes().for_each_batch([&](const Batch& baskets) { sum = with_baskets_added(sum, baskets); },
                                  passes::Phase::census);
  return census_.emplace(std::move(sum));
}

std::optional<Answer> Answers::amended_top_k() {
  std::optional<TopKReserve> reserve = stored<TopKReserve>(Reserve::top_k);
  if (!reserve || !fits(reserve->answer.decimals)) return std::nullopt;
  const Census* totals = reserve->min_support > 1 ? &census() : nullptr;
  if (totals != nullptr && totals->decimals != reserve->answer.decimals) return std::nullopt;
  const Utility old_floor = reserve->floor;
  TopKReserve now = amended(std::move(*reserve), *window_.change(), question_.scope, totals);
  // A reserve that is stored again should serve the reads until the next refresh.
  const Utility margin = purpose_ == Purpose::to_store ? changes_in_hand * (now.floor - old_floor) : 0;
  std::optional<Answer> answer = proven_top_k(now, question_, margin);
  if (!answer && purpose_ == Purpose::to_show && !in_passes_ &&
      !std::exchange(kept_->has_needed_miner, true)) {
    now.floor = old_floor;
    answer = proven_by_arrivals(now, window_, question_);
  }
  is_amended_ = answer.has_value();
  if (answer) top_k_reserve_ = std::move(now);
  // What a miner keeps pays only if it sees every change.
  if (answer && purpose_ == Purpose::to_store) kept_->miner.forget();
  return answer;
}

Answer Answers::mined_top_k() {
  if (in_passes_)
    return top_k_with_reserve([&](const passes::GoalFor& goal_for) {
      return top_k_over(window_.passes(), question_.scope, goal_for);
    });
  const Value& value = window_.value();
  if (value.segments().empty()) return {};
  const KeptThreads threads;
  Miner& miner = kept_->miner;
  miner.load(value, question_.scope);
  return top_k_with_reserve([&](const passes::GoalFor& goal_for) {
    return miner.search(goal_for(value.decimals(), miner.basket_count()));
  });
}

Answer Answers::top_k_with_reserve(const std::function<Answer(const passes::GoalFor&)>& search) {
  const passes::GoalFor own_goal = std::bind_front(&Question::goal_for, &question_);
  // Whether an itemset is closed depends on baskets that have not changed.
  if (!wants_reserves() || question_.goal.closed || question_.goal.k == 0 ||
      question_.goal.k == no_count_limit)
    return search(own_goal);

  Goal goal;
  Goal wider;
  Answer answer = search([&](int decimals, Count basket_count) {
    goal = own_goal(decimals, basket_count);
    return wider = {reserve_size(goal.k), goal.min_support, goal.min_utility};
  });
  const bool is_full = answer.itemsets.size() == wider.k;
  TopKReserve reserve{answer, is_full ? answer.itemsets.back().utility : goal.min_utility - 1,
                      goal.min_support};
  cut_to_goal(answer.itemsets, goal);
  if (answer.itemsets.size() == wider.k) return search(own_goal);  // The ties go on.
  if (goal.min_support > 1) census();
  top_k_reserve_ = std::move(reserve);
  return answer;
}

const Answer& Answers::top_k() {
  if (!top_k_) top_k_ = amended_top_k();
  return top_k_ ? *top_k_ : top_k_.emplace(mined_top_k());
}

Rows Answers::top_k_rows() { return ranked_rows(top_k()); }

void Answers::for_each_inspector(const std::function<void(Inspector&)>& visit) {
  if (!in_passes_) return visit(window_.inspector());
  const auto index = [&](Batch baskets) {
    Inspector inspector(std::move(baskets));
    visit(inspector);
  };
  window_.passes().for_each_batch(index, passes::Phase::pricing);
}

// One for each itemset of the top-k, in its unit.
Vector<Answers::Split> Answers::splits() {
  const Answer& answer = top_k();
  const auto add = [&](Split& split, const Itemset& itemset, Inspector& baskets, int sign) {
    const Inspection inspection = baskets.inspect(texts_of(answer.item_names, itemset.items));
    split.utilities.resize(itemset.items.size(), 0);
    split.supports_of_rest.resize(itemset.items.size(), 0);
    for (const auto& [place, share] : std::views::enumerate(inspection.items)) {
      split.utilities[place] += sign * rescaled({share.utility, baskets.batch().decimals}, answer.decimals);
      split.supports_of_rest[place] += sign * share.support_of_rest;
    }
  };

  // A reserve's are stored whole, in its order.
  const bool for_reserve = top_k_reserve_ && purpose_ == Purpose::to_store;
  std::optional<Vector<Split>> earlier = is_amended_ ? stored<Vector<Split>>(Reserve::splits) : std::nullopt;
  const Vector<Itemset>& listed = (earlier || for_reserve ? top_k_reserve_->answer : answer).itemsets;
  const bool amends = earlier && earlier->size() == listed.size();
  Vector<Split> all = amends ? std::move(*earlier) : Vector<Split>(listed.size());
  const auto add_all = [&](Inspector& baskets, int sign) {
    for (auto [itemset, split] : std::views::zip(listed, all)) add(split, itemset, baskets, sign);
  };
  if (amends) {
    add_all(window_.change()->gone, -1);
    add_all(window_.change()->come, 1);
  } else if (!listed.empty()) {
    for_each_inspector([&](Inspector& baskets) { add_all(baskets, 1); });
  }
  std::map<Vector<ItemId>, const Split*> split_of;
  for (auto [itemset, split] : std::views::zip(listed, all)) split_of.emplace(itemset.items, &split);
  Vector<Split> splits;
  for (const Itemset& itemset : answer.itemsets) splits.push_back(*split_of.at(itemset.items));
  if (for_reserve) splits_ = std::move(all);
  return splits;
}

Rows Answers::item_rows() {
  const Answer& answer = top_k();
  Rows rows;
  int64_t rank = 0;
  for (const auto& [itemset, split] : std::views::zip(answer.itemsets, splits())) {
    const std::string items = itemset_text(answer.item_names, itemset.items);
    ++rank;
    for (const auto& [item, utility, rest] :
         std::views::zip(itemset.items, split.utilities, split.supports_of_rest))
      rows.add({rank, items, answer.item_names.text(item), Decimal{utility, answer.decimals},
                static_cast<double>(itemset.support) / rest});
  }
  return rows;
}

const closed::Statistics& Answers::statistics() {
  if (statistics_) return statistics_->statistics;
  if (std::optional<Estimate> carried = stored<Estimate>(Reserve::estimate)) {
    const Change& change = *window_.change();
    carried->changed_lines += change.gone.batch().line_count() + change.come.batch().line_count();
    if (carried->changed_lines * lines_per_carried_change <= window_.line_count()) {
      carried->statistics.basket_count = census().basket_count;
      carried->statistics.max_support = std::ranges::fold_left(census().supports, Count{0}, std::ranges::max);
      return statistics_.emplace(*carried).statistics;
    }
  }
  const closed::StatisticsRequest request{question_.stats_min_support.value_or(1),
                                          question_.exact_closed_limit};
  if (in_passes_) return statistics_.emplace(sampled_statistics(request)).statistics;
  return statistics_.emplace(kept_->tracker.statistics(window_.bytes(), request, window_.batch_if_decoded()))
      .statistics;
}

Rows Answers::statistics_rows() {
  Rows rows;
  if (!question_.stats_min_support) return rows;
  const Census& totals = census();
  const closed::Statistics& found = statistics();
  const bool any = found.closed_itemsets > 0;
  rows.add({whole(found.basket_count), found.closed_itemsets, known_if(any, found.mean.support),
            known_if(any, found.stddev), known_if(any, found.low.support), known_if(any, found.high.support),
            found.low.events, found.mean.events, found.high.events, known_if(any, whole(found.max_support)),
            found.exact, known_if(any && !std::isnan(found.mean_error), found.mean_error),
            whole(totals.line_count), Decimal{totals.utility, totals.decimals}});
  return rows;
}

Answer Answers::events(const closed::Listing& listing) {
  if (purpose_ == Purpose::to_show) {
    if (const auto reserve = stored<EventReserve>(Reserve::events); reserve && fits(reserve->answer.decimals))
      if (std::optional<Answer> answer = amended(*reserve, *window_.change(), listing))
        return std::move(*answer);
  }
  if (in_passes_) return sampled_events(listing);
  closed::Listing wider = listing;
  if (wants_reserves()) wider.k = reserve_size(listing.k);
  Answer answer = closed::closed_answer(window_.batch(), wider);
  if (wider.k > listing.k) event_reserve_ = event_reserve(answer, wider, window_.inspector());
  answer.itemsets.resize(std::min<uint64_t>(answer.itemsets.size(), listing.k));
  return answer;
}

Rows Answers::event_rows() {
  if (!question_.stats_min_support) return {};
  const double threshold = (statistics().*question_.events_threshold).support;
  const uint64_t min_support = std::max(*question_.stats_min_support, closed::least_support_at(threshold));
  return ranked_rows(events({question_.events_k, min_support}),
                     {threshold, statistics().exact && !in_passes_});
}

}  // namespace itemsets::stream
