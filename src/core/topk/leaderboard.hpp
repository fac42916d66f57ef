// The top-k buffer that every search fills. Until the search ends it keeps whole families, and only the
// scores of their members.
#pragma once

#include <atomic>
#include <mutex>

#include "core/topk/family.hpp"
#include "core/topk/itemset.hpp"
#include "core/topk/request.hpp"
#include "core/window/window.hpp"

namespace itemsets {

// Items are the window's ranks. All but answer() and resume_below() may be called from several threads.
class Leaderboard {
 public:
  Leaderboard(const Window& window, const Goal& goal);

  // No itemset of less utility is in the answer. It only rises.
  Utility threshold() const { return threshold_.load(std::memory_order_relaxed); }

  // Whether an itemset that scores no better than this may be in the answer.
  bool may_place(Score best) const {
    const Utility least = threshold();
    return best.utility != least ? best.utility > least : may_tie(best);
  }

  // Leaves out the itemsets of less utility.
  void raise_threshold(Utility utility);

  // No itemset may be offered twice. The options may come in any order.
  void offer(Family family);

  // Until the search has ended and resume_below() is called, nothing may place.
  void halt();
  // Forgets the itemsets of that support or more, which may then be offered again. The threshold stays.
  void resume_below(uint64_t support);

  Answer answer();

  // A member that is yet to be listed. It carries its score, so that a heap of them reads nothing else.
  struct Waiting {
    Utility utility;
    uint32_t size;
    uint32_t member;
  };

 private:
  struct Entry {
    Family family;
    Score best;
  };

  std::unique_lock<std::mutex> locked() const;
  bool may_tie(Score best) const;
  bool is_cut_off(Score score) const;
  void rank_options(Family& family) const;
  void find_kth_score();
  // Returns whether the score may be among the best k.
  bool count(Score score);
  void count_new_entries();
  void drop_cut_off_entries();
  Vector<Itemset> best_members() const;

  const Window& window_;
  const Goal goal_;
  std::atomic<Utility> threshold_;
  std::optional<Utility> halted_threshold_;
  mutable std::mutex mutex_;
  Vector<Score> scores_;  // the best k so far, and a few more
  std::optional<Score> kth_;
  Vector<Entry> entries_;
  size_t counted_ = 0;  // the entries whose members are in scores_, if they belong there
  size_t entries_after_sweep_ = 0;
  MemberTree members_;
  Vector<Waiting> frontier_;
};

}  // namespace itemsets
