#include "core/window/window.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/edit.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

struct Weighed {
  Utility twu;
  uint32_t number;
};

void sort_heaviest_first(Vector<Weighed>& items) {
  std::ranges::sort(items, [](const Weighed& left, const Weighed& right) {
    checkpoint();
    return left.twu != right.twu ? left.twu > right.twu : left.number < right.number;
  });
}

// Any order is correct, but the search is fast only while the leading ranks hold most of what the best
// items would.
bool has_drifted(const Vector<ItemSums>& items) {
  constexpr double least_share = 0.8;
  Vector<Utility> twu(items.size());
  std::ranges::transform(items, twu.begin(), &ItemSums::twu);
  Vector<Utility> best = twu;
  size_t previous = best.size();
  for (size_t leading = best.size() / 4; leading >= 8; previous = std::exchange(leading, leading / 4)) {
    checkpoint();
    std::nth_element(best.data(), best.data() + leading, best.data() + previous, std::greater());
    if (std::accumulate(twu.data(), twu.data() + leading, 0.0) <
        least_share * std::accumulate(best.data(), best.data() + leading, 0.0))
      return true;
  }
  return false;
}

// Reordering is also what frees the ranks of items that have left.
bool is_mostly_vacant(const Vector<ItemSums>& items) {
  return static_cast<size_t>(std::ranges::count(items, 0, &ItemSums::support)) > items.size() / 2 + 64;
}

}  // namespace

Window::Window(Options options)
    : options_(std::move(options)), dictionary_(std::make_unique<Dictionary>(options_.item_kind)) {}

Window::Change Window::slide_to(const Value& value) {
  const Vector<const Segment*> segments = match(value);
  Change change{.departed = take_departed(), .arrived = {}};
  if (segments.empty() && change.departed.empty()) return change;
  size_t first_new = batches_.size();
  size_t new_lines = 0;
  for (const Segment* segment : segments) new_lines += segment->line_count;
  batches_.resize(first_new + segments.size());
  const auto decode_one = [&](unsigned /*worker*/, size_t index) {
    batches_[first_new + index] = admit(decode(*segments[index]), segments[index]->fingerprint);
  };
  parallel_for(segments.size(), decode_one, new_lines);
  if (!keys_.add(batches_, first_new)) {
    *this = Window(options_);
    first_new = 0;
    batches_.push_back(admit(decode(value), value.fingerprint()));
  }

  const bool will_reorder = first_new == 0 && batches_.size() > 1;
  for (const auto& batch : std::span(batches_).subspan(first_new)) number_items(*batch, !will_reorder);
  lists_.resize(names().size());
  lines_since_review_ += new_lines;
  // A lone batch has just numbered its items in the right order.
  change.reordered = first_new == 0 && batches_.size() == 1;
  if (!change.reordered && review_order(first_new)) {
    change.reordered = true;
    first_new = 0;
  }

  change.arrived = std::span(batches_).subspan(first_new);
  const auto index_one = [&](unsigned /*worker*/, size_t index) {
    change.arrived[index]->index(lists_.size(), options_.max_size);
  };
  parallel_for(change.arrived.size(), index_one, new_lines);
  for (const auto& batch : change.arrived) {
    count(*batch, 1);
    for (const WindowBatch::Item& item : batch->items)
      lists_[item.rank].runs.push_back({batch.get(), batch->occurrences_of(item)});
  }
  return change;
}

size_t Window::lines_shared_with(const Value& value) const {
  HashMap<uint64_t, bool> wanted(value.segments().size());
  for (const Segment& segment : value.segments()) wanted[segment.fingerprint] = true;
  wanted[value.fingerprint()] = true;
  size_t lines = 0;
  for (const auto& batch : batches_) lines += wanted.count(batch->fingerprint) * batch->line_count();
  return lines;
}

Vector<const Segment*> Window::match(const Value& value) {
  Vector<const Segment*> lacking;
  if (batches_.size() == 1 && batches_[0]->fingerprint == value.fingerprint()) return lacking;
  HashMap<uint64_t, WindowBatch*> held(2 * batches_.size());
  for (const auto& batch : batches_) {
    batch->departed = true;
    held[batch->fingerprint] = batch.get();
  }
  for (const Segment& segment : value.segments()) {
    const auto found = held.find(segment.fingerprint);
    if (found == held.end() || !std::exchange(found->second->departed, false)) lacking.push_back(&segment);
  }
  return lacking;
}

