#include "core/rules/rules.hpp"

#include "core/rules/rule_search.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Each pass halves the floor, so the last one that has a floor has about a thousandth of the first's. Below
// that, passes would only repeat each other's work.
constexpr int most_floors = 10;

class RuleMiner {
 public:
  RuleMiner(const Batch& batch, const RulesRequest& request)
      : task_(batch, request),
        board_(request, batch.item_names.size()),
        stores_(worker_count()),
        searches_(worker_count()) {}

  void find_all() { run({task_.request.max_size, 0}); }

  // Large baskets hold billions of weak rules. The strong ones are found first, so that they bar those: all
  // the pairs, and then larger rules by falling reach.
  void find_best() {
    run({2, 0});
    if (task_.request.max_size == 2) return;
    RuleReach floor = turnover_limit;
    for (int pass = 0; floor > least_reach(); ++pass) {
      const RuleReach promise = highest_promise();
      if (promise == RuleTask::hopeless) return;
      floor = std::max(pass < most_floors ? std::min(floor, promise) / 2 : 0, least_reach());
      run({task_.request.max_size, floor});
    }
  }

  RulesAnswer answer() && { return {std::move(board_).take_rules(), std::move(stores_)}; }

 private:
  Rank first_root() const { return task_.order.least_rank_at(0); }

  RuleReach highest_promise() const {
    RuleReach highest = RuleTask::hopeless;
    for (Rank root = first_root(); root < task_.order.size(); ++root)
      highest = std::max(highest, task_.promise_of(root));
    return highest;
  }

  // Of any rule that can still place.
  RuleReach least_reach() const {
    if (task_.reaches_by_gains) return board_.least_gains();
    return static_cast<RuleReach>(std::max<uint64_t>(board_.least_support(), task_.request.min_support));
  }

  // Each thread goes on from a copy of the board, so that none waits for another.
  void run(RulePass pass) {
    Vector<std::optional<RuleBoard>> boards(worker_count());
    const Rank root_count = task_.order.size() - first_root();
    // High lifts are among rare items, and the other measures' best among best sellers.
    const bool rare_first = task_.request.rank_by == RuleRanking::lift && task_.request.k != no_count_limit;
    parallel_for(root_count, [&](unsigned worker, size_t index) {
      if (!searches_[worker]) searches_[worker] = std::make_unique<RuleSearch>(task_, stores_[worker]);
      if (!boards[worker]) boards[worker] = board_;
      searches_[worker]->search(first_root() + (rare_first ? root_count - 1 - index : index), pass,
                                *boards[worker]);
    });
    std::erase(boards, std::nullopt);
    parallel_for(
        boards.size(), [&](unsigned /*worker*/, size_t index) { boards[index]->settle(); },
        task_.baskets.line_count());
    for (std::optional<RuleBoard>& board : boards) board_.absorb(std::move(*board));
  }

  RuleTask task_;
  RuleBoard board_;
  // By worker.
  Vector<ItemStore> stores_;
  Vector<std::unique_ptr<RuleSearch>> searches_;
};

}  // namespace

RulesAnswer find_rules(const Batch& batch, const RulesRequest& request) {
  const bool wants_all = request.k == no_count_limit;
  if (request.k == 0 || (request.per_consequent == 0 && !wants_all)) return {};
  const KeptThreads threads;
  RuleMiner miner(batch, request);
  wants_all ? miner.find_all() : miner.find_best();
  return std::move(miner).answer();
}

}  // namespace itemsets
