// The answers for one group in one window.
#pragma once

#include "core/passes/over.hpp"
#include "core/stream/group_window.hpp"
#include "core/stream/rows.hpp"

namespace itemsets::stream {

class Answers {
 public:
  enum class Purpose : uint8_t {
    to_show,
    to_store,  // with reserves
  };

  struct Windows {
    GroupWindow& own;
    // The two that a comparison is about.
    GroupWindow& earlier;
    GroupWindow& later;
  };

  Answers(const Question& question, Purpose purpose, const Windows& windows, KeptGroup& kept,
          const Store& store, uint64_t group)
      : question_(question),
        purpose_(purpose),
        window_(windows.own),
        earlier_(windows.earlier),
        later_(windows.later),
        kept_(&kept),
        store_(store),
        group_(group) {}

  Rows top_k_rows();
  Rows item_rows();
  Rows statistics_rows();
  Rows event_rows();
  Rows bundle_rows();
  Rows partner_rows();
  Rows mover_rows();

  // Those of the answers that have been asked for. `digest` is that of the window's lines.
  void save_reserves(Draft& draft, uint64_t digest) const;
  static void erase_reserves(Draft& draft, uint64_t group);
  void use(KeptGroup& kept) { kept_ = &kept; }
  // For the rows that are asked for next.
  void go_in_passes(bool in_passes) { in_passes_ = in_passes; }

 private:
  enum class Reserve : uint8_t { census, top_k, splits, estimate, events, count };

  // What inspecting tells of each item of an itemset.
  struct Split {
    Vector<Utility> utilities;
    Vector<Count> supports_of_rest;

    auto fields(this auto& self) { return std::tie(self.utilities, self.supports_of_rest); }
  };

  struct Estimate {
    closed::Statistics statistics;
    uint64_t changed_lines = 0;  // since it was drawn

    auto fields(this auto& self) { return std::tie(self.statistics, self.changed_lines); }
  };

  template <class T>
  std::optional<T> stored(Reserve reserve);
  bool fits(int decimals);
  bool wants_reserves() const;

  const Census& census();
  const Answer& top_k();
  std::optional<Answer> amended_top_k();
  Answer mined_top_k();
  // search(goal_for) answers the goal that it is given for the window's unit and baskets.
  Answer top_k_with_reserve(const std::function<Answer(const passes::GoalFor&)>& search);
  Vector<Split> splits();
  const closed::Statistics& statistics();
  Answer events(const closed::Listing& listing);
  // Visits each basket of the window once.
  void for_each_inspector(const std::function<void(Inspector&)>& visit);

  // large_answers.cpp
  const Batch& sample();
  closed::Statistics sampled_statistics(closed::StatisticsRequest request);
  Answer sampled_events(const closed::Listing& listing);

  const Question& question_;
  Purpose purpose_;
  GroupWindow& window_;
  GroupWindow& earlier_;
  GroupWindow& later_;
  KeptGroup* kept_;
  const Store& store_;
  uint64_t group_;
  bool in_passes_ = false;

  std::optional<Batch> sample_;
  std::optional<Census> census_;
  std::optional<Answer> top_k_;
  std::optional<TopKReserve> top_k_reserve_;  // that the top-k was taken from
  bool is_amended_ = false;                   // whether that follows from the stored one
  std::optional<Vector<Split>> splits_;       // of that reserve
  std::optional<Estimate> statistics_;
  std::optional<EventReserve> event_reserve_;
  std::optional<PartnersAnswer> partner_lists_;
};

// The cells of `_top_k` for an answer's itemsets, each followed by those of `more`.
Rows ranked_rows(const Answer& answer, std::initializer_list<Cell> more = {});

}  // namespace itemsets::stream
