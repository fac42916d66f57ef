#pragma once

#include "core/topk/leaderboard.hpp"

namespace itemsets {

// The work that a search may do before another gets its turn. A step is about the time of reading one line.
// Once all are spent the board is halted, so that every bound fails and the search unwinds by itself.
class Allowance {
 public:
  Allowance(Leaderboard& board, int64_t steps) : board_(board), steps_(steps) {}

  int64_t spent() const { return spent_; }
  bool is_used_up() const { return spent_ > steps_; }

  // One thread's account.
  class Meter {
   public:
    // Null means no limit.
    void draw_on(Allowance* allowance) { allowance_ = allowance; }

    void spend(size_t steps) {
      unreported_ += static_cast<int64_t>(steps);
      if (allowance_ == nullptr) unreported_ = 0;
      if (allowance_ == nullptr || unreported_ < allowance_->steps_ / reports) return;
      allowance_->spent_ += std::exchange(unreported_, 0);
      if (allowance_->is_used_up()) allowance_->board_.halt();
    }

   private:
    // Few enough that threads do not contend for the sum.
    static constexpr int64_t reports = 1024;

    Allowance* allowance_ = nullptr;
    int64_t unreported_ = 0;
  };

 private:
  Leaderboard& board_;
  const int64_t steps_;
  std::atomic<int64_t> spent_{0};
};

// Itemsets with more support are left to the engine: baskets can be chosen in too many ways.
inline constexpr Count most_support_by_basket = 32;

}  // namespace itemsets
