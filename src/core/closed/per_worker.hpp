// State that each thread of a parallel loop makes when it first needs it.
#pragma once

#include <memory>
#include <vector>

#include "core/runtime/threads.hpp"

namespace itemsets::closed {

template <class State>
class PerWorker {
 public:
  template <class... Arguments>
  State& of(unsigned worker, Arguments&&... arguments) {
    if (!states_[worker]) states_[worker] = std::make_unique<State>(std::forward<Arguments>(arguments)...);
    return *states_[worker];
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    for (const std::unique_ptr<State>& state : states_)
      if (state) visit(*state);
  }

 private:
  std::vector<std::unique_ptr<State>> states_{worker_count()};
};

}  // namespace itemsets::closed
