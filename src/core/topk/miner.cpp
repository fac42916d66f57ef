#include "core/topk/miner.hpp"

#include <algorithm>

#include "core/baskets/item_names.hpp"
#include "core/topk/turns.hpp"
#include "core/topk/vert_search.hpp"

namespace itemsets {
namespace {

Reordering reordering_of(Algorithm algorithm) {
  if (algorithm == Algorithm::engine) return Reordering::when_drifted;
  return algorithm == Algorithm::vert_ds ? Reordering::never : Reordering::always;
}

Window::Options options_for(const Value& value, const Scope& scope) {
  const Segment& first = value.segments()[0];
  return {first.key_kind, first.item_kind, value.decimals(),
          scope.max_size, scope.excluding, reordering_of(scope.algorithm)};
}

// Nothing if one of the items does not occur.
std::optional<Vector<Rank>> ranks_of(std::span<const std::string> items, const Window& window) {
  Vector<Rank> ranks;
  const auto rank_if_present = [&](Name name) {
    const auto rank = window.rank_of(name);
    return rank && window.sums()[*rank].support > 0 ? rank : std::nullopt;
  };
  for (const std::string& written : items) {
    const auto rank = find_written(window.names().kind(), written, rank_if_present);
    if (!rank) return std::nullopt;
    ranks.push_back(*rank);
  }
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

}  // namespace

struct Miner::State {
  explicit State(Window::Options options) : window(std::move(options)) {}

  Window window;
  Scope scope;
  Engine engine;
  Answer previous;  // for the published searches
};

Miner::Miner() = default;
Miner::~Miner() = default;

// Both load and search take the state out while they work, so that an exception discards it.
void Miner::load(const Value& value, Scope scope) {
  std::unique_ptr<State> state = std::move(state_);
  const KeptThreads threads;
  Window::Options options = options_for(value, scope);
  if (!state || state->window.options() != options) {
    state.reset();
    state = std::make_unique<State>(std::move(options));
  }
  Window::Change change = state->window.slide_to(value);
  if (scope != state->scope) state->previous = {};
  if (scope.algorithm == Algorithm::engine)
    state->engine.follow(state->window, change, scope.min_size == state->scope.min_size);
  state->scope = std::move(scope);
  state_ = std::move(state);
}

void Miner::forget() { state_.reset(); }

Count Miner::basket_count() const { return state_->window.basket_count(); }

Answer Miner::search(const Goal& goal) {
  std::unique_ptr<State> state = std::move(state_);
  const KeptThreads threads;
  const Scope& scope = state->scope;
  const auto required = ranks_of(scope.containing, state->window);
  // Telling whether an itemset is closed takes the list of its last item.
  if (goal.closed) state->window.open_lists(ranks_below(state->window.sums().size()));
  const auto search_from = [&](Utility threshold) {
    Leaderboard board(state->window, goal);
    board.raise_threshold(threshold);
    if (required && required->size() <= scope.max_size) {
      const Task task{state->window, goal, scope.min_size, scope.max_size, *required, board};
      if (scope.algorithm == Algorithm::engine) {
        search_in_turns(state->engine, state->window, task);
      } else {
        vert_search(task, state->previous);
      }
    }
    return board.answer();
  };
  // A guess that leaves k itemsets has lost none that place.
  Answer answer;
  for (const Utility guess : state->engine.guesses()) {
    answer = search_from(guess);
    if (answer.itemsets.size() >= goal.k || guess <= goal.min_utility) break;
  }
  state->engine.remember_threshold(
      answer.itemsets.size() >= goal.k && goal.k > 0 ? answer.itemsets.back().utility : goal.min_utility);
  if (scope.algorithm != Algorithm::engine) state->previous = answer;
  state_ = std::move(state);
  return answer;
}

}  // namespace itemsets