WindowBatches Window::take_departed() {
  const auto first_departed = std::stable_partition(batches_.begin(), batches_.end(),
                                                    [](const auto& batch) { return !batch->departed; });
  WindowBatches departed(std::make_move_iterator(first_departed), std::make_move_iterator(batches_.end()));
  batches_.erase(first_departed, batches_.end());
  if (batches_.empty() && !departed.empty()) {
    *this = Window(options_);
    departed.resize(1);  // enough to tell that something changed
    return departed;
  }
  Vector<uint8_t> swept(departed.size() > 1 ? lists_.size() : 0, 0);
  for (const auto& batch : departed) {
    count(*batch, -1);
    keys_.remove(*batch);
    for (const WindowBatch::Item& item : batch->items) {
      Vector<Run>& runs = lists_[item.rank].runs;
      if (swept.empty()) {
        runs.erase(std::ranges::find(runs, batch.get(), &Run::batch));
      } else if (std::exchange(swept[item.rank], 1) == 0) {
        std::erase_if(runs, [](const Run& run) { return run.batch->departed; });
      }
    }
  }
  return departed;
}

std::unique_ptr<WindowBatch> Window::admit(Batch batch, uint64_t fingerprint) const {
  return std::make_unique<WindowBatch>(without_items(std::move(batch), options_.excluding), options_.decimals,
                                       fingerprint);
}

// Items not seen before take the last ranks, which leaves the sums of the older batches true.
void Window::number_items(WindowBatch& batch, bool in_order) {
  Vector<Weighed> unseen;
  unseen.reserve(batch.items.size());
  for (uint32_t place = 0; place < batch.items.size(); ++place) {
    checkpoint(place);
    if (const auto rank = dictionary_->find(batch.item_names[place])) {
      batch.items[place].rank = *rank;
    } else {
      unseen.push_back({batch.items[place].sums.twu, place});
    }
  }
  if (in_order) sort_heaviest_first(unseen);
  if (names().size() == 0) dictionary_->reserve(unseen.size());
  for (const Weighed& item : unseen) {
    checkpoint();
    batch.items[item.number].rank = dictionary_->intern(batch.item_names[item.number]);
  }
  batch.item_names = Names();
}

bool Window::review_order(size_t first_new) {
  const bool required = first_new == 0 || options_.reordering == Reordering::always;
  // A review reads every item, so it waits until a good part of the window is new.
  if (!required && lines_since_review_ * 8 < line_count_) return false;
  lines_since_review_ = 0;
  Vector<ItemSums> items(lists_.size());
  std::ranges::transform(lists_, items.begin(), &IList::sums);
  for (const auto& batch : std::span(batches_).subspan(first_new))
    for (const WindowBatch::Item& item : batch->items) items[item.rank].add(item.sums, 1);
  const bool wanted = required || is_mostly_vacant(items) ||
                      (options_.reordering == Reordering::when_drifted && has_drifted(items));
  if (wanted) reorder(items, first_new);
  return wanted;
}

void Window::reorder(const Vector<ItemSums>& items, size_t first_new) {
  Vector<Weighed> order;
  order.reserve(items.size());
  for (Rank rank = 0; rank < items.size(); ++rank)
    if (items[rank].support > 0) order.push_back({items[rank].twu, rank});
  sort_heaviest_first(order);
  auto dictionary = std::make_unique<Dictionary>(options_.item_kind);
  dictionary->reserve(order.size());
  Vector<Rank> new_rank(items.size());
  for (const Weighed& item : order) {
    checkpoint();
    new_rank[item.number] = dictionary->intern(names()[item.number]);
  }
  for (size_t index = 0; index < batches_.size(); ++index) {
    checkpoint();
    if (index < first_new) batches_[index]->unindex(items.size());
    for (WindowBatch::Item& item : batches_[index]->items) item.rank = new_rank[item.rank];
  }
  dictionary_ = std::move(dictionary);
  lists_.assign(order.size(), {});
  basket_count_ = 0;
  line_count_ = 0;
  total_utility_ = 0;
}

void Window::count(const WindowBatch& batch, int sign) {
  checkpoint();
  basket_count_ += sign * batch.keys.size();
  line_count_ += sign * batch.line_count();
  for (const WindowBatch::Item& item : batch.items) {
    lists_[item.rank].sums.add(item.sums, sign);
    total_utility_ += sign * item.sums.utility;
  }
}

}  // namespace itemsets
