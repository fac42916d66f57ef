// What a process keeps of the groups that it has mined. It saves time, and never changes an answer.
#pragma once

#include <list>

#include "core/closed/tracker.hpp"
#include "core/stream/pieces.hpp"
#include "core/stream/suggestions.hpp"
#include "core/topk/miner.hpp"

namespace itemsets::stream {

struct KeptGroup {
  uint64_t id = 0;  // a hash of the stream and the group
  PieceBytes pieces;
  Miner miner;
  bool has_needed_miner = false;  // many sessions read only once, and do better without
  closed::SupportTracker tracker;
  KeptCatalogue catalogue;
};

class KeptGroups {
 public:
  // Makes it the most recently used.
  KeptGroup& use(uint64_t id) {
    if (const auto found = places_.find(id); found != places_.end()) {
      groups_.splice(groups_.begin(), groups_, found->second);
    } else {
      groups_.emplace_front().id = id;
      places_.emplace(id, groups_.begin());
    }
    return groups_.front();
  }

  const KeptGroup* find(uint64_t id) const {
    const auto found = places_.find(id);
    return found == places_.end() ? nullptr : &*found->second;
  }

  // Forgets the least recently used for as long as is_crowded() says so.
  template <class IsCrowded>
  void trim(const IsCrowded& is_crowded) {
    while (!groups_.empty() && (groups_.size() > most_groups || is_crowded())) {
      places_.erase(groups_.back().id);
      groups_.pop_back();
    }
  }

 private:
  // Each has some memory that is not counted.
  static constexpr size_t most_groups = 1024;

  std::list<KeptGroup> groups_;
  std::map<uint64_t, std::list<KeptGroup>::iterator> places_;
};

}  // namespace itemsets::stream
