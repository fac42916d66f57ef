#include "core/window/window.hpp"

#include <algorithm>
#include <numeric>

#include "core/baskets/edit.hpp"

namespace itemsets {
namespace {

// A review of the order reads every item, so it waits until one part in so many of the window is new.
constexpr size_t reviews_per_window = 8;
// So few ranks of items that have left are not worth a reordering, however small the window.
constexpr size_t harmless_idle_ranks = 64;

}  // namespace

Window::Window(Options options)
    : options_(std::move(options)), dictionary_(options_.item_kind), lists_(options_.max_size) {}

Window::Change Window::slide_to(const Value& value) {
  const Vector<const Segment*> segments = match(value);
  Change change;
  change.departed = take_departed();
  if (segments.empty() && change.departed.empty()) return change;
  if (batches_.empty() && !change.departed.empty()) {
    change.departed.clear();
    *this = Window(options_);
  }
  size_t first_new = batches_.size();
  const Vector<ItemSums> before = sums_of_lists();
  size_t new_lines = 0;
  for (const Segment* segment : segments) new_lines += segment->line_count;
  subtract(change.departed);
  change.share = static_cast<double>(line_count_of(change.departed) + new_lines) /
                 static_cast<double>(std::max<size_t>(line_count_ + new_lines, 1));
  // Freed now, their memory serves the new batches.
  if (!change.is_small())
    for (const auto& batch : change.departed) batch->release_lines();
  decode_batches(segments, new_lines);
  if (!keys_.add(batches_, first_new)) {
    *this = Window(options_);
    first_new = 0;
    batches_.push_back(admit(decode(value), value.fingerprint()));
  }
  change.arrived = BatchSpan(batches_).subspan(first_new);
  // A lone batch has its items numbered already.
  if (batches_.size() > 1 || first_new > 0) number_items(change.arrived);
  if (first_new > 0) {
    const Vector<ItemSums> between = sums_of_lists();
    add(change.arrived);
    lines_since_review_ += line_count_of(change.arrived);
    if (!wants_new_order()) {
      shift_lists(before, between, change);
      return change;
    }
  }
  reorder();
  change.reordered = true;
  return change;
}

Utility Window::total_utility() const {
  return std::transform_reduce(sums_.begin(), sums_.end(), Utility{0}, std::plus(),
                               [](const ItemSums& sums) { return sums.utility; });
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
  WindowBatches departed;
  for (auto& batch : batches_)
    if (batch->departed) departed.push_back(std::move(batch));
  std::erase(batches_, nullptr);
  return departed;
}

std::unique_ptr<WindowBatch> Window::admit(Batch batch, uint64_t fingerprint) const {
  return std::make_unique<WindowBatch>(without_items(std::move(batch), options_.excluding), options_.decimals,
                                       fingerprint);
}

void Window::decode_batches(std::span<const Segment* const> segments, size_t line_count) {
  const size_t first_new = batches_.size();
  batches_.resize(first_new + segments.size());
  const auto decode_one = [&](unsigned /*worker*/, size_t index) {
    batches_[first_new + index] = admit(decode(*segments[index]), segments[index]->fingerprint);
  };
  parallel_for(segments.size(), decode_one, line_count);
}

// Items not seen before take the last ranks, which leaves the sums of the older batches true.
void Window::number_items(BatchSpan batches) {
  for (const auto& batch : batches) {
    const Names own = std::move(batch->item_names);
    if (names().size() == 0) dictionary_.reserve(own.size());
    batch->new_ranks = dictionary_.intern_all(own);
  }
}

template <class AddPart>
void Window::add_parts(size_t part_count, size_t line_count, const AddPart& add_part) {
  Vector<Vector<ItemSums>> helpers_sums(free_workers() - 1);
  const auto add_one = [&](unsigned worker, size_t index) {
    Vector<ItemSums>& sums = worker == 0 ? sums_ : helpers_sums[worker - 1];
    sums.resize(names().size(), {});
    add_part(sums, index);
  };
  parallel_for(part_count, add_one, line_count);
  for (const Vector<ItemSums>& sums : helpers_sums)
    for (Rank rank = 0; rank < sums.size(); ++rank) sums_[rank] += sums[rank];
}

void Window::subtract(BatchSpan batches) {
  if (batches.empty()) return;
  const Vector<BatchPart> parts = parts_of(batches);
  add_parts(parts.size(), line_count_of(batches), [&](std::span<ItemSums> sums, size_t index) {
    parts[index].add_to<-1>(sums, options_.max_size);
  });
  for (const auto& batch : batches) {
    keys_.remove(*batch);
    basket_count_ -= batch->basket_count();
    line_count_ -= batch->line_count();
  }
}

// `new_ranks` serve the batches that have none of their own.
void Window::add(BatchSpan batches, std::span<const Rank> new_ranks) {
  sums_.resize(names().size(), {});
  lists_.grow(sums_.size());
  for (const auto& batch : batches) batch->is_sorted = is_sorted_;
  const Vector<BatchPart> parts = parts_of(batches);
  Vector<Utility> reaches(parts.size());
  add_parts(parts.size(), line_count_of(batches), [&](std::span<ItemSums> sums, size_t index) {
    const BatchPart& part = parts[index];
    part.rerank(part.batch->new_ranks.empty() ? new_ranks : part.batch->new_ranks);
    reaches[index] = part.add_to<1>(sums, options_.max_size);
  });
  // A batch's parts are consecutive, so its last one knows the highest reach of all.
  for (size_t index = 0; index < parts.size(); ++index) {
    if (index > 0 && parts[index].batch == parts[index - 1].batch) reaches[index] |= reaches[index - 1];
    parts[index].batch->make_room_for_reach(reaches[index]);
  }
  for (const auto& batch : batches) {
    batch->new_ranks = Vector<Rank>();
    batch->rank_count = sums_.size();
    basket_count_ += batch->basket_count();
    line_count_ += batch->line_count();
  }
}

Vector<Utility> Window::supports() const {
  Vector<Utility> supports(sums_.size());
  std::ranges::transform(sums_, supports.begin(), &ItemSums::support);
  return supports;
}

bool Window::wants_new_order() {
  if (options_.reordering == Reordering::always) return true;
  if (lines_since_review_ * reviews_per_window < line_count_) return false;
  lines_since_review_ = 0;
  const Vector<Utility> now = supports();
  // Reordering is also what frees the ranks of items that have left.
  if (static_cast<size_t>(std::ranges::count(now, 0)) > now.size() / 2 + harmless_idle_ranks) return true;
  return options_.reordering == Reordering::when_drifted && drift_.has_drifted(now, basket_count_);
}

void Window::reorder() {
  const Names old_names =
      names().size() == 0 ? std::move(batches_[0]->item_names) : std::move(dictionary_).names();
  dictionary_ = Dictionary(options_.item_kind);
  dictionary_.reserve(old_names.size());
  Vector<Rank> new_ranks(old_names.size());
  const Vector<Utility> twu = estimate_twu(batches_, old_names.size());
  const Vector<uint32_t> order = heaviest_first(twu);
  is_sorted_ = is_sorted_ || options_.reordering != Reordering::when_drifted || !is_dense(twu, order);
  for (const uint32_t item : order) {
    checkpoint();
    if (sums_.empty() || sums_[item].support > 0) new_ranks[item] = dictionary_.intern(old_names[item]);
  }
  for (const auto& batch : batches_)
    for (Rank& rank : batch->new_ranks) rank = new_ranks[rank];
  lines_since_review_ = 0;
  add_afresh(new_ranks);
  if (batches_.size() > 1) drift_.reset(supports());
}

void Window::add_afresh(std::span<const Rank> new_ranks) {
  for (const auto& batch : batches_) {
    batch->leading_twu.clear();
    batch->occurrences.clear();
  }
  sums_.clear();
  lists_ = ItemLists(options_.max_size);
  basket_count_ = line_count_ = 0;
  add(batches_, new_ranks);
}

void Window::sort_baskets() {
  if (!std::exchange(is_sorted_, true)) add_afresh(ranks_below(sums_.size()));
}

void Window::open_lists(std::span<const Rank> ranks) {
  sort_baskets();
  lists_.open(ranks, batches_);
}

Vector<ItemSums> Window::sums_of_lists() const {
  Vector<ItemSums> sums(lists_.ranks().size());
  std::ranges::transform(lists_.ranks(), sums.begin(), [&](Rank rank) { return sums_[rank]; });
  return sums;
}

// The sums are those before the slide, and between the departures and the arrivals.
void Window::shift_lists(std::span<const ItemSums> before, std::span<const ItemSums> between,
                         Change& change) {
  const std::span<const Rank> ranks = lists_.ranks();
  Vector<std::pair<uint32_t, uint32_t>> ends(ranks.size());  // of its departed runs, and of those that stay
  for (size_t at = 0; at < ranks.size(); ++at) {
    checkpoint(at);
    if (const Count left = before[at].support - between[at].support; left > 0)
      lists_.take_departed(ranks[at], left, change.departed_runs);
    ends[at] = {change.departed_runs.size(), lists_.runs_of(ranks[at]).size()};
  }
  lists_.extend(change.arrived);
  change.shifts.resize(ranks.size());
  const Run* departed = change.departed_runs.data();
  for (size_t at = 0; at < ranks.size(); ++at) {
    const ItemSums& after = sums_[ranks[at]];
    change.shifts[at] = {ranks[at],
                         {departed + (at == 0 ? 0 : ends[at - 1].first), departed + ends[at].first},
                         lists_.runs_of(ranks[at]).subspan(ends[at].second),
                         before[at].losses - between[at].losses,
                         after.reach - between[at].reach,
                         after.staple_reach - between[at].staple_reach};
  }
}

}  // namespace itemsets
